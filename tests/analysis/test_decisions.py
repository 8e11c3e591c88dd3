"""Calibrated, thresholded and trimmed models, intervals, comparisons and as_estimator."""

import pickle
import warnings
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit
from sklearn import metrics
from sklearn.calibration import CalibrationDisplay
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import PartialDependenceDisplay, partial_dependence, permutation_importance
from sklearn.linear_model import Ridge
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsRegressor

import pyensemble as pe
from pyensemble.model.trimming import _fields, _parts

ONCE = pe.train_control("none")
QUICK = {"rng": 1, "n_jobs": 1}


def applicants(n, seed, shift=-1.6):
    """The event, "yes", is the first level though it sorts last. Also gives the true risks."""
    draw = np.random.default_rng(seed)
    rows = pd.DataFrame({"a": draw.normal(size=n), "b": draw.normal(size=n)})
    rows["job"] = draw.choice(["clerk", "cook", "pilot"], n)
    risk = expit(shift + 1.2 * rows["a"] + 0.6 * (rows["job"] == "cook"))
    rows["y"] = pd.Categorical(np.where(draw.random(n) < risk, "yes", "no"), ["yes", "no"])
    return rows.set_axis([f"applicant-{seed}-{k}" for k in range(n)]), risk.to_numpy()


def houses(n, seed, noise=lambda rows: 0.2 + rows["a"]):
    draw = np.random.default_rng(seed)
    rows = pd.DataFrame(draw.uniform(0, 3, (n, 3)), columns=["a", "b", "c"])
    rows["side"] = draw.choice(["east", "west"], n)
    slope = np.where(rows["side"] == "east", 1.0, 2.0)
    return rows.assign(y=3 * rows["a"] + slope * rows["b"] + noise(rows) * draw.normal(size=n))


TRAINING, TEST = applicants(400, 1)[0], applicants(300, 2)[0]
HOUSES, NEW_HOUSES = houses(200, 1), houses(150, 2)


def down_sampled_stack(rows):
    control = pe.train_control(
        "cv", 4, class_probs=True, sampling="down", summary_function=pe.two_class_summary
    )
    specs = {"glm": "glm", "lda": pe.caret_model_spec("lda", columns=["a", "b"])}
    models = pe.caret_list("y ~ .", data=rows, tr_control=control, tune_list=specs, **QUICK)
    return pe.caret_stack(models, method="nnls", **QUICK)


@pytest.fixture(scope="module")
def stack():
    return down_sampled_stack(TRAINING)


@pytest.fixture(scope="module")
def regressions():
    return pe.caret_list("y ~ .", data=HOUSES, method_list=["lm", "null"], **QUICK)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


# Calibration and thresholds


@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_calibration_undoes_down_sampling_and_keeps_the_order(stack, method):
    before, model = stack.predict(TEST)["yes"], pe.calibrate(stack, method)
    after, share = model.predict(TEST), (TRAINING["y"] == "yes").mean()
    assert before.mean() > share + 0.1 and abs(after["yes"].mean() - share) < 0.04
    assert after["yes"][before.sort_values().index].is_monotonic_increasing
    assert_allclose(after.sum(axis=1), 1)
    assert f"Calibrated ({method}) for 'yes'" in repr(model)


def test_a_calibrated_models_held_out_predictions_do_not_know_their_outcomes(stack):
    member = stack.models["glm"]
    own = member.folds.folds[0].held_out
    values = member.dataset.outcome.values.copy()
    values[own] = 1 - values[own]
    outcome = member.dataset.outcome._replace(values=values)
    altered = replace(member, dataset=replace(member.dataset, outcome=outcome))
    a, b = (pe.calibrate(m, "isotonic").predict(type="prob").to_numpy() for m in (member, altered))
    assert (a[own] == b[own]).all() and not np.allclose(a, b)


