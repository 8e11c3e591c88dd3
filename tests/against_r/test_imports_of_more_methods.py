"""From live R through a file, and then through save and load."""

import numpy as np
import pytest

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from r_compat import from_r
from r_compat.session import call
from tests.support.r_models import fit_in_r, in_r, predicted, r_array, r_frame

TASKS = ("y", "two", "three")
OUTCOMES = {
    **dict.fromkeys(("ranger", "earth", "gcvEarth"), TASKS),
    **dict.fromkeys(("glmStepAIC", "bayesglm", "glmboost"), TASKS[:2]),
    **dict.fromkeys(("lasso", "ridge", "enet", "pcr", "rlm", "lmStepAIC"), TASKS[:1]),
    **dict.fromkeys(("pda", "C5.0", "C5.0Tree", "C5.0Rules"), TASKS[1:]),
}
SETTINGS = {
    "pda": ", tuneGrid = data.frame(lambda = 0)",
    "ranger": ", num.trees = 20",
    "lmStepAIC": ", trace = 0",
    "glmStepAIC": ", trace = 0",
    "C5.0": ', tuneGrid = expand.grid(trials = 5, model = c("tree", "rules"), winnow = TRUE)',
}


def statuses(model, against):
    report = model.import_report
    return set(report["status"][report["against"] == against])


def through_files(code, folder, **arguments):
    call("saveRDS", fit_in_r(code), str(folder / "model.rds"), compress=False)
    with collected_warnings():
        model = from_r(folder / "model.rds", **arguments)
    assert statuses(model, "R") == {"match"} and "differs" not in statuses(model, "the file")
    pe.save(model, folder / "model.pyens")
    return pe.load(folder / "model.pyens")


@pytest.mark.parametrize(("method", "y"), [(m, y) for m, ys in OUTCOMES.items() for y in ys])
def test_tuned_method(method, y, tmp_path):
    model = through_files(
        f'train({y} ~ a + b + c + i + o + l + s, d, method = "{method}", tuneLength = 2, '
        f"trControl = cv(d${y}){SETTINGS.get(method, '')})",
        tmp_path,
    )
    ours, theirs = predicted(model, r_frame("new")), r_array("predicted(model, new)")
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8)
    assert statuses(model, "the file") & {"match", "consistent"}


def test_a_live_glmboost_keeps_the_environment_that_holds_its_steps():
    assert statuses(from_r(fit_in_r('by_formula(y ~ a + b, "glmboost")')), "R") == {"match"}


def test_reports_that_are_computed_or_parsed_on_import():
    rlm = from_r(fit_in_r('train(y ~ a + b, d, method = "rlm", trControl = cv(d$y))'))
    np.testing.assert_allclose(rlm.summary(), r_array("coef(summary(model$finalModel))"))
    bayes = from_r(fit_in_r('by_formula(y ~ a + b, "bayesglm")')).final_model
    np.testing.assert_allclose(bayes.summary(), r_array("coef(summary(model$finalModel))"))
    tree = from_r(fit_in_r('by_formula(three ~ a + b + c + o, "C5.0Tree")')).final_model
    usage = r_array("C50::C5imp(model$finalModel)[model$coefnames, 1]")
    np.testing.assert_allclose(tree.feature_importances_, usage)


@pytest.mark.parametrize(
    "code",
    [
        "ranger::ranger(three ~ a + f + o + s + l, d, num.trees = 9)",
        'ranger::ranger(y ~ f + o + s, d, num.trees = 9, splitrule = "extratrees")',
        "ranger::ranger(two ~ a + f, d, num.trees = 4, probability = TRUE)",
        'train(three ~ a + b, d, method = "ranger", num.trees = 4, '
        'trControl = trainControl("cv", 2))',
        "train(recipes::recipe(two ~ a + b + f + o + s, d) |> recipes::step_impute_median(a) |> "
        "recipes::step_dummy(recipes::all_nominal_predictors()), d, method = 'rpart', "
        "trControl = cv(d$two))",
        'rfe(d[mixed], d$three, 2, rfeControl = rfeControl(rfFuncs, method = "cv", number = 2), '
        "ntree = 9)",
        'rfe(d[numeric], d$two, 2, rfeControl = rfeControl(lrFuncs, method = "cv", number = 2))',
        'sbf(two ~ a + b + l, d, sbfControl = sbfControl(caretSBF, method = "cv", number = 2), '
        'method = "lda", trControl = trainControl("none"))',
    ],
)
def test_other_objects(code, tmp_path):
    through_files(code, tmp_path, newdata=r_frame("new"))


def test_super_learner_with_a_learner_that_failed(tmp_path):
    in_r('suppressMessages(library(SuperLearner)); SL.broken <- function(...) stop("broken")')
    fit = through_files(
        'SuperLearner(d$y, d[c("a", "f", "o", "l")], cvControl = list(V = 2), obsWeights = d$b, '
        'SL.library = c("SL.broken", "SL.glm", "SL.stepAIC", "SL.rpart"), env = environment())',
        tmp_path,
        newdata=r_frame("new"),
    )
    assert fit.errors_in_library.tolist() == [True, False, False, False]
    np.testing.assert_allclose(fit.obs_weights, r_array("d$b"))
    in_r('detach("package:SuperLearner")')


@pytest.mark.parametrize("y", TASKS[:2])
def test_a_stack_of_members_that_caret_list_has_trimmed(y, tmp_path):
    members = ", ".join(
        f'caretModelSpec("{method}", tuneLength = 1{SETTINGS.get(method, "")})'
        for method, outcomes in OUTCOMES.items()
        if y in outcomes
    )
    through_files(
        f"caretEnsemble(caretList({y} ~ a + b + c + l, d, trControl = cv(d${y}, trim = TRUE), "
        f"tuneList = list({members})), trControl = cv(d${y}))",
        tmp_path,
        newdata=r_frame("new"),
    )


def test_c50_on_rows_with_missing_values_is_held_to_single_precision():
    in_r('set.seed(1); gapped <- with_holes(make_rows(600)); levels(gapped$f)[4] <- "e"')
    fitted = fit_in_r('train(gapped[mixed], gapped$five, "C5.0Tree", trControl = once(d$five))')
    assert statuses(from_r(fitted), "R") == {"match"}


def test_r_checks_a_super_learner_whose_knn_needs_the_rows_again():
    fit = from_r(
        fit_in_r("""local({
            suppressMessages(library(SuperLearner))
            boosted <- function(...) SL.xgboost(..., ntrees = 3)
            SuperLearner(as.numeric(d$a * (d$b - 3) > 0), d[c("a", "b")], family = binomial(),
                         SL.library = c("SL.knn", "boosted", "SL.gam"), cvControl = list(V = 2),
                         method = "method.NNloglik")
        })""")
    )
    report = fit.import_report
    assert fit.coef["SL.knn_All"] > 0
    assert set(report["status"][report["against"] == "R"]) == {"match"}
