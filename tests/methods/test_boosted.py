import sys

import pytest
from pandas.testing import assert_frame_equal

import pyensemble as pe
from tests.support.r_values import case_data, load_case, predictors
from tests.support.train_runs import assert_train_matches_r, replay_train

RUNS = [(case, name) for case in ("gbm", "xgbtree") for name in load_case(case)["runs"]]


@pytest.mark.identical
@pytest.mark.parametrize(("case", "name"), RUNS)
def test_train_equals_r(r_case, case, name):
    assert_train_matches_r(r_case(case)["runs"][name])


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("gbm", {"distribution": "huberized"}, "'huberized' is not available"),
        ("gbm", {"bag_fraction": 2}, "bag_fraction must be"),
        ("gbm", {"keep_data": "FALSE"}, "keep_data must be True or False"),
        ("xgbTree", {"objective": "count:poisson"}, "objective must be one of 'binary:logistic'"),
        ("xgbTree", {"alpha": -1}, "alpha must be"),
    ],
)
def test_bad_arguments_are_refused_before_any_fit(method, arguments, message):
    frame = case_data("pima")
    with pytest.raises(pe.ArgumentError, match=message):
        pe.train(predictors(frame), frame.y, method=method, **arguments)


@pytest.mark.parametrize("case", ["gbm", "xgbtree"])
def test_two_workers_give_one_workers_numbers(case):
    call = load_case(case)["runs"]["user_grid"]["call"]
    one, two = (replay_train(call, n_jobs=n_jobs)[0] for n_jobs in (1, 2))
    assert_frame_equal(one.results, two.results, check_exact=True)
    assert_frame_equal(one.pred, two.pred, check_exact=True)


def test_missing_xgboost_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    frame = case_data("pima")
    with pytest.raises(pe.MissingDependencyError, match=r'pip install "\.\[xgboost\]"'):
        pe.train(predictors(frame), frame.y, method="xgbTree")