@pytest.mark.parametrize("scheme", ["boot", "LOOCV"])
def test_three_classes_are_calibrated_under_any_scheme(scheme):
    iris, control = pe.datasets.load_iris()[::3], pe.train_control(scheme, 3, class_probs=True)
    model = pe.train("Species ~ Sepal.Length", data=iris, method="lda", tr_control=control, **QUICK)
    calibrated = pe.calibrate(model)
    assert_allclose(calibrated.predict(iris, "prob").sum(axis=1), 1)
    assert abs(calibrated.results["Accuracy"][0] - model.results["Accuracy"][0]) < 0.15


def test_the_label_is_positive_strictly_above_the_threshold(stack):
    chances = stack.predict(TEST)["no"]
    model = stack.with_threshold(0.1).with_threshold(chances.iloc[0], positive="no")
    assert (model.predict(TEST) == "no").equals((chances > chances.iloc[0]).rename("y"))
    assert model.predict(TEST, "prob").equals(stack.predict(TEST))
    assert repr(model).count("Threshold: ") == 1 and "Threshold: 'no' where" in repr(model)


def test_analyses_describe_the_thresholded_model(stack):
    model = stack.with_threshold(0.3)
    expected = pe.thresholder(stack, 0.3, statistics="Sensitivity")["Sensitivity"][0]
    assert pe.get_train_perf(model)["TrainSens"][0] == pytest.approx(expected)
    called = pe.confusion_matrix(model, "none").table.loc["yes"].sum()
    assert called == (stack.predict()["yes"] > 0.3).sum() == (model.predict() == "yes").sum()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["stack", "single"])
def test_an_adjusted_model_works_in_every_analysis_and_plot(stack, kind):
    inner = stack if kind == "stack" else stack.models["glm"]
    model = pe.calibrate(inner).with_threshold(0.3)
    for plot in (pe.plot_roc, pe.plot_precision_recall, pe.plot_calibration, pe.plot_importance):
        assert plot(model).axes and plot(model, TEST).axes
    for plot in (
        pe.densityplot,
        pe.plot_correlations,
        *[pe.plot_weights, pe.autoplot] * (inner is stack),
    ):
        assert plot(model).axes
    assert pe.var_imp(model, rng=1).equals(pe.var_imp(inner, rng=1))
    assert pe.extract_metric(model)["value"][0] == model.results[inner.tuned.metric][0]
    assert pe.calibration_scores({"m": model})["intercept"].abs()["m"] < 0.1
    assert pe.lift(model).pct == pe.lift(inner).pct
    assert "unadjusted" in pe.compare_models(model, TEST, metric="Brier").scores.index


def test_adjusted_models_are_correlated_by_their_own_predictions(stack):
    pair = {"before": stack.models["glm"], "after": pe.calibrate(stack.models["glm"], "isotonic")}
    before, after = (model.predict(TEST, "prob")["no"] for model in pair.values())
    assert pe.prediction_cor(pair, TEST).iloc[0, 1] == pytest.approx(before.corr(after))


def test_a_threshold_without_held_out_probabilities_leaves_no_scores():
    model = pe.train("y ~ a", data=TRAINING, method="glm", tr_control=pe.train_control("cv", 2))
    assert pe.extract_metric(model.with_threshold(0.2))["value"].isna().all()


def test_unseen_levels_reach_the_inner_model(stack):
    model, rows = pe.calibrate(stack).with_threshold(0.3), TEST[:2].assign(job=["diver", "cook"])
    with pytest.raises(pe.DataError, match="diver"):
        model.predict(rows)
    with pytest.warns(pe.PyensembleWarning, match="diver"):
        assert model.predict(rows, unseen="missing").isna().tolist() == [True, False]


@pytest.mark.parametrize("positive", ["yes", "no"])
@pytest.mark.parametrize("by", ["youden", "f1", "cost"])
def test_no_threshold_beats_the_chosen_one(stack, by, positive):
    chances, events = stack.predict()[positive].to_numpy(), (TRAINING["y"] == positive).to_numpy()

    def merit(cut):
        hits, alarms = ((chances > cut) & events).sum(), ((chances > cut) & ~events).sum()
        return {
            "youden": hits / events.sum() - alarms / (~events).sum(),
            "f1": 2 * hits / (hits + alarms + events.sum()),
            "cost": -5 * (events.sum() - hits) - alarms,
        }[by]

    costs = {"false_negative": 5, "false_positive": 1} if by == "cost" else None
    chosen = pe.choose_threshold(stack, by, positive=positive, costs=costs)
    assert merit(chosen) == pytest.approx(max(map(merit, [0, *chances])))


