"""Every analysis and plot takes every kind of model."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression

import pyensemble as pe
from tests.support.figures import bar_lengths, legend_names, marked_lines, row_names

pytestmark = pytest.mark.slow

COLUMNS = ["V11", "V36", "V45"]
MEMBERS = ["lda", "rpart"]
# The models that each kind shows when it is compared.
SHOWN = {"train": ["lda"], "list": MEMBERS, "stack": [*MEMBERS, "ensemble"]}
SHOWN["super learner"] = SHOWN["stack"]


def first_words(texts):
    return [text.split()[0] for text in texts]


COMPARISONS = {
    "resamples": lambda m, rows: pe.resamples(m).models,
    "extract_metric": lambda m, rows: pe.extract_metric(m)["model_name"],
    "roc": lambda m, rows: first_words(legend_names(pe.plot_roc(m).axes[0])),
    "new roc": lambda m, rows: first_words(legend_names(pe.plot_roc(m, rows).axes[0])),
    "calibration": lambda m, rows: legend_names(pe.plot_calibration(m, rows).axes[0]),
}
OF_MEMBERS = {
    "prediction_cor": lambda m, rows: pe.prediction_cor(m).columns,
    "correlations": lambda m, rows: row_names(pe.plot_correlations(m, rows).axes[0]),
}


@pytest.fixture(scope="module")
def rows(sonar):
    return sonar[[*COLUMNS, "Class"]]


@pytest.fixture(scope="module")
def kinds(rows):
    learner = pe.SuperLearnerClassifier(MEMBERS, cv=3, n_jobs=1, random_state=1)
    stack = learner.fit(rows[COLUMNS], rows["Class"]).stack_
    models = stack.models
    return {"train": models["lda"], "list": models, "stack": stack, "super learner": learner}


@pytest.mark.parametrize("kind", SHOWN)
@pytest.mark.parametrize("analysis", [*COMPARISONS, *OF_MEMBERS])
def test_every_analysis_shows_the_models_of_every_kind(kinds, rows, analysis, kind):
    expected = set(SHOWN[kind]) - ({"ensemble"} if analysis in OF_MEMBERS else set())
    assert set((COMPARISONS | OF_MEMBERS)[analysis](kinds[kind], rows)) == expected


@pytest.mark.parametrize("kind", SHOWN)
def test_every_kind_has_importances(kinds, rows, kind):
    model = kinds[kind]
    expected = set(kinds["stack"].meta_features() if "ensemble" in SHOWN[kind] else COLUMNS)
    assert set(pe.var_imp(model).index) == expected
    assert set(row_names(pe.plot_importance(model).axes[0])) == expected
    assert_allclose(pe.permutation_importance(model, rows).loc[COLUMNS].sum(), 1)
    assert set(row_names(pe.plot_importance(model, rows).axes[0])) == set(COLUMNS)


def test_a_list_has_its_members_importances_side_by_side(kinds):
    table, tree = pe.var_imp(kinds["list"]), pe.var_imp(kinds["list"]["rpart"])
    assert_allclose(table.loc[tree.index, "rpart"], tree["Overall"])
    assert repr(table).startswith("Importance; model-free filter for lda\n")


def test_kinds_can_be_mixed(kinds):
    mixed = {"one": kinds["train"], "all": kinds["super learner"]}
    assert pe.resamples(mixed).models == ["one", "all"]
    assert pe.extract_metric(mixed)["value"][1] == kinds["stack"].error["ROC"][0]


def test_an_unfitted_super_learner_is_refused():
    with pytest.raises(NotFittedError):
        pe.var_imp(pe.SuperLearnerRegressor(["lm"]))


def test_the_model_free_filter_is_named_wherever_it_shows(kinds, regression):
    for model, score in ((kinds["train"], "AUC"), (regression.models["knn"], "R²")):
        values, name = pe.var_imp(model), f"Model-free filter: each predictor's own {score}"
        assert repr(values).startswith(name) and "Model-free filter" in values._repr_html_()
        assert repr(pickle.loads(pickle.dumps(values))) == repr(values)
        for figure in (values.plot(), pe.plot_importance(model), pe.plot_importance(values)):
            assert figure.axes[0].get_xlabel() == name


def test_a_linear_meta_learner_shows_signed_coefficients(iris):
    members = {
        name: pe.caret_model_spec("lm", columns=[name]) for name in ("Petal.Length", "Petal.Width")
    }
    models = pe.caret_list("Sepal.Length ~ .", data=iris, tune_list=members, rng=1, n_jobs=1)
    axes = pe.plot_weights(pe.caret_stack(models, method="glm", rng=1, n_jobs=1)).axes[0]
    z = np.column_stack([np.ones(150), models.predict()])
    slopes = np.linalg.lstsq(z, iris["Sepal.Length"])[0][1:]
    assert slopes[1] < 0 and axes.get_xlabel() == "Coefficient"
    assert_allclose(bar_lengths(axes)[:, 0], slopes)


def test_coefficients_name_the_class_that_they_speak_for(rows):
    y = rows["Class"].cat.reorder_categories(["R", "M"])
    models = pe.caret_list(rows[COLUMNS], y, method_list=MEMBERS, rng=1, n_jobs=1)
    for method, favoured, sign in (("glm", "M", 1), (LogisticRegression(), "R", -1)):
        axes = pe.plot_weights(pe.caret_stack(models, method=method, rng=1, n_jobs=1)).axes[0]
        assert axes.get_xlabel() == f"Coefficient, towards class {favoured}"
        assert np.sign(bar_lengths(axes)[0, 0]) == sign


@pytest.mark.filterwarnings("error")
def test_new_outcomes_are_computed_from_the_formula(iris):
    data, quiet = iris.rename(columns={"Sepal.Length": "y"}), {"rng": 1, "n_jobs": 1}
    own = {"own": pe.caret_model_spec("lm", columns=["Petal.Width"])}
    models = pe.caret_list("log(y) ~ .", data=data, tune_list=own, method_list=["lm"], **quiet)
    x, logs = data.drop(columns="y"), np.log(data["y"])
    for model in (models["lm"], models, pe.caret_stack(models, method="lm", **quiet)):
        expected = marked_lines(pe.plot_calibration(model, x, logs).axes[0])
        for y in (None, data["y"], logs):
            assert_allclose(marked_lines(pe.plot_calibration(model, data, y).axes[0]), expected)
        assert "y" not in row_names(pe.plot_importance(model, data).axes[0])
    with pytest.warns(pe.PyensembleWarning, match=r"outside the range of log\(y\)"):
        pe.plot_calibration(models, x, data["y"])
    with pytest.raises(pe.ArgumentError, match="give newdata 'y' for log"):
        pe.plot_calibration(models, x)


@pytest.mark.parametrize("name", ["Price (USD)", "a-b", "a / b", "it's ~ `", "log(y)", "2020", 0])
def test_an_outcome_column_may_have_any_name(iris, name):
    data = iris.rename(columns={"Sepal.Length": name})
    model = pe.train(data[["Petal.Width"]], data[name], method="lm", rng=1, n_jobs=1)
    drawn = [marked_lines(pe.plot_calibration(model, data, y).axes[0]) for y in (None, data[name])]
    assert_allclose(*drawn)


def test_computed_classes_work_unless_they_depend_on_the_training_rows(rows):
    settings = {"data": rows[COLUMNS], "method_list": ["lda"], "rng": 1, "n_jobs": 1}
    fixed = pe.caret_list("factor(V11 > 0.2) ~ V36", **settings)
    curves = [pe.plot_roc(fixed, rows, y) for y in (None, pd.Series(rows["V11"] > 0.2))]
    assert legend_names(curves[0].axes[0]) == legend_names(curves[1].axes[0])
    with pytest.raises(pe.ArgumentError, match=r"median\(\) would give other values"):
        pe.plot_roc(pe.caret_list("factor(V11 > median(V11)) ~ V36", **settings), rows)
