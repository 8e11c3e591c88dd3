import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import stats

import pyensemble as pe
from tests.support.figures import marked_lines, row_names, segments


@pytest.fixture(scope="module")
def scores(binary):
    return pe.resamples(binary.models)


def test_lists_and_stacks_show_the_mean_and_one_sd(binary):
    for model, first in ((binary, "ensemble"), (binary.models, "lda")):
        axes, table = model.plot("Sens").axes[0], pe.extract_metric(model, "Sens")
        assert row_names(axes) == table["model_name"].tolist()
        assert row_names(axes)[0] == first
        assert_allclose(marked_lines(axes)[0][:, 0], table["value"])
        assert_allclose(np.ptp(segments(axes)[:, :, 0], axis=1), 2 * table["sd"])


def test_unlike_metrics_are_named_beside_their_models(binary, regression):
    mixed = pe.as_caret_list([binary.models["lda"], regression.models["lm"]])
    assert row_names(mixed.plot().axes[0]) == ["lda (ROC)", "lm (RMSE)"]


def test_dots_have_t_intervals_and_a_panel_per_metric(scores):
    for axes, metric in zip(scores.plot(level=0.8).axes, scores.metrics, strict=True):
        expected = stats.ttest_1samp(scores[metric], 0).confidence_interval(0.8)
        assert_allclose(segments(axes)[:, :, 0], np.transpose(expected))
        assert axes.get_xlabel().startswith(metric)


def test_differences_show_the_intervals_of_diff(scores):
    axes = scores.plot("dot", "ROC", differences=True).axes[0]
    assert row_names(axes) == ["lda − knn", "lda − rpart", "knn − rpart"]
    assert_allclose(segments(axes)[:, :, 0], scores.diff("ROC")[["lwr", "upr"]])


@pytest.mark.parametrize("differences", [False, True])
def test_boxes_span_the_quartiles(scores, differences):
    figure = scores.plot("box", "ROC", models=["rpart", "lda"], differences=differences)
    values = scores["ROC"]["rpart"] - differences * scores["ROC"]["lda"]
    corners = figure.axes[0].patches[0].get_path().vertices[:4, 0]
    assert_allclose([corners.min(), corners.max()], values.quantile([0.25, 0.75]))


def test_scatters_pair_the_scores_by_resample(scores):
    roc = scores["ROC"]
    assert_allclose(marked_lines(scores.plot("scatter").axes[0])[0], roc[["lda", "knn"]])
    points = marked_lines(scores.plot("scatter", differences=True).axes[0])[0]
    assert_allclose(points.T, [(roc["lda"] + roc["knn"]) / 2, roc["lda"] - roc["knn"]])
    pairs = [["lda", "knn"], ["lda", "rpart"], ["knn", "rpart"]]
    for axes, pair in zip(scores.plot("splom").axes, pairs, strict=True):
        assert_allclose(marked_lines(axes)[0], roc[pair])


def test_an_unpaired_stack_has_a_dot_but_no_pairs(binary):
    control = pe.default_control(binary.models[0].dataset.observed(), number=3)
    scores = pe.resamples(pe.caret_stack(binary.models, method="glm", tr_control=control, rng=2))
    means = marked_lines(scores.plot("dot", "ROC").axes[0])[0][:, 0]
    assert_allclose(means, scores["ROC"].mean())
    with pytest.raises(pe.DataError, match="cannot be paired"):
        scores.plot("splom")
    assert len(scores.plot("splom", models=list(binary.models)).axes) == 3


def test_heat_maps_show_predictions_scores_or_a_given_matrix(binary, scores, sonar):
    def cells(*given, **settings):
        return pe.plot_correlations(*given, **settings).axes[0].images[0].get_array()

    assert_allclose(cells(binary), binary.models.predict().corr())
    assert_allclose(cells(binary, sonar), binary.models.predict(sonar).corr())
    assert_allclose(cells(scores), scores["ROC"].corr())
    assert_allclose(
        cells(binary, metric="Spec", method="spearman"), scores["Spec"].corr("spearman")
    )
    axes = pe.plot_correlations(pd.DataFrame([[1, -0.25], [-0.25, np.nan]])).axes[0]
    assert [text.get_text() for text in axes.texts] == ["1.00", "-0.25", "-0.25", "NA"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda s: s.plot("dots"), "Did you mean 'dot'"),
        (lambda s: s.plot("box", "AUC"), "metric must be one of"),
        (lambda s: s.plot(models=["knm"]), "Did you mean 'knn'"),
        (lambda s: s.plot("scatter", models="knn"), "at least two"),
        (lambda s: s.plot("splom", differences=True), "no scatter matrix"),
        (lambda s: s.plot(ax=pyplot.subplot()), "metric="),
        (lambda s: s.plot("splom", ax=pyplot.subplot()), "many panels"),
        (lambda s: s.plot("scatter", ax=pyplot.figure()), "one matplotlib Axes"),
        (lambda s: pe.plot_correlations(s["ROC"]), r"table\.corr"),
        (lambda s: pe.plot_correlations(s, s["ROC"]), "newdata"),
    ],
)
def test_mistakes_are_explained(scores, draw, message):
    with pytest.raises(pe.ArgumentError, match=message):
        draw(scores)
