"""The pool by itself: any function, under any of joblib's settings."""

import os
import threading
import time
from contextlib import contextmanager

import joblib
import pytest
import sklearn

import pyensemble as pe
from pyensemble.core.errors import warn
from pyensemble.tuning.workers import pool, worker
from pyensemble.tuning.workers.pool import Pool, count_workers


@pytest.fixture(autouse=True)
def moving_at_once(monkeypatch):
    monkeypatch.setattr(pool, "_WORTH_STARTING_SECONDS", -float("inf"))
    monkeypatch.setattr(pool, "WORTH_A_THREAD_SECONDS", -1)


def mapped(function, tasks, **arguments):
    with Pool(2) as workers:
        return workers.map(function, tasks, **arguments)


@pytest.mark.parametrize("runs_in", ["caller", "threads", "threads_if_slow"])
def test_results_and_warnings_come_in_the_order_of_the_tasks(runs_in):
    def add(offset, number):
        time.sleep(0.02 if number == 0 else 0)
        warn(f"remainder {number % 2}")
        return offset + number

    with pytest.warns(pe.PyensembleWarning) as caught:
        assert mapped(add, range(7), shared=(10,), runs_in=runs_in) == list(range(10, 17))
    assert [str(warning.message) for warning in caught] == ["remainder 0", "remainder 1"]


def test_a_tasks_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        mapped(lambda number: 1 / number, [2, 1, 0, 3], runs_in="threads")


def test_a_move_in_mid_batch_runs_every_task_once():
    with Pool(2) as workers:
        results = workers.results(iter, [[0, 1, 2], [3, 4], [5]], runs_in="threads_if_slow")
        assert sorted(results) == list(range(6))


@pytest.mark.parametrize("runs_in", ["threads", pytest.param("processes", marks=pytest.mark.slow)])
def test_scikit_learns_config_reaches_the_workers(runs_in):
    with sklearn.config_context(transform_output="pandas"):
        seen = mapped(lambda _: sklearn.get_config()["transform_output"], range(4), runs_in=runs_in)
    assert seen == ["pandas"] * 4


def test_each_thread_limits_a_library_whose_limit_is_per_thread(monkeypatch):
    class LikeMkl(threading.local):
        threads = 8

        def limit(self, limits):
            before, self.threads = self.threads, limits

            @contextmanager
            def limiter():
                yield
                self.threads = before

            made = limiter()
            made.restore_original_limits = lambda: setattr(self, "threads", before)
            return made

    library = LikeMkl()
    monkeypatch.setattr(worker, "ThreadpoolController", lambda: library)
    assert mapped(lambda _: library.threads, range(4), runs_in="threads") == [1] * 4
    assert library.threads == 8


@pytest.mark.parametrize(
    ("config", "leaves_the_process"),
    [
        ({"require": "sharedmem"}, False),
        ({"backend": "threading"}, False),
        ({"backend": "sequential"}, False),
        pytest.param({"backend": "multiprocessing"}, True, marks=pytest.mark.slow),
    ],
)
def test_joblibs_settings_are_followed(config, leaves_the_process):
    with joblib.parallel_config(**config):
        seen = mapped(lambda number: (number, os.getpid()), range(4))
    assert [number for number, _ in seen] == [0, 1, 2, 3]
    assert any(pid != os.getpid() for _, pid in seen) == leaves_the_process


@pytest.mark.parametrize("backend", ["threading", pytest.param("loky", marks=pytest.mark.slow)])
def test_inside_a_worker_the_default_is_one_core(backend):
    counts = joblib.Parallel(2, backend)(joblib.delayed(count_workers)(n) for n in (None, 2))
    assert counts == [1, 2]
    assert count_workers(None) == joblib.cpu_count()


@pytest.mark.slow
def test_a_dask_client_need_not_be_the_default():
    from distributed import Client, get_worker

    def report(number):
        assert get_worker()
        return number, count_workers(None), sklearn.get_config()["assume_finite"]

    settings = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1"}
    with (
        Client(set_as_default=False, dashboard_address="127.0.0.1:0", **settings) as client,
        joblib.parallel_config(backend="dask", client=client),
        sklearn.config_context(assume_finite=True),
    ):
        assert mapped(report, range(3)) == [(number, 1, True) for number in range(3)]
