"""One fit: balance the classes, preprocess, adapt the design to the method, and back again."""

from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.data.design import Design
from pyensemble.methods.record import Candidate, Context, Method
from pyensemble.model.fit import Adapter, Fit
from pyensemble.model.stages import fit_stages
from pyensemble.resampling.samplings import sampling_of
from pyensemble.rng import RandomStream
from pyensemble.tuning.as_r import failing_as_in_r
from pyensemble.tuning.job import Procedure


def adapt(procedure: Procedure, design: Design, stream: RandomStream) -> tuple[Adapter, Design]:
    """Learn the preprocessing from these rows, and put them in the form that the method takes."""
    method = procedure.method
    stages, design = fit_stages(procedure.stages, design, stream)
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
    return replace(adapter, stages=stages), adapted


def fit_candidate(
    procedure: Procedure, rows: Design, candidate: Candidate, context: Context
) -> Fit:
    """Fit one candidate to these rows, drawing from `context.rng` as caret would."""
    adapter, design = _prepared(procedure, rows, context)
    if design.n_classes == 1:
        return Fit(adapter, None)
    with _failing(procedure, context):
        return Fit(adapter, procedure.method.fit(design, dict(candidate), context))


def score_out_of_bag(
    procedure: Procedure, rows: Design, candidate: Candidate, context: Context
) -> Mapping[str, float]:
    """Fit one candidate to these rows, and let it score itself."""
    method, (_, design) = procedure.method, _prepared(procedure, rows, context)
    assert method.out_of_bag is not None
    # A resample's lean model may lack what the scores need, and some replay the fit's draws.
    before = context._replace(rng=context.rng.copy())
    model = method.fit(design, dict(candidate), context._replace(final=True))
    return method.out_of_bag(model, design, before)


def _prepared(procedure: Procedure, rows: Design, context: Context) -> tuple[Adapter, Design]:
    def adapted(design: Design) -> tuple[Adapter, Design]:
        if procedure.ignores_weights:
            design = replace(design, weights=None)
        with _failing(procedure, context):
            return adapt(procedure, design, context.rng)

    if procedure.sampling:
        adapter, design = adapted(sampling_of(procedure.sampling).balance(rows, context.rng))
    elif any(stage.draws for stage in procedure.stages):  # Each fit has its own seed.
        adapter, design = adapted(rows)
    else:
        adapter, design = rows.shared("adapted", lambda: adapted(rows))
    if len(design.columns) == adapter.n_carried:
        raise DataError("No predictor is left: each is constant, or was removed by pre_process.")
    return adapter, design


def _failing(procedure: Procedure, context: Context) -> AbstractContextManager[None]:
    """Under `as_r`, a resample fails where R's does, since that changes the mean score."""
    is_strict = procedure.as_r and not context.final
    return failing_as_in_r(procedure.concerns) if is_strict else nullcontext()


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
