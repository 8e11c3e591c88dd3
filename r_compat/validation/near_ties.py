"""How far a model's scores can move when its probabilities move by an accepted amount.

Accuracy and ROC are step functions: a gap of 1e-7 in a probability can move a row across a
threshold. The scores are recomputed with every probability nudged for, then against, the truth.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.config import get_config
from pyensemble.core.errors import collected_warnings
from pyensemble.data.schema import Schema
from pyensemble.methods.record import Prediction
from pyensemble.methods.spec import caret_model_spec
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream
from pyensemble.tuning.estimates import score_candidates
from pyensemble.tuning.job import Job, make_jobs
from pyensemble.tuning.plan import Plan
from pyensemble.tuning.tasks import fit_tasks


def score_slack(model: Train, design: FloatArray, nudge: float, stream: RandomStream) -> pd.Series:
    """For each metric, the most that it moves for any candidate in any resample."""
    groups = model.model_info.fit_groups(model.grid)
    plan = Plan(model.folds, model.grid, groups, model.seeds[-len(model.folds) :], model.final_seed)
    with collected_warnings():
        job = _job(model, design, stream)
        # Only the best candidate's held-out predictions were kept, so all are made again.
        made: dict[int, list[tuple[Prediction, IntArray]]] = {}
        for tasks in plan.tasks():
            observed = job.design.y[tasks[0].fold.held_out]
            results = fit_tasks(job.procedure, job.design, tasks)
            for group, result in zip(groups, results, strict=True):
                for row, one in zip(group.rows, result.predictions, strict=False):
                    made.setdefault(row, []).append((one, observed))
        whole = {row: folds for row, folds in made.items() if len(folds) == len(model.folds)}
        best, worst = (
            score_candidates(
                job, plan, {row: [_nudged(*f, step) for f in folds] for row, folds in whole.items()}
            )
            for step in (nudge, -nudge)
        )
    widths = np.nan_to_num(np.abs(best.values - worst.values))
    return pd.Series(widths.max(axis=(0, 1)), index=best.metrics)


def _job(model: Train, design: FloatArray, stream: RandomStream) -> Job:
    spec = caret_model_spec(
        model.model_info,
        pre_process=list(model.steps),
        metric=model.metric,
        maximize=model.maximize,
        **model.arguments,
    )
    x, y = Schema(model.features.columns).decode(design), model.dataset.observed().array
    control = replace(model.control, groups=None)
    specs, weights = {model.method: spec}, model.dataset.weights
    settings: dict[str, Any] = {"weights": weights, "control": control, **get_config()}
    return make_jobs(specs, x, y, stream, for_stacking=True, **settings)[0]


def _nudged(prediction: Prediction, observed: IntArray, step: float) -> Prediction:
    assert prediction.probabilities is not None
    truth = np.eye(prediction.probabilities.shape[1])[observed]
    probabilities = prediction.probabilities + step * (2 * truth - 1)
    return Prediction(probabilities.argmax(axis=1), probabilities)
