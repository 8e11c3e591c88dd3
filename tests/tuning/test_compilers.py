"""Compiling ahead: the helper processes, and `python -m pyensemble compile`."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import joblib
import numba
import pytest

import pyensemble as pe
from pyensemble.methods.registry import BUILT_IN, built_in_method
from pyensemble.rng.twister import fill_uniform
from pyensemble.tuning.rehearsal import rehearse
from pyensemble.tuning.workers import compilers

NEEDS = [("nb", "binary"), ("knn", "binary")]
COMPILING = SimpleNamespace(data={"dispatcher": fill_uniform})
KNN_COMPILES = """
import pyensemble as pe
from numba.core import event
with event.install_recorder("numba:compile") as recorder:
    pe.train("Species ~ .", data=pe.datasets.load_iris(), method="knn", n_jobs=1)
print(len(recorder.buffer))
"""


@pytest.fixture
def started(monkeypatch, tmp_path):
    """The helpers that get started, with two cores and an empty cache."""
    processes, start = [], compilers._start_helper

    def recording():
        processes.append(start())
        return processes[-1]

    monkeypatch.setattr(compilers, "_start_helper", recording)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return processes


def run_with_cache(folder, *arguments):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, *arguments]
    root = Path(pe.__file__).parents[1]
    return subprocess.run(command, env=environment, cwd=root, capture_output=True, text=True)


def test_nothing_starts_once_the_kernels_are_compiled(request):
    settings = {"data": pe.datasets.load_iris(), "method_list": ["rpart", "knn"], "rng": 1}
    pe.caret_list("Species ~ .", **settings, n_jobs=1)
    started = request.getfixturevalue("started")
    pe.caret_list("Species ~ .", **settings, n_jobs=2)
    assert not started


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (joblib, "cpu_count", lambda: 1),
        (os, "access", lambda *_: False),
        (sys, "executable", "/opt/frozen-program"),
        (sys, "executable", "/absent/python"),
    ],
)
def test_nothing_starts_where_it_cannot_help(started, monkeypatch, owner, name, value):
    monkeypatch.setattr(owner, name, value)
    with compilers.Compilers(NEEDS, 2) as helpers:
        helpers.on_start(COMPILING)
        helpers.claim("knn")
    assert not started


def test_nothing_starts_for_one_worker(started):
    with compilers.Compilers(NEEDS, 1) as helpers:
        helpers.on_start(COMPILING)
    assert not started


def test_an_interruption_ends_the_helpers(started):
    with pytest.raises(KeyboardInterrupt), compilers.Compilers(NEEDS, 2) as helpers:
        helpers.on_start(COMPILING)
        signal.raise_signal(signal.SIGINT)
    assert [process.returncode is None for process in started] == [False]


@pytest.mark.slow
def test_a_helper_compiles_what_a_later_model_needs(started, tmp_path):
    with compilers.Compilers(NEEDS, 2) as helpers:
        helpers.claim("nb")
        helpers.on_start(COMPILING)
        assert started[0].wait(200) == 0
        helpers.claim("knn")
    assert run_with_cache(tmp_path, "-c", KNN_COMPILES).stdout == "0\n"


@pytest.mark.slow
def test_the_compile_command_leaves_nothing_to_compile(tmp_path):
    assert run_with_cache(tmp_path, "-m", "pyensemble", "compile", "knn").returncode == 0
    assert run_with_cache(tmp_path, "-c", KNN_COMPILES).stdout == "0\n"
    assert "no method kn;" in run_with_cache(tmp_path, "-m", "pyensemble", "compile", "kn").stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", list(filter(compilers.kernel_family, BUILT_IN)))
def test_every_method_with_kernels_can_be_rehearsed(name):
    for task in built_in_method(name).tasks:
        assert rehearse(name, task).method == name
