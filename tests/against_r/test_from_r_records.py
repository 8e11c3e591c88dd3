"""What an import keeps besides its predictions, and how it checks itself."""

from dataclasses import replace

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from r_compat import from_r
from r_compat.importing.methods.table import importers
from r_compat.session import call
from tests.support.r_models import fit_in_r, imported, in_r, r_array, r_frame

SCHEMES = [
    '"boot", 3',
    '"LOOCV"',
    '"LGOCV", 2',
    '"repeatedcv", 2, repeats = 2',
    '"boot632", 2',
    '"timeslice", initialWindow = 10, horizon = 3, skip = 2',
]


def tuned(control, function="train"):
    method = "method" if function == "train" else "methodList"
    return (
        f'{function}(d[1:20, numeric], d$y[1:20], {method} = "knn", '
        f"tuneGrid = data.frame(k = c(5, 1, 3)), trControl = trainControl({control}))"
    )


def assert_same_table(ours, theirs, keys):
    theirs = theirs.rename(columns={"rowIndex": "row_index"})
    assert sorted(ours) == sorted(theirs)
    ours, theirs = (table.sort_values(keys) for table in (ours, theirs))
    for name in ours:
        assert_array_equal(ours[name] + 1 if name == "row_index" else ours[name], theirs[name])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_results_folds_and_held_out_predictions(scheme):
    model = imported(tuned(f'{scheme}, savePredictions = "all"'))
    results = r_frame('model$results[!grepl("Apparent", names(model$results))]')
    assert_same_table(model.results, results, ["k"])
    assert model.best_tune == {"k": r_array("model$bestTune$k")[0]}
    assert len(model.folds) == r_array("sum(names(model$control$index) != 'AllData')")[0]
    assert_array_equal(model.folds.folds[1].train + 1, r_array("model$control$index[[2]]"))
    pred = r_frame("model$pred")
    if scheme == '"LOOCV"':
        assert_same_table(model.pred.drop(columns="Resample"), pred, ["k", "row_index"])
    else:
        pred = pred[pred["Resample"] != "AllData"]
        assert_same_table(model.pred, pred, ["k", "Resample", "row_index"])
        assert_same_table(model.resample, r_frame("model$resample"), ["Resample"])


def trimmed_and_whole(scheme):
    code = tuned(f'{scheme}, savePredictions = "final"', "caretList")
    return imported(code), imported(f"{code[:-1]}, trim = FALSE)")


@pytest.mark.parametrize(
    "scheme", ['"cv", 3', '"LOOCV"', '"timeslice", initialWindow = 10, horizon = 3, skip = 1']
)
def test_trimmed_folds_that_can_be_recovered(scheme):
    (trimmed,), (whole,) = (models.values() for models in trimmed_and_whole(scheme))
    assert trimmed.dataset.x is None
    assert whole.dataset.x is not None
    for ours, full in zip(trimmed.folds.folds, whole.folds.folds, strict=True):
        assert ours.name == full.name
        assert_array_equal(ours.held_out, full.held_out)
        assert_array_equal(ours.train, full.train)


@pytest.mark.parametrize(
    "scheme", ['"boot", 12', '"repeatedcv", 2, repeats = 2', '"cv", index = createFolds(1:20, 4)']
)
def test_trimmed_folds_that_are_lost_keep_their_scores(scheme):
    trimmed, whole = trimmed_and_whole(scheme)
    assert "whose rows were not kept" in str(trimmed)
    assert trimmed[0].control.index is None
    assert_same_table(trimmed[0].resample, r_frame("model$knn$resample"), ["Resample"])
    assert_allclose(trimmed.predict(), r_array("as.matrix(predict(model))"))
    for models in (trimmed, whole):
        with pytest.raises(pe.DataError, match="already averaged"):
            models.predict(aggregate_resamples=False)


def test_scores_of_every_candidate():
    model = imported(tuned('"cv", 2, returnResamp = "all"'))
    assert_same_table(model.resample, r_frame("model$resample"), ["k", "Resample"])


def test_model_without_held_out_predictions_cannot_be_stacked():
    model = imported(tuned('"cv", 2, returnData = FALSE, returnResamp = "none"'))
    assert model.pred is None
    assert model.resample is None
    assert_allclose(model.results["RMSE"], r_array("model$results$RMSE"))
    with pytest.raises(pe.DataError, match="savePredictions"):
        pe.caret_stack([model], method="lm")


def test_held_out_predictions_that_r_garbled_are_left_out():
    """A class named C collides with the cost."""
    in_r('grades <- factor(d$three, labels = c("A", "B", "C"))')
    model = imported('single("svmRadial", d[numeric], grades, trControl = cv(grades))')
    assert model.pred is None
    assert_array_equal(model.dataset.outcome.values + 1, r_array("as.integer(grades)"))


def test_out_of_bag_scores():
    model = imported('single("rf", d[numeric], d$y, trControl = trainControl("oob"))')
    assert_same_table(model.results, r_frame("model$results"), ["mtry"])


@pytest.mark.parametrize(
    "control",
    [
        "defaultControl(d$two)",
        "replace(defaultControl(d$two), 'index', list(createResample(d$two)))",
    ],
)
def test_resamples_of_a_list(control):
    models = imported(
        'caretList(two ~ a + b, d, methodList = c("glm", "lda", "rpart"), tuneLength = 2, '
        f"trControl = {control})"
    )
    expected = r_array("modelCor(resamples(model))")
    assert_allclose(pe.model_cor(pe.resamples(models)), expected, atol=1e-12)
    assert models[0].control.summary_function is pe.two_class_summary


