"""One SuperLearner from start to end: its folds and rounds, and the result that they add up to."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import FitError, warn
from pyensemble.data.schema import Schema
from pyensemble.model.new_rows import labelled_frame
from pyensemble.sl.cv_control import CVControl, FitControl, held_out_rows
from pyensemble.sl.inputs import Inputs
from pyensemble.sl.library import Library
from pyensemble.sl.rounds import FittedLearner, Round, Rounds
from pyensemble.sl.single_fit import SuperLearnerFit


class Request(NamedTuple):
    """What all the fits of one call share."""

    call: str
    inputs: Inputs
    library: Library
    method: str
    control: FitControl
    as_r: bool


class Scheduled(NamedTuple):
    """A fit to `rows` that predicts `new`, or else `new_x`. `folds` count within `rows`."""

    rows: IntArray
    new: IntArray | None
    cv_control: CVControl
    folds: list[IntArray]
    rounds: list[Round]
    final: Round


def schedule(
    rounds: Rounds, control: FitControl, cv_control: CVControl, rows: IntArray, new: IntArray | None
) -> Scheduled:
    """Draw the folds, and add a round for each and one for all rows."""
    y, ids = rounds.inputs.design.y[rows], rounds.inputs.ids
    folds = held_out_rows(cv_control, y, None if ids is None else ids[rows], rounds.rng)
    by_fold = [rounds.add(np.delete(rows, f), rows[f], control.save_cv_fit_library) for f in folds]
    final = rounds.add(rows, new, control.save_fit_library)
    return Scheduled(rows, new, cv_control, folds, by_fold, final)


def assembled(request: Request, done: Scheduled) -> SuperLearnerFit:
    inputs, names = request.inputs, request.library.names
    index = inputs.rows[done.rows]
    new_index = inputs.new_rows if done.new is None else inputs.rows[done.new]
    z = np.empty((len(index), len(names)))
    for fold, round_ in zip(done.folds, done.rounds, strict=True):
        z[fold] = _predictions(round_, len(fold))
    failed, lost = _failures(done.rounds), _failures([done.final])
    _report(done, names, failed | lost)
    z[:, failed] = 0
    if not z[:, ~lost].any():
        raise FitError("Every learner predicted nothing but 0, so none can be given any weight.")
    schema, weights = Schema(inputs.design.columns), inputs.design.weights
    screeners = pd.Index([screener.name for screener in request.library.screeners])
    unweighed = SuperLearnerFit(
        call=request.call,
        family=inputs.family.name,
        method=request.method,
        control=request.control,
        cv_control=done.cv_control,
        sl_library=request.library,
        schema=schema,
        y=pd.Series(inputs.design.y[done.rows], index, name="y"),
        obs_weights=None if weights is None else weights[done.rows],
        valid_rows=done.folds,
        which_screen=labelled_frame(np.array(done.final.screens), screeners, schema.names),
        z=labelled_frame(z, index, names),
        library_predict=labelled_frame(_predictions(done.final, len(new_index)), new_index, names),
        errors_in_cv_library=pd.Series(failed, names),
        errors_in_library=pd.Series(lost, names),
        fitted=_models(done.final),
        fitted_by_fold=list(
            map(_models, done.rounds if request.control.save_cv_fit_library else ())
        ),
        coef=pd.Series(),
        cv_risk=pd.Series(),
    )
    return unweighed.reweighed(request.method, unweighed.obs_weights, request.as_r)


def _predictions(round_: Round, n_rows: int) -> FloatArray:
    values = np.full((n_rows, len(round_.attempts)), np.nan)
    for position, attempt in round_.attempts.items():
        if attempt.predictions is not None:
            values[:, position] = attempt.predictions
    return values


def _models(round_: Round) -> list[FittedLearner | None]:
    return [round_.attempts[position].fitted for position in sorted(round_.attempts)]


def _failures(rounds: list[Round]) -> np.ndarray:
    positions = sorted(rounds[0].attempts)
    return np.array([any(r.attempts[j].predictions is None for r in rounds) for j in positions])


def _report(done: Scheduled, names: list[str], failed: np.ndarray) -> None:
    causes = []
    for position, name in enumerate(names):
        attempts = [round_.attempts[position] for round_ in (*done.rounds, done.final)]
        for message in dict.fromkeys(m for attempt in attempts for m in attempt.warnings):
            warn(f"{name}: {message}")
        if failed[position]:
            causes.append((name, next(a.failure for a in attempts if a.predictions is None)))
    if failed.all():
        raise FitError("\n".join(["Every learner failed.", *(f"{n}: {c}" for n, c in causes)]))
    for name, cause in causes:
        warn(f"{name} failed, and gets no weight. {cause}")
