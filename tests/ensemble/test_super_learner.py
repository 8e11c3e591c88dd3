import sys
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as selection
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from tests.support.r_values import case_data, case_split, load_case, predictors

COMBINERS = {"NNLS": "nnls", "CC_LS": "convex", "NNloglik": "nnloglik", "AUC": "auc"}


def dealt(n, k):
    return selection.PredefinedSplit(np.arange(n) % k)


def like_r(frame, **settings):
    small = pe.caret_model_spec("glm", columns=list(frame.columns[:2]))
    is_class = isinstance(frame["y"].dtype, pd.CategoricalDtype)
    kind = pe.SuperLearnerClassifier if is_class else pe.SuperLearnerRegressor
    mean = DummyClassifier() if is_class else DummyRegressor()
    return kind(["glm", ("mean", mean), ("small", small)], n_jobs=1, **settings)


@pytest.mark.identical
@pytest.mark.parametrize("name", load_case("super_learner")["fits"])
def test_fit_equals_r_super_learner(r_case, name):
    r = r_case("super_learner")["fits"][name]
    rows, test = case_split(r["data"])
    weights = (np.arange(len(rows)) % 3 + 1) / 2 if r["weighted"] else None
    model = like_r(rows, meta=COMBINERS[r["method"]], cv=dealt(len(rows), 5))
    model.fit(predictors(rows), rows["y"], sample_weight=weights)
    assert_allclose(model.z_, r["z"], rtol=1e-9, atol=1e-9)
    assert_allclose(model.weights_, r["weights"], rtol=1e-9, atol=1e-9)
    predicted = model.predict_proba(test)[:, 1] if r["data"] == "pima" else model.predict(test)
    assert_allclose(predicted, r["predicted"], rtol=1e-9, atol=1e-9)
    if r["method"] == "NNLS":
        # R divides the weighted sum by the number of rows, not by the total weight.
        assert_allclose(model.cv_risk_ * np.mean(weights if r["weighted"] else 1), r["risks"], 1e-9)


@pytest.mark.parametrize("name", ["nnls", "nnls_weighted", "nnls_classes"])
def test_the_discrete_choice_equals_rs(r_case, name):
    r = r_case("super_learner")["fits"][name]
    rows, test = case_split(r["data"])
    weights = (np.arange(len(rows)) % 3 + 1) / 2 if r["weighted"] else None
    model = like_r(rows, meta="discrete", cv=dealt(len(rows), 5))
    model.fit(predictors(rows), rows["y"], sample_weight=weights)
    predicted = model.predict_proba(test)[:, 1] if r["data"] == "pima" else model.predict(test)
    assert_allclose(predicted, r["members"][:, r["risks"].argmin()], rtol=1e-9)


@pytest.mark.parametrize("data", ["boston", "pima"])
def test_nested_cv_equals_r(r_case, data):
    frame = case_data(data).head(200)
    model = like_r(frame, cv=dealt(150, 3))
    table = pe.cv_super_learner(model, predictors(frame), frame["y"], cv=dealt(200, 4))
    assert list(table.index) == ["ensemble", "discrete", "glm", "mean", "small"]
    assert_allclose(table, r_case("super_learner")["nested"][data], rtol=1e-9, atol=1e-9)


@pytest.mark.slow
@parametrize_with_checks(
    [
        pe.SuperLearnerRegressor([("line", LinearRegression()), DummyRegressor()], cv=2, n_jobs=1),
        pe.SuperLearnerClassifier(
            [("logit", LogisticRegression(tol=1e-12, max_iter=999)), DummyClassifier()],
            cv=2,
            n_jobs=1,
        ),
    ]
)
@pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_equals_the_caret_style_calls():
    rows, test = case_split("mixed_binary")
    x, learners = predictors(rows), ["rpart", "gbm", DecisionTreeClassifier(max_features=2)]
    model = pe.SuperLearnerClassifier(learners, cv=4, n_jobs=1, random_state=3).fit(x, rows["y"])
    pe.set_seed(3)
    control = pe.train_control("cv", 4, summary_function=pe.two_class_summary)
    models = pe.caret_list(x, rows["y"], method_list=learners, tr_control=control)
    stack = pe.caret_stack(models, method="nnls")
    assert list(model.classes_) == ["no", "yes"]
    assert_array_equal(model.predict_proba(test), stack.predict(test)[["no", "yes"]])
    assert_array_equal(model.predict(test), stack.predict(test, type="raw"))
    assert_array_equal(model.z_, models.predict(excluded_class_id="no"))
    assert_array_equal(model.transform(test), models.predict(test, excluded_class_id="no"))


