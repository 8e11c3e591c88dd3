import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.learners.glm import LMRegressor
from tests.support.regions import NUMBERS, by_hand, regions


@pytest.mark.slow
@parametrize_with_checks(
    [
        pe.MappedRegressor(LinearRegression(), 0),
        pe.MappedRegressor(Ridge(), pe.TreeLeaves(1)),
        pe.MappedClassifier(LogisticRegression(), pe.ColumnBins(-1, 2)),
        pe.MappedClassifier(DecisionTreeClassifier(), DecisionTreeClassifier(max_depth=1)),
    ]
)
@pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("learner", [LinearRegression(), SVR(), LMRegressor()], ids=repr)
@pytest.mark.parametrize("dtype", ["category", object, "string"])
@pytest.mark.filterwarnings("error")
def test_predictions_equal_fitting_each_subset_by_hand(learner, dtype):
    (x, y), (new, _) = regions(), regions(seed=1)
    model = pe.MappedRegressor(learner, "region").fit(x.astype({"region": dtype}), y)
    expected = by_hand(learner, x[NUMBERS], y, x["region"], new[NUMBERS], new["region"])
    assert_allclose(model.predict(new), expected, rtol=1e-12)
    assert_allclose(model.predict(new[new.columns[::-1]].assign(extra="a")), expected, rtol=1e-12)
    assert_allclose(model.predict(new[3:4]), expected[3:4], rtol=1e-12)
    assert model.predict(new[:0]).shape == (0,)
    assert list(model.estimators_) == ["east", "north", "south"]


@pytest.mark.parametrize(("drop_key", "width"), [("auto", 3), (False, 3), (True, 2)])
def test_a_numeric_key_stays_in_an_array_unless_dropped(drop_key, width):
    x, y = regions()
    array = np.column_stack([x[NUMBERS], x["region"].cat.codes])
    model = pe.MappedRegressor(SVR(), 2, drop_key=drop_key).fit(array, y)
    seen = array[:, :width]
    assert_allclose(model.predict(array), by_hand(SVR(), seen, y, array[:, 2], seen, array[:, 2]))


def test_an_object_array_can_hold_a_text_key():
    x, y = regions()
    model = pe.MappedRegressor(Ridge(), 2).fit(x.to_numpy(), y)
    expected = pe.MappedRegressor(Ridge(), "region").fit(x, y).predict(x)
    assert_allclose(model.predict(x.to_numpy()), expected)


def test_other_factors_become_indicators_or_stay_whole_for_our_learners():
    x, y = regions()
    x["shop"] = np.resize(["p", "q", "r"], len(x))
    foreign = pe.MappedRegressor(LinearRegression(), "region").fit(x, y)
    ours = pe.MappedRegressor(LMRegressor(), "region").fit(x, y)
    names = foreign.estimators_["east"].feature_names_in_.tolist()
    assert names == ["a", "b", "shop=p", "shop=q", "shop=r"]
    assert ours.estimators_["east"].feature_names_in_.tolist() == ["a", "b", "shop"]
    assert_allclose(foreign.predict(x), ours.predict(x))
    with pytest.raises(pe.DataError, match=r"'shop'.*'z'"):
        foreign.predict(x.assign(shop="z"))


def test_a_pipeline_that_encodes_gets_the_table_as_given():
    x, y = regions()
    x["day"] = pd.Timestamp("2020-01-01")
    encoder = make_column_transformer((OneHotEncoder(), ["region"]), (StandardScaler(), ["a"]))
    pipeline = make_pipeline(encoder, Ridge())
    model = pe.MappedRegressor(pipeline, "region").fit(x, y)
    assert_allclose(model.predict(x), by_hand(pipeline, x, y, x["region"], x, x["region"]))


def test_subsets_can_have_different_learners():
    x, y = regions()
    model = pe.MappedRegressor(Ridge(), "region", subset_estimators={"east": DummyRegressor()})
    east = (x["region"] == "east").to_numpy()
    assert_allclose(model.fit(x, y).predict(x)[east], y[east].mean())
    assert model.subset_table()["learner"].tolist() == ["DummyRegressor", "Ridge", "Ridge"]
    with pytest.warns(pe.PyensembleWarning, match="training rows lack: 'East'"):
        model.set_params(subset_estimators={"East": DummyRegressor()}).fit(x, y)


