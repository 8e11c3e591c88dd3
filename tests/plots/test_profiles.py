import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.plots.profiles import draw_profiles
from tests.support.figures import legend_names, marked_lines


def drawn(grid, ax=None):
    grid = pd.DataFrame(grid)
    return draw_profiles(grid, pd.Series(np.arange(len(grid)), name="RMSE"), 0, ax)


def test_a_profile_shows_the_results_and_rings_the_selected_candidate(iris):
    grid = {"k": [25, 1, 9]}
    model = pe.train("Sepal.Length ~ .", iris, method="knn", tune_grid=grid, rng=1, n_jobs=1)
    line, ring = marked_lines(model.plot("MAE").axes[0])
    assert_allclose(line, model.results[["k", "MAE"]])
    assert_allclose(ring, line[line[:, 0] == model.best_tune["k"]])


def test_further_parameters_make_lines_and_then_panels():
    grid = pe.expand_grid(kind=["a", "b"], depth=[1, 2, 3], trees=[10, 20, 30, 40], rate=0.1)
    panels = drawn(grid).axes
    assert [axes.get_title() for axes in panels] == ["kind = a", "kind = b"]
    assert legend_names(panels[1]) == ["1", "2", "3", "selected"]
    rows = grid.query("kind == 'b' and depth == 2")
    assert_allclose(marked_lines(panels[1])[1], np.column_stack([rows["trees"], rows.index]))
    styles = [(line.get_marker(), line.get_linestyle()) for line in panels[1].lines]
    assert [len(set(kinds)) for kinds in zip(*styles, strict=True)] == [3, 3]
    with pytest.raises(pe.ArgumentError, match="2 panels"):
        drawn(grid, pyplot.subplot())


def test_a_random_search_gets_a_scatter_per_parameter():
    grid = pd.DataFrame(np.random.default_rng(0).random((9, 2)), columns=["a", "b"])
    for axes, name in zip(drawn(grid).axes, grid, strict=True):
        assert_allclose(marked_lines(axes)[0], np.column_stack([grid[name], grid.index]))


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0.25, 0.5, 1], "log"),
        (np.logspace(-4, 0, 30), "log"),
        ([0, 1e-4, 0.1], "symlog"),
        (pd.Series([0, 1e-4, 0.1, 100], dtype=object), "symlog"),
        ([2, 31, 60], "linear"),
        (np.linspace(0, 1, 201), "linear"),
        ([-1, 1, 100], "linear"),
        ([1, 1000], "linear"),
    ],
)
def test_the_axis_is_logarithmic_where_that_spreads_the_values(values, scale):
    assert drawn({"p": values}).axes[0].get_xscale() == scale


def test_values_that_are_not_numbers_are_named():
    axes = drawn({"p": [None, (3, 2), True]}).axes[0]
    assert [text.get_text() for text in axes.get_xticklabels()] == ["None", "(3, 2)", "True"]


def test_a_model_without_a_profile_says_why(regression, iris):
    with pytest.raises(pe.ArgumentError, match="more than one value"):
        regression.models["lm"].plot()
    with pytest.raises(pe.ArgumentError, match="Did you mean 'RMSE'"):
        regression.models["knn"].plot("rmse")
    once = pe.train("Sepal.Length ~ .", iris, method="lm", tr_control=pe.train_control("none"))
    for model in (once, pe.as_caret_list([once])):
        with pytest.raises(pe.ArgumentError, match='"none"'):
            model.plot()