def test_scorers_read_the_right_class_whatever_the_level_order():
    frame = case_data("mixed_binary")
    model = pe.SuperLearnerClassifier(["glm", "rpart"], cv=3, n_jobs=1, random_state=1)
    x = frame[["smooth", "tied", "count"]]
    assert selection.cross_val_score(model, x, frame["y"], scoring="roc_auc", cv=3).min() > 0.6


def test_in_a_pipeline_under_grid_search():
    frame = case_data("boston")
    learners = [("ridge", Ridge()), ("tree", DecisionTreeRegressor(max_depth=1))]
    pipeline = make_pipeline(StandardScaler(), pe.SuperLearnerRegressor(learners, cv=3, n_jobs=1))
    grid = {"superlearnerregressor__ridge__alpha": [1e9, 1.0]}
    folds = selection.KFold(3, shuffle=True, random_state=0)
    search = selection.GridSearchCV(pipeline, grid, cv=folds).fit(predictors(frame), frame["y"])
    assert search.best_params_ == {"superlearnerregressor__ridge__alpha": 1.0}


@pytest.mark.parametrize(
    ("cv", "rows_in_z"),
    [
        (selection.RepeatedKFold(n_splits=3, n_repeats=2), 253),
        (selection.GroupKFold(4), 253),
        (selection.TimeSeriesSplit(4, test_size=40), 160),
        (4, 253),
    ],
)
def test_any_splitter_yields_z(cv, rows_in_z):
    frame = case_data("boston")
    groups = np.arange(len(frame)) // 7 if cv == 4 or "Group" in str(cv) else None
    model = pe.SuperLearnerRegressor(["lm", "null"], cv=cv, n_jobs=1, random_state=1)
    model.fit(frame[["rm", "lstat"]], frame["y"], groups=groups)
    assert model.z_.shape == (rows_in_z, 2)
    assert model.weights_.sum() == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:.*zero weight")
@pytest.mark.parametrize("freedom", [1e6, 3, 2, 1], ids=["normal", "t3", "t2", "cauchy"])
def test_a_90_percent_interval_covers_87_to_93_percent(freedom):
    # Any interval calibrated on n rows varies in coverage by sqrt(0.09 / n): here, half a point.
    n, rng = 4000, np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(n + 20_000, 3)), columns=list("abc"))
    y = 2 * x["a"] + np.sin(2 * x["b"]) + rng.standard_t(freedom, len(x))
    model = pe.SuperLearnerRegressor(["lm", "rpart"], cv=5, n_jobs=1, random_state=1)
    interval = model.fit(x[:n], y[:n]).predict_interval(x[n:], level=0.9)
    assert list(interval) == ["pred", "lwr", "upr"]
    assert 0.87 <= y[n:].between(interval["lwr"], interval["upr"]).mean() <= 0.93


def test_a_level_that_the_rows_cannot_support_is_refused():
    frame = case_data("cars")
    model = pe.SuperLearnerRegressor(["lm"], cv=3, n_jobs=1).fit(frame[["wt"]], frame["y"])
    with pytest.raises(pe.ArgumentError, match="32 held-out rows"):
        model.predict_interval(frame, level=0.99)


