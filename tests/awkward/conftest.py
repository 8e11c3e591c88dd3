import warnings

import pytest

import pyensemble as pe


@pytest.fixture(autouse=True)
def seeded_and_strict_about_warnings():
    """A warning that a test does not expect is as much a fault as one that is missing."""
    pe.set_seed(1)
    with warnings.catch_warnings():
        warnings.simplefilter("error", pe.PyensembleWarning)
        # Many tests here are about these defaults; tests/tuning/test_as_r.py has their warnings.
        expected = r".*\((shared_folds|inherited_\w+|moved_index|greedy_classes)"
        warnings.filterwarnings("ignore", expected, pe.DepartureWarning)
        yield
