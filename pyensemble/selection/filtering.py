"""Selection by filter: caret's `sbf`."""

from collections.abc import Sequence
from functools import partial

from pyensemble.core.abbreviations import completing
from pyensemble.core.aliases import NaAction, TableLike, VectorLike
from pyensemble.core.arrays import IntArray
from pyensemble.core.departures import announced, depart, departure_names
from pyensemble.core.errors import ArgumentError
from pyensemble.methods.record import Prediction
from pyensemble.resampling.folds import Fold
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.selection import controls
from pyensemble.selection.controls import SbfControl
from pyensemble.selection.fitter import Fitter, only_columns
from pyensemble.selection.outer_loop import (
    LARGEST_SEED,
    draw_plan,
    failing_in,
    final_fields,
    make_fitter,
    resample_selection,
    with_seeds,
)
from pyensemble.selection.results import Sbf
from pyensemble.selection.univariate import passing_columns, refuse_untestable
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan
from pyensemble.tuning.workers.pool import Pool
from pyensemble.tuning.workers.progress import Progress


@completing("data")
def sbf(
    x: str | TableLike,
    y: VectorLike | TableLike | None = None,
    *,
    data: TableLike | None = None,
    sbf_control: SbfControl | None = None,
    na_action: NaAction = "pass",
    n_jobs: int | None = None,
    progress: bool | None = None,
    rng: Seed = None,
    **args: object,
) -> Sbf:
    """Keep the columns that pass a filter within each resample, as caret's `sbf`.

    The built-in filter keeps a column whose F test against the outcome has p ≤ 0.05. Where none
    passes, the model predicts the mean or the commonest class.

    Parameters
    ----------
    x, y, data, na_action, n_jobs, progress, rng
        As for `train`. A formula's dummies are filtered one by one.
    sbf_control : SbfControl, optional
        From `sbf_control`. By default `train` fits the survivors, in 25 bootstrap resamples.
    **args
        For the function set's model, such as `ntree`; under "caretSBF", for `train`.

    Examples
    --------
    >>> control = pe.sbf_control("ldaSBF", method="cv", number=5)
    >>> sonar = pe.datasets.load_sonar()
    >>> len(pe.sbf("Class ~ .", data=sonar, sbf_control=control, rng=1).opt_variables)
    34
    """
    control, stream = sbf_control or controls.sbf_control(), as_stream(rng)
    if not isinstance(control, SbfControl):
        raise ArgumentError(
            f"sbf_control must come from pe.sbf_control(...), not be a {type(control).__name__}."
        )
    reading = {"data": data, "na_action": na_action}
    bar = Progress(True if progress is None and control.resampling.verbose_iter else progress)
    with announced() as departed, Pool(n_jobs) as pool, bar.model("sbf"):
        fitter = make_fitter(control, x, y, reading, None, args, stream, n_jobs)
        design = fitter.job.design
        if control.functions.score is None:
            refuse_untestable(design)
        has_factor = any(column.levels and not column.is_logical for column in design.columns)
        if has_factor and control.functions.method == "lm":
            depart("filtered_as_text")
        plan = _plan(control, fitter.job, stream)
        resampled = resample_selection(fitter, plan, partial(_filter, control), stream, pool, bar)
        with failing_in(fitter, "the final filter"):
            columns = passing_columns(control, design)
        fields = final_fields(fitter, plan, resampled, 0, columns, stream)
        bar.advance()
    passed = tuple(resampled.found[-len(plan.folds) :])
    return Sbf(**fields, departures=departure_names(departed), passed=passed)


def _plan(control: SbfControl, job: Job, stream: RandomStream) -> Plan:
    plan = draw_plan(job, [{}], stream)

    def drawn() -> IntArray:
        # caret draws one for the final fit too, and never uses it.
        return stream.positions(LARGEST_SEED, len(plan.fitted) + 1)[:-1, None] + 1

    return with_seeds(plan, job, drawn if control.draws_seeds else None)


def _filter(
    control: SbfControl, fitter: Fitter, fold: Fold, seeds: Sequence[int], stream: RandomStream
) -> tuple[list[Prediction], IntArray]:
    """One resample's filter and fit, both on its training rows alone."""
    if seeds:
        stream.reseed(seeds[0])
    design = fitter.job.design
    rows = design.take(fold.train)
    columns = passing_columns(control, rows)
    learned = fitter.fit(only_columns(rows, columns), stream, first=False, last=False)
    held_out = design.x[fold.held_out].take(columns, axis=1)
    return [fitter.predict(learned, held_out, stream)], columns
