import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score, roc_curve
from statsmodels.stats.proportion import proportion_confint

import pyensemble as pe
from tests.support.figures import legend_names, marked_lines, segments


def points(is_event, scores):
    return np.column_stack(roc_curve(is_event, scores, drop_intermediate=False)[:2])


@pytest.mark.parametrize("on_new_rows", [False, True])
def test_roc_curves_of_members_and_ensemble(binary, sonar, on_new_rows):
    newdata, is_event = sonar if on_new_rows else None, sonar["Class"] == "M"
    scores = binary.models.predict(newdata, excluded_class_id="R")
    scores["ensemble"] = binary.predict(newdata)["M"]
    axes = pe.plot_roc(binary, newdata).axes[0]
    for line, name in zip(marked_lines(axes), scores, strict=True):
        assert_allclose(line, points(is_event, scores[name]), atol=1e-12)
    areas = [f"{name} ({roc_auc_score(is_event, scores[name]):.3f})" for name in scores]
    assert legend_names(axes) == areas


def test_many_classes_get_a_panel_each_unless_one_is_chosen(multiclass, iris):
    model = multiclass.models["lda"]
    # Plain labels, in another order than the model's classes.
    newdata = iris[::-1]
    y, chances = newdata["Species"].astype(str), model.predict(newdata, "prob")
    for axes, level in zip(pe.plot_roc(model, newdata, y).axes, model.levels, strict=True):
        assert level in axes.get_title()
        assert_allclose(marked_lines(axes)[0], points(y == level, chances[level]), atol=1e-12)
    (axes,) = pe.plot_calibration(multiclass, positive="virginica").axes
    assert legend_names(axes) == ["lda", "knn", "ensemble"]


def test_calibration_equals_scikit_learns_with_wilsons_intervals(binary, sonar):
    model, is_event = binary.models["lda"], sonar["Class"] == "R"
    axes = pe.plot_calibration(model, sonar, positive="R", bins=4).axes[0]
    chances = model.predict(sonar, "prob")["R"]
    share, mean = calibration_curve(is_event, chances, n_bins=4, strategy="quantile")
    assert_allclose(marked_lines(axes)[0].T, [mean, share])
    assert_allclose(segments(axes)[:, :, 1].T, proportion_confint(52 * share, 52, method="wilson"))


def test_a_regression_is_calibrated_by_its_means(regression, iris):
    predicted = regression.predict().sort_values()
    expected = [
        np.reshape(values.to_numpy(), (3, 50)).mean(axis=1)
        for values in (predicted, iris["Sepal.Length"][predicted.index])
    ]
    figure = pe.plot_calibration({"stack": regression}, bins=3)
    assert_allclose(marked_lines(figure.axes[0])[0].T, expected)


def test_a_stray_row_between_ties_makes_no_bin():
    x = np.r_[np.zeros(50), 0.5, np.ones(49)][:, None]
    y = np.arange(100.0)
    model = pe.train(x, y, method="lm", tr_control=pe.train_control("none"))
    assert_allclose(
        marked_lines(pe.plot_calibration(model, x, y, bins=5).axes[0])[0][:, 1], [25, 75]
    )


def test_rows_without_a_prediction_are_left_out(binary, sonar):
    model, holed = binary.models["lda"], sonar.assign(V11=sonar["V11"].mask(sonar.index < 9))
    with pytest.warns(pe.PyensembleWarning, match="9 of 208"):
        (line,) = marked_lines(pe.plot_roc(model, holed).axes[0])
    assert_allclose(line, marked_lines(pe.plot_roc(model, sonar[9:]).axes[0])[0])


def test_a_super_learner_is_plotted_as_its_stack(sonar):
    x, y = sonar[["V11", "V36"]], (sonar["Class"] == "M").astype(int)
    model = pe.SuperLearnerClassifier(["lda", "glm"], cv=3, n_jobs=1, random_state=1).fit(x, y)
    area = roc_auc_score(y, model.predict_proba(x)[:, 1])
    assert legend_names(pe.plot_roc(model, x, y).axes[0])[-1] == f"ensemble ({area:.3f})"


def test_mistakes_are_explained(binary, regression, sonar, iris):
    x, y = sonar.drop(columns="Class"), sonar["Class"]
    no_chances = pe.train(x[["V11"]], y, method="lda", tr_control=pe.train_control("cv", 2))
    for message, draw in {
        "are for classes": lambda: pe.plot_roc(regression),
        "Pass y": lambda: pe.plot_roc(binary, x),
        "y goes with newdata": lambda: pe.plot_roc(binary, y=y),
        "classes are 'M', 'R'": lambda: pe.plot_roc(binary, x, y.str.lower()),
        "index of y": lambda: pe.plot_roc(binary, x, y[::-1]),
        "None of the rows": lambda: pe.plot_roc(binary, sonar[y == "R"]),
        "positive must be": lambda: pe.plot_roc(binary, positive="m"),
        "class_probs=True": lambda: pe.plot_roc(no_chances),
        "different outcomes": lambda: pe.plot_calibration([binary, regression]),
        "y holds labels": lambda: pe.plot_calibration(regression, iris, iris["Species"]),
        "bins": lambda: pe.plot_calibration(binary, bins=1),
        "Expected models": lambda: pe.plot_roc("lda"),
    }.items():
        with pytest.raises(pe.PyensembleError, match=message):
            draw()
