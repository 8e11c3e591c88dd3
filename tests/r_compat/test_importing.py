"""`from_r` without R, on the models that r_files/methods.R saved with R's predictions."""

import random
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from pyensemble.methods.registry import BUILT_IN
from r_compat import from_r, session
from r_compat.importing.methods.table import importers, reasons_not_imported
from r_compat.rds.values import RValue
from tests.r_compat.saved_models import (
    FILES,
    assert_predicts_as_saved,
    expected,
    imported,
    new_rows,
    put,
    saved,
    without,
    workspace,
)
from tests.support.r_models import predicted

pytestmark = pytest.mark.filterwarnings("error")


def models_of(*files):
    return [(file, name) for file in files for name in workspace(file)["expected"].names]


def slow(cases):
    return [pytest.param(*case, marks=pytest.mark.slow) for case in cases]


def text(*values):
    return RValue("character", list(values))


def quietly(value):
    with collected_warnings():
        return imported(value)


def test_every_method_has_an_importer_or_a_stated_reason():
    covered, excused = set(importers()), set(reasons_not_imported())
    assert covered | excused == set(BUILT_IN)
    assert not covered & excused


@pytest.mark.parametrize(
    ("file", "name"), models_of("y", "two", "versions") + slow(models_of("three", "options"))
)
def test_predicts_as_r_and_saves(file, name, tmp_path):
    model = imported(workspace(file)[name])
    assert_predicts_as_saved(model, file, name)
    report = model.import_report
    assert set(report["status"][report["against"] == "the file"]) <= {"match", "consistent"}
    pe.save(model, tmp_path / "model.pyens")
    loaded = pe.load(tmp_path / "model.pyens")
    assert_predicts_as_saved(loaded, file, name)
    assert loaded.import_report.equals(report)
    assert str(loaded) == str(model)


@pytest.mark.parametrize(("file", "name"), models_of("bare"))
def test_bare_models(file, name, tmp_path):
    with collected_warnings() as warnings:
        pe.save(imported(workspace(file)[name]), tmp_path / "model.pyens")
    model, rows = pe.load(tmp_path / "model.pyens"), new_rows(file)
    if name == "ordered_forest":
        assert "levels of the ordered factor 'o'" in warnings[0]
        rows["o"] = rows["o"].cat.codes + 1
    options = {"s": 0.02} if name.startswith("glmnet") else {}
    kind = "response" if name.startswith(("glm", "gbm")) else "prob" if model.levels else "raw"
    ours = model.predict(rows, type=kind, **options).to_numpy().reshape(len(rows), -1)
    assert_allclose(ours, expected(file, name), rtol=0, atol=1e-8)
    assert model.function in str(model)
    assert len(str(model.summary())) > 50


def test_bare_models_keep_what_r_reports():
    fit = saved("bare", "lm_without_intercept")
    assert_allclose(imported(fit).coef()[fit["coefficients"].names], fit["coefficients"].numbers())
    fit = saved("bare", "rpart")
    assert_allclose(quietly(fit).cp_table, fit["cptable"].numbers())
    fit = saved("bare", "randomForest_xy")
    assert_allclose(quietly(fit).predict(), fit["predicted"].numbers())


class TestOlderLayouts:
    @pytest.mark.parametrize(("file", "name"), models_of("options") + slow(models_of("three")))
    def test_without_levels_ptype_or_training_rows(self, file, name):
        model = quietly(without(saved(file, name), "levels", "ptype", "trainingData"))
        assert_predicts_as_saved(model, file, name)

    def test_without_ptype(self):
        assert_predicts_as_saved(
            imported(without(saved("options", "rf"), "ptype")), "options", "rf"
        )

    def test_dotted_parameters(self):
        old = saved("options", "tuned")
        for table in (old["bestTune"], old["pred"]):
            table.attributes["names"] = text(*(".k" if n == "k" else n for n in table.names))
        model, today = imported(old), imported(saved("options", "tuned"))
        assert model.best_tune == today.best_tune
        assert model.pred.equals(today.pred)

    def test_lm_without_a_parameter(self):
        old = saved("options", "unsaved")
        for table in (old["bestTune"], old["results"]):
            put(without(table, "intercept"), "parameter", text("none"))
        assert imported(old).best_tune == {"intercept": True}

    def test_preprocessing_as_a_list_of_steps(self):
        old = saved("y", "pcaNNet")
        steps = put(old["finalModel"]["pc"], "method", text("center", "scale", "pca"))
        network = old["finalModel"]["model"]
        old = put(put(old, "preProcess", steps), "finalModel", network)
        assert_predicts_as_saved(imported(put(old, "method", text("nnet"))), "y", "pcaNNet")

    def test_classifier_without_any_record_of_its_classes_is_refused(self):
        old = without(saved("two", "glm"), "levels", "trainingData")
        without(old["finalModel"], "obsLevels")
        with pytest.raises(pe.ArgumentError, match="no record of its classes"):
            imported(old)

    @pytest.mark.parametrize(("name", "excluded"), [("first_class", 2), ("second_class", 1)])
    def test_the_class_that_an_old_stack_was_fitted_to(self, name, excluded):
        stack = imported(saved("versions", name))
        assert (stack.excluded_class_id, stack.on_new_data) == (excluded, False)
        assert stack.predict(new_rows("versions"), type="raw").name == "two"
        z = stack.meta_features().sort_index()
        assert_allclose(z, stack.models.predict(excluded_class_id=excluded))

    def test_old_stack_whose_class_cannot_be_told_is_refused(self):
        stack = saved("versions", "first_class")
        without(stack["models"][0], "pred")
        with pytest.raises(pe.ArgumentError, match=r"which class.*cannot be told"):
            imported(stack)


