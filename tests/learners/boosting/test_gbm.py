import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.core.compiled import Cancelled, cancelled_by
from pyensemble.learners.boosting import GBMClassifier, GBMRegressor, estimators
from tests.support.r_values import case_data, in_level_order, load_case, predictors

FITS = list(load_case("gbm")["direct"])
SMALL = {"n_trees": 30, "n_minobsinnode": 1, "bag_fraction": 0.9, "random_state": 0}
BAGGED = "Rows are bagged and counted without regard to their weights, as in R."


def replay(record, stream):
    """The record's model, and the encoded rows that R predicted."""
    frame = case_data(record["data"]) if record["changed"] is None else record["changed"]
    arguments = {name.replace(".", "_"): value for name, value in record["arguments"].items()}
    learner = GBMRegressor if arguments["distribution"] == "gaussian" else GBMClassifier
    rows = frame.iloc[record["rows"] - 1]
    model = learner(**arguments, random_state=stream)
    return model.fit(predictors(rows), rows.y, record["weights"]), predictors(frame)[::4]


def responses(model, new_rows):
    if isinstance(model, GBMRegressor):
        return model.predict(new_rows)
    probabilities = in_level_order(model, new_rows)
    return probabilities.ravel("F") if model.distribution_ == "multinomial" else probabilities[:, 0]


@pytest.mark.identical
@pytest.mark.parametrize("name", FITS)
def test_every_bit_equals_r(r_case, name):
    record, stream = r_case("gbm")["direct"][name], pe.RandomStream(4)
    model, new_rows = replay(record, stream)
    scores, early = model.staged_scores(model._matrix(new_rows), [model.n_trees_, 7])
    assert stream.runif(1)[0] == record["next_draw"]
    assert_array_equal(early.ravel("F"), record["early_scores"])
    assert_array_equal(scores.ravel("F"), record["scores"])
    assert_array_equal(responses(model, new_rows), record["responses"])
    assert_array_equal(model.relative_influence(), record["influence"])


@pytest.mark.parametrize("name", ["sonar", "iris", "boston"])
def test_another_seed_agrees_with_r_statistically(r_case, name):
    record = r_case("gbm")["direct"][name]
    ours = responses(*replay(record, pe.RandomStream(99)))
    assert np.corrcoef(ours, record["responses"])[0, 1] > 0.93


@pytest.mark.slow
@parametrize_with_checks(
    [GBMClassifier(**SMALL), GBMRegressor(**SMALL)],
    expected_failed_checks=lambda _: {"check_sample_weight_equivalence_on_dense_data": BAGGED},
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(6))
def test_screening_never_changes_a_tree(seed):
    """Weights of one switch screening off, and nothing else."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(400, 6)).round(seed % 3)
    x = np.column_stack([x, x[:, 0], -x[:, 1]])
    y = (x[:, 0] > 0) * 10.0 ** (3 * seed - 6) + (rng.random(400) < 0.01) * 1e6
    model = GBMRegressor(40, interaction_depth=6, n_minobsinnode=2, random_state=seed)
    screened = model.fit(x, y).trees_
    for ours, exhaustive in zip(screened, model.fit(x, y, np.ones(400)).trees_, strict=True):
        assert_array_equal(ours, exhaustive)


def test_many_rows_predict_as_single_rows_do():
    frame = case_data("holes_multiclass")
    model = GBMClassifier(20, interaction_depth=3, random_state=1).fit(predictors(frame), frame.y)
    many = model.predict_proba(pd.concat([predictors(frame)] * 5))
    assert_array_equal(many[-3:-2], model.predict_proba(predictors(frame)[-3:-2]))
    assert_array_equal(many[:160], many[-160:])


def test_a_multinomial_tree_without_a_split_takes_no_newton_step():
    y = np.repeat(["a", "b", "c"], [20, 10, 10])
    model = GBMClassifier(3, shrinkage=1, bag_fraction=1).fit(np.ones((40, 2)), y)
    # What gbm 2.2.3 predicts for these rows after one tree, and after three.
    in_r = [
        [0.16666666666666646, -0.08333333333333323, -0.08333333333333326],
        [0.3451318809725386, -0.1725659404862691, -0.17256594048626922],
    ]
    assert_allclose(model.staged_scores(np.ones((1, 2)), [1, 3])[:, 0], in_r, rtol=1e-14)
    assert_array_equal(model.relative_influence(), [0, 0])


def test_an_abandoned_fit_stops(monkeypatch):
    stop, slices = threading.Event(), []
    monkeypatch.setattr(estimators, "boost", lambda *given: (slices.append(given[1:3]), stop.set()))
    with cancelled_by(stop), pytest.raises(Cancelled):
        GBMRegressor(1000).fit(np.arange(60.0)[:, None], np.arange(60.0))
    assert slices == [(0, 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"distribution": "tdist"}, "'tdist' is not available.*'gaussian'"),
        ({"distribution": "multinomial"}, "a Categorical means classes"),
        ({"interaction_depth": 50}, "interaction_depth must be a whole number from 1 to 49"),
        ({"n_trees": 2.5}, "n_trees must be a whole number"),
        ({"shrinkage": -0.1}, "shrinkage must be"),
        ({"bag_fraction": 0}, "bag_fraction must be above 0"),
        ({"bag_fraction": 1.2}, "bag_fraction must be"),
        ({"n_minobsinnode": 15}, "must exceed 2 \\* n_minobsinnode \\+ 1 = 31"),
    ],
)
def test_bad_settings_are_named(arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        GBMRegressor(**arguments).fit(np.arange(60.0)[:, None], np.arange(60.0))


def test_unusable_columns_are_named():
    y = np.arange(1100.0)
    with pytest.raises(pe.DataError, match="all missing: 'void'"):
        GBMRegressor().fit(pd.DataFrame({"x": y, "void": np.nan}), y)
    with pytest.raises(pe.DataError, match="'id' has 1,100 levels"):
        GBMRegressor().fit(pd.DataFrame({"id": pd.Categorical(np.tile(y, 30))}), np.tile(y, 30))


def test_a_class_without_weight_is_refused():
    y = np.arange(60) % 2
    with pytest.raises(pe.DataError, match="both classes"):
        GBMClassifier().fit(np.arange(60.0)[:, None], y, sample_weight=y)


def test_divergence_is_an_error():
    x = np.arange(60.0)[:, None]
    with pytest.raises(pe.FitError, match="Lower shrinkage"):
        GBMRegressor(500, shrinkage=50, random_state=1).fit(x, x[:, 0])
