"""gbm's and glmnet's other losses under train, and both packages' own calls, against R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from tests.support.r_values import case_data, case_split, load_case, predictors
from tests.support.train_runs import assert_train_matches_r, replay_train

pytestmark = pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")


def names(part):
    """The losses that sort need a kernel of their own."""
    return [
        pytest.param(name, marks=pytest.mark.slow) if "distribution" in str(run) else name
        for name, run in load_case("gbm_losses")[part].items()
    ]


def rows_of(record):
    rows, test = case_split(record["data"])
    if record["outcome"] == "counts":
        rows = rows.assign(y=(np.floor(rows["y"]) - 3).clip(lower=0))
    if record["outcome"] == "events":
        rows = rows.assign(y=rows["y"].cat.codes)
    return rows, test


@pytest.mark.identical
@pytest.mark.parametrize("name", names("runs"))
def test_gbm_under_train_equals_r(r_case, name):
    assert_train_matches_r(r_case("gbm_losses")["runs"][name])


@pytest.mark.identical
@pytest.mark.parametrize("name", names("gbm"))
def test_gbms_own_call_equals_r(r_case, name):
    r = r_case("gbm_losses")["gbm"][name]
    rows, test = rows_of(r)
    weights = np.resize([1, 2, 0.7, 0, 3], len(rows)) if r["weighted"] else None
    pe.set_seed(2)
    model = pe.fit("y ~ .", data=rows, method="gbm", weights=weights, **r["arguments"])
    assert pe.runif(1)[0] == r["next_draw"]
    assert_array_equal(model.predict(test.head(6), "link"), r["link"])
    assert_allclose(model.predict(test.head(6), "response", n_trees=7), r["response"], 1e-14)
    errors = model.final_model.error_curve()
    assert set(errors) == {name for name in ("train", "test", "cv") if r[name] is not None}
    for curve in errors:
        assert_allclose(errors[curve], r[curve], 1e-12, err_msg=curve)
    assert_allclose(model.summary()["rel.inf"][list(predictors(rows))], r["influence"], 1e-12)
    for line in r["printed"]:
        assert line in repr(model)


def test_gbm_predicts_for_several_numbers_of_trees():
    boston = case_data("boston")
    model = pe.fit("y ~ .", data=boston, method="gbm", n_trees=9, rng=1)
    staged = model.predict(boston, "response", n_trees=[3, 9])
    assert_array_equal(staged[3], model.predict(boston, n_trees=3))
    assert_array_equal(staged[9], model.predict(boston))
    with pytest.raises(pe.ArgumentError, match="cv_folds above 1"):
        model.final_model.best_iteration("cv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"distribution": "quantile"}, "name the quantile"),
        ({"distribution": {"name": "quantile", "alpha": 2}}, "alpha must be"),
        ({"distribution": {"name": "quantile", "alpha": 0.2}, "weights": "count"}, "no weights"),
        ({"distribution": "poisson"}, "models counts"),
        ({"distribution": "bernoulli"}, "both 0 and 1"),
        ({"train_fraction": 0}, "train_fraction must be above 0"),
        ({"train_fraction": 0.1}, "Too few rows"),
    ],
)
def test_gbm_names_what_cannot_work(arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.fit("y ~ .", data=case_data("mixed_regression"), method="gbm", **arguments)


@pytest.mark.parametrize("name", names("glmnet"))
def test_glmnets_own_call_equals_r(r_case, name):
    r = r_case("gbm_losses")["glmnet"][name]
    rows, test = rows_of(r)
    model = pe.fit(predictors(rows), rows["y"], method="glmnet", nlambda=8, **r["arguments"])
    table = model.final_model.printout()[-1]
    assert_array_equal(table["Df"], r["df"])
    assert_allclose(table["Lambda"], r["lambda"], 1e-9)
    assert_allclose(model.coef(s=0.05), r["coef"], 1e-8, 1e-9)
    assert_allclose(np.ravel(model.predict(test.head(3), "link"), "F"), r["links"], 1e-8, 1e-9)
    assert_allclose(model.predict(test.head(3), "response", s=0.05), r["response"], 1e-8)


def test_a_whole_path_needs_a_penalty_to_predict():
    iris = case_data("iris")
    model = pe.fit(predictors(iris), iris["y"], method="glmnet", nlambda=5)
    assert (model.predict(iris, s=0.01) == iris["y"]).mean() > 0.9
    with pytest.raises(pe.ArgumentError, match="Choose one with s="):
        model.predict(iris)


def test_poisson_submodels_are_scored_as_counts_unless_following_r(r_case):
    record = r_case("gbm_losses")["counts"]
    with pe.config_context(as_r=True):
        as_r = assert_train_matches_r(record).results
    with pytest.warns(pe.DepartureWarning):
        model, _ = replay_train(record["call"])
    assert model.departures == ("poisson_submodels",)
    largest = as_r["lambda_"] == as_r["lambda_"].max()
    assert_allclose(model.results["RMSE"][largest], as_r["RMSE"][largest])
    assert (model.results["RMSE"][~largest] < as_r["RMSE"][~largest] / 2).all()