class TestSelfCheck:
    def test_report_of_a_stack(self):
        report = imported(workspace("stacks")["whole"]).import_report
        assert set(report["model"]) == {"rpart", "glm", "the meta-learner"}
        assert set(report["detail"][report["against"] == "R"]) == {"compare_with_r is False"}
        assert report["detail"].str.startswith(("leaves", "Z, ")).sum() == 2
        assert report["gap"].max() < 1e-12

    def test_never_passes_for_lack_of_rows(self):
        with pytest.warns(pe.PyensembleWarning, match="not checked.*'rpart', 'glm'. Nothing could"):
            stack = imported(workspace("stacks")["trimmed"])
        assert set(stack.models.import_report["status"]) == {"not compared"}
        assert_predicts_as_saved(stack, "stacks", "trimmed")

    def test_newdata_that_cannot_be_used_is_mentioned(self):
        with pytest.warns(pe.PyensembleWarning, match="Nothing was compared on newdata"):
            imported(workspace("y")["lm"], newdata=new_rows("y"))

    @pytest.mark.parametrize(
        ("file", "name"),
        [("y", "lm"), *slow(m for m in models_of("y", "three") if m[1] not in ("null", "lm"))],
    )
    def test_notices_rows_that_are_not_the_models(self, file, name):
        model = saved(file, name)
        model["trainingData"]["a"].data *= -1
        model["trainingData"]["b"].data = model["trainingData"]["b"].data[::-1]
        with pytest.raises(pe.PyensembleError, match="disagrees with what R stored"):
            imported(model)


def test_refusal_names_every_blocker():
    stack = saved("stacks", "whole")
    tree, line = stack["models"]
    put(tree["finalModel"]["control"], "usesurrogate", RValue("double", np.ones(1)))
    put(line, "method", text("ppr"))
    put(line["contrasts"], "f", text("contr.sum"))
    put(stack["ens_model"]["finalModel"]["family"], "family", text("tweedie"))
    with pytest.raises(
        pe.ArgumentError, match=r"(?s)'rpart'.*usesurrogate.*ppr.*contr.sum.*tweedie"
    ):
        imported(stack)


def test_stacking_names_save_predictions():
    with pytest.raises(pe.DataError, match="savePredictions off"):
        pe.caret_stack([imported(workspace("options")["unsaved"])], method="lm")
    with pytest.raises(pe.ArgumentError, match="savePredictions off"):
        imported(workspace("versions")["first_class"]).predict()


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("rf", ("forest", "treemap"), 1),  # A loop.
        ("rf", ("forest", "treemap"), 10**6),
        ("rf", ("forest", "bestvar"), 99),
        ("rf", ("forest", "ndbigtree"), 10**6),
        ("gbm", ("trees", 0, 0), 99),
        ("gbm", ("trees", 0, 2), 0),
        ("rpart", ("frame", "ncompete"), 99),
        ("rpart", ("frame", "yval"), 7),
        ("treebag", ("mtrees", 0, "btree", "frame", "yval"), 0),
        ("nnet", ("n",), 99),
        ("knn", ("k",), 0),
    ],
)
def test_malformed_learner_is_refused(name, path, value):
    model = saved("two", name)
    part = model["finalModel"]
    for key in path:
        part = part[key]
    part.data[0] = value
    with pytest.raises(pe.ArgumentError, match="damaged"):
        imported(model)


def vectors_in(value):
    if isinstance(value.data, np.ndarray) and len(value):
        yield value
    parts = value.data if value.kind in ("list", "pairlist") else []
    for part in (*parts, *value.attributes.values()):
        yield from vectors_in(part)


@pytest.mark.slow
@pytest.mark.parametrize(("file", "name"), models_of("three", "options", "stacks"))
def test_damaged_model_predicts_or_gives_our_error(file, name):
    chance, rows = random.Random(name), new_rows(file)
    for _ in range(12):
        model = saved(file, name)
        vectors = list(vectors_in(chance.choice([model, model["finalModel"] or model])))
        for vector in chance.sample(vectors, 2):
            vector.data[chance.randrange(len(vector))] = chance.choice([-7, 0, 1, 3, 99, 2**30])
        try:
            with collected_warnings(), np.errstate(all="ignore"):
                assert len(predicted(imported(model), rows)) == len(rows)
        except pe.PyensembleError:
            continue


class TestSources:
    @pytest.fixture(autouse=True)
    def _without_rpy2(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "rpy2", None)
        monkeypatch.setattr(session, "_started", session._started.__wrapped__)

    def test_workspace(self):
        stack = from_r(FILES / "stacks.RData", name="regression")
        assert_predicts_as_saved(stack, "stacks", "regression")
        assert "R is not available" in set(stack.import_report["detail"])

    @pytest.mark.parametrize(
        ("file", "arguments", "cause"),
        [
            ("stacks.RData", {}, "several models: 'trimmed', 'whole', 'regression'.*name="),
            ("stacks.RData", {"name": "hole"}, "Did you mean 'whole'"),
            ("stacks.RData", {"name": "new"}, "class 'data.frame'"),
            ("stacks.RData", {"name": "whole", "compare_with_r": True}, "rpy2"),
            ("stacks.RData", {"max_bytes": 10_000}, "max_bytes"),
            ("workspace.RData", {}, "holds no model.*'table' <R 'data.frame'>"),
            ("xz3.rds", {"name": "table"}, "name= is for .RData"),
        ],
    )
    def test_errors(self, file, arguments, cause):
        with pytest.raises(pe.PyensembleError, match=cause):
            from_r(FILES / file, **arguments)
