"""Each method's `train` beside R's: five folds, tune_length=2, one core each, in CPU seconds.

    python benchmarks/methods.py              # every method of caret's; needs Rscript on the path
    python benchmarks/methods.py gbm knn

Kernels are compiled, and packages loaded, before either clock starts. Ours is a median of three.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import timeit
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import pyensemble as pe
from pyensemble.methods.registry import BUILT_IN, get_method

HERE = Path(__file__).parent
XGB_REPAIR = HERE.parent / "tests" / "r_cases" / "_xgbtree.R"
# kknn has no build for this R, and caret's xgbLinear fails on xgboost 3.
NOT_IN_THIS_R = ("kknn", "xgbLinear")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def three_classes(n_rows: int = 1000, n_columns: int = 20) -> pd.DataFrame:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(n_rows, n_columns)).round(4)).add_prefix("x")
    signal = frame["x0"] + frame["x1"] * frame["x2"] + random.normal(size=n_rows)
    return frame.assign(y=pd.qcut(signal, 3, ["a", "b", "c"]).cat.as_unordered())


def data_sets() -> dict[str, tuple[str, pd.DataFrame]]:
    """By heading, the task and the rows, whose outcome is named y."""
    diabetes = pe.datasets.load_diabetes()
    return {
        "Sonar, 208×60": ("binary", pe.datasets.load_sonar().rename(columns={"Class": "y"})),
        "Diabetes, 442×10": ("regression", diabetes.rename(columns={diabetes.columns[-1]: "y"})),
        "Three classes, 1,000×20": ("multiclass", three_classes()),
    }


def our_seconds(method: str, frame: pd.DataFrame) -> float:
    classes = frame["y"].dtype == "category"
    x, y = frame.drop(columns="y"), frame["y"]
    settings = {"method": method, "n_jobs": 1, "rng": 1, "progress": False}
    if "nnet" in method.lower() and not classes:
        settings["linout"] = True
    warm_up = pe.train_control("LGOCV", 1, p=0.8, class_probs=classes)
    pe.train(x, y, tr_control=warm_up, tune_length=1, **settings)
    control = pe.train_control("cv", 5, class_probs=classes)
    job = partial(pe.train, x, y, tr_control=control, tune_length=2, **settings)
    return statistics.median(timeit.repeat(job, timer=time.process_time, number=1, repeat=3))


def r_seconds(methods: list[str], frame: pd.DataFrame) -> list[float]:
    """R's first `train` loads and byte-compiles much of caret, so a null model goes first."""
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder) / "rows.csv"
        frame.to_csv(rows, index=False)
        command = ["Rscript", HERE / "methods.R", rows, XGB_REPAIR, "null", *methods]
        printed = subprocess.check_output(command, text=True, env=os.environ | ONE_THREAD)
    return [float(seconds) for seconds in printed.split()[1:]]


def comparisons(methods: list[str], task: str, frame: pd.DataFrame) -> dict[str, str]:
    able = [method for method in methods if task in get_method(method).tasks]
    cells = {}
    for method, theirs in zip(able, r_seconds(able, frame), strict=True):
        ours = our_seconds(method, frame)
        cells[method] = f"**{theirs / ours:.1f}×** ({theirs:.2f} / {ours:.2f})"
    return cells


def main() -> None:
    of_caret = [name for name in BUILT_IN if not get_method(name).combines_members]
    of_caret = [name for name in of_caret if name not in NOT_IN_THIS_R]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("methods", nargs="*", default=of_caret, help="all of them by default")
    methods = parser.parse_args().methods
    if not set(methods) <= set(of_caret):
        parser.error(f"the methods are {', '.join(of_caret)}")
    if not shutil.which("Rscript"):
        parser.error("Rscript is not on the path; `make test-r` builds it in .r-env/bin")
    warnings.simplefilter("ignore", pe.PyensembleWarning)
    columns = {heading: comparisons(methods, *case) for heading, case in data_sets().items()}
    print("Times faster than R (R's CPU seconds / ours)\n")
    print(f"| Method | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for method in methods:
        print(f"| {method} | {' | '.join(cells.get(method, '') for cells in columns.values())} |")


if __name__ == "__main__":
    main()
