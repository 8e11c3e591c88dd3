import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import LinearSVC

import pyensemble as pe
from tests.awkward import kit


@pytest.mark.parametrize(
    ("fails_if", "where"),
    [(lambda design: len(design.y) == 45, "Resample2"), (lambda design: True, "Resample1")],
    ids=["once", "always"],
)
def test_a_failure_names_model_resample_and_cause_and_can_be_passed_over(fails_if, where):
    x, y = kit.table()
    control = kit.cv(index=[np.arange(40), np.arange(15, 60)])
    settings = {"tune_list": {"mine": kit.spy(fails_if)[0]}, "tr_control": control}
    message = f"'mine' failed in resample {where}: ZeroDivisionError: the matrix is singular"
    with pytest.raises(pe.FitError, match=message):
        kit.members(x, y, methods=["glm"], **settings)
    with pytest.warns(pe.PyensembleWarning, match=message):
        models = kit.members(x, y, methods=["glm"], continue_on_fail=True, **settings)
    assert (list(models), list(models.failures)) == (["glm"], ["mine"])


def test_a_learner_without_support_for_weights_refuses_them_before_any_fit():
    x, y = kit.table()
    with pytest.raises(pe.ArgumentError, match=r"'knn' cannot use case weights.*weights=False"):
        kit.members(x, y, methods=["glm", "knn"], weights=y.abs())
    unweighted = {"knn": pe.caret_model_spec("knn", weights=False)}
    models = kit.members(x, y, methods=["glm"], tune_list=unweighted, weights=y.abs())
    design = kit.dummies(x)
    expected = kit.linear(kit.least_squares(design, y, y.abs()), design)
    assert_allclose(models["glm"].predict(x), expected)


def test_a_classifier_without_probabilities_is_refused_before_any_fit():
    method, fits = kit.spy()
    with pytest.raises(pe.ArgumentError, match=r"'LinearSVC'.*CalibratedClassifierCV"):
        kit.members(*kit.table("binary"), methods=[method, LinearSVC()])
    assert fits == []


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("ntrees", "ntree"),
        ("trControl", "tr_control"),
        ("tuneGrid", "tune_grid"),
        ("preProc", "pre_process"),
        ("methodList", "method_list"),
    ],
)
def test_a_misspelt_argument_is_refused_before_any_fit_with_the_nearest_name(slip, meant):
    method, fits = kit.spy()
    with pytest.raises(pe.UnknownArgumentError, match=f"'{slip}'. Did you mean '{meant}'"):
        kit.members(*kit.table(), methods=[method, "rf"], **{slip: 10})
    assert fits == []


def worst_error(data, lev=None, model=None):
    return {"worst": (data["obs"] - data["pred"]).abs().max()}


def test_a_metric_of_ones_own_needs_its_direction():
    settings = {"method": "knn", "tr_control": kit.cv(summary_function=worst_error)}
    with pytest.raises(pe.ArgumentError, match=r"higher 'worst' is better.*maximize=False"):
        kit.train(*kit.table(), **settings)
    model = kit.train(*kit.table(), maximize=False, tune_grid={"k": [1, 9]}, **settings)
    assert model.best_tune["k"] == model.results.set_index("k")["worst"].idxmin() == 9


def test_a_metric_that_the_control_lacks_is_computed_or_refused():
    x, y = kit.table("binary")
    asked = kit.fit("train", x, y, metric="ROC")
    control = kit.cv(class_probs=True, summary_function=pe.two_class_summary)
    assert asked.metric == "ROC"
    assert asked.results["ROC"][0] == kit.fit("train", x, y, tr_control=control).results["ROC"][0]
    with pytest.raises(pe.ArgumentError, match=r"'RMSE' is not computed.*'Accuracy'"):
        kit.train(x, y, metric="RMSE")


def test_nnls_falls_back_on_the_best_member_when_every_weight_is_zero():
    x, y = kit.table()
    # Held out, the mean of the other rows always errs to the side opposite the outcome.
    y = y - y.mean()
    method, _ = kit.spy()
    folds = {"coarse": kit.cv(2), "fine": kit.cv(20)}
    with kit.warned():
        models = {name: kit.train(x, y, method=method, tr_control=c) for name, c in folds.items()}
    errors = pe.as_caret_list(models).predict().sub(y, axis=0).pow(2).mean()
    with kit.warned() as messages:
        model = kit.stack(models, "nnls")
    assert any("zero" in message for message in messages)
    assert model.weights.to_dict() == {name: float(name == errors.idxmin()) for name in models}
