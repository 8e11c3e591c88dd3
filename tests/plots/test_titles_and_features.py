import numpy as np
import pytest
from matplotlib import pyplot

import pyensemble as pe
from tests.support.figures import legend_names, marked_lines

TITLES = {"main": "From $1 to $2", "xlab": "across", "ylab": "up"}


@pytest.fixture(scope="module")
def stack(sonar):
    common = {"rng": 1, "n_jobs": 1}
    models = pe.caret_list("Class ~ V11 + V36", data=sonar, method_list=["lda", "knn"], **common)
    return pe.caret_ensemble(models, **common)


PLOTS = {
    "roc": pe.plot_roc,
    "precision_recall": pe.plot_precision_recall,
    "calibration": pe.plot_calibration,
    "correlations": pe.plot_correlations,
    "weights": pe.plot_weights,
    "importance": lambda stack, **titles: pe.plot_importance(stack.models[0], **titles),
    "var_imp": lambda stack, **titles: pe.var_imp(stack.models[0]).plot(**titles),
    "stack": lambda stack, **titles: stack.plot(**titles),
    "list": lambda stack, **titles: stack.models.plot(**titles),
    "model": lambda stack, **titles: stack.models["knn"].plot(**titles),
    "resamples": lambda stack, **titles: pe.resamples(stack.models).plot("box", "ROC", **titles),
    "density": lambda stack, **titles: pe.densityplot(stack.models[0], **titles),
    "curve": lambda _, **titles: pe.roc([0, 1, 0, 1], [1, 2, 3, 4]).plot(**titles),
    "feature": lambda _, **titles: pe.feature_plot([1, 2, 4], [1, 3, 2], **titles),
}


@pytest.mark.parametrize("name", PLOTS)
def test_titles_go_to_the_panel_that_was_drawn(stack, name):
    _, (ours, other) = pyplot.subplots(1, 2)
    PLOTS[name](stack, ax=ours, **TITLES)
    assert (ours.get_title(), ours.get_xlabel(), ours.get_ylabel()) == tuple(TITLES.values())
    assert not ours.title.get_parse_math()
    assert other.get_title() == ""


def test_titles_of_several_panels_go_to_the_figure(stack):
    figure = pe.densityplot(stack.models, **TITLES)
    written = figure.get_suptitle(), figure.get_supxlabel(), figure.get_supylabel()
    assert written == tuple(TITLES.values())
    assert [axes.get_xlabel() for axes in figure.axes] == ["ROC", "Sens", "Spec"]
    assert {axes.get_ylabel() for axes in figure.axes} == {""}


def test_the_precision_recall_plot_has_the_tables_points(stack, sonar):
    axes = pe.plot_precision_recall(stack.models[0], sonar).axes[0]
    table = pe.pr_curve(stack.models[0].predict(sonar, "prob")["M"], sonar["Class"])
    np.testing.assert_allclose(marked_lines(axes)[0], table[["recall", "precision"]])
    assert axes.lines[-1].get_ydata()[0] == pytest.approx(111 / 208)


def test_a_density_of_differences_is_centred_on_their_mean(stack):
    scores = pe.resamples(stack.models)
    axes = scores.plot("density", "ROC", differences=True).axes[0]
    x, y = axes.lines[0].get_data()
    assert np.trapezoid(x * y, x) == pytest.approx(
        scores.diff("ROC")["difference"].item(), abs=1e-3
    )
    assert legend_names(axes) == ["lda − knn"]


@pytest.mark.parametrize(
    ("kind", "count"), [(None, 3), ("box", 3), ("density", 3), ("pairs", 3), ("ellipse", 3)]
)
def test_feature_plots_take_gaps_and_an_empty_class(iris, kind, count):
    x = iris.iloc[:, :3].mask(np.eye(150, 3, dtype=bool))
    assert len(pe.feature_plot(x, iris["Species"].cat.add_categories("none"), kind).axes) == count


def test_a_strip_has_each_classs_values(iris):
    axes = pe.feature_plot(iris["Petal.Width"], iris["Species"]).axes[0]
    for k, points in enumerate(marked_lines(axes)):
        np.testing.assert_array_equal(points[:, 1], iris["Petal.Width"][50 * k : 50 * k + 50])
        assert (points[:, 0].round() == k).all()


def test_a_feature_plot_names_what_it_cannot_draw(iris):
    with pytest.raises(pe.DataError, match="unlike 'Species'"):
        pe.feature_plot(iris, iris["Species"])
    with pytest.raises(pe.ArgumentError, match="'scatter', 'pairs'"):
        pe.feature_plot(iris.iloc[:, :2], iris["Petal.Width"], "box")