def test_brier_is_a_metric_to_tune_by():
    control = pe.train_control(
        "cv", 3, class_probs=True, save_predictions="final", summary_function=pe.brier_summary
    )
    model = pe.train(
        "y ~ .", data=TRAINING, method="glm", metric="Brier", tr_control=control, **QUICK
    )
    folds = [rows for _, rows in model.pred.groupby("Resample")]
    expected = np.mean([metrics.brier_score_loss(f["obs"] == "yes", f["yes"]) for f in folds])
    assert not model.maximize and model.results["Brier"][0] == pytest.approx(expected)


def test_the_calibration_plot_closes_in_on_a_rare_class():
    rows = applicants(1000, 3, shift=-3.7)[0]
    model = pe.train(
        "y ~ a", data=rows, method="glm", tr_control=pe.default_control(rows["y"], rng=1), **QUICK
    )
    axes = pe.plot_calibration(model).axes[0]
    assert axes.lines[0].get_xdata().max() < axes.get_xlim()[1] < 0.35


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda s, r: pe.calibrate(r["lm"]), "regression"),
        (lambda s, r: pe.calibrate(s.models), "Choose a member"),
        (lambda s, r: pe.calibrate(s.with_threshold(0.2)), "has a threshold"),
        (lambda s, r: pe.calibrate(s.trim()), "before trim"),
        (lambda s, r: s.with_threshold(30), "from 0 to 1"),
        (lambda s, r: r["lm"].with_threshold(0.5), "two classes"),
        (lambda s, r: pe.choose_threshold(s, "cost"), "go together"),
        (lambda s, r: pe.choose_threshold(s, costs=(5, 1)), "false_negative"),
        (lambda s, r: pe.compare_models(s, TRAINING), "trained on"),
        (lambda s, r: pe.compare_models(s, TEST, metric="RMSE"), "not known for this outcome"),
        (lambda s, r: pe.compare_models(s, TEST, metric=metrics.roc_auc_score), "probabilities"),
        (lambda s, r: pe.compare_models(r["lm"], NEW_HOUSES), "only one model"),
        (lambda s, r: pe.resamples(s).diff(), "compare_models"),
        (lambda s, r: pe.resamples(pe.caret_ensemble(r, rng=2)).diff(), "compare_models"),
        (lambda s, r: pe.plot_roc(s.trim()), "trimmed"),
        (lambda s, r: pe.resamples(s.trim()), "trimmed"),
        (lambda s, r: s.trim().predict(), "trimmed"),
        (lambda s, r: pe.caret_stack(r.trim()), "trimmed"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(stack, regressions, call, words):
    with pytest.raises(pe.PyensembleError, match=words), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Not every model has")
        call(stack, regressions)


# Comparisons


def test_the_difference_in_roc_is_delongs(stack):
    found = pe.compare_models(stack, TEST).differences.loc["ROC", "lda"]
    a, b = stack.predict(TEST)["yes"], stack.models["lda"].predict(TEST, "prob")["yes"]
    test = pe.delong_test(a, b, TEST["y"], "yes")
    assert_allclose(found["difference"], test.auc_a - test.auc_b)
    assert_allclose(found["difference"] / found["se"], test.statistic)


def test_the_difference_in_mae_is_a_paired_t_test_and_the_bootstrap_agrees(regressions):
    both = ["MAE", metrics.mean_absolute_error, "RMSE", pe.rmse]
    found = pe.compare_models(regressions, NEW_HOUSES, metric=both, times=200, rng=1)
    errors = regressions.predict(NEW_HOUSES).sub(NEW_HOUSES["y"], axis=0).abs()
    test, table = stats.ttest_rel(errors["lm"], errors["null"]), found.differences
    expected = [*test.confidence_interval(), test.pvalue]
    assert_allclose(table.iloc[0][["lwr", "upr", "p_value"]], expected)
    assert_allclose(table["difference"][1::2], table["difference"][::2])
    assert_allclose(table["se"][1::2], table["se"][::2], rtol=0.15)
    assert found.plot("MAE").axes[0].lines[-1].get_xdata() == table["difference"].iloc[0]


def test_a_fit_of_the_sl_module_is_compared_with_its_learners():
    x, new = HOUSES[["a", "b"]], NEW_HOUSES[["a", "b"]]
    options = {"sl_library": ["SL.glm", "SL.mean"], "cv_control": {"V": 2}}
    fit = pe.sl.super_learner(HOUSES["y"], x, **options)
    scores = pe.compare_models(fit, new, NEW_HOUSES["y"]).scores["RMSE"]
    assert len(scores) == 3
    assert scores["ensemble"] == pytest.approx(pe.rmse(fit.predict(new).pred, NEW_HOUSES["y"]))
    assert_allclose(fit.as_estimator().predict(new), fit.predict(new).pred)


def test_copies_of_a_row_in_one_group_add_no_certainty(regressions):
    once = pe.compare_models(regressions, NEW_HOUSES).differences
    copies = pd.concat([NEW_HOUSES] * 3)
    assert_allclose(
        pe.compare_models(regressions, copies, groups=list(copies.index)).differences, once
    )


def test_metrics_of_every_kind_know_the_event(stack):
    wanted = [
        "Sens",
        "neg_log_loss",
        "logLoss",
        pe.brier_summary,
        metrics.make_scorer(metrics.recall_score, pos_label="no"),
    ]
    scores = pe.compare_models(stack, TEST, metric=wanted, positive="no", times=20).scores
    assert_allclose(scores["Sens"], scores["recall_score"])
    assert_allclose(scores["logLoss"], -scores["neg_log_loss"])


def test_a_mapped_model_is_compared_with_the_plain_one(regressions):
    mapped = pe.train("y ~ .", data=HOUSES, method=pe.mapped("lm", "side"), tr_control=ONCE)
    scores = pe.compare_models(mapped, NEW_HOUSES).scores["RMSE"]
    assert scores["unmapped"] == pytest.approx(
        pe.rmse(regressions["lm"].predict(NEW_HOUSES), NEW_HOUSES["y"])
    )
    x, new = HOUSES.drop(columns="y"), NEW_HOUSES.drop(columns="y")
    estimator = pe.MappedRegressor(Ridge(), "side").fit(x, HOUSES["y"])
    scores = pe.compare_models(estimator, new, NEW_HOUSES["y"]).scores["RMSE"]
    assert scores["mapped"] == pytest.approx(pe.rmse(estimator.predict(new), NEW_HOUSES["y"]))
    table = estimator.subset_table(
        new[:30], NEW_HOUSES["y"][:30], scoring="neg_mean_absolute_error"
    )
    east = NEW_HOUSES[:30].query("side == 'east'")
    gains = [
        abs(m.predict(east[list(x)]) - east["y"])
        for m in (estimator, pe.MappedRegressor(Ridge(), None).fit(x, HOUSES["y"]))
    ]
    assert table["gain_se"]["east"] == pytest.approx((gains[0] - gains[1]).sem())
    labels = [t.get_text() for t in pe.plot_subset_gains(table).axes[0].get_yticklabels()]
    assert any("east" in label and f"({len(east)} scored)" in label for label in labels)


def test_a_mapped_stack_prints_its_weights_and_the_fallbacks(regressions):
    stack, plain = (
        pe.caret_stack(regressions, method=m, **QUICK) for m in (pe.mapped("nnls", "side"), "nnls")
    )
    assert_allclose(stack.subset_weights.loc["all rows (fallback)"], plain.weights)
    assert len(stack.subset_weights) == 3 and "all rows (fallback)" in repr(stack)
    scores = pe.compare_models(stack, NEW_HOUSES).scores["RMSE"]
    assert scores["unmapped"] == pytest.approx(pe.rmse(plain.predict(NEW_HOUSES), NEW_HOUSES["y"]))
    assert "Coefficients by subset" in repr(
        pe.caret_stack(regressions[["lm"]], method=pe.mapped("lm", "side"), **QUICK)
    )


def test_nested_cross_validation_takes_a_metric_and_keeps_its_parts():
    learner = pe.SuperLearnerClassifier(["glm", "null"], cv=2, n_jobs=1, random_state=1)
    found = pe.cv_super_learner(learner, TRAINING[["a"]], TRAINING["y"], cv=2, metric="ROC")
    outer = pickle.loads(pickle.dumps(found)).predictions
    expected = pe.auc_ci(outer[["ensemble"]], outer["obs"]).loc["ensemble", ["auc", "se"]]
    assert_allclose(found.loc["ensemble", ["ROC", "se"]], expected)
    assert outer["obs"].equals(TRAINING["y"][outer.index].rename("obs"))
    assert found.weights.shape == (2, 2) and list(found.discrete) == ["glm", "glm"]
    assert found.fold_scores.max().equals(found["max"].rename(None))


# as_estimator


def test_the_estimator_predicts_as_the_model_does(stack):
    model = stack.with_threshold(0.3)
    estimator, x = model.as_estimator(), TEST.drop(columns="y")
    assert list(estimator.classes_) == ["no", "yes"] and "\n" not in repr(estimator)
    assert list(estimator.feature_names_in_) == ["a", "b", "job"]
    for given in (TEST.iloc[:, ::-1], x.to_numpy()):
        assert_allclose(estimator.predict_proba(given), stack.predict(TEST)[["no", "yes"]])
        assert list(estimator.predict(given)) == list(model.predict(TEST))
    with pytest.raises(pe.DataError, match="reads 3"):
        estimator.predict(TEST.to_numpy())
    with pytest.warns(pe.PyensembleWarning, match="never refitted"):
        estimator.fit(x, TEST["y"])


@pytest.mark.slow
def test_scikit_learns_tools_take_the_estimator(stack, regressions):
    estimator, x, y = stack.as_estimator(), TEST.drop(columns="y"), TEST["y"]
    found = permutation_importance(estimator, x, y, scoring="roc_auc", n_repeats=2, random_state=1)
    assert found.importances_mean.argmax() == 0
    shown = PartialDependenceDisplay.from_estimator(
        estimator, x, ["a", "job"], categorical_features=["job"], grid_resolution=4
    )
    assert (np.diff(shown.pd_results[0]["average"]) > 0).all()
    assert CalibrationDisplay.from_estimator(estimator, x, y).pos_label == "yes"
    fixed = FixedThresholdClassifier(FrozenEstimator(estimator), threshold=0.3).fit(x, y)
    assert list(fixed.predict(x)) == list(stack.with_threshold(0.3).predict(x))
    assert (
        0
        < TunedThresholdClassifierCV(estimator, cv="prefit", refit=False).fit(x, y).best_threshold_
        < 1
    )
    line = partial_dependence(
        regressions["lm"].as_estimator(), NEW_HOUSES, ["a"], grid_resolution=2
    )
    assert_allclose(
        np.diff(line["average"][0]) / np.diff(line["grid_values"][0]), regressions["lm"].coef()["a"]
    )


@pytest.mark.slow
def test_shap_values_of_a_linear_model_are_its_terms(regressions):
    import shap

    model, rows = regressions["lm"], NEW_HOUSES[["side", "c", "b", "a"]]
    estimator, typical = model.as_estimator(), rows[:10]
    found = shap.Explainer(estimator, estimator.masker(typical))(rows[10:12], silent=True)
    expected = (rows["a"][10:12] - typical["a"].mean()) * model.coef()["a"]
    assert_allclose(found.values[:, 3], expected)
    assert_allclose(found.base_values + found.values.sum(axis=1), model.predict(rows[10:12]))
    numeric = pe.train("y ~ a + b", data=HOUSES, method="lm", tr_control=ONCE)
    found = shap.Explainer(numeric.as_estimator(), typical[["b", "a"]])(rows[["b", "a"]][10:12])
    assert_allclose(found.values[:, 1], expected * numeric.coef()["a"] / model.coef()["a"])


# trim and intervals


def test_a_trimmed_model_predicts_alike_and_holds_no_row(stack, tmp_path):
    model = pe.calibrate(stack).with_threshold(0.3)
    pe.save(model.trim(), tmp_path / "slim.pyens")
    slim = pe.load(tmp_path / "slim.pyens")
    assert slim.predict(TEST).equals(model.predict(TEST)) and slim.results.equals(model.results)
    assert slim.predict(TEST, "prob").equals(model.predict(TEST, "prob"))
    for telltale in (b"applicant-1-7", TRAINING["a"].to_numpy()[7].tobytes()):
        assert telltale in pickle.dumps(model) and telltale not in pickle.dumps(slim)
    assert repr(slim).replace("Trimmed of the training rows\n", "") == repr(model) != repr(slim)
    assert pe.compare_models(slim, TEST).scores.equals(pe.compare_models(model, TEST).scores)


@pytest.mark.parametrize("kind", ["recipe", "selection", "super learner"])
def test_rows_are_trimmed_from_within_other_things(kind):
    rows, control = TRAINING[:80], pe.train_control("cv", 2)
    x, y = rows[["a", "b"]], rows["y"]
    if kind == "recipe":
        steps = pe.recipe("y ~ a + b", rows).step_normalize("b")
        model = pe.train(steps, data=rows, method="glm", tr_control=control, **QUICK)
    elif kind == "selection":
        outer = pe.rfe_control("caretFuncs", method="cv", number=2)
        model = pe.rfe(x, y, sizes=[2], rfe_control=outer, method="glm", tr_control=ONCE, **QUICK)
    else:
        model = pe.SuperLearnerClassifier(["glm"], cv=2, n_jobs=1, random_state=1).fit(x, y)
    slim, telltale = model.trim(), rows["a"].to_numpy()[7].tobytes()
    assert telltale in pickle.dumps(model) and telltale not in pickle.dumps(slim)
    assert b"applicant-1-7" not in pickle.dumps(slim)
    assert slim.with_threshold(0.3).predict(TEST).equals(model.with_threshold(0.3).predict(TEST))


def test_trim_names_a_recipes_donors():
    steps = pe.recipe("y ~ a + b + c", HOUSES).step_impute_knn("a")
    with pytest.warns(pe.PyensembleWarning, match="fills in missing values"):
        pe.train(steps, data=HOUSES, method="lm", tr_control=ONCE).trim()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "knn"}, "knn must keep the training rows"),
        ({"method": KNeighborsRegressor()}, "finds neighbours"),
        ({"method": pe.mapped("knn", "side")}, "finds neighbours"),
        ({"method": "lm", "pre_process": "knnImpute"}, "fills in missing values"),
    ],
)
def test_trim_says_what_has_to_stay(options, words):
    model = pe.train("y ~ .", data=HOUSES, tr_control=ONCE, **options)
    with pytest.warns(pe.PyensembleWarning, match=words):
        slim = model.trim()
    assert words in repr(slim) and slim.predict(NEW_HOUSES).equals(model.predict(NEW_HOUSES))


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [
        "rf",
        "ranger",
        "treebag",
        "gbm",
        "rpart",
        "earth",
        "svmRadial",
        "kknn",
        "glmnet",
        "nb",
        "C5.0",
    ],
)
def test_no_learner_keeps_rows_without_saying_so(method):
    rows = TRAINING[:97].drop(columns="job")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pe.PyensembleWarning)
        few = {"tr_control": pe.train_control("cv", 2), "tune_length": 1}
        model = pe.train("y ~ .", data=rows, method=method, **few, **QUICK)
        slim = model.trim()
    shapes = [
        np.shape(v)
        for p in _parts(slim.fit, set())
        for v in _fields(p).values()
        if isinstance(v, np.ndarray)
    ]
    assert bool(slim.trimmed.kept) == (method in ("svmRadial", "kknn"))
    assert slim.trimmed.kept or not any(97 in shape for shape in shapes)
    assert slim.predict(TEST, rng=1).equals(model.predict(TEST, rng=1))
    assert repr(slim.printout()) == repr(model.printout())


