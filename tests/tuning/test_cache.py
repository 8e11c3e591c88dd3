import os
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pyensemble as pe
from pyensemble.tuning.workers.fingerprint import fingerprint
from tests.support.counted import counted_method, fits_in
from tests.support.r_values import case_data

FITS = 7  # Six resamples and the final fit.


@pytest.fixture
def log(tmp_path):
    return tmp_path / "fits"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "new" / "cache"


def run(methods, cache, seed=1, data=None, number=6, **arguments):
    """Z, the final models' predictions and the next random number, in one table."""
    data = case_data("cars") if data is None else data
    pe.set_seed(seed)
    control = pe.train_control("cv", number)
    models = pe.caret_list(
        "y ~ .", data, method_list=methods, tr_control=control, cache_dir=cache, **arguments
    )
    return models.predict().join(models.predict(data).add_suffix("_final")).assign(u=pe.runif(1)[0])


def entries(cache):
    return {path: path.stat().st_mtime_ns for path in sorted(cache.glob("*/*"))}


def test_an_interrupted_run_resumes_to_the_identical_result(log, cache, tmp_path):
    stop_file = tmp_path / "stop"
    methods = [counted_method(log, stop_file=stop_file), "rpart"]
    stop_file.touch()
    with pytest.raises(KeyboardInterrupt):
        run(methods, cache, n_jobs=1)
    stop_file.unlink()
    resumed = run(methods, cache)
    assert len(fits_in(log)) == FITS
    assert_frame_equal(resumed, run(methods, None), check_exact=True)


def test_appending_a_model_refits_only_that_one(log, cache, tmp_path):
    first, second = counted_method(log), counted_method(tmp_path / "more", "second")
    run([first, "rf"], cache, ntree=5)
    before = entries(cache)
    longer = run([first, "rf", second], cache, ntree=5)
    assert (len(fits_in(log)), len(fits_in(tmp_path / "more"))) == (FITS, FITS)
    assert before.items() <= entries(cache).items()
    assert_frame_equal(longer, run([first, "rf", second], None, ntree=5), check_exact=True)


def changed(column):
    data = case_data("cars")
    data.loc[3, column] += 1e-9
    return data


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"data": changed("wt")},
        {"data": changed("y")},
        {"number": 5},
        {"pre_process": "center"},
    ],
    ids=["seed", "predictor", "outcome", "folds", "spec"],
)
def test_any_change_is_refitted(log, cache, change):
    run([counted_method(log)], cache)
    run([counted_method(log)], cache, **change)
    assert len(fits_in(log)) == FITS + change.get("number", 6) + 1


def test_another_version_refits(log, cache, monkeypatch):
    run([counted_method(log)], cache)
    monkeypatch.setattr(pe, "__version__", "99")
    run([counted_method(log)], cache)
    assert len(fits_in(log)) == 2 * FITS


@pytest.mark.parametrize(
    "settings",
    [
        lambda k: {"methods": [Ridge(alpha=k)]},
        lambda k: {"methods": ["rpart"], "tune_grid": {"cp": k / 10}},
        lambda k: {"methods": ["rf"], "ntree": k},
        lambda k: {"methods": ["lm"], "weights": np.arange(1.0, 33) ** k},
    ],
    ids=["estimator", "grid", "argument", "weights"],
)
def test_settings_never_get_each_others_fits(cache, settings):
    run(cache=cache, **settings(1))
    assert_frame_equal(run(cache=cache, **settings(7)), run(cache=None, **settings(7)))


@pytest.mark.filterwarnings("ignore:.*could not be kept")
@pytest.mark.parametrize("edit", ["def f(x): return x ** 2", "POWER = 2"])
def test_editing_ones_own_function_is_noticed(cache, edit):
    notebook = {"__name__": "__main__"}
    exec("POWER = 1\ndef f(x): return x ** POWER", notebook)
    run([make_pipeline(FunctionTransformer(notebook["f"]), Ridge())], cache)
    exec(edit, notebook)
    edited = [make_pipeline(FunctionTransformer(notebook["f"]), Ridge())]
    assert_frame_equal(run(edited, cache), run(edited, None))


@pytest.mark.parametrize(
    "code",
    [
        "@functools.cache\ndef k(): return {}\ndef f(x): return x * k()",
        "def f(x): return x * f.k\nf.k = {}",
        "@functools.wraps(functools.update_wrapper)\ndef f(x): return x * {}",
        "import own\nown.k = {}\ndef f(x): return x * own.k",
        "import own\nown.k = {}\ndel own\ndef f(x):\n from own import k\n return x * k",
        "steps = [lambda x: x, lambda x: -x]\nf = steps + [steps[{}]]",
        "class f:\n @functools.cached_property\n def k(self): return {}",
    ],
    ids=["memoised", "attribute", "wraps", "module", "inner import", "repeated", "property"],
)
def test_the_key_follows_code_that_is_reached_indirectly(code, monkeypatch):
    monkeypatch.setitem(sys.modules, "own", ModuleType("own"))

    def key(k):
        notebook = {"__name__": "__main__"}
        exec("import functools\n" + code.format(k), notebook)
        return fingerprint(notebook["f"])

    assert key(0) == key(0) != key(1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content, other: content[: len(content) // 2],
        lambda content, other: b"",
        lambda content, other: content[:-20] + bytes([content[-20] ^ 1]) + content[-19:],
        lambda content, other: other,
    ],
    ids=["cut", "empty", "one bit", "another entry"],
)
def test_a_damaged_entry_is_refitted(log, cache, damage):
    whole = run([counted_method(log)], cache)
    first, second, *_ = entries(cache)
    first.write_bytes(damage(first.read_bytes(), second.read_bytes()))
    for _ in range(2):
        assert_frame_equal(run([counted_method(log)], cache), whole, check_exact=True)
        assert len(fits_in(log)) == FITS + 1


def test_warnings_come_back_with_cached_fits(cache):
    data = case_data("cars").assign(twin=lambda cars: cars["wt"])
    for _ in range(2):
        with pytest.warns(pe.PyensembleWarning, match="twin"):
            run(["lm"], cache, data=data)


@pytest.mark.slow
def test_a_new_python_process_finds_the_entries(cache):
    script = (
        "import sys, pyensemble as pe, sklearn.linear_model as lm\n"
        "pe.caret_list('Sepal.Length ~ . + poly(Petal.Width, 2)', pe.datasets.load_iris(), rng=1,"
        " method_list=['rpart', lm.Ridge()], pre_process='scale', cache_dir=sys.argv[1])"
    )
    seen = []
    for hash_seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        subprocess.run([sys.executable, "-c", script, cache], env=environment, check=True)
        seen.append(entries(cache))
    assert len(seen[0]) == 12
    assert seen[0] == seen[1]


def test_a_file_is_refused_as_the_folder_before_any_fit(log, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(pe.ArgumentError, match="cache_dir must be a folder"):
        run([counted_method(log)], tmp_path / "file")
    assert not fits_in(log)
