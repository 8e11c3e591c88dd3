"""The Python side of a validation."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd

import pyensemble as pe
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError, collected_warnings, warn
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream
from r_compat.validation.plan import ENSEMBLE, Workflow
from r_compat.validation.tables import Tables


@dataclass(frozen=True, eq=False)
class OurRun:
    """The fitted workflow.

    Attributes
    ----------
    new_rows, new_y : the rows that both sides predict, and their outcomes if known.
    predictions : for each member and the ensemble, a column per class or a single one.
    states : the random stream after the "list" and after the "stack".
    """

    models: CaretList
    stack: CaretStack | None
    new_rows: pd.DataFrame
    new_y: pd.Series | None
    predictions: dict[str, FloatArray]
    states: dict[str, np.ndarray]
    seconds: float

    @property
    def trains(self) -> dict[str, Train]:
        return {**self.models, **({ENSEMBLE: self.stack.ens_model} if self.stack else {})}

    @property
    def correlated_metric(self) -> str | None:
        """The metric whose correlations are compared; None where the members have none."""
        first, *others = self.models.values()
        paired = all(model.folds.same_as(first.folds) for model in others)
        if not (others and paired and len(first.folds) > 2 and not first.folds.pooled):
            return None
        shared = all(first.metric in model.scores.metrics for model in others)
        return first.metric if shared else None


def run_here(
    workflow: Workflow, tables: Tables, new_rows: pd.DataFrame, new_y: pd.Series | None
) -> OurRun:
    stream, started = workflow.stream(), time.perf_counter()
    models = pe.caret_list(**workflow.list_arguments, rng=stream)
    states = {"list": stream.state.copy()}
    stack = stacked(workflow, models, stream) if workflow.stack else None
    states["stack"] = stream.state.copy()
    seconds = time.perf_counter() - started

    kept = _rows_that_r_predicts(workflow, tables, models, new_rows)
    new_rows, new_y = new_rows[kept], None if new_y is None else new_y[kept]
    if tables.labels and new_y is not None and new_y.nunique() < 2:
        warn("The new rows do not hold two classes, so there is no AUC to compare.")
        new_y = None
    started = time.perf_counter()
    z = models.predict(new_rows, excluded_class_id=0, rng=stream).to_numpy()
    predictions = dict(zip(models, np.hsplit(z, len(models)), strict=True))
    if stack:
        predictions[ENSEMBLE] = pd.DataFrame(stack.predict(new_rows, rng=stream)).to_numpy()
    seconds += time.perf_counter() - started
    return OurRun(models, stack, new_rows, new_y, predictions, states, seconds)


def stacked(workflow: Workflow, models: CaretList, stream: RandomStream) -> CaretStack:
    assert workflow.stack is not None
    return pe.caret_stack(models, method=workflow.stack, rng=stream, **workflow.stack_arguments)


def _rows_that_r_predicts(
    workflow: Workflow, tables: Tables, models: CaretList, rows: pd.DataFrame
) -> np.ndarray:
    kept = ~np.isnan(tables.schema.encode(rows)).any(axis=1)
    if not kept.all() and not any(model.features.terms for model in models.values()):
        with collected_warnings():
            kept = models.predict(rows, rng=workflow.stream()).notna().all(axis=1).to_numpy()
    if not kept.any():
        raise DataError("Every row to predict has missing values, and R cannot predict those.")
    if not kept.all():
        workflow.depart(
            "predictions",
            "",
            f"{(~kept).sum()} rows with missing values were not compared. We return a row for "
            "each; R drops them or stops.",
        )
    return np.asarray(kept)