@pytest.mark.parametrize(
    "arguments",
    [
        *(f'"{m}", d[numeric], d$y' for m in ("rf", "gbm", "rpart", "glm", "lm", "glmnet", "nnet")),
        *(f'"{m}", d[numeric], d$two' for m in ("rf", "rpart", "glm", "knn")),
        '"rf", d[numeric], d$three, importance = TRUE',
        '"rf", d[numeric], d$y, importance = TRUE',
    ],
)
def test_variable_importance(arguments):
    model = imported(f"single({arguments})")
    theirs = r_frame("{ library(gbm); varImp(model, scale = FALSE)$importance }")
    assert_allclose(pe.var_imp(model, scale=False).loc[theirs.index], theirs, atol=1e-9)


@pytest.mark.parametrize("method", ["lm", "glm"])
def test_coefficient_table(method):
    model = imported(f'single("{method}", cbind(d[mixed], e = 2 * d$a), d$y, weights = d$b)')
    expected = r_array("coef(summary(model$finalModel))")
    assert_allclose(model.final_model.summary().dropna(), expected, rtol=1e-9)


@pytest.mark.parametrize(
    "arguments", ['"knn", d[numeric], d$two', '"rf", d[1:2], d$two, ntree = 4']
)
def test_tied_votes_are_drawn_as_in_r(arguments):
    model, rows = imported(f"single({arguments})"), r_frame("new")
    assert (model.predict(rows, type="prob") == 0.5).sum().min() > 3
    theirs = r_frame("{ set.seed(9); data.frame(label = predict(model, new)) }")["label"]
    assert model.predict(rows, rng=9).tolist() == theirs.tolist()


def test_svm_without_probabilities_gives_rs_labels():
    model = from_r(fit_in_r('single("svmRadial", d[numeric], d$five, trControl = once(0))'))
    theirs = r_frame("data.frame(label = predict(model, new[numeric]))")["label"]
    assert model.predict(r_frame("new")).tolist() == theirs.tolist()


def test_import_leaves_both_random_streams_alone():
    fitted = fit_in_r('single("knn", d[numeric], d$two)')
    in_r("set.seed(3)")
    pe.set_seed(3)
    from_r(fitted)
    assert pe.runif(1)[0] == r_array("runif(1)")[0] == r_array("set.seed(3); runif(1)")[0]


@pytest.fixture
def slightly_wrong_lm(monkeypatch):
    right = importers()["lm"]

    def wrong(fit, setting):
        learner = right.learner(fit, setting)
        learner.intercept_ += 1e-6
        return learner

    monkeypatch.setitem(importers(), "lm", replace(right, learner=wrong))


@pytest.mark.usefixtures("slightly_wrong_lm")
class TestSelfCheck:
    def test_on_training_rows(self):
        with pytest.raises(pe.PyensembleError, match="'lm' disagrees with R on 120 of 120 rows"):
            from_r(fit_in_r("by_formula(y ~ a)"))

    def test_trimmed_list_on_the_learners_own_rows_or_on_those_given(self):
        fitted = fit_in_r('caretList(y ~ a, d, methodList = "lm", trControl = cv(d$y))')
        with pytest.raises(pe.PyensembleError, match="disagrees with what R stored"):
            from_r(fitted)
        with pytest.raises(pe.PyensembleError, match="disagrees with R on 60 of 60 rows"):
            from_r(fitted, newdata=r_frame("new"))

    def test_meta_learner_on_held_out_predictions(self):
        fitted = fit_in_r('stacked(caretList(y ~ a, d, methodList = "glm"), "lm", d$y)')
        with pytest.raises(pe.PyensembleError, match="the meta-learner disagrees"):
            from_r(fitted)


def test_warns_when_there_are_no_rows_to_check_on():
    fitted = fit_in_r('caretList(y ~ a, d, methodList = "rpart", trControl = cv(d$y))')
    with pytest.warns(pe.PyensembleWarning, match=r"not checked.*'rpart'.*newdata="):
        from_r(fitted)


def test_model_whose_prediction_was_altered_in_r():
    fit_in_r('single("glm", d[numeric], d$two)')
    altered = in_r("model$modelInfo$predict <- function(newdata, ...) rep('no', 120); model")
    with pytest.raises(pe.PyensembleError, match="disagrees with R"):
        from_r(altered)


def test_reports_the_cause_when_r_cannot_predict():
    fit_in_r("by_formula(y ~ a)")
    broken = in_r("model$modelInfo$predict <- function(...) stop('out of order'); model")
    with pytest.warns(pe.PyensembleWarning, match=r"not checked.*out of order"):
        from_r(broken, newdata=r_frame("new"))
    report = from_r(broken).import_report
    assert report["status"].tolist() == ["not compared", "match", "consistent"]
    assert "out of order" in report["detail"][0]


def test_newdata_must_have_the_columns():
    with pytest.raises(pe.DataError, match=r"lacks columns.*'a'"):
        from_r(fit_in_r("by_formula(y ~ a)"), newdata=r_frame("new[-1]"))


def test_sources_that_hold_no_model(tmp_path):
    with pytest.raises(pe.StorageError, match="no file"):
        from_r(tmp_path / "absent.rds")
    call("save", list="pi", file=str(tmp_path / "it's.RData"))
    with pytest.raises(pe.ArgumentError, match=r"holds no model.*'pi'"):
        from_r(tmp_path / "it's.RData")
    with pytest.raises(pe.ArgumentError, match="not a dict"):
        from_r({})
