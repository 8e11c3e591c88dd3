import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.plots.feature_groups import plot_variable_importance
from tests.awkward import kit


def bars(axes):
    labels = [label.get_text() for label in axes.get_yticklabels()]
    return dict(zip(labels, (bar.get_width() for bar in axes.patches), strict=True))


def test_each_panel_has_its_group_and_a_statistic_of_the_other():
    x, _ = kit.table()
    stack = kit.stack(kit.fitted("list"), original_features=["age", "dose"])
    expected = pe.var_imp(stack, x, rng=3)
    members, original = map(bars, plot_variable_importance(stack, x, "sum", rng=3).axes)
    assert set(members) == {"glm", "rpart", "Original features (sum)"}
    assert set(original) == {"age", "dose", "Members (sum)"}
    assert_allclose([members["glm"], original["age"]], expected[["glm", "age"]])
    assert_allclose(original["Members (sum)"], expected[["glm", "rpart"]].sum())


def test_without_original_features_there_is_one_panel():
    (axes,) = plot_variable_importance(kit.fitted("stack"), stat_type="max").axes
    assert set(bars(axes)) == {"glm", "rpart"}
    with pytest.raises(pe.ArgumentError, match="stat_type must be one of"):
        plot_variable_importance(kit.fitted("stack"), stat_type="median")
