import warnings

import pytest

import pyensemble as pe


@pytest.fixture(autouse=True)
def seeded_and_strict_about_warnings():
    """A warning that a test does not expect is as much a fault as one that is missing."""
    pe.set_seed(1)
    with warnings.catch_warnings():
        warnings.simplefilter("error", pe.PyensembleWarning)
        # What a stack inherits from its members is the subject of many tests here.
        warnings.filterwarnings("ignore", r".*\((inherited_\w+|moved_index)", pe.DepartureWarning)
        yield
