import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.figures import bar_lengths, legend_names, row_names


def test_weights_by_member_and_by_class(regression, multiclass):
    for stack in (regression, multiclass):
        axes = pe.plot_weights(stack).axes[0]
        assert row_names(axes) == stack.weights.index.tolist()
        assert_allclose(bar_lengths(axes), pd.DataFrame(stack.weights), atol=1e-12)
    assert legend_names(axes) == list(multiclass.levels)
    assert_allclose([bar.get_x() for bar in axes.containers[1]], multiclass.weights["setosa"])


def test_a_mapped_combiner_shows_its_weights_by_subset(regression):
    stack = pe.caret_stack(regression.models, method=pe.mapped("nnls", "Species"), rng=1, n_jobs=1)
    axes = pe.plot_weights(stack).axes[0]
    combiners = stack.ens_model.final_model.estimators_
    assert row_names(axes) == [*(f"Species = {name}" for name in combiners), "all rows (fallback)"]
    every = [*combiners.values(), stack.ens_model.final_model.global_estimator_]
    assert_allclose(bar_lengths(axes), [c.weights_ for c in every], atol=1e-12)


def test_a_meta_learner_without_weights_shows_importance_and_says_so(binary):
    stack = pe.caret_stack(binary.models, method="rpart", rng=1, n_jobs=1)
    axes = pe.plot_weights(stack).axes[0]
    assert axes.get_xlabel() == "Permutation importance"
    assert_allclose(bar_lengths(axes)[:, 0], pe.var_imp(stack))


def test_importance_shows_the_largest_first(regression, multiclass, iris):
    model = regression.models["rpart"]
    table = pe.var_imp(model)
    for figure in (pe.plot_importance(model, top=2), table.plot(2)):
        assert row_names(figure.axes[0]) == table.index[:2].tolist()
        assert_allclose(bar_lengths(figure.axes[0]), table[:2])
    by_class = pe.var_imp(multiclass.models["knn"])
    assert_allclose(bar_lengths(by_class.plot().axes[0]), by_class)
    axes = pe.plot_importance(regression, iris).axes[0]
    expected = pe.permutation_importance(regression, iris).drop("Sepal.Length")
    assert_allclose(bar_lengths(axes)[:, 0], expected.sort_values(ascending=False))


def test_importances_are_still_pandas_objects(regression):
    values = pe.var_imp(regression, rng=1)
    assert type(values * 2) is pd.Series
    assert_allclose([bar.get_height() for bar in values.plot.bar().patches], values)
    assert_allclose(bar_lengths(values.plot().axes[0])[:, 0], np.sort(values)[::-1])
    with pytest.raises(pe.UnknownArgumentError, match="kind"):
        values.plot(figsize=(3, 3))


def test_mistakes_are_explained(regression, iris):
    with pytest.raises(pe.ArgumentError, match="takes a stack"):
        pe.plot_weights(regression.models)
    with pytest.raises(pe.ArgumentError, match="takes a fitted model"):
        pe.plot_importance("rf")
    with pytest.raises(pe.DataError, match="must be numbers"):
        pe.plot_importance(iris)
