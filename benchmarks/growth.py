"""What a job costs at ten times the size, in CPU seconds, and the memory of the largest jobs.

python -m benchmarks.growth                 # everything
python -m benchmarks.growth members levels
"""

import argparse
import json
import resource
import statistics
import sys
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import pyensemble as pe
from benchmarks.workflows.measure import run_command

Job = Callable[[], object]
QUIETLY: dict[str, Any] = {"n_jobs": 1, "rng": 1, "progress": False}


class Growing(NamedTuple):
    """`make(size)` prepares the data, and returns the job to time."""

    label: str
    make: Callable[[int], Job]
    size: int


def table(n_rows: int, n_columns: int) -> tuple[pd.DataFrame, pd.Series]:
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(n_rows, n_columns))).add_prefix("x")
    return x, x["x0"] - x["x1"] + random.normal(size=n_rows)


def leave_one_out(n_rows: int) -> Job:
    control = pe.train_control("LOOCV")
    return lambda: str(pe.train(*table(n_rows, 2), method="null", tr_control=control, **QUIETLY))


def correlated(n_columns: int) -> Job:
    x, _ = table(100, n_columns)
    return partial(pe.pre_process, x, ["corr"])


def imputation(n_rows: int) -> Job:
    x, _ = table(n_rows, 6)
    x = x.mask(np.random.default_rng(1).random(x.shape) < 0.05)
    return lambda: pe.pre_process(x, ["knnImpute"]).predict(x)


def members(count: int) -> Job:
    x, y = table(300, 5)
    penalties = np.geomspace(0.001, 0.1, count)
    specs = {f"cp{cp}": pe.caret_model_spec("rpart", tune_grid={"cp": [cp]}) for cp in penalties}
    return lambda: pe.caret_ensemble(pe.caret_list(x, y, tune_list=specs, **QUIETLY), **QUIETLY)


def shuffling(n_columns: int) -> Job:
    x, y = table(500, n_columns)
    model = pe.train(x, y, method="lm", tr_control=pe.train_control("none"), **QUIETLY)
    return partial(pe.permutation_importance, model, x, rng=1)


def levels(count: int, classes: bool = False) -> Job:
    x, y = table(2000, 5)
    codes = np.arange(len(x)) % count
    y += np.sin(codes)
    data = x.assign(group=pd.Categorical(codes), y=np.where(y > 0, "a", "b") if classes else y)
    control = pe.train_control("cv", 3)
    return partial(pe.train, "y ~ .", data=data, method="glmnet", tr_control=control, **QUIETLY)


TIMED = {
    "imputation": Growing("knnImpute: rows", imputation, 4000),
    "members": Growing("A list and its greedy stack: members", members, 15),
    "shuffling": Growing("`permutation_importance`: columns", shuffling, 30),
    "levels": Growing("glmnet, regression: levels of a factor", levels, 30),
    "class_levels": Growing("glmnet, two classes: levels", partial(levels, classes=True), 30),
}
LARGE = {
    "loocv": Growing("LOOCV: rows", leave_one_out, 20_000),
    "corr": Growing('"corr": columns', correlated, 20_000),
}


def cpu_seconds(job: Job, repeat: int = 3) -> float:
    return statistics.median(timeit.repeat(job, timer=time.process_time, number=1, repeat=repeat))


def timed_row(case: Growing) -> str:
    small, large = case.make(case.size), case.make(10 * case.size)
    small()  # Loads modules and kernels.
    before, after = cpu_seconds(small), cpu_seconds(large)
    sizes = f"{case.size:,} to {10 * case.size:,}"
    return f"| {case.label}, {sizes} | {before:.2f} s to {after:.2f} s: {after / before:.1f}× |"


def large_row(name: str) -> str:
    """Measured in a process of its own, whose peak includes Python and the libraries."""
    case = LARGE[name]
    report = run_command([sys.executable, "-m", "benchmarks.growth", "--alone", name], {}).report
    cost = f"{report['mib']:.0f} MiB at the peak; {report['seconds']:.1f} s"
    return f"| {case.label}, {case.size:,} | {cost} |"


def run_alone(case: Growing) -> None:
    seconds = cpu_seconds(case.make(case.size), repeat=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    mib = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"seconds": seconds, "mib": mib}))


def main() -> None:
    known = [*LARGE, *TIMED]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--alone", choices=LARGE, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(known):
        parser.error(f"no job {', '.join(unknown)}; choose from {', '.join(known)}")
    warnings.simplefilter("ignore", pe.PyensembleWarning)
    if options.alone:
        run_alone(LARGE[options.alone])
        return
    print("| Job | Cost |\n|---|---|")
    for name in options.jobs or known:
        print(large_row(name) if name in LARGE else timed_row(TIMED[name]), flush=True)


if __name__ == "__main__":
    main()
