"""Tiny fits stay in the calling thread, and others leave it without a change in the results."""

import threading

import pytest

import pyensemble as pe
from pyensemble.core.compiled import checkpoint
from pyensemble.tuning.workers import pool


def test_tiny_tasks_start_no_threads(monkeypatch):
    monkeypatch.setattr(pool, "_THREADS_START_SECONDS", 1e9)
    with pool.Pool(2) as workers:
        ran = workers.map(lambda _: threading.get_ident(), range(5), runs_in="threads_unless_tiny")
    assert ran == [threading.get_ident()] * 5


def test_a_long_task_is_begun_again_in_a_thread():
    caller = threading.get_ident()

    def endless_in_the_caller(number):
        while number == 2 and threading.get_ident() == caller:
            checkpoint()
        return number

    with pool.Pool(2) as workers:
        ran = workers.map(endless_in_the_caller, range(5), runs_in="threads_unless_tiny")
    assert ran == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("checks", [0, 2, 5, 9, 14])
def test_where_the_fits_move_changes_no_result(monkeypatch, checks):
    answers = iter([False] * checks)
    monkeypatch.setattr(pool._Allowance, "is_set", lambda _: next(answers, True))
    settings = {"data": pe.datasets.load_iris(), "tr_control": pe.train_control("cv", 3)}
    one, two = (pe.train("Species ~ .", **settings, ntree=9, n_jobs=n, rng=1) for n in (1, 2))
    assert one.results.equals(two.results)