@pytest.mark.parametrize("key", ["west", None])
def test_new_and_missing_keys_go_to_the_model_of_all_rows(key):
    x, y = regions()
    new = x[:5].assign(region=key)
    indicators = pd.get_dummies(x["region"], dtype=float).to_numpy()
    everywhere = Ridge().fit(np.hstack([x[NUMBERS], indicators]), y)
    expected = everywhere.predict(np.hstack([new[NUMBERS], np.tile(indicators.mean(0), (5, 1))]))
    with pytest.warns(pe.PyensembleWarning, match=f"5 row.*'region' = {key!r}"):
        assert_allclose(pe.MappedRegressor(Ridge(), "region").fit(x, y).predict(new), expected)
    with pytest.raises(pe.DataError, match="missing or new"):
        pe.MappedRegressor(Ridge(), "region", fallback="raise").fit(x, y).predict(new)


@pytest.mark.parametrize("mapping", ["region", pe.ColumnBins("b")], ids=str)
def test_training_rows_without_a_key_reach_only_the_model_of_all_rows(mapping):
    x, y = regions()
    x.loc[x.index[:6], getattr(mapping, "column", mapping)] = np.nan
    model = pe.MappedRegressor(DummyRegressor(), mapping).fit(x, y)
    assert model.subset_table()["size"].sum() == len(x) - 6
    with pytest.warns(pe.PyensembleWarning, match="6 row"):
        assert_allclose(model.predict(x)[:6], y.mean())
    with pytest.warns(pe.PyensembleWarning, match="6 row"):
        assert np.isfinite(model.set_params(estimator=Ridge()).fit(x, y).predict(x)).all()
    with pytest.raises(pe.DataError, match="missing in 6 training"):
        model.set_params(fallback="raise").fit(x, y)


def test_a_subset_too_small_for_the_learner_falls_back():
    x, y = regions()
    x["region"] = np.where(np.arange(len(x)) < 3, "tiny", x["region"])
    model = pe.MappedRegressor(KNeighborsRegressor(), "region")
    with pytest.warns(pe.PyensembleWarning, match="'tiny'.*n_neighbors"):
        model.fit(x, y)
    encoded = pd.get_dummies(x, dtype=float)
    assert_allclose(
        model.predict(x[:3]), KNeighborsRegressor().fit(encoded, y).predict(encoded[:3])
    )
    assert model.subset_table()["fell_back"].tolist() == [False, False, False, True]
    assert "tiny" not in model.estimators_
    with pytest.raises(pe.FitError, match=r"'tiny'.*3 row"):
        model.set_params(fallback="raise").fit(x, y)
    model.set_params(estimator=Ridge(), fallback="global", min_samples=4).fit(x, y)
    assert model.subset_table().loc["tiny", "reason"] == "fewer rows than min_samples"


def test_a_continuous_key_warns():
    with pytest.warns(pe.PyensembleWarning, match="ColumnBins"):
        pe.MappedRegressor(Ridge(), "a").fit(*regions())


def test_probabilities_cover_all_classes_and_a_one_class_subset_predicts_its_class():
    x, _ = regions()
    outside_east = np.where(x["a"] > 0, "c", np.where(x["region"] == "north", "a", "b"))
    y = pd.Categorical(np.where(x["region"] == "east", "b", outside_east), ["c", "b", "a"])
    model = pe.MappedClassifier(LogisticRegression(), "region").fit(x, y)
    probabilities = model.predict_proba(x)
    assert model.classes_.tolist() == ["a", "b", "c"]
    east, north = (x["region"] == "east").to_numpy(), (x["region"] == "north").to_numpy()
    assert (probabilities[east] == [0, 1, 0]).all()
    own = LogisticRegression().fit(x[north][NUMBERS], y[north]).predict_proba(x[north][NUMBERS])
    assert_allclose(probabilities[north], np.insert(own, 1, 0, axis=1))
    assert_array_equal(model.predict(x), model.classes_[probabilities.argmax(axis=1)])
    assert not hasattr(pe.MappedClassifier(SVC(), "region"), "predict_proba")