@pytest.mark.filterwarnings("ignore:.*zero weight")
@pytest.mark.parametrize("in_control", [False, True])
def test_groups_keep_copies_from_flattering_a_memoriser(in_control):
    rng, groups = np.random.default_rng(0), np.arange(40).repeat(3)
    x, y = rng.normal(size=(40, 2))[groups], rng.normal(size=40)[groups]
    learners = [("tree", DecisionTreeRegressor()), "null"]
    model = pe.SuperLearnerRegressor(learners, cv=3, n_jobs=1, random_state=1)
    outer = {"cv": pe.train_control("cv", 3, groups=groups)}
    table = pe.cv_super_learner(model, x, y, **outer if in_control else {"cv": 3, "groups": groups})
    assert table.loc["tree", "risk"] > table.loc["null", "risk"]
    assert table.loc["discrete", "risk"] == table.loc["null", "risk"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cv": 1}, "cv must be a whole number"),
        ({"cv": None}, "cv must be a number of folds"),
        ({"cv": "5"}, "cv must be a number of folds"),
        ({"cv": []}, "cv must be a number of folds"),
        ({"learners": [("cv", Ridge())]}, "could not tell"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    frame = case_data("cars")
    with pytest.raises(pe.ArgumentError, match=message):
        pe.SuperLearnerRegressor(**{"learners": ["lm"]} | settings).fit(frame[["wt"]], frame["y"])


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize("column", ["y", ["y"]])
def test_a_misaligned_outcome_is_refused(column):
    frame = case_data("cars")
    with pytest.raises(pe.DataError, match="index of y differs"):
        pe.SuperLearnerRegressor(["lm"]).fit(frame[["wt"]], frame[column][::-1])


def test_nested_cv_refuses_what_it_cannot_repeat():
    frame = case_data("cars")
    data, grouped = (frame[["wt"]], frame["y"]), pe.train_control("cv", 2, groups=frame["cyl"])
    with pytest.raises(pe.ArgumentError, match="must hold rows out"):
        pe.cv_super_learner(pe.SuperLearnerRegressor(["lm"]), *data, cv=pe.train_control("none"))
    with pytest.raises(pe.ArgumentError, match="cv has groups"):
        pe.cv_super_learner(pe.SuperLearnerRegressor(["lm"], cv=grouped), *data)
    with pytest.raises(pe.ArgumentError, match="not a Ridge"):
        pe.cv_super_learner(Ridge(), *data)
    positions = list(selection.KFold(2).split(range(10)))
    with pytest.raises(pe.ArgumentError, match="cv lists row positions"):
        pe.cv_super_learner(pe.SuperLearnerRegressor(["lm"], cv=positions), *data)


@pytest.mark.parametrize("shown", [False, True])
def test_progress_gives_a_bar_per_model_and_one_for_nested_cv(monkeypatch, shown):
    bar, frame = Mock(), case_data("cars")
    monkeypatch.setattr("pyensemble.tuning.workers.progress._bar_class", lambda: bar)
    monkeypatch.setitem(sys.modules, "ipykernel", Mock())
    model = pe.SuperLearnerRegressor(["lm"], cv=2, n_jobs=1, progress=shown, random_state=1)
    model.fit(frame[["wt"]], frame["y"])
    pe.cv_super_learner(model, frame[["wt"]], frame["y"], cv=2)
    pe.cv_super_learner(model, frame[["wt"]], frame["y"], cv=2, progress=False)
    assert [call.kwargs["desc"] for call in bar.call_args_list] == [
        "lm",
        "nnls",
        "nested CV",
    ] * shown


@pytest.mark.parametrize("kind", [list, dict])
def test_set_params_reaches_every_named_learner(kind):
    model = pe.SuperLearnerRegressor(kind([("a", "lm"), ("b", "knn")]))
    model.set_params(a=Ridge(), a__alpha=3, b="rpart")
    assert (dict(model.learners)["a"].alpha, dict(model.learners)["b"]) == (3, "rpart")
    with pytest.raises(pe.ArgumentError, match="'b' is no estimator"):
        model.set_params(b__cp=0.1)


def test_an_empty_array_gets_no_predictions():
    x = np.arange(8.0)[:, None]
    model = pe.SuperLearnerRegressor(["null"], meta="mean", cv=2, n_jobs=1).fit(x, x[:, 0])
    assert model.predict(x[:0]).shape == (0,)
