import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.learners.forest import RangerClassifier, RangerRegressor, trees
from tests.support.r_values import case_split, in_level_order, load_case, predictors
from tests.support.train_runs import snake


def distance(values, theirs):
    return np.sqrt(np.mean((np.ravel(values, order="F") - theirs["mean"]) ** 2))


@pytest.mark.parametrize("name", load_case("forests")["ranger"])
def test_results_lie_within_the_spread_of_rs_seeds(r_case, name):
    run = r_case("forests")["ranger"][name]
    rows, test = case_split(run["data"])
    kind = RangerClassifier if rows.y.dtype == "category" else RangerRegressor
    arguments = {snake(key): value for key, value in run["arguments"].items()}
    weights = np.resize([0, 1, 8], len(rows)) if run["weighted"] else None
    # With many trees our own noise fades, and what remains is any difference in the rules.
    forest = kind(1500, **arguments, random_state=1).fit(predictors(rows), rows.y, weights)
    predict = in_level_order if kind is RangerClassifier else kind.predict
    ours = {
        "predictions": predict(forest, predictors(test)),
        "importance": forest.variable_importance_,
    }
    for what, values in ours.items():
        if run[what] is None:
            assert values is None
        else:
            assert distance(values, run[what]) < np.median(run[what]["spread"]), what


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


@pytest.mark.slow
@parametrize_with_checks(
    [RangerClassifier(10, random_state=1), RangerRegressor(10, random_state=1)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "weights are chances of being drawn"
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
