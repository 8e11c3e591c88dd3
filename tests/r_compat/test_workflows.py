"""Recipes, rfe, sbf and SuperLearner, from files that R wrote."""

import numpy as np
import pytest

import pyensemble as pe
from pyensemble.core.errors import ArgumentError, PyensembleError, collected_warnings
from r_compat.rds.conversion import converted
from tests.r_compat.saved_models import (
    assert_predicts_as_saved,
    expected,
    imported,
    new_rows,
    saved,
    without,
    workspace,
)
from tests.support.r_models import predicted


def names_in(file):
    return [n for n in workspace(file).names if not n.startswith(("expected", "new", "refused"))]


def before_and_after_saving(file, name, folder):
    with collected_warnings() as messages:
        model = imported(saved(file, name))
    is_checked = bool({"match", "consistent"} & set(model.import_report["status"]))
    assert is_checked != any("Nothing could be compared" in message for message in messages)
    pe.save(model, folder / "model")
    return model, pe.load(folder / "model")


@pytest.mark.slow
@pytest.mark.parametrize("name", names_in("recipes"))
def test_recipes_on_rows_with_gaps_and_new_levels(name, tmp_path):
    for model in before_and_after_saving("recipes", name, tmp_path):
        assert_predicts_as_saved(model, "recipes", name)
        assert str(model)


def test_a_recipe_is_checked_from_the_raw_rows():
    model = saved("recipes", "scaled")
    assert "match" in set(imported(model).import_report["status"])
    model["recipe"]["steps"][0]["medians"]["a"].data = np.array([1.0])
    with pytest.raises(PyensembleError, match="disagrees with what R stored"):
        imported(model)


@pytest.mark.slow
@pytest.mark.parametrize("name", names_in("selections"))
def test_selections(name, tmp_path):
    in_r = saved("selections", name)
    results = converted(in_r["results"])
    for model in before_and_after_saving("selections", name, tmp_path):
        assert_predicts_as_saved(model, "selections", name)
        assert set(model.opt_variables) == set(in_r["optVariables"].texts())
        np.testing.assert_allclose(model.results[model.metric], results[model.metric], rtol=1e-12)
        assert str(model) and len(pe.var_imp(model))


def test_rfe_keeps_its_rankings():
    in_r = saved("selections", "rfe_lm")
    ours, theirs = imported(in_r).variables, converted(in_r["variables"])
    assert ours.to_dict("list") == theirs[ours.columns].to_dict("list")


@pytest.mark.slow
@pytest.mark.parametrize("name", names_in("super_learners"))
def test_super_learners_and_each_of_their_members(name, tmp_path):
    for fit in before_and_after_saving("super_learners", name, tmp_path):
        ours = np.column_stack(fit.predict(new_rows("super_learners")))
        np.testing.assert_allclose(ours, expected("super_learners", name), rtol=0, atol=1e-8)
        assert "match" in set(fit.import_report["status"]) and str(fit)


def test_an_imported_super_learner_is_weighed_again_to_rs_weights():
    fit = imported(saved("super_learners", "gaussian"))
    # SL.glm and SL.lm are the same model, so either may get their weight.
    again = pe.sl.recombine(fit, fit.y, "method.NNLS")
    np.testing.assert_allclose(again.sl_predict, fit.sl_predict, rtol=1e-8)


def test_an_unknown_way_of_combining_is_refused():
    fit = saved("super_learners", "gaussian")
    fit["SL.predict"].data = fit["SL.predict"].data ** 2
    with pytest.raises(ArgumentError, match="combines its learners"):
        imported(fit)


@pytest.mark.parametrize(
    ("file", "name", "reason"),
    [
        ("recipes", "refused_steps", "step_sqrt, step_poly"),
        ("selections", "refused_pred", "not caret's own"),
        ("selections", "refused_empty", "selected no predictor"),
        ("super_learners", "refused_learners", r"the class SL\.loess"),
    ],
)
def test_refusals_name_every_cause(file, name, reason):
    with pytest.raises(ArgumentError, match=reason):
        imported(saved(file, name))


SUPER_LEARNERS = [
    (file, name)
    for file in ("super_learners_2.0.28", "super_learners_2.0.40")
    for name in names_in(file)
]


@pytest.mark.slow
@pytest.mark.parametrize(("file", "name"), SUPER_LEARNERS)
def test_further_members_of_super_learners(file, name, tmp_path):
    theirs = expected(file, name)
    for fit in before_and_after_saving(file, name, tmp_path):
        gaps = np.abs(np.column_stack(fit.predict(new_rows(file))) - theirs).max(axis=0)
        inexact = [member.startswith(("extreme", "smooth")) for member in fit.coef.index]
        assert (gaps <= np.where([any(inexact), *inexact], 1e-6, 1e-8)).all()
        assert (fit.import_report["status"] == "match").sum() == len(fit.coef)


@pytest.mark.parametrize(
    ("file", "name", "reason"),
    [
        ("super_learners_2.0.40", "refused_learners", "(?s)keeps no training rows.*kernel"),
        ("super_learners_2.0.40", "refused_levels", "levels of its factor 'f'"),
        ("super_learners_2.0.28", "refused_levels", "'fz'"),
        ("training_steps", "refused_outcome", "step_pca uses 'y'"),
        ("training_steps", "refused_columns", "'b', 'c' in R"),
    ],
)
def test_what_cannot_be_told_is_refused(file, name, reason):
    with pytest.raises(ArgumentError, match=reason):
        imported(saved(file, name))


@pytest.mark.parametrize("name", names_in("training_steps"))
def test_steps_that_only_training_takes(name, tmp_path):
    rows = new_rows("training_steps")[["a", "b", "c"]]
    for model in before_and_after_saving("training_steps", name, tmp_path):
        ours = predicted(model, rows)
        np.testing.assert_allclose(ours, expected("training_steps", name), rtol=0, atol=1e-8)


def test_an_outcome_that_the_recipe_changed_is_kept_on_the_scale_of_the_predictions():
    in_r = saved("training_steps", "logged")
    logged = np.log(in_r["trainingData"]["y"].numbers())
    for model in (imported(in_r), imported(without(in_r, "pred"))):
        np.testing.assert_allclose(model.dataset.outcome.values, logged)
