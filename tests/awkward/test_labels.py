import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

import pyensemble as pe
from tests.awkward import kit


def relabelled(y, first, second):
    return y.astype(object).map({"no": first, "yes": second})


def test_zeros_and_ones_are_a_regression_with_a_hint():
    x, y = kit.table("binary")
    numbers = relabelled(y, 0, 1)
    with pytest.warns(pe.PyensembleWarning, match=r'regression.*\.astype\("category"\)'):
        model = kit.train(x, numbers)
    design = kit.dummies(x)
    assert_allclose(model.predict(x), kit.linear(kit.least_squares(design, numbers), design))


@pytest.mark.parametrize(
    ("labels", "dtype", "formula"),
    [
        ((0, 1), "category", False),
        ((-1.5, 2.0), "category", True),
        ((False, True), bool, True),
        ((False, True), object, False),
        (("<=50K", ">50K"), object, True),
        (("obs", "pred"), object, False),
        (("élève", "Zoé"), "string", False),
    ],
)
def test_labels_of_any_kind_come_back_unchanged(labels, dtype, formula):
    x, y = kit.table("binary")
    settings = {"formula": formula, "methods": ["glm", LogisticRegression()]}
    expected = kit.fit("stack", x, y, **settings)
    model = kit.fit("stack", x, relabelled(y, *labels).astype(dtype), **settings)

    assert list(map(repr, model.predict(x).columns)) == list(map(repr, labels))
    kit.assert_same(model.predict(x), expected.predict(x))
    predicted = model.predict(x, type="raw")
    assert list(predicted) == list(relabelled(expected.predict(x, type="raw"), *labels))
    assert list(map(repr, predicted.cat.categories.tolist())) == list(map(repr, labels))


def test_a_categoricals_order_decides_the_event_and_summaries_say_so():
    x, y = kit.table("binary")
    text = relabelled(y, "no", "Yes")
    declared = text.astype(pd.CategoricalDtype(["Yes", "no"]))
    for kind in kit.KINDS:
        assert "event class: 'no'" in repr(kit.fit(kind, x, text))
        assert "event class: 'Yes'" in repr(kit.fit(kind, x, declared))
    control = kit.cv(summary_function=pe.two_class_summary, save_predictions="final")
    model = kit.train(x, declared, tr_control=control)
    events = model.pred[model.pred["obs"] == "Yes"]
    sensitivity = (events["pred"] == "Yes").groupby(events["Resample"]).mean().mean()
    assert model.results["Sens"][0] == pytest.approx(sensitivity)


@pytest.mark.parametrize(
    ("slip", "message"),
    [("Yes", r"only by case \('Yes', 'yes'\)"), ("yes ", r"spaces around them \('yes '\)")],
)
def test_a_stray_spelling_of_a_label_is_shown(slip, message):
    x, y = kit.table("binary")
    y = y.astype(object).mask((y == "yes") & (np.arange(kit.N) % 2 == 0), slip)
    with pytest.warns(pe.PyensembleWarning, match=f"^y has .*{message}"):
        assert len(kit.train(x, y, method="rpart").levels) == 3


def test_an_outcome_of_numbers_read_as_text_is_pointed_out():
    x, y = kit.table("binary")
    with pytest.warns(pe.PyensembleWarning, match="'price'.* numbers as text, such as '1,5'"):
        kit.train(x, relabelled(y, "1,5", "2").rename("price"))


def test_an_unused_level_is_dropped_with_a_warning():
    x, y = kit.table("binary")
    with kit.warned() as messages:
        model = kit.fit("stack", x, y.cat.set_categories(["maybe", "no", "yes"]))
    assert messages == ["y has levels without any rows, which were dropped: 'maybe'."]
    pd.testing.assert_frame_equal(model.predict(x), kit.fit("stack", x, y).predict(x))


def test_a_single_class_is_refused():
    x, _ = kit.table()
    with pytest.raises(pe.DataError, match="only one class, 'yes'"):
        kit.train(x, ["yes"] * kit.N)


@pytest.mark.parametrize("method", ["rpart", "lda", "knn", "multinom", LogisticRegression()])
def test_a_class_that_a_fold_lacks_gets_probability_zero(method):
    x, y = kit.table("multiclass")
    rare = np.flatnonzero(y == "mid")
    index = [np.setdiff1d(np.arange(10, kit.N), rare), np.arange(45)]
    with kit.warned() as messages:
        models = kit.members(x, y, methods=[method], tr_control=kit.cv(index=index))
    assert sum("no training rows of class 'mid'" in message for message in messages) == 1
    held_out = models[0].pred.query("Resample == 'Resample1'")
    assert (held_out["mid"] == 0).all()
    assert_allclose(held_out["low"] + held_out["high"], 1)
    high = held_out["high"].groupby(held_out["obs"], observed=True).mean()
    assert high["high"] > high["low"]


def test_perfect_separation_gives_finite_results_and_one_warning():
    x, _ = kit.table()
    y = np.where(x["age"] > 0, "b", "a")
    with kit.warned() as messages:
        model = kit.train(x[["age"]], y)
    assert len(messages) == 1
    assert "separat" in messages[0]
    assert list(model.predict(x)) == list(y)
    assert np.isfinite(model.predict(x, type="prob")).all(axis=None)


def test_glm_as_meta_learner_of_three_classes_names_methods_that_fit():
    models = kit.members(*kit.table("multiclass"), methods=["lda", "rpart"])
    with pytest.raises(pe.DataError, match=r"'glm' cannot fit more than two.*'multinom'"):
        kit.stack(models, "glm")


@pytest.mark.parametrize("method", ["greedy", "greedyMSE"])
@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_the_greedy_combiner_keeps_every_class_whatever_the_default(task, method):
    x, y = kit.table(task)
    models = kit.members(x, y, methods=["lda", "rpart"])
    model = kit.stack(models, method)
    assert list(model.weights.index) == [f"{m}_{k}" for m in models for k in y.cat.categories]
    kit.assert_same(model.predict(x), pe.caret_ensemble(models, n_jobs=1).predict(x))
    mixed = models.predict(x, excluded_class_id=0) @ model.weights
    kit.assert_same(model.predict(x), mixed.div(mixed.sum(axis=1), axis=0))
