"""The workflow in pyensemble."""

from typing import Any

import pandas as pd

import pyensemble as pe
from benchmarks.workflows.contender import compete


def fit_stack(train: pd.DataFrame, settings: dict[str, Any], workers: int) -> "pe.CaretStack":
    n_classes = 0 if train["y"].dtype.kind == "f" else train["y"].nunique()
    summary = pe.two_class_summary if n_classes == 2 else pe.default_summary
    scoring = {"class_probs": n_classes > 0, "summary_function": summary}
    pe.set_seed(settings["seed"])
    models = pe.caret_list(
        "y ~ .",
        data=train,
        tr_control=pe.train_control(index=settings["index"], **scoring),
        method_list=["rf", "gbm", "rpart"],
        ntree=settings["ntree"],
        tune_length=settings["tune_length"],
        n_jobs=workers,
    )
    control = pe.train_control("boot", 10, **scoring)
    meta = "lda" if n_classes > 2 else "glm"
    return pe.caret_stack(models, method=meta, tr_control=control, n_jobs=workers)


def workflow(
    train: pd.DataFrame, test: pd.DataFrame, settings: dict[str, Any], workers: int
) -> Any:
    return fit_stack(train, settings, workers).predict(test)


if __name__ == "__main__":
    # R's clock starts after library(); ours starts once our modules and numba's are loaded.
    pe.caret_stack, pe.tune_check(["rf", "gbm", "rpart", "glm", "lda"]), pe.set_seed(1)
    compete(workflow)
