import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.data.schema import Schema
from pyensemble.learners.forest import RangerClassifier, RangerRegressor, trees
from pyensemble.learners.forest.ranger import draw_seed
from pyensemble.rng import RandomStream
from tests.support.r_values import case_split, in_level_order, predictors, run_names
from tests.support.train_runs import snake


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("ranger"))
def test_forests_equal_rs_bit_for_bit(r_case, name):
    run = r_case("ranger")[name]
    rows, test = case_split(run["data"])
    rows = rows[rows.shop != "c"] if run["without_level"] else rows
    kind = RangerClassifier if rows.y.dtype == "category" else RangerRegressor
    arguments = {snake(key): value for key, value in run["arguments"].items()}
    weights = np.resize([0, 1, 8], len(rows)) if run["weighted"] else None
    rng = RandomStream(1)
    forest = kind(**arguments, random_state=rng).fit(predictors(rows), rows.y, weights)
    assert_array_equal(np.diff(forest.trees_.starts), run["n_nodes"])

    seed, expected, out_of_bag = draw_seed(rng), run["predicted"], forest.oob_prediction_
    if kind is RangerRegressor:
        predicted = forest.predict(predictors(test))
    elif forest.probability:
        predicted = in_level_order(forest, predictors(test))
        out_of_bag = forest.oob_votes_[:, np.searchsorted(forest.classes_, forest.levels_)]
    else:
        x = Schema(forest.columns_).encode(predictors(test), "x")
        predicted = forest.levels_[forest.elect(x, forest.probabilities(x), seed)]
        out_of_bag = pd.Categorical.from_codes(out_of_bag, forest.classes_)
        out_of_bag = out_of_bag.reorder_categories(forest.levels_).codes
        run = run | {"out_of_bag": pd.Categorical(run["out_of_bag"]).codes}
    assert_array_equal(predicted, expected)
    assert rng.runif(1)[0] == run["next_draw"]
    assert_array_equal(out_of_bag[:40], run["out_of_bag"])
    assert forest.oob_error_ == run["error"]
    assert_array_equal(forest.variable_importance_, run["importance"])


def test_trees_depend_on_neither_batches_nor_importance(monkeypatch):
    rows, test = case_split("glass")

    def probabilities(**arguments):
        forest = RangerClassifier(30, probability=True, random_state=1, **arguments)
        return forest.fit(predictors(rows), rows.y).predict_proba(predictors(test))

    usual = probabilities()
    assert_array_equal(probabilities(importance="permutation"), usual)
    monkeypatch.setattr(trees, "_BUFFER_NODES", 1000)
    assert_array_equal(probabilities(), usual)


@pytest.mark.parametrize("low", [0.3, 1e308])
def test_neighbouring_doubles_are_parted(low):
    x = np.array([[low], [np.nextafter(low, np.inf)]])
    forest = RangerRegressor(3, min_node_size=1, replace=False, sample_fraction=1, random_state=1)
    assert forest.fit(x, [0.0, 1.0]).predict(x).tolist() == [0.0, 1.0]


def test_too_few_weighted_rows_are_refused():
    with pytest.raises(pe.DataError, match="needs 6 rows, but only 2 have a positive weight"):
        RangerRegressor(replace=False).fit(np.eye(10), np.arange(10), [1, 1] + [0] * 8)


def test_what_would_never_finish_is_refused():
    with pytest.raises(pe.DataError, match="hardly ever be drawn"):
        RangerRegressor(replace=False).fit(np.eye(10), np.arange(10), [1, 1] + [1e-30] * 8)
    x = pd.DataFrame({"shop": pd.Categorical([*range(21)] * 3)})
    with pytest.raises(pe.DataError, match="up to 20 levels, but 'shop' has more"):
        RangerRegressor(respect_unordered_factors="partition").fit(x, np.arange(63))


@pytest.mark.slow
@parametrize_with_checks(
    [RangerClassifier(10, random_state=1), RangerRegressor(10, random_state=1)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "weights are chances of being drawn"
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
