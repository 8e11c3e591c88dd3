import tracemalloc
from dataclasses import fields
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut, LeavePOut

import pyensemble as pe
from pyensemble.data.outcome import Outcome
from pyensemble.data.preprocessing.steps import STEPS, StepList, StepName, StepOptions
from pyensemble.resampling.folds import count_resamples, draw_folds
from pyensemble.resampling.schemes import SCHEMES, SchemeName
from tests.awkward import kit


def test_the_types_list_what_the_tables_hold():
    assert get_args(SchemeName) == tuple(SCHEMES)
    assert get_args(StepName) == tuple(STEPS)
    read = {option for kind in STEPS.values() for option in kind.options}
    assert read == set(StepOptions.__annotations__) == {f.name for f in fields(StepList)[1:]}


@pytest.mark.parametrize("groups", [None, np.arange(30) // 2])
@pytest.mark.parametrize("name", [name for name in SCHEMES if name != "timeslice"])
def test_a_record_describes_what_its_scheme_draws(name, groups):
    control, outcome = pe.train_control(name), Outcome(np.arange(30.0), None)
    first, second = (draw_folds(control, None, outcome, groups, pe.RandomStream(s)) for s in (1, 2))
    assert count_resamples(control, outcome, groups) == len(first)
    assert control.resampling.is_random != first.same_as(second)


def test_an_unknown_scheme_draws_nothing_but_may_bring_its_own_resamples():
    x, y = kit.table()
    with pytest.raises(pe.ArgumentError, match="cannot draw resamples by method='adaptive_cv'"):
        kit.train(x, y, tr_control=pe.TrainControl("adaptive_cv"))
    index = pe.create_folds(y, 4, return_train=True, rng=1)
    assert len(kit.train(x, y, tr_control=pe.TrainControl("adaptive_cv", index=index)).folds) == 4


def peak_of_refusal(call, error, message):
    tracemalloc.start()
    try:
        with pytest.raises(error, match=message):
            call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("n", "control"),
    [
        (200_000, pe.train_control(LeaveOneOut())),
        (50_000, pe.train_control(LeaveOneOut())),
        (1_000, pe.train_control(LeavePOut(2))),
        (50_000, pe.train_control("LOOCV")),
        (50_000, pe.train_control("boot", 50_000)),
        (50_000, pe.train_control("LGOCV", 50_000)),
        (50_000, pe.train_control("repeatedcv", 10, 5_000)),
        (50_000, pe.train_control("boot", 50_000, groups=np.arange(50_000) // 5)),
    ],
)
def test_too_many_resamples_are_refused_before_they_fill_memory(n, control):
    y = np.arange(float(n))
    x = np.sqrt(y)[:, None]
    peak = peak_of_refusal(lambda: kit.train(x, y, tr_control=control), pe.ArgumentError, "limit")
    assert peak < 100e6


def test_too_many_dummies_are_refused_before_they_fill_memory():
    n = 300_000
    x, y = pd.DataFrame({"shop": pd.Categorical(np.arange(n) % 9_000)}), np.arange(float(n))
    message = "8,999 columns of 300,000 rows.*'shop'"
    assert peak_of_refusal(lambda: kit.train(x, y), pe.DataError, message) < 100e6
