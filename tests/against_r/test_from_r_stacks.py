"""Stacks that R fitted and saved predict R's numbers in a process that has no R."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from r_compat import from_r
from r_compat.session import call
from tests.support.r_models import assert_predicts_as_r, fit_in_r, imported, in_r, r_array, r_frame

FOR_ANY_TASK = ["rf", "gbm", "rpart", "glmnet", "knn", "svmRadial", "nnet"]
METHODS = {
    "y": [*FOR_ANY_TASK, "glm", "lm"],
    "two": [*FOR_ANY_TASK, "glm", "lda"],
    "five": [*FOR_ANY_TASK, "lda"],
}
STACKS = [(y, meta) for y, methods in METHODS.items() for meta in ("greedy", *methods)]

WITHOUT_R = """
import pickle, sys
from pathlib import Path
sys.modules["rpy2"] = sys.modules["r_compat"] = None
import pyensemble as pe

folder = Path(sys.argv[1])
rows, made = pickle.loads((folder / "rows").read_bytes()), {}
for file in folder.glob("*.pyens"):
    stack, twin = pe.load(file), pickle.loads(file.with_suffix(".pickle").read_bytes())
    members = stack.models.predict(rows)
    made[file.stem] = stack.predict(rows), twin.predict(rows), members, str(stack)
(folder / "made").write_bytes(pickle.dumps(made))
"""


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    """By stack: R's predictions, R's members' predictions, and what a process without R made."""
    folder, expected = tmp_path_factory.mktemp("stacks"), {}
    for outcome, meta in STACKS:
        if meta == "greedy":
            in_r(f'set.seed(1); members <- every_method("{outcome}")')
        models = "members" if meta == "greedy" else 'members[c("glmnet", "rpart")]'
        name = f"{outcome}-{meta}"
        call("saveRDS", fit_in_r(f'stacked({models}, "{meta}", d${outcome})'), str(folder / name))
        expected[name] = r_array("predicted(model, new)"), r_array("predicted(model$models, new)")
        with pytest.warns(pe.PyensembleWarning, match="not checked"):
            stack = from_r(folder / name)
        pe.save(stack, folder / f"{name}.pyens")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(stack))
    (folder / "rows").write_bytes(pickle.dumps(r_frame("new")))
    subprocess.run([sys.executable, "-c", WITHOUT_R, str(folder)], check=True)
    made = pickle.loads((folder / "made").read_bytes())
    return {name: (*expected[name], *made[name]) for name in expected}


@pytest.mark.parametrize(("outcome", "meta"), STACKS)
def test_saved_stack_predicts_without_r(deployed, outcome, meta):
    in_r_stack, in_r_members, loaded, unpickled, members, text = deployed[f"{outcome}-{meta}"]
    for made in (loaded, unpickled):
        assert_allclose(made.to_numpy().reshape(in_r_stack.shape), in_r_stack, rtol=0, atol=1e-8)
    assert_allclose(members, in_r_members, rtol=0, atol=1e-8)
    assert f"combined by {meta}" in text
    if meta == "greedy":
        assert {name.split("_")[0] for name in members} == set(METHODS[outcome])


@pytest.fixture(scope="module")
def trio():
    """A trimmed three-class list, which R knows as `trio`."""
    members = 'specs(d$three, c("rpart", "lda"))'
    return imported(
        f"trio <- caretList(d[numeric], d$three, trControl = cv(d$three), tuneList = {members})"
    )


@pytest.mark.parametrize(
    ("code", "on_new_data"),
    [
        ('stacked(trio, "glmnet", d$three, excluded_class_id = 0L)', False),
        ('stacked(trio, "glmnet", d$three, excluded_class_id = 3L)', False),
        ('stacked(trio, "glmnet", d$three, excluded_class_id = 7L)', False),
        ('stacked(trio, "greedy", d$three, excluded_class_id = 1L)', False),
        ('stacked(trio, "lda", d$three, preProcess = "pca")', False),
        ('stacked(setNames(trio, c("a b", "x-é")), "glmnet", d$three)', False),
        ('caretStack(trio, method = "lda", trControl = trainControl("boot", 2))', False),
        ("caretEnsemble(trio, trControl = once(d$three, returnData = FALSE))", False),
        ('stacked(c(caretList(y ~ a + f, d, methodList = "lm"), trio), "lm", d$y)', False),
        ('stacked(trio, "rpart", new$three, new_X = new[numeric], new_y = new$three)', True),
        ('caretStack(trio, new[numeric], new$y, method = "lm", trControl = once(d$y))', True),
    ],
)
def test_ways_of_stacking(trio, code, on_new_data):
    stack = from_r(fit_in_r(code), newdata=r_frame("new"))
    assert_predicts_as_r(stack)
    assert stack.on_new_data == on_new_data
    assert "combined by" in str(stack)


