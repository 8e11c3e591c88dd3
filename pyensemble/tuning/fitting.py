"""One fit: balance the classes, preprocess, adapt the design to the method, and back again."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.data.design import Design
from pyensemble.methods.record import Candidate, Context, Method
from pyensemble.model.fit import Adapter, Fit
from pyensemble.rng import RandomStream
from pyensemble.tuning.job import Procedure


def adapt(procedure: Procedure, design: Design) -> tuple[Adapter, Design]:
    """Learn the preprocessing from these rows, and put them in the form that the method takes."""
    method = procedure.method
    carried = tuple(column for column in design.columns if column.carried)
    columns = design.columns[: len(design.columns) - len(carried)]
    preprocessing = None
    if procedure.steps:
        preprocessing = procedure.steps.fit(design.x[:, : len(columns)], columns)
        columns = preprocessing.columns
    present = _present_classes(design, method)
    adapter = Adapter(
        preprocessing, columns, not method.takes_factors, len(carried), design.n_classes, present
    )
    seen = adapter.learner_columns(design.columns)
    adapted = replace(design, x=adapter.transform(design.x), columns=seen)
    if present is not None:
        classes = tuple((design.classes or ())[k] for k in present)
        adapted = replace(adapted, y=np.searchsorted(present, design.y), classes=classes)
    return adapter, adapted


def fit_candidate(
    procedure: Procedure, rows: Design, candidate: Candidate, context: Context
) -> Fit:
    """Fit one candidate to these rows, drawing from `context.rng` as caret would."""
    if procedure.sampling:
        balanced = rows.take(balanced_rows(rows.y, procedure.sampling, context.rng))
        adapter, design = adapt(procedure, balanced)
    else:
        adapter, design = rows.shared("adapted", lambda: adapt(procedure, rows))
    if len(design.columns) == adapter.n_carried:
        raise DataError("No predictor is left: each is constant, or was removed by pre_process.")
    if design.n_classes == 1:
        return Fit(adapter, None)
    return Fit(adapter, procedure.method.fit(design, dict(candidate), context))


def balanced_rows(y: IntArray, sampling: str, stream: RandomStream) -> IntArray:
    """The rows that caret's `downSample` or `upSample` takes, class by class."""
    members = [np.flatnonzero(y == code) for code in np.unique(y)]
    sizes = [len(rows) for rows in members]
    if sampling == "down":
        return np.concatenate([rows[stream.positions(len(rows), min(sizes))] for rows in members])
    extras = [rows[stream.positions(len(rows), max(sizes) - len(rows), True)] for rows in members]
    return np.concatenate([part for pair in zip(members, extras, strict=True) for part in pair])


def _present_classes(design: Design, method: Method) -> IntArray | None:
    if design.classes is None:
        return None
    counts = np.bincount(design.y, minlength=design.n_classes)
    if counts.all():
        return None
    absent: list[Hashable] = [design.classes[k] for k in np.flatnonzero(counts == 0)]
    warn(
        f"A resample has no training rows of class {listing(absent)}, and gives it probability 0. "
        'Use stratified folds ("cv"), fewer of them, or merge rare classes.'
    )
    present = np.flatnonzero(counts)
    return None if method.takes_empty_classes and len(present) > 1 else present
