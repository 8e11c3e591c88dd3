"""Idle workers begin the final fit for the favourites, and nobody can tell from the results."""

import threading
from dataclasses import replace

import pytest

import pyensemble as pe
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import warn
from pyensemble.methods.registry import get_method
from pyensemble.tuning import final_fit

IRIS = pe.datasets.load_iris()
FOLDS = pe.train_control("cv", 3)


@pytest.fixture(autouse=True)
def every_task_counts_as_slow(monkeypatch):
    monkeypatch.setattr(final_fit, "WORTH_A_THREAD_SECONDS", 0)


def rpart_whose_final_fits_call(action):
    rpart = get_method("rpart")

    def fit(design, candidate, context):
        if context.final:
            action(candidate["cp"])
        return rpart.fit(design, candidate, context)

    return replace(rpart, fit=fit, fit_groups=get_method("knn").fit_groups)


def tuned(method, n_jobs, control=FOLDS):
    settings = {"tune_grid": {"cp": [0.0, 0.9]}, "tr_control": control, "rng": 1}
    return pe.train("Species ~ .", data=IRIS, method=method, n_jobs=n_jobs, **settings)


@pytest.mark.parametrize("method", ["rf", "nnet", "parRF"])
def test_the_model_and_the_stream_are_those_of_one_worker(method):
    def run(n_jobs):
        stream = pe.RandomStream(3)
        settings = {"tr_control": FOLDS, "tune_length": 2, "n_jobs": n_jobs, "rng": stream}
        model = pe.train("Species ~ .", data=IRIS, method=method, **settings)
        return model.predict(IRIS, type="prob").to_numpy().tolist(), stream.runif(1)[0]

    assert run(16) == run(2) == run(1)


def test_the_winner_is_fitted_once_and_in_a_spare_thread():
    fits = []
    method = rpart_whose_final_fits_call(lambda cp: fits.append((cp, threading.get_ident())))
    assert tuned(method, 16).best_tune == {"cp": 0.0}
    (thread,) = [thread for cp, thread in fits if cp == 0]
    assert thread != threading.get_ident()


def test_with_one_idle_worker_the_leader_is_begun():
    begun = []
    tuned(rpart_whose_final_fits_call(begun.append), 2)
    assert begun == [0.0]


def test_a_loser_is_stopped_and_its_warning_is_dropped(recwarn):
    begun = threading.Event()

    def endless_for_the_loser(cp):
        if cp == 0:
            assert begun.wait(30)
            return
        warn("From the loser.")
        begun.set()
        while True:
            checkpoint()

    assert tuned(rpart_whose_final_fits_call(endless_for_the_loser), 16).best_tune == {"cp": 0.0}
    assert not recwarn.list
    assert not [thread for thread in threading.enumerate() if "pyensemble" in thread.name]


def test_only_the_winners_failure_is_raised():
    assert tuned(rpart_whose_final_fits_call(lambda cp: 1 / (cp - 0.9)), 16).best_tune["cp"] == 0
    with pytest.raises(pe.FitError, match=r"final fit to all rows with cp=0\.0: ZeroDivision"):
        tuned(rpart_whose_final_fits_call(lambda cp: 1 / float(cp)), 16)


def test_a_users_summary_is_called_no_more_often():
    def n_calls(n_jobs):
        calls = []

        def summary(data, lev=None, model=None):
            calls.append(model)
            return pe.default_summary(data, lev)

        tuned("rpart", n_jobs, pe.train_control("cv", 3, summary_function=summary))
        return len(calls)

    assert n_calls(16) == n_calls(1)
