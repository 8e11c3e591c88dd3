"""A nested SuperLearner beside R's: the same seed and numbers, one core each, in CPU seconds.

    python benchmarks/super_learner.py    # needs Rscript, with SuperLearner, on the path
    python benchmarks/super_learner.py --outer 2 --inner 2

The library is mean, glm, glmnet, randomForest and ranger, with R's settings and folds. Kernels are
compiled, and packages loaded, before either clock starts. Few folds leave Sonar's classes nearly
separable, and glmnet's search, which gains least on R's, then takes most of the time.
"""

import argparse
import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import pyensemble as pe

LIBRARY = ["SL.mean", "SL.glm", "SL.glmnet", "SL.randomForest", "SL.ranger"]
IN_R = """
suppressMessages(library(SuperLearner))
for (package in c("glmnet", "randomForest", "ranger")) loadNamespace(package)
given <- commandArgs(TRUE)
rows <- read.csv(given[1])
set.seed(1)
taken <- system.time(fit <- suppressWarnings(CV.SuperLearner(
  rows$y, rows[names(rows) != "y"], family = given[2], cvControl = list(V = as.integer(given[3])),
  innerCvControl = list(list(V = as.integer(given[4]))), SL.library = given[-(1:4)]
)))
cat(sprintf("%.17g", c(sum(taken[1:2]), fit$SL.predict)))
"""


def data_sets() -> dict[str, tuple[str, pd.DataFrame]]:
    """By name, the family and the rows, whose outcome is named y."""
    sonar, diabetes = pe.datasets.load_sonar(), pe.datasets.load_diabetes()
    mines = (sonar["Class"] == "M").astype(int)
    return {
        "Sonar, 208×20": ("binomial", sonar.iloc[:, :20].assign(y=mines)),
        "Diabetes, 442×10": ("gaussian", diabetes.round(6).rename(columns={"target": "y"})),
    }


def ours(rows: pd.DataFrame, family: str, outer: int, inner: int) -> tuple[float, pd.Series]:
    x, y = rows.drop(columns="y"), rows["y"]
    shared = {"family": family, "sl_library": LIBRARY, "n_jobs": 1, "rng": 1, "progress": False}
    pe.sl.super_learner(y[::3], x[::3], cv_control={"V": 2}, **shared)
    start = time.process_time()
    fit = pe.sl.cv_super_learner(y, x, v=outer, inner_cv_control={"V": inner}, **shared)
    return time.process_time() - start, fit.sl_predict


def rs(rows: pd.DataFrame, family: str, outer: int, inner: int) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        data, script = Path(folder, "rows.csv"), Path(folder, "nested.R")
        rows.to_csv(data, index=False)
        script.write_text(IN_R, encoding="utf-8")
        command = ["Rscript", script, data, family, str(outer), str(inner), *LIBRARY]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True, env=one_thread).stdout
    seconds, *predictions = map(float, printed.split())
    return seconds, np.array(predictions)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a nested SuperLearner here and in R.")
    parser.add_argument("--outer", type=int, default=10, help="outer folds")
    parser.add_argument("--inner", type=int, default=10, help="inner folds")
    options = parser.parse_args()
    warnings.simplefilter("ignore", pe.PyensembleWarning)
    print(
        "| Data | R, s | Here, s | Ratio | Largest gap in predictions |\n|---|---:|---:|---:|---:|"
    )
    for name, (family, rows) in data_sets().items():
        r_seconds, expected = rs(rows, family, options.outer, options.inner)
        seconds, found = ours(rows, family, options.outer, options.inner)
        gap = (found - expected).abs().max()
        print(
            f"| {name} | {r_seconds:.1f} | {seconds:.1f} | {r_seconds / seconds:.1f}× | {gap:.0e} |"
        )


if __name__ == "__main__":
    main()
