import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyRegressor

import pyensemble as pe
from tests.support.r_values import case_split, predictors

FOR_CLASSES = ["majority_vote", "soft_vote", "nnloglik", "auc"]
FOR_ANYTHING = ["greedy", "mean", "nnls", "convex", "discrete"]


class Unreachable(DummyRegressor):
    """A poor member that fails on the single row that the test asks about."""

    def predict(self, X):
        assert len(X) > 1
        return super().predict(X)


def fitted(data, methods):
    rows, test = case_split(data)
    return pe.caret_list(predictors(rows), rows["y"], method_list=methods, n_jobs=1, rng=1), test


@pytest.fixture(scope="module")
def boston():
    return fitted("boston", ["lm", "null"])


@pytest.fixture(scope="module")
def iris():
    return fitted("iris", ["lda", "qda", "null"])


@pytest.mark.parametrize("method", FOR_ANYTHING + FOR_CLASSES)
def test_every_combiner_stacks_three_classes(iris, method):
    models, test = iris
    stack = pe.caret_stack(models, method=method, n_jobs=1, rng=1)
    assert_allclose(stack.predict(test).sum(axis=1), 1)
    assert (stack.predict(test, type="raw") == test["y"]).mean() > 0.9


@pytest.mark.parametrize(
    ("given", "expected"), [(None, [0.5, 0.5]), ([0.8, 0.2], [0.8, 0.2]), ({"null": 1}, [0, 1])]
)
def test_the_mean_uses_the_given_weights(boston, given, expected):
    models, test = boston
    stack = pe.caret_stack(models, method="mean", member_weights=given, n_jobs=1, rng=1)
    assert_allclose(stack.weights, expected)
    assert_allclose(stack.predict(test), models.predict(test) @ np.array(expected))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([1, 1], "sum to 2"),
        ([1.5, -0.5], "at least 0"),
        ([1], "each of the 2 members"),
        ({"lmm": 1}, "Did you mean 'lm'"),
    ],
)
def test_bad_weights_are_explained(boston, given, message):
    with pytest.raises(pe.ArgumentError, match=message):
        pe.caret_stack(boston[0], method="mean", member_weights=given)


@pytest.mark.parametrize("method", FOR_CLASSES)
def test_combiners_of_classes_refuse_a_regression(boston, method):
    with pytest.raises(pe.PyensembleError, match=method):
        pe.caret_stack(boston[0], method=method)


def test_a_member_without_weight_is_not_asked():
    models, test = fitted("boston", ["lm", Unreachable()])
    stack = pe.caret_stack(models, method="discrete", n_jobs=1, rng=1)
    assert_allclose(stack.predict(test[:1]), models["lm"].predict(test[:1]))


def test_greedy_mse_caret_is_the_method_of_caret_ensemble(boston):
    stack = pe.caret_stack(boston[0], method=pe.greedy_mse_caret(), tune_length=1, rng=1)
    assert_allclose(stack.weights, pe.caret_ensemble(boston[0], rng=1).weights)


def test_the_summary_calls_the_stacks_own_score_optimistic(boston):
    summary = repr(pe.caret_stack(boston[0], method="nnls", rng=1).summary())
    assert "optimistic" in summary
    assert "cv_super_learner" in summary