def test_stack_predicts_rows_with_missing_values():
    stack = imported(
        "stacked(caretList(holed[mixed], d$two, weights = d$b, trControl = cv(d$two), "
        'tuneList = specs(d$two, c("gbm", "rpart"))), "glm", d$two)'
    )
    assert_predicts_as_r(stack, "new_holed")
    assert_allclose(stack.models["gbm"].dataset.weights, r_array("d$b"))


def test_held_out_predictions_and_weights_are_rs(trio):
    stack = imported('stacked(trio, "greedy", d$three)')
    z = r_frame("predict(trio)")
    pd.testing.assert_frame_equal(trio.predict(), z, rtol=0, atol=1e-12)
    assert_allclose(stack.predict(), r_array("as.matrix(predict(model))"), atol=1e-12)
    assert_allclose(stack.weights, r_array("model$ens_model$finalModel$model_weights"))
    theirs = r_frame("extractMetric(model)")
    assert_allclose(pe.extract_metric(stack)[["value", "sd"]], theirs[["value", "sd"]])


def test_restacking_gives_rs_stack(trio):
    in_r('set.seed(5); model <- caretStack(trio, method = "lda")')
    pe.set_seed(5)
    with collected_warnings():
        assert_predicts_as_r(pe.caret_stack(trio, method="lda", n_jobs=1))


def test_native_member_joins_on_the_imported_folds(trio):
    rows = r_frame("d").set_axis([f"row {n}" for n in range(120)])
    native = pe.train(rows[["a", "b"]], rows["three"], method="qda", tr_control=trio[0].control)
    in_r(
        "control <- cv(d$three); "
        "control$index <- lapply(split(trio[[1]]$pred$rowIndex, trio[[1]]$pred$Resample), "
        "function(held) setdiff(1:120, held)); "
        'both <- c(trio, train(d[c("a", "b")], d$three, method = "qda", trControl = control)); '
        "set.seed(5); model <- caretEnsemble(both)"
    )
    pe.set_seed(5)
    assert_predicts_as_r(pe.caret_ensemble(trio + native, n_jobs=1))
    paired = pe.resamples(trio + native).paired("Accuracy")
    assert_allclose(paired["qda"], r_array("with(both[[3]]$resample, Accuracy[order(Resample)])"))


def test_native_member_of_other_rows_is_refused(trio):
    rows = r_frame("d").iloc[::-1]
    native = pe.train(rows[["a", "b"]], rows["three"], method="lda", tr_control=trio[0].control)
    with pytest.raises(pe.DataError, match="different order"):
        pe.caret_ensemble(trio + native)


def test_bootstrap_that_never_holds_out_some_rows():
    """A trimmed object then has no record of those rows' outcomes."""
    stack = imported(
        'caretEnsemble(caretList(y ~ a + b, d, methodList = c("glm", "glmnet"), tuneLength = 2, '
        'trControl = trainControl(index = createResample(d$y, 2), savePredictions = "final")))'
    )
    held = np.unique(r_array("model$models[[1]]$pred$rowIndex")) - 1
    assert len(held) < 100
    assert stack.predict().index.tolist() == held.tolist()
    assert not stack.on_new_data
    control = pe.train_control("cv", 2)
    native = pe.train("y ~ c", data=r_frame("d"), method="lm", tr_control=control, rng=1)
    again = pe.caret_stack(stack.models + native, method="lm", n_jobs=1, rng=1)
    assert_allclose(again.ens_model.dataset.observed(), r_array("d$y")[held.astype(int)])


def test_members_with_classes_in_different_orders_are_refused():
    code = (
        'caretStack(c(caretList(two ~ a, d, methodList = "glm"), '
        'caretList(d["b"], factor(d$two, c("no", "yes")), methodList = "lda")), method = "glm")'
    )
    with pytest.raises(pe.ArgumentError, match="different orders"):
        imported(code)
