"""caretEnsemble's introduction, ported line for line and run in one random stream."""

import warnings

import numpy as np
import pytest

import pyensemble as pe
from tests.support.r_values import case_split, predictors, run_names
from tests.support.train_runs import assert_same_values


def stage(**values):
    return values | {"next_draw": [pe.runif(1)[0]]}


def sonar_stages():
    training, testing = case_split("sonar")
    models = pe.caret_list("y ~ .", data=training, method_list=["glmnet", "rpart"])
    yield (
        "listed",
        stage(predicted=models.predict(testing.head(6)), metrics=pe.extract_metric(models)),
    )

    big = pe.caret_list(
        "y ~ .",
        data=training,
        method_list=["glm", "rpart"],
        tune_list={
            "rf1": pe.caret_model_spec("rf", ntree=40, tune_grid={".mtry": 2}),
            "rf2": pe.caret_model_spec("rf", ntree=40, tune_grid={".mtry": 10}),
            "nn": pe.caret_model_spec("knn", tune_length=2, pre_process="pca"),
        },
    )
    compared = pe.resamples(big)
    differences = compared.diff("ROC")
    specs = stage(
        z=big.predict(),
        correlations=pe.model_cor(compared),
        sens=pe.model_cor(compared, "Sens"),
        statistics=compared.summary().loc["ROC"],
        differences=differences["difference"],
        p_values=differences["p_value"],
        lower=differences["lwr"],
    )
    yield "specs", specs

    trees = big[["rf1", "rpart", "nn"]]
    greedy = pe.caret_ensemble(trees)
    ensemble = stage(
        importance=greedy.summary().importance.round(4),
        metrics=pe.extract_metric(greedy),
        predicted=greedy.predict(testing),
        labels=greedy.predict(testing, return_class_only=True),
        test_importance=pe.var_imp(greedy, testing),
    )
    yield "ensemble", ensemble

    linear = pe.caret_stack(trees, method="glm")
    glm = linear.ens_model.final_model
    glm_stack = stage(
        coefficients=np.r_[np.ravel(glm.intercept_), np.ravel(glm.coef_)],
        predicted=linear.predict(testing),
        band=linear.predict(testing, se=True, level=0.9, excluded_class_id=1),
        shuffled=pe.permutation_importance(trees["rpart"], predictors(testing)),
    )
    yield "glm_stack", glm_stack

    boosted = pe.caret_stack(trees, method="gbm", verbose=False, tune_length=2)
    yield "gbm_stack", stage(predicted=boosted.predict(testing))

    transfer = pe.caret_stack(trees, predictors(testing), testing["y"], method="glm")
    yield "new_data", stage(predicted=transfer.predict(training))


def iris_stages():
    training, testing = case_split("iris")
    numbers = pe.caret_list("Sepal.Length ~ . - y", data=training, method_list=["lm", "rpart"])
    classes = pe.caret_list("y ~ . - Sepal.Length", data=training, tune_list={"species": "rpart"})
    both = pe.caret_stack(numbers + classes, method="rpart")
    mixed = stage(
        z=both.models.predict(),
        predicted=both.predict(testing),
        band=pe.caret_ensemble(numbers).predict(testing, se=True),
    )
    yield "mixed", mixed

    several = pe.caret_list(
        "y ~ .", data=training, method_list=["glm", "lm", "rpart", "gbm"], continue_on_fail=True
    )
    predicted = pe.caret_ensemble(several).predict(testing)
    yield "multiclass", stage(names=list(several), predicted=predicted)


@pytest.fixture(scope="module")
def ported():
    pe.set_seed(42)
    with warnings.catch_warnings(action="ignore", category=pe.PyensembleWarning):
        return dict(sonar_stages()) | dict(iris_stages())


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("introduction"))
def test_stage_equals_r(r_case, ported, name):
    for what, theirs in r_case("introduction")[name].items():
        ours = ported[name][what]
        if what == "metrics":
            ours, theirs = ours[["value", "sd"]], theirs[["value", "sd"]]
        assert_same_values(ours, [theirs] if what == "next_draw" else theirs, 1e-6, what)
