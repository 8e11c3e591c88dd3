import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeRegressor

import pyensemble as pe
from tests.support.regions import NUMBERS, by_hand, regions

X, Y = regions()[0][NUMBERS], regions()[1]
NEW = regions(seed=1)[0][NUMBERS]


def assert_routes_like(mapping, subsets, new_subsets):
    model = pe.MappedRegressor(Ridge(), mapping, fallback="raise").fit(X, Y)
    assert_allclose(model.predict(NEW), by_hand(Ridge(), X, Y, subsets, NEW, new_subsets))
    return model


def test_several_columns_map_by_their_combinations():
    x, y = regions()
    x["open"] = x["b"] > 0
    model = pe.MappedRegressor(Ridge(), ["region", "open"]).fit(x, y)
    pairs = x["region"].astype(str) + x["open"].astype(str)
    assert_allclose(model.predict(x), by_hand(Ridge(), x[NUMBERS], y, pairs, x[NUMBERS], pairs))
    assert model.route(x).tolist() == list(zip(x["region"], x["open"], strict=True))
    assert model.route(x).index.equals(x.index)
    assert model.subset_table()["rule"].iloc[1] == "region = east and open = True"


def test_a_new_combination_of_known_values_has_no_subset():
    x, y = regions()
    x["open"] = (x["b"] > 0) & (x["region"] != "east")
    model = pe.MappedRegressor(Ridge(), ["region", "open"]).fit(x, y)
    assert_array_equal(model.route(x.assign(open=True)).isna(), x["region"] == "east")


def test_cut_points_belong_to_the_lower_bin_and_outer_bins_are_open():
    model = pe.MappedRegressor(Ridge(), pe.ColumnBins("a", [-np.inf, 0, 1])).fit(X, Y)
    assert model.route(X[:5].assign(a=[-99, 0, 0.5, 1, 99])).tolist() == [0, 0, 1, 1, 2]


def test_a_count_of_bins_fills_them_equally_from_the_training_rows():
    cuts = np.sort(X["a"])[[29, 59, 89]]
    model = assert_routes_like(
        pe.ColumnBins("a", 4), np.digitize(X["a"], cuts, True), np.digitize(NEW["a"], cuts, True)
    )
    assert model.subset_table()["size"].tolist() == [30] * 4


def test_a_function_gets_a_copy_of_the_table():
    def side(table):
        table["a"] *= table["b"]
        return np.where(table["a"] > 0, "same", "opposite")

    assert_routes_like(side, X["a"] * X["b"] > 0, NEW["a"] * NEW["b"] > 0)


def test_a_classifier_learns_bins_of_a_numeric_outcome():
    router = LogisticRegression().fit(X, np.digitize(Y, np.sort(Y)[[39, 79]], right=True))
    assert_routes_like(LogisticRegression(), router.predict(X), router.predict(NEW))


def test_cross_fitting_assigns_training_rows_out_of_fold():
    router, high = KNeighborsClassifier(1), Y.gt(0)
    assert_routes_like(
        pe.PredictedClass(router, bins=[0], cv=KFold(4)),
        cross_val_predict(router, X, high, cv=KFold(4)),
        clone(router).fit(X, high).predict(NEW),
    )


def test_a_memorising_classifier_leaves_one_class_per_subset_unless_cross_fitted():
    def learners(cv):
        mapping = pe.PredictedClass(KNeighborsClassifier(1), cv=cv)
        model = pe.MappedClassifier(LogisticRegression(), mapping, random_state=0)
        return model.fit(X, np.where(Y > 0, "up", "down")).subset_table()["learner"].to_dict()

    assert learners(None) == {"down": "constant", "up": "constant"}
    assert learners(5) == {"down": "LogisticRegression", "up": "LogisticRegression"}


@pytest.mark.parametrize("kind", [KMeans, GaussianMixture])
def test_a_clusterer(kind):
    clusterer = kind(3, random_state=0)
    fitted = clone(clusterer).fit(X)
    assert_routes_like(clusterer, fitted.predict(X), fitted.predict(NEW))


@pytest.mark.parametrize("kind", [pe.TreeLeaves, DecisionTreeRegressor])
def test_a_trees_leaves_and_their_rules(kind):
    tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=15).fit(X, Y)
    model = assert_routes_like(
        kind(max_depth=2, min_samples_leaf=15), tree.apply(X), tree.apply(NEW)
    )
    for label, rule in model.subset_table()["rule"].items():
        assert_array_equal(NEW.eval(rule), model.route(NEW) == label)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("regoin", "Did you mean 'region'"),
        (7, "not among the data's 3"),
        ([], "empty list"),
        (["region", None], "To compare mappings"),
        (np.zeros(120), "add them as a column"),
        (KMeans, r"Pass KMeans\(\)"),
        (DBSCAN(), "has no predict"),
        (Ridge(), "predicts numbers"),
        (pe.ColumnBins("region"), "holds labels"),
        (pe.ColumnBins("a", [1, 0]), "increasing cut points"),
        (pe.ColumnBins("a", 1), "bins must be a whole number"),
        (pe.PredictedClass(Ridge()), "needs a classifier"),
        (pe.PredictedClass(KNeighborsClassifier(), cv=ShuffleSplit(2)), "exactly once"),
        (lambda table: "north", "a label for each row"),
        (lambda table: table["region"].sort_values(), "index of its result differs"),
    ],
)
def test_bad_mappings_are_explained(mapping, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.MappedRegressor(Ridge(), mapping).fit(*regions())
