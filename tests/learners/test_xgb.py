import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.data.design import Column, Design
from pyensemble.learners.xgb import XGBTreeClassifier, XGBTreeRegressor
from tests.support.r_values import case_split, load_case, predictors

DATA_SETS = list(load_case("xgbtree")["direct"])
WEIGHTS_ARE_NOT_REPEATS = {
    "check_sample_weight_equivalence_on_dense_data": "As in R, xgboost treats the two differently."
}
X = np.arange(60.0)[:, None]


def numbers(frame):
    return predictors(frame).select_dtypes("number")


def fit_like_r(name, stream):
    train, test = case_split(name)
    learner = XGBTreeRegressor if "regression" in name else XGBTreeClassifier
    model = learner(20, max_depth=3, subsample=0.7, colsample_bytree=0.8, random_state=stream)
    model.fit(numbers(train), train.y, np.resize([1, 2, 3], len(train)))
    return model, model.staged_outputs(numbers(test).to_numpy(float), [20])[0]


@pytest.mark.identical
@pytest.mark.parametrize("name", DATA_SETS)
def test_equals_a_direct_call_in_r(r_case, name):
    record, stream = r_case("xgbtree")["direct"][name], pe.RandomStream(5)
    model, outputs = fit_like_r(name, stream)
    assert stream.runif(1)[0] == record["next_draw"]
    assert_array_equal(outputs, record["outputs"])
    shares = pd.Series(model.gain_shares(), model.feature_names_in_)
    assert_allclose(shares[record["importance"].Feature], record["importance"].Gain, atol=1e-6)


@pytest.mark.parametrize("name", DATA_SETS)
def test_another_seed_agrees_with_r_statistically(r_case, name):
    outputs = fit_like_r(name, pe.RandomStream(99))[1]
    theirs = r_case("xgbtree")["direct"][name]["outputs"]
    assert np.corrcoef(outputs.ravel(), theirs.ravel())[0, 1] > 0.8


@pytest.mark.slow
@parametrize_with_checks(
    [XGBTreeClassifier(8, random_state=0), XGBTreeRegressor(8, random_state=0)],
    expected_failed_checks=lambda model: WEIGHTS_ARE_NOT_REPEATS if is_classifier(model) else {},
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_the_state_holds_bytes_and_no_booster():
    model = XGBTreeRegressor(5, random_state=1).fit(X, X[:, 0])
    saved = pickle.dumps(model)
    assert b"xgboost.core" not in saved
    assert model.booster_bytes_.dtype == np.uint8
    assert_array_equal(pickle.loads(saved).predict(X), model.predict(X))


def test_fits_that_share_a_design_do_not_affect_each_other():
    design = Design(X, (Column("x"),), np.sin(X[:, 0]))
    for settings in [{}, {"max_bin": 4}, {"tree_method": "approx"}, {"subsample": 0.5}]:
        shared, alone = (
            XGBTreeRegressor(5, **settings).fit_design(rows, pe.RandomStream(1)).values(X)
            for rows in (design, copy.deepcopy(design))
        )
        assert_array_equal(shared, alone)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nrounds": 0}, "nrounds must be a whole number"),
        ({"max_depth": 2.5}, "max_depth must be a whole number"),
        ({"subsample": 1.5}, "subsample must be a finite number from 0 to 1"),
        ({"tree_method": "hsit"}, "Did you mean 'hist'"),
        ({"scale_pos_weight": 2}, "needs an outcome with two classes"),
    ],
)
def test_bad_settings_are_named(arguments, message):
    with pytest.raises(pe.ArgumentError, match=message):
        XGBTreeRegressor(**arguments).fit(X, X[:, 0])


def test_values_beyond_single_precision_are_named():
    with pytest.raises(pe.DataError, match="occur in 'mass'"):
        XGBTreeRegressor().fit(pd.DataFrame({"mass": X[:, 0] * 1e40}), X[:, 0])
