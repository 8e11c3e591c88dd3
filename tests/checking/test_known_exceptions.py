"""What `check` says about a method beside a difference."""

import pytest

import pyensemble as pe
from r_compat.scripts.python_models import leeway_of


@pytest.mark.slow
@pytest.mark.parametrize(("learner", "noted"), [("SL.earth", True), ("SL.lm", False)])
def test_a_super_learner_carries_earths_note_on_ties(learner, noted):
    iris = pe.datasets.load_iris()
    fit = pe.sl.super_learner(
        iris["Sepal.Length"], iris.iloc[:, 1:4], sl_library=[learner], cv_control={"V": 2}, rng=1
    )
    assert ("two terms gain exactly alike" in leeway_of(fit).note) == noted
