"""Measurements of pyensemble alone, each of which `__main__` runs in a fresh process."""

import json
import signal
import sys
import threading
import time
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import pyensemble as pe
from benchmarks.workflows.contender import read_case
from benchmarks.workflows.ours import fit_stack


def prediction(folder: Path) -> dict[str, float]:
    """The time for one row, and the time and working memory for many."""
    train, test, settings = read_case(folder)
    stack, row = fit_stack(train, settings, 1), test.iloc[[0]]
    report = {
        "row_ms": 1000 * np.median(timeit.repeat(lambda: stack.predict(row), number=1, repeat=200))
    }
    for n_rows in (100_000, 1_000_000):
        rows = test.drop(columns="y").sample(n_rows, replace=True, random_state=0)
        report[f"{n_rows}_seconds"], report[f"{n_rows}_mib"] = _traced(stack.predict, rows)
    return report


def growth(folder: Path) -> dict[str, float]:
    """The time and the memory that fitting adds, for a tenth of the rows and for all of them."""
    train, _, settings = read_case(folder)
    report = {}
    for name, n_rows in (("warm_up", 500), ("small", len(train) // 10), ("large", len(train))):
        index = list(pe.create_folds(train["y"][:n_rows], 4, return_train=True, rng=1))
        arguments = (train[:n_rows], settings | {"index": index}, 1)
        report[f"{name}_seconds"] = timeit.timeit(lambda a=arguments: fit_stack(*a), number=1)
        report[f"{name}_mib"] = _traced(fit_stack, *arguments)[1]
    return report


def interruption(folder: Path) -> dict[str, float]:
    """The time from Ctrl-C until the call has ended and the process is idle."""
    train, _, settings = read_case(folder)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(5, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    pressed = time.perf_counter() + 5
    try:
        fit_stack(train, settings | {"ntree": 500}, 2)
    except KeyboardInterrupt:
        busy = True
        while busy:
            before = time.process_time()
            time.sleep(0.05)
            busy = time.process_time() - before > 0.005
    return {"seconds": time.perf_counter() - pressed}


def _traced(function: Callable[..., Any], *arguments: Any) -> tuple[float, float]:
    tracemalloc.start()
    seconds = timeit.timeit(lambda: function(*arguments), number=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 2**20


if __name__ == "__main__":
    measurements = {task.__name__: task for task in (prediction, growth, interruption)}
    print(json.dumps(measurements[sys.argv[1]](Path(sys.argv[2]))))
