"""Compiles a method's kernels by training it on a few made-up rows.

numba compiles a kernel for the types that it is called with, and a real fit is the one sure way to
get those. Run as a program, this is the helper process of `workers/compilers.py`.
"""

import os
import queue
import sys
import threading
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pyensemble.data.design import Task
from pyensemble.methods.registry import built_in_method
from pyensemble.model.train import Train
from pyensemble.resampling.control import train_control
from pyensemble.tuning.driver import train

_N_ROWS = 90
_N_CLASSES = {"regression": 0, "binary": 2, "multiclass": 3}


def rehearse(name: str, task: Task, tune_length: int = 1) -> Train:
    """Tune the built-in method of this name. The main random stream is left alone."""
    random, n_classes = np.random.default_rng(0), _N_CLASSES[task]
    x = pd.DataFrame(random.normal(size=(_N_ROWS, 4))).add_prefix("x")
    y = x["x0"] + x["x1"] + random.normal(size=_N_ROWS)
    if n_classes:
        y = pd.qcut(y, n_classes, list("abc")[:n_classes]).cat.as_unordered()
    with warnings.catch_warnings(action="ignore"):
        return train(
            x,
            y,
            method=built_in_method(name),
            tr_control=train_control("boot", 1, class_probs=n_classes > 0),
            tune_length=tune_length,
            n_jobs=1,
            progress=False,
            rng=1,
        )


def _requests() -> Iterator[str]:
    """The lines of standard input. Its end means that the caller has gone, and ends the process."""
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            lines.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return iter(lines.get, None)


def _serve() -> None:
    """Write an empty line whenever ready for a request, such as "rpart binary"."""
    print(flush=True)
    for request in _requests():
        name, wanted = request.split()
        for task in built_in_method(name).tasks:
            if task == wanted:
                rehearse(name, task)
        print(flush=True)


if __name__ == "__main__":
    _serve()
