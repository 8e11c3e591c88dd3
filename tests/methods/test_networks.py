import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.r_values import case_split, predictors, run_names
from tests.support.train_runs import assert_train_matches_r


def train_on(data, method, **arguments):
    rows, _ = case_split(data)
    pe.set_seed(1)
    control = pe.train_control("cv", 3, class_probs=rows.y.dtype == "category")
    return pe.train(predictors(rows), rows.y, method=method, tr_control=control, **arguments)


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("train_network"))
def test_train_matches_r(r_case, name):
    # The "components" runs are short or converge, which is when pcaNNet can be compared closely.
    tolerance = 1e-6 if name.startswith("components") else None
    assert_train_matches_r(r_case("train_network")[name], tolerance)


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("train_multinom"))
def test_multinom_matches_r(r_case, name):
    assert_train_matches_r(r_case("train_multinom")[name])


@pytest.mark.parametrize("method", ["nnet", "pcaNNet"])
def test_unconverged_scores_resemble_rs_on_any_platform(r_case, method):
    ours = train_on("sonar", method, tune_length=2).results["Accuracy"]
    theirs = r_case("train_network")[f"{method}_sonar"]["results"]["Accuracy"]
    assert_allclose(ours.mean(), theirs.mean(), atol=0.05)


def test_regression_without_linout_warns():
    with pytest.warns(pe.PyensembleWarning, match="linout=True"):
        train_on("cars", "nnet", tune_length=1)


def test_switches_that_agree_with_the_outcome_change_nothing():
    plain = train_on("iris", "nnet", tune_length=1)
    switched = train_on("iris", "nnet", tune_length=1, linout=True, softmax=True)
    assert switched.results.equals(plain.results)


@pytest.mark.parametrize(
    ("data", "method", "arguments", "message"),
    [
        ("pima", "nnet", {"linout": True}, "linout=True does not suit a binary outcome"),
        ("pima", "nnet", {"entropy": False}, "entropy=False does not suit"),
        ("iris", "nnet", {"softmax": False}, "softmax=False does not suit"),
        ("cars", "avNNet", {"softmax": True}, "softmax=True does not suit a regression"),
        ("iris", "multinom", {"MaxNWts": 17}, "18 weights"),
        ("iris", "pcaNNet", {"maxit": -1}, "maxit must be"),
    ],
)
def test_arguments_that_cannot_be_honoured_are_refused(data, method, arguments, message):
    with pytest.raises(pe.ArgumentError, match=message):
        train_on(data, method, **arguments)
