"""A method that leaves a line in a file for each fit, from whichever process makes it."""

import os
import time
from functools import partial

import pyensemble as pe


def counted_method(log, name="counted", seconds=0.0, stop_file=None):
    """A random guess near the mean. While `stop_file` exists, its fifth fit is interrupted."""
    fit = partial(_fit, log, seconds, stop_file)
    return pe.Method(name, "Counted", fit, _predict, ("regression",))


def fits_in(log):
    """The process id behind each fit so far."""
    return [int(line) for line in log.read_text().split()] if log.exists() else []


def _fit(log, seconds, stop_file, design, candidate, context):
    if stop_file and stop_file.exists() and len(fits_in(log)) == 4:
        raise KeyboardInterrupt
    with log.open("a") as file:
        file.write(f"{os.getpid()}\n")
    time.sleep(seconds)
    return design.y.mean() + context.rng.rnorm(1)[0]


def _predict(model, x, candidates, wanted, context):
    return [pe.Prediction(model + x[:, 0] / 10)]