@pytest.mark.parametrize("mapping", ["region", pe.ColumnBins("a"), pe.TreeLeaves(1, 1)], ids=str)
def test_weights_act_as_repeated_rows(mapping):
    x, y = regions()
    weights = np.resize([0, 1, 3, 2], len(x))
    repeated = np.repeat(np.arange(len(x)), weights)
    model = pe.MappedRegressor(make_pipeline(Ridge()), mapping)
    expected = clone(model).fit(x.take(repeated), y.take(repeated)).predict(x)
    assert_allclose(model.fit(x, y, sample_weight=weights).predict(x), expected)


def test_weights_that_a_learner_cannot_use_are_refused():
    x, y = regions()
    with pytest.raises(pe.ArgumentError, match="KNeighborsRegressor takes no sample weights"):
        pe.MappedRegressor(KNeighborsRegressor(), "region").fit(x, y, np.ones(len(x)))


def test_grid_search_finds_the_true_mapping():
    grid = [
        {"mapping": [None, pe.TreeLeaves(1), "region"]},
        {"mapping": [pe.ColumnBins("b")], "mapping__bins": [2, 3]},
    ]
    search = GridSearchCV(pe.MappedRegressor(Ridge(), None), grid, cv=KFold(3), error_score="raise")
    assert search.fit(*regions()).best_params_ == {"mapping": "region"}


def test_results_depend_on_the_seed_but_not_on_the_workers():
    (x, y), (new, _) = regions(), regions(seed=1)

    def predictions(seed, n_jobs):
        pe.set_seed(seed)
        model = pe.MappedRegressor(ExtraTreesRegressor(3), "region", n_jobs=n_jobs)
        return model.fit(x, y).predict(new)

    assert_array_equal(predictions(1, 1), predictions(1, 3))
    assert not np.array_equal(predictions(1, 1), predictions(2, 1))


class ThreadRecorder(DummyRegressor):
    def fit(self, X, y):
        self.thread_ = threading.get_ident()
        return super().fit(X, y)


@pytest.mark.parametrize(("n_jobs", "in_caller"), [(1, True), (2, False)])
def test_fits_run_in_threads_when_asked(n_jobs, in_caller):
    model = pe.MappedRegressor(ThreadRecorder(), "region", n_jobs=n_jobs).fit(*regions())
    threads = {member.thread_ for member in model.estimators_.values()}
    assert (threading.get_ident() in threads) == in_caller


@pytest.mark.slow
def test_a_thousand_subsets_are_routed_and_their_key_is_not_expanded():
    shop = np.tile(np.arange(1000), 3)
    x = pd.DataFrame({"a": np.ones(3000), "shop": pd.Categorical(shop)})
    model = pe.MappedRegressor(DummyRegressor(), "shop").fit(x, shop * 2.0)
    assert_array_equal(model.predict(x), shop * 2.0)
    assert model.global_estimator_.n_features_in_ == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"estimator": "lm"}, "use pe.mapped"),
        ({"estimator": SVC()}, "Use MappedClassifier"),
        ({"fallback": "error"}, "'global', 'raise'"),
        ({"min_samples": 0}, "min_samples"),
        ({"drop_key": "yes"}, "drop_key"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"subset_estimators": [SVR()]}, "must be a dict"),
        ({"subset_estimators": {"east": SVR(C=-1)}}, "'C' parameter"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        pe.MappedRegressor(Ridge(), "region").set_params(**settings).fit(*regions())


def test_bad_data_is_named():
    x, y = regions()
    model = pe.MappedRegressor(Ridge(), "region")
    with pytest.raises(pe.DataError, match="index of y differs"):
        model.fit(x, y[::-1])
    with pytest.raises(pe.DataError, match="Use MappedClassifier"):
        model.fit(x, x["region"])
    with pytest.raises(pe.DataError, match=r"lacks columns.*'region'"):
        model.fit(x, y).predict(x[NUMBERS])
    with pytest.raises(pe.DataError, match="too long to tell apart"):
        model.fit(x.assign(region=2**60 + x["region"].cat.codes.astype(np.int64)), y)
