"""What a loaded model can still do, what it shares, and how older formats reach it."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import pyensemble as pe
from pyensemble.data import design, ordered
from pyensemble.learners.base import Regressor
from pyensemble.storage import catalogue, migrations
from tests.storage.specimens import (
    NUMBERS,
    SERIAL,
    assert_same_outputs,
    members,
    new_rows,
    outputs,
    specimen,
    training_rows,
)


def saved_nodes(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json"))


@pytest.mark.parametrize("name", ["list", "weighted-groups"])
def test_a_loaded_list_stacks_as_the_original_does(name, reloaded):
    models = getattr(specimen(name), "models", specimen(name))
    again = pe.caret_ensemble(reloaded(models), **SERIAL)
    assert_same_outputs(outputs(again), outputs(pe.caret_ensemble(models, **SERIAL)))


@pytest.mark.parametrize(
    ("method", "formula"),
    [("rf", "y ~ ."), ("rf", "y ~ x + ordered(size)"), ("lm", None), ("pls", None)],
)
def test_a_model_keeps_its_contrasts_where_they_round_differently(
    method, formula, path, monkeypatch
):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 5, 80)
    x = pd.DataFrame({"x": rng.normal(size=80), "size": pd.Categorical(codes, ordered=True)})
    y = codes + rng.normal(size=80)
    rows = {"x": formula, "data": x.assign(y=y)} if formula else {"x": x, "y": y}
    model = pe.train(**rows, method=method, tr_control=pe.train_control("cv", 2), tune_length=1)
    expected = model.predict(x)
    pe.save(model, path)
    monkeypatch.setattr(
        design, "polynomial_contrasts", lambda n: ordered.polynomial_contrasts(n).round(9)
    )
    pd.testing.assert_series_equal(pe.load(path).predict(x), expected, check_exact=True)


def test_a_loaded_model_joins_a_list_that_was_never_saved(reloaded):
    models = members("regression")
    joined = models[["lm"]] + reloaded(models["knn"])
    pd.testing.assert_frame_equal(joined.predict(), models.predict(), check_exact=True)


def test_a_loaded_stack_gives_the_same_intervals_importances_and_html(reloaded):
    stack = specimen("method-greedy-regression")
    loaded, rows = reloaded(stack), new_rows()
    assert loaded.predict_interval(rows).equals(stack.predict_interval(rows))
    assert loaded.predict(rows, se=True, rng=1).equals(stack.predict(rows, se=True, rng=1))
    assert pe.var_imp(loaded.models["lm"]).equals(pe.var_imp(stack.models["lm"]))
    assert loaded._repr_html_() == stack._repr_html_()


def test_a_loaded_estimator_can_be_cloned_and_refitted(reloaded):
    model, rows = specimen("super-learner-regression"), training_rows()
    refitted = clone(reloaded(model)).fit(rows[[*NUMBERS, "bed"]], rows["Sepal.Width"])
    assert_same_outputs(outputs(refitted), outputs(model))


def test_members_share_one_dataset_in_the_file_and_after_loading(reloaded, path):
    loaded = reloaded(members("regression"))
    assert [tag for tag, _ in saved_nodes(path)].count("dataset") == 1
    assert loaded["lm"].dataset is loaded["knn"].dataset


def test_the_file_depends_neither_on_caches_nor_on_the_clock(reloaded, path, tmp_path):
    stack = reloaded(specimen("stack"))
    pe.save(stack, path)
    before = set(vars(stack))
    stack.predict(new_rows())
    assert set(vars(stack)) > before
    pe.save(stack, tmp_path / "later.pyens")
    assert (tmp_path / "later.pyens").read_bytes() == path.read_bytes()


def test_saving_and_loading_draw_no_random_numbers(reloaded):
    model = specimen("mapped-tuned")
    pe.set_seed(3)
    reloaded(model)
    assert pe.runif(1) == pe.RandomStream(3).runif(1)


def test_a_file_names_none_of_our_modules(path):
    pe.save(specimen("foreign-around-ours"), path)
    text = json.dumps(saved_nodes(path))
    assert "lm.regressor" in text
    assert "pyensemble" not in text


def test_a_class_that_is_not_listed_is_refused(path, monkeypatch):
    monkeypatch.setattr(catalogue, "tag_of", lambda kind: None)
    with pytest.raises(pe.StorageError, match=r"base\.Regressor is not among the types"):
        pe.save(Regressor(), path)


def test_migrations_run_in_order_from_the_files_format(path, monkeypatch):
    def rename(tag, fields):
        if tag == "mapped.column_bins":
            fields["cuts"] = fields.pop("bins")
        return tag, fields

    def retire(tag, fields):
        if tag == "mapped.column_bins":
            return "fields", fields
        if tag == "mapped.predicted_class" and isinstance(fields["bins"], dict):
            fields["bins"] = fields["bins"]["cuts"]
        return tag, fields

    pe.save(pe.PredictedClass(None, pe.ColumnBins("a", [1, 2])), path)
    now = migrations.FORMAT
    monkeypatch.setattr(migrations, "MIGRATIONS", {now: rename, now + 1: retire})
    monkeypatch.setattr(migrations, "FORMAT", now + 2)
    assert pe.load(path).bins == [1, 2]
    pe.save(pe.ColumnBins("a", 4), path)
    assert pe.load(path).bins == 4


def test_a_file_of_another_kind_than_asked_for_is_refused(path):
    pe.save(specimen("list"), path)
    assert list(pe.load(path, kind=pe.CaretList)) == ["lda", "knn"]
    with pytest.raises(pe.StorageError, match="holds a CaretList, not a CaretStack"):
        pe.load(path, kind=pe.CaretStack)
