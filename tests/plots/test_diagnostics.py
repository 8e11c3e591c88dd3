import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.figures import bar_lengths, marked_lines, row_names, segments


def test_the_six_panels_of_a_regression(regression, iris):
    figure = pe.autoplot(regression, xvars=["Petal.Length", "Species"])
    scores, residuals, weights, spread, by_number, by_factor = figure.axes
    y, fitted = iris["Sepal.Length"], regression.predict()
    members = regression.models.predict().rsub(y, axis=0)
    assert row_names(scores) == ["ensemble", "lm", "knn", "rpart"]
    assert_allclose(marked_lines(residuals)[0].T, [fitted, y - fitted])
    assert_allclose(bar_lengths(weights)[:, 0], regression.weights)
    assert_allclose(marked_lines(spread)[0][:, 1], members.median(axis=1))
    assert_allclose(segments(spread)[:, :, 1].T, [members.min(axis=1), members.max(axis=1)])
    assert_allclose(marked_lines(by_number)[0].T, [iris["Petal.Length"], y - fitted])
    assert_allclose(marked_lines(by_factor)[0][:, 0].round(), iris["Species"].cat.codes)
    means = (y - fitted).groupby(iris["Species"], observed=True).mean()
    assert_allclose(segments(by_factor)[:, 0, 1], means)


@pytest.mark.parametrize(("class_id", "level"), [(2, "R"), ("M", "M")])
def test_residuals_are_of_the_shown_class_even_if_z_leaves_it_out(binary, sonar, class_id, level):
    panels = pe.autoplot(binary, show_class_id=class_id).axes
    observed = (sonar["Class"] == level).astype(float)
    members = binary.models.predict(excluded_class_id=0).filter(like=f"_{level}")
    assert_allclose(marked_lines(panels[1])[0][:, 1], observed - binary.predict()[level])
    expected = observed - members.median(axis=1)
    assert_allclose(marked_lines(panels[3])[0][:, 1], expected, atol=1e-12)


@pytest.mark.parametrize("aggregate", [True, False])
def test_predictors_follow_their_rows_despite_repeated_labels_and_a_partial_z(iris, aggregate):
    data = iris.set_axis(np.arange(150) // 2)
    control = pe.train_control("boot", 2, save_predictions="final")
    common = {"rng": 1, "n_jobs": 1}
    formula = "Sepal.Length ~ Petal.Length"
    models = pe.caret_list(formula, data, tr_control=control, method_list=["lm", "null"], **common)
    stack = pe.caret_stack(models, method="nnls", aggregate_resamples=aggregate, **common)
    rows = np.sort(models["lm"].pred["row_index"])
    expected = iris["Petal.Length"][np.unique(rows) if aggregate else rows]
    assert_allclose(marked_lines(pe.autoplot(stack).axes[4])[0][:, 0], expected)


def test_training_data_is_joined_by_label_and_may_have_gaps(regression, iris):
    extra = iris.assign(order=np.where(iris.index < 5, np.nan, iris.index))[::-1]
    points = marked_lines(pe.autoplot(regression, extra, "order").axes[4])[0]
    assert_allclose(points.T, [iris.index[5:], (iris["Sepal.Length"] - regression.predict())[5:]])


def test_a_stack_of_new_rows_is_plotted_against_z(regression, iris):
    new = iris.assign(**{"Sepal.Width": iris["Sepal.Width"] + 0.01})
    stack = pe.caret_stack(regression.models, new, new["Sepal.Length"], method="nnls", rng=1)
    points = marked_lines(pe.autoplot(stack).axes[4])[0]
    assert_allclose(points[:, 0], regression.models["lm"].predict(new))


def test_mistakes_are_explained(regression, binary, iris):
    for message, draw in {
        "takes a stack": lambda: pe.autoplot(regression.models),
        "Did you mean 'Species'": lambda: pe.autoplot(regression, xvars="species"),
        "rows that were stacked": lambda: pe.autoplot(regression, iris[:9]),
        "show_class_id": lambda: pe.autoplot(binary, show_class_id=0),
    }.items():
        with pytest.raises(pe.PyensembleError, match=message):
            draw()