def test_a_single_model_has_intervals_which_survive_trimming(regressions, tmp_path):
    model = regressions["lm"]
    errors = np.sort(abs(regressions.predict()["lm"] - HOUSES["y"]))
    plain = model.predict_interval(NEW_HOUSES)
    assert_allclose(plain["upr"] - plain["pred"], errors[180])
    adaptive = model.predict_interval(NEW_HOUSES, adaptive=True)
    assert (adaptive["upr"] - adaptive["lwr"]).corr(NEW_HOUSES["a"]) > 0.8
    pe.save(model.trim(), tmp_path / "slim.pyens")
    slim = pe.load(tmp_path / "slim.pyens")
    assert slim.predict_interval(NEW_HOUSES).equals(plain)
    assert slim.predict_interval(NEW_HOUSES, adaptive=True).equals(adaptive)


# Simulations. pytest -s prints their figures.


@pytest.mark.slow
def test_a_down_sampled_stacks_calibrated_mean_risk_is_near_the_truth():
    (new, risks), model = applicants(20_000, 11), down_sampled_stack(applicants(5000, 10)[0])
    models = [model, pe.calibrate(model), pe.calibrate(model, "isotonic")]
    before, *after = (each.predict(new)["yes"].mean() for each in models)
    print(f"true {risks.mean():.4f}, before {before:.4f}, after {np.round(after, 4)}")
    assert before - risks.mean() > 0.1
    assert_allclose(after, risks.mean(), atol=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("column", ["a", "c"])
def test_adaptive_intervals_cover_every_fifth_under_growing_noise(column):
    """Column a drives the prediction; c has no part in it."""
    rows, new = (houses(n, seed, lambda r: 0.2 + r[column]) for n, seed in [(2000, 5), (20_000, 6)])
    models = pe.caret_list("y ~ .", data=rows, method_list=["lm", "null"], **QUICK)
    for model in (models["lm"], pe.caret_stack(models, method="lm", **QUICK)):
        covered = {}
        for adaptive in (False, True):
            band = model.predict_interval(new, 0.9, adaptive)
            inside = new["y"].between(band["lwr"], band["upr"])
            fifths = [pd.qcut(values, 5, labels=False) for values in (new[column], band["pred"])]
            covered[adaptive] = np.concatenate([inside.groupby(by).mean() for by in fifths])
            print(column, adaptive, covered[adaptive].round(3))
        assert covered[False].min() < 0.8
        assert covered[True].min() >= 0.85 and covered[True].max() <= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["ROC", "Brier", "RMSE", "Rsquared"])
