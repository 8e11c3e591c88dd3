"""Other people's estimators give, through every door, what they give when fitted by hand."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, StackingRegressor, VotingRegressor
from sklearn.feature_selection import RFE
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Bunch

import pyensemble as pe
from tests.support.regions import NUMBERS, regions

pytestmark = pytest.mark.slow

X, Y = regions(60)
WEIGHTS = np.where(X["region"] == "south", 9.0, 1.0)
ONCE = pe.train_control("none")


def trained(estimator, x, y, weights=None):
    return pe.train(x, y, method=estimator, weights=weights, tr_control=ONCE, n_jobs=1)


def unmapped(estimator, x, y, weights=None):
    return pe.MappedRegressor(estimator, None, fallback="raise", n_jobs=1).fit(x, y, weights)


through_each_door = pytest.mark.parametrize("fit", [trained, unmapped])


def scaled(learner):
    return make_pipeline(StandardScaler(), learner)


def lightgbm():
    library = pytest.importorskip("lightgbm")
    return library.LGBMRegressor(n_estimators=5, min_child_samples=3, verbose=-1, n_jobs=1)


def xgboost(**settings):
    return pytest.importorskip("xgboost").XGBRegressor(n_estimators=5, n_jobs=1, **settings)


def native_xgboost():
    return xgboost(enable_categorical=True)


def histogram():
    return HistGradientBoostingRegressor(max_iter=5, min_samples_leaf=3)


PAIR = [("ridge", Ridge(5)), ("lm", LinearRegression())]
WRAPPERS = [
    (VotingRegressor(PAIR), "sample_weight"),
    (StackingRegressor(PAIR, Ridge(), cv=2), "sample_weight"),
    (TransformedTargetRegressor(Ridge(), transformer=StandardScaler()), "sample_weight"),
    (TransformedTargetRegressor(), "sample_weight"),
    (TransformedTargetRegressor(scaled(Ridge())), "ridge__sample_weight"),
    (GridSearchCV(Ridge(), {"alpha": [1, 9]}, cv=2), "sample_weight"),
    (GridSearchCV(scaled(Ridge()), {"ridge__alpha": [1, 9]}, cv=2), "ridge__sample_weight"),
    (RFE(Ridge()), "sample_weight"),
    (scaled(Ridge()), "ridge__sample_weight"),
]


@through_each_door
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(("estimator", "keyword"), WRAPPERS)
def test_weights_reach_the_learners_inside(fit, routing, estimator, keyword):
    x = X[NUMBERS]
    expected = clone(estimator).fit(x, Y, **{keyword: WEIGHTS}).predict(x)
    assert not np.allclose(expected, clone(estimator).fit(x, Y).predict(x))
    with config_context(enable_metadata_routing=routing):
        assert_allclose(fit(estimator, x, Y, WEIGHTS).predict(x), expected)


@through_each_door
@pytest.mark.parametrize("name", [True, "exposure"])
def test_weights_follow_the_routes_that_the_user_laid(fit, name):
    x = X[NUMBERS]
    both = dict.fromkeys(["standardscaler__sample_weight", "ridge__sample_weight"], WEIGHTS)
    expected = scaled(Ridge(50)).fit(x, Y, **both).predict(x)
    with config_context(enable_metadata_routing=True):
        steps = (step.set_fit_request(sample_weight=name) for step in (StandardScaler(), Ridge(50)))
        assert_allclose(fit(make_pipeline(*steps), x, Y, WEIGHTS).predict(x), expected)


@through_each_door
@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error"])
def test_weights_reach_a_searched_vote_among_pipelines(fit, scoring):
    x = X[NUMBERS]
    first = scaled(Ridge(5)).fit(x, Y, ridge__sample_weight=WEIGHTS).predict(x)
    second = Ridge().fit(x, Y, WEIGHTS).predict(x)
    vote = VotingRegressor([("first", scaled(Ridge(5))), ("second", Ridge())])
    search = GridSearchCV(vote, {"second__alpha": [1]}, cv=2, scoring=scoring, error_score="raise")
    assert_allclose(fit(search, x, Y, WEIGHTS).predict(x), (first + second) / 2)


@pytest.mark.slow
@through_each_door
def test_a_model_whose_weights_were_routed_can_be_saved(fit, tmp_path):
    vote = VotingRegressor([("first", scaled(Ridge(5))), ("second", Ridge())])
    model = fit(vote, X[NUMBERS], Y, WEIGHTS)
    pe.save(model, tmp_path / "model.pyens")
    loaded = pe.load(tmp_path / "model.pyens", trusted=[Bunch])
    assert_allclose(loaded.predict(X), model.predict(X))


@through_each_door
def test_weights_are_refused_if_one_learner_would_ignore_them(fit):
    vote = VotingRegressor([("ridge", Ridge()), ("knn", KNeighborsRegressor())])
    with pytest.raises(pe.ArgumentError, match="weights"):
        fit(vote, X[NUMBERS], Y, WEIGHTS)


class RegionMeans(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.means_ = pd.Series(y, X.index).groupby(X["region"], observed=True).mean()
        return self

    def predict(self, X):
        return self.means_[X["region"]].to_numpy()


@through_each_door
@pytest.mark.parametrize("wrap", [lambda estimator: estimator, make_pipeline])
def test_an_instance_can_ask_for_factors(fit, wrap):
    estimator = RegionMeans()
    estimator.takes_factors = True
    expected = Y.groupby(X["region"], observed=True).transform("mean")
    assert_allclose(fit(wrap(estimator), X, Y).predict(X), expected)


def test_an_instance_can_decline_factors():
    estimator = histogram()
    estimator.takes_factors = False
    assert trained(estimator, X, Y).final_model.n_features_in_ == 4


@through_each_door
@pytest.mark.parametrize("make", [histogram, lightgbm, native_xgboost])
@pytest.mark.parametrize("levels", [list("ens"), pd.interval_range(0, 3), [0.5, 1.5, 2.5]])
def test_native_categories_are_used_whatever_their_levels(fit, make, levels):
    x = X.assign(region=X["region"].cat.rename_categories(levels))
    assert_allclose(fit(make(), x, Y).predict(x), make().fit(X, Y).predict(X), rtol=1e-6)


@pytest.mark.parametrize("make", [histogram, lightgbm])
def test_the_five_by_two_test_passes_native_categories(make):
    as_given = pe.MappedRegressor(make(), None, encode=False, fallback="raise")
    test = pe.paired_5x2cv(make(), as_given, X, Y, random_state=1)
    assert_allclose(test.scores_a, test.scores_b)


@through_each_door
@pytest.mark.parametrize("make", [histogram, lightgbm])
@pytest.mark.parametrize("wrap", [scaled, lambda one: VotingRegressor([("one", one), *PAIR])])
def test_a_part_that_needs_numbers_gets_them(fit, make, wrap):
    x = pd.get_dummies(X, drop_first=fit is trained, dtype=float)
    assert_allclose(fit(wrap(make()), X, Y).predict(X), wrap(make()).fit(x, Y).predict(x))


@pytest.mark.slow
def test_a_model_that_was_fitted_to_contrasts_keeps_them(tmp_path):
    estimator = lightgbm()
    estimator.takes_factors = False
    model = trained(estimator, X, Y)
    del model.model_info.made_from[1]["estimator"].takes_factors  # As in a file of 0.1.0.
    pe.save(model, tmp_path / "model.pyens")
    names = ["lightgbm.sklearn.LGBMRegressor", "lightgbm.basic.Booster", "collections.OrderedDict"]
    loaded = pe.load(tmp_path / "model.pyens", trusted=names)
    assert loaded.model_info.takes_factors
    assert_allclose(loaded.predict(X), model.predict(X))


def test_a_mapped_estimator_encodes_more_levels_than_histogram_boosting_holds():
    model = unmapped(histogram().set_params(max_bins=2), X, Y)
    assert model.estimators_["all"].n_features_in_ == 5


@pytest.mark.parametrize("make", [lightgbm, xgboost])
def test_the_names_that_a_formula_makes_are_accepted(make):
    data = X.assign(y=Y, band=pd.cut(X["b"], [-9, 0, 9]))
    model = pe.train("y ~ a * b + band", data=data, method=make(), tr_control=ONCE)
    x = np.column_stack([X["a"], X["b"], X["b"] > 0, X["a"] * X["b"]])
    assert_allclose(model.predict(data), make().fit(x, Y).predict(x), rtol=1e-6)


@through_each_door
@pytest.mark.parametrize("make", [lightgbm, xgboost])
def test_respelled_names_stay_distinct(fit, make):
    x = pd.DataFrame({"a[1]": X["a"], "a 1 ": X["b"], "a<1,": X["a"] * X["b"]})
    expected = make().fit(x.to_numpy(), Y).predict(x.to_numpy())
    assert_allclose(fit(make(), x, Y).predict(x), expected, rtol=1e-6)


def test_a_mapped_xgboost_accepts_the_levels_of_cut():
    x = X[NUMBERS].assign(band=pd.cut(X["b"], [-9, 0, 9]))
    plain = pd.get_dummies(x, dtype=float).to_numpy()
    assert_allclose(unmapped(xgboost(), x, Y).predict(x), xgboost().fit(plain, Y).predict(plain))


@pytest.mark.slow
def test_xgboost_takes_any_labels_in_a_mapped_estimator_and_the_five_by_two_test():
    learner = pytest.importorskip("xgboost").XGBClassifier(n_estimators=5, n_jobs=1)
    # Each region has a class of its own, and lacks the others'.
    labels = np.where(X["a"] > 0, "up", X["region"].astype(str))
    model = pe.MappedClassifier(learner, "region", fallback="raise", n_jobs=1).fit(X, labels)
    south = (X["region"] == "south").to_numpy()
    x = X.loc[south, NUMBERS]
    expected = clone(learner).fit(x, labels[south] == "up").predict_proba(x)
    assert_allclose(model.predict_proba(X[south]), np.pad(expected, [(0, 0), (2, 0)]))
    assert (
        model.predict(X[south]).tolist() == np.where(expected[:, 1] > 0.5, "up", "south").tolist()
    )
    by_label, by_number = (
        pe.paired_5x2cv(learner, "null", X[NUMBERS], y, random_state=1).scores_a
        for y in (np.where(Y > 0, "up", "down"), (Y > 0).astype(int))
    )
    assert_allclose(by_label, by_number)


@through_each_door
@pytest.mark.parametrize("settings", [{}, {"cat_features": ["region"]}])
def test_catboost_is_told_which_columns_are_factors(fit, settings):
    kind = pytest.importorskip("catboost").CatBoostRegressor
    quick = {"iterations": 5, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
    x = X.assign(region=X["region"].where(X["a"] < 1))
    filled = x.assign(region=x["region"].astype(object).fillna("<NA>"))
    expected = kind(**quick, cat_features=["region"]).fit(filled, Y).predict(filled)
    assert_allclose(fit(kind(**quick, **settings), x, Y).predict(x), expected)
