import pytest
from pandas.testing import assert_frame_equal

import pyensemble as pe
from tests.support.r_values import case_data, case_split, load_case, predictors, run_names
from tests.support.train_runs import assert_train_matches_r, replay_train


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("train_forests"))
def test_train_equals_r(r_case, name):
    assert_train_matches_r(r_case("train_forests")[name])


@pytest.mark.parametrize(
    ("method", "data", "arguments", "message"),
    [
        ("rf", "pima", {"ntree": 0}, "ntree must be"),
        ("rf", "pima", {"sampsize": [10, 500]}, "asks for 500 rows out of 68"),
        ("rf", "pima", {"classwt": [1, 2, 3]}, "one value for each class"),
        ("rf", "pima", {"cutoff": [0.7, 0.7]}, "sum to at most 1"),
        ("rf", "pima", {"strata": [1, 2] * 100, "sampsize": [9, 9]}, "only be the outcome"),
        ("rf", "pima", {"weights": [1, 2] * 100}, "cannot use case weights"),
        ("parRF", "cars", {"classwt": [1, 2]}, "cannot use 'classwt' for regression"),
        ("ranger", "pima", {"alpha": 0.1}, "cannot use 'alpha' for classification"),
        ("ranger", "pima", {"importance": True}, "importance must be one of"),
        ("ranger", "cars", {"sample_fraction": 0.01}, "leaves none"),
    ],
)
def test_bad_arguments_are_refused_before_any_fit(method, data, arguments, message):
    frame = case_data(data)
    with pytest.raises(pe.ArgumentError, match=message):
        pe.train(predictors(frame), frame.y, method=method, **arguments)


def test_the_outcome_as_strata_stratifies_each_resample_by_its_own_classes():
    call = load_case("train_forests")["rf_balanced"]["call"]
    with pytest.warns(pe.PyensembleWarning, match="strata of other rows"):
        model, _ = replay_train(call, strata=case_split("pima")[0].y)
    assert_frame_equal(model.results, replay_train(call)[0].results)


def test_ranger_has_importances_on_request_only():
    call = load_case("train_forests")["ranger_pima"]["call"]
    assert pe.var_imp(replay_train(call, importance="impurity")[0]).shape == (7, 1)
    with pytest.raises(pe.ArgumentError, match='importance="impurity"'):
        pe.var_imp(replay_train(call)[0])


@pytest.mark.parametrize("name", ["rf_sonar", "par_servo", "ranger_pima"])
def test_two_workers_give_one_workers_numbers(name):
    call = load_case("train_forests")[name]["call"]
    one, two = (replay_train(call, n_jobs=n_jobs)[0] for n_jobs in (1, 2))
    assert_frame_equal(one.pred, two.pred, check_exact=True)


@pytest.mark.parametrize("method", ["rf", "parRF", "ranger"])
def test_forests_stack_their_members(method):
    rows, test = case_split("iris")
    control = pe.train_control("cv", 3, class_probs=True)
    pe.set_seed(1)
    models = pe.caret_list(
        predictors(rows), rows.y, method_list=["lda", "null"], tr_control=control, n_jobs=1
    )
    stack = pe.caret_stack(models, method=method, tr_control=control, tune_length=1, n_jobs=1)
    assert (stack.predict(predictors(test), type="raw") == test.y).mean() > 0.9
