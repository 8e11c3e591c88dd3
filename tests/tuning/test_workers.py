import os
import select
import signal
import subprocess
import sys
import time
from functools import partial

import joblib
import psutil
import pytest
from pandas.testing import assert_frame_equal

import pyensemble as pe
from pyensemble.tuning.workers import pool as run
from tests.support.counted import counted_method, fits_in
from tests.support.r_values import case_data


def z_and_next_draw(methods, **arguments):
    pe.set_seed(5)
    models = pe.caret_list("y ~ .", case_data("boston"), method_list=methods, **arguments)
    return models.predict().assign(u=pe.runif(1)[0])


@pytest.mark.slow
def test_processes_take_over_slow_fits_and_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_WORTH_STARTING_SECONDS", 0)
    methods = [counted_method(tmp_path / "fits")]
    spread = z_and_next_draw(methods, n_jobs=2)
    assert len(fits_in(tmp_path / "fits")) == 6
    assert set(fits_in(tmp_path / "fits")) > {os.getpid()}
    assert_frame_equal(spread, z_and_next_draw(methods, n_jobs=1), check_exact=True)


def test_kernels_also_run_in_a_process_backend_that_the_user_configured():
    with joblib.parallel_config(backend="loky", n_jobs=2):
        spread = z_and_next_draw(["rpart"])
    assert_frame_equal(spread, z_and_next_draw(["rpart"], n_jobs=1), check_exact=True)


@pytest.mark.parametrize(("shown", "expected"), [(True, True), (False, False), (None, False)])
def test_the_bar_shows_when_asked_and_not_in_a_pipe(capsys, shown, expected):
    z_and_next_draw(["rpart"], progress=shown)
    assert ("rpart" in capsys.readouterr().err) == expected


@pytest.mark.parametrize("disabled", [False, True])
def test_the_bar_says_when_kernels_compile(capsys, monkeypatch, disabled):
    import numba
    from tqdm import tqdm

    # TQDM_DISABLE sets this default, but only if it is there when tqdm is imported.
    bar = partial(tqdm, disable=disabled)
    monkeypatch.setattr("pyensemble.tuning.workers.progress._bar_class", lambda: bar)

    def fit(design, candidate, context):
        return numba.njit(lambda: 1.0)()

    def predict(model, x, candidates, wanted, context):
        return [pe.Prediction(x[:, 0])]

    method = pe.Method("compiled", "Compiles", fit, predict, runs_in="caller")
    z_and_next_draw([method], progress=True)
    assert ("compiling kernels" in capsys.readouterr().err) != disabled


def test_a_warning_from_a_fit_points_at_the_callers_line():
    def fit(design, candidate, context):
        if candidate["k"] == 1:
            raise ValueError("too few")

    def predict(model, x, candidates, wanted, context):
        return [pe.Prediction(x[:, 0])]

    method = pe.Method("picky", "Picky", fit, predict, parameters=("k",), runs_in="caller")
    with pytest.warns(pe.PyensembleWarning, match="passed over") as caught:
        z_and_next_draw([method], tune_grid={"k": [1, 2]})
    assert {warning.filename for warning in caught} == {__file__}


# Each would run for hours, so ending at all shows that the work was abandoned.
ENDLESS = """
import sys, threading, time, pathlib, numpy as np, pyensemble as pe
from tests.support.counted import counted_method
x = np.random.default_rng(0).normal(size=(3000, 10))
pe.caret_list(x[:60], x[:60, 0], method_list=["rf", "gbm"], n_jobs=1, ntree=2, tune_length=1)
method = {{
    "rf": pe.caret_model_spec("rf", ntree=20_000, nodesize=200, tune_length=50),
    "gbm": pe.caret_model_spec("gbm", tune_grid=dict(
        n_trees=300_000, interaction_depth=5, shrinkage=0.1, n_minobsinnode=10)),
    "processes": counted_method(pathlib.Path({log!r}), seconds=0.1),
}}[{kind!r}]
threading.Timer(1, print, ["fitting"], dict(flush=True)).start()
try:
    pe.train(x, x[:, 0], method=method, tr_control=pe.train_control(number=2000), n_jobs=2)
except KeyboardInterrupt:
    print("interrupted", flush=True)
    while True:
        before = time.process_time()
        time.sleep(0.3)
        if time.process_time() - before < 0.01:
            break
    print("idle", flush=True)
    sys.stdin.read()
"""


def next_line(process):
    assert select.select([process.stdout], [], [], 120)[0], "the process hangs"
    return process.stdout.readline().strip()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("kind", ["rf", "gbm", "processes"])
@pytest.mark.slow
def test_ctrl_c_leaves_nothing_running(kind, tmp_path):
    log = tmp_path / "fits"
    command = [sys.executable, "-c", ENDLESS.format(kind=kind, log=str(log))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    # A shell's background jobs inherit an ignored SIGINT.
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, **pipes, **restore) as process:
        try:
            assert next_line(process) == b"fitting"
            while kind == "processes" and len(set(fits_in(log))) < 3 and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert [next_line(process), next_line(process)] == [b"interrupted", b"idle"]
            assert not [pid for pid in set(fits_in(log)) - {process.pid} if psutil.pid_exists(pid)]
        finally:
            process.kill()