def test_the_interval_of_a_difference_covers_the_truth(stack, regressions, metric):
    from pyensemble.analysis import paired_scores
    from pyensemble.analysis.yardsticks import rows_of, yardsticks

    repeats, size, stream = 600 if metric == "Rsquared" else 2000, 300, pe.RandomStream(1)
    if metric in ("ROC", "Brier"):
        models, population = (
            {"stack": stack, "lda": stack.models["lda"]},
            applicants(repeats * size, 7)[0],
        )
    else:
        small = pe.train("y ~ a + b", data=HOUSES, method="lm", tr_control=ONCE)
        models, population = {"all": regressions["lm"], "few": small}, houses(repeats * size, 7)
    # The population is predicted once, and cut into test sets.
    held = list(paired_scores._of_models(models, population, None, "error", stream).values())
    (stick,) = yardsticks(metric, held[0])
    truth, covered = stick.compute(held[0]) - stick.compute(held[1]), []
    for rows in np.arange(len(population)).reshape(repeats, size):
        parts = [rows_of(each, rows) for each in held]
        scores = pd.DataFrame({metric: [stick.compute(part) for part in parts]})
        found = paired_scores._differences(stick, parts, scores, None, 0.95, 60, stream)
        covered.append(found["lwr"].item() <= truth <= found["upr"].item())
    print(metric, np.mean(covered))
    assert 0.93 <= np.mean(covered) <= 0.97
