"""xgbTree and xgbLinear, from files that four ages of xgboost wrote under caret."""

import json
import random

import numpy as np
import pytest

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from r_compat.rds.values import RValue
from tests.r_compat.saved_models import expected, imported, new_rows, put, saved, without, workspace
from tests.support.r_models import predicted

pytestmark = pytest.mark.filterwarnings("error")

# The bare binary form, the same with its settings, JSON and UBJSON.
FILES = [f"xgboost_{release}" for release in ("0.82", "1.2", "1.4", "1.7")]
MODELS = [name for name in workspace(FILES[0])["expected"].names if not name.startswith("refused")]
JSON = FILES[2]


def assert_same(model, file, name):
    # xgboost computes in single precision, and its links round differently by release.
    ours = predicted(model, new_rows(file))
    np.testing.assert_allclose(ours, expected(file, name), rtol=3e-7, atol=1e-7)


def with_bytes(model, raw):
    model["finalModel"]["raw"].data = np.frombuffer(bytes(raw), np.uint8)
    return model


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    "name", [n if n in ("y", "two") else pytest.param(n, marks=pytest.mark.slow) for n in MODELS]
)
def test_predicts_as_r_before_and_after_saving(file, name, tmp_path):
    model = imported(saved(file, name))
    assert "consistent" in set(model.import_report["status"])
    assert_same(model, file, name)
    pe.save(model, tmp_path / "model")
    assert_same(pe.load(tmp_path / "model"), file, name)
    assert "eXtreme" in str(model) and pe.var_imp(model).to_numpy().max() > 0


@pytest.mark.parametrize("file", FILES)
def test_a_regression_is_summed_in_the_order_of_its_release(file, tmp_path):
    pe.save(imported(saved(file, "pruned")), tmp_path / "model")
    ours = predicted(pe.load(tmp_path / "model"), new_rows(file))
    np.testing.assert_array_equal(ours, expected(file, "pruned"))


def test_a_model_from_before_caret_tuned_the_sampling_of_rows():
    model = saved(FILES[0], "three")
    without(model["bestTune"], "gamma", "colsample_bytree", "min_child_weight", "subsample")
    assert_same(imported(model), FILES[0], "three")


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    ("name", "reason"), [("refused_gblinear", "gblinear"), ("refused_stopped", "stopped early")]
)
def test_options_that_are_refused(file, name, reason):
    with pytest.raises(pe.ArgumentError, match=reason):
        imported(saved(file, name))


def test_a_booster_that_was_not_saved_is_refused():
    model = saved(JSON, "y")
    without(model["finalModel"], "raw")
    with pytest.raises(pe.ArgumentError, match=r"xgb\.Booster\.complete"):
        imported(model)


def test_sparse_training_rows_are_refused():
    with pytest.raises(pe.ArgumentError, match="zeros it took for missing"):
        imported(put(saved(JSON, "matrix"), "ptype", RValue("S4")))


def test_the_check_notices_rows_that_are_not_the_models():
    model = saved(JSON, "y")
    column = model["trainingData"]["a"]
    column.data = -column.numbers()
    with pytest.raises(pe.PyensembleError, match="disagrees with what R stored"):
        imported(model)


@pytest.mark.parametrize(
    ("field", "value"),
    [("left_children", 0), ("left_children", 2), ("right_children", 999), ("split_indices", 99)],
)
def test_a_position_out_of_place_never_reaches_xgboost(field, value):
    model = saved(JSON, "y")
    whole = json.loads(model["finalModel"]["raw"].data.tobytes())
    whole["Model"]["learner"]["gradient_booster"]["model"]["trees"][0][field][0] = value
    with pytest.raises(pe.ArgumentError, match="damaged, in its trees"):
        imported(with_bytes(model, json.dumps(whole).encode()))


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_a_damaged_booster_predicts_or_gives_our_error(file):
    chance, model, rows = random.Random(file), saved(file, "three"), new_rows(file)
    whole = model["finalModel"]["raw"].data.tobytes()
    with pytest.raises(pe.ArgumentError, match="damaged"):
        imported(with_bytes(model, whole[: len(whole) // 4]))
    for _ in range(40):
        raw = bytearray(whole)
        raw[chance.randrange(len(raw))] = chance.choice(b"\x00\x01\x7f\xff19[")
        try:
            with collected_warnings():
                assert len(predicted(imported(with_bytes(model, raw)), rows)) == len(rows)
        except pe.PyensembleError:
            continue
