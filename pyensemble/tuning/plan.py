"""Everything that `train` draws before it fits, in caret's order, as a table of seeded tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import ArgumentError, collected_warnings
from pyensemble.data.preprocessing import StepList
from pyensemble.methods.grids import refuse_huge_grid
from pyensemble.methods.record import Candidate, Context, FitGroup
from pyensemble.methods.user_grid import distinct
from pyensemble.model.stages import fit_stages
from pyensemble.resampling.folds import AnyFold, Fold, Folds, count_resamples, draw_folds
from pyensemble.rng import RandomStream
from pyensemble.tuning.fitting import adapt
from pyensemble.tuning.job import Job

MOST_FITS = 999_999
_LARGEST_SEED = 1_000_000


class Task(NamedTuple):
    """One seeded fit, to one resample, which predicts for a group of candidates.

    `number` is its place in the plan, and `group` its position in the plan's `groups`. `also`
    holds further sets of rows to predict, after the held-out ones.
    """

    number: int
    group: int
    fold: AnyFold
    seed: int
    fitted: Candidate
    candidates: Sequence[Candidate]
    also: tuple[IntArray, ...] = ()


@dataclass(frozen=True, eq=False)
class Plan:
    """`seeds` has a row for each of the `fitted` resamples, and a column per group."""

    folds: Folds
    grid: list[Candidate]
    groups: list[FitGroup]
    seeds: IntArray
    final_seed: int | None
    correction: str | None = None

    @property
    def fitted(self) -> tuple[AnyFold, ...]:
        """The resamples; first, if their scores are to be corrected, one that holds all rows."""
        everyone = np.arange(self.folds.n_rows)
        apparent = [Fold("Apparent", everyone, everyone)] if self.correction else []
        return (*apparent, *self.folds.folds)

    def tasks(self) -> list[list[Task]]:
        """A batch of tasks for each resample."""
        fits = [(group.fitted, [self.grid[row] for row in group.rows]) for group in self.groups]
        return [
            [
                Task(
                    row * len(fits) + group, group, fold, seed, *fits[group], self._also(row, fold)
                )
                for group, seed in enumerate(self.seeds[row].tolist())
            ]
            for row, fold in enumerate(self.fitted)
        ]

    def _also(self, row: int, fold: AnyFold) -> tuple[IntArray, ...]:
        is_compared = self.correction == "optimism" and row > 0
        return (np.arange(self.folds.n_rows), fold.train) if is_compared else ()


def make_plan(job: Job, stream: RandomStream, folds: Folds | None) -> Plan:
    """Draw the resamples (unless `folds` are shared), the grid and the seeds."""
    # caret takes this draw even when it has no use for it.
    side_stream = stream.spawn(stream.integer())
    grid = job.options.get("tune_grid") or _default_grid(job, stream)
    if "tune_grid" in job.options or not job.procedure.method.parameters:
        _skip_first_preparation(job, stream)
    groups = job.procedure.method.fit_groups(grid)
    if _is_drawn(job) or (job.procedure.method.sorts_text and len(groups) < len(grid)):
        grid, groups = _with_text_sorted(job, grid, groups)
    if folds is None:
        # The resamples have a stream to themselves, so they can wait until the grid is counted.
        data = job.dataset
        n_folds = count_resamples(job.control, data.outcome, data.groups)
        _refuse_too_many_fits(job, n_folds * len(groups))
        x = data.frame() if job.control.resampling.reads_predictors else None
        folds = draw_folds(job.control, x, data.outcome, data.groups, side_stream)
    if not folds.folds:
        return _plan_without_resampling(job, stream, folds, grid, groups)
    correction = job.control.resampling.correction
    seeds = _seeds(job, stream, len(folds) + bool(correction), len(groups))
    return Plan(folds, grid, groups, *seeds, correction)


def _is_drawn(job: Job) -> bool:
    """Whether the grid is random. Some methods have only their usual one."""
    method, is_asked = job.procedure.method, job.control.search == "random"
    return is_asked and "tune_grid" not in job.options and method.random_grid is not method.grid


def _default_grid(job: Job, stream: RandomStream) -> list[Candidate]:
    method, control = job.procedure.method, job.control
    length = job.options.get("tune_length", 3 if control.resampling.holds_out else 1)
    random = control.search == "random"
    if not method.parameters:
        return [{}]
    steps = _grid_steps(job)
    with collected_warnings():  # The fits themselves will give these again.
        heeded = steps.after_formula() if steps and job.features.terms else steps
        _, design = adapt(replace(job.procedure, steps=heeded), job.design, stream)
    context = Context(stream, job.procedure.arguments, job.goal.class_probs)
    try:
        grid = ((method.random_grid if random else None) or method.grid)(design, length, context)
    except OverflowError as error:
        raise ArgumentError(
            f"tune_length={length:,} is too large for {job.name!r}: its grid would hold values "
            "beyond the largest number. Use a smaller one, or train_control(search='random')."
        ) from error
    refuse_huge_grid(len(grid))
    # caret cuts a random grid to its length, unless it was made from preprocessed rows.
    is_left_whole = steps is not None and method.parity.grade != "none"
    return distinct(grid[:length] if random and not is_left_whole else grid)


def _skip_first_preparation(job: Job, stream: RandomStream) -> None:
    """caret prepares a recipe on all rows even where no grid needs them, and that can draw."""
    with collected_warnings():
        fit_stages([stage for stage in job.procedure.stages if stage.draws], job.design, stream)


def _with_text_sorted(
    job: Job, grid: list[Candidate], groups: list[FitGroup]
) -> tuple[list[Candidate], list[FitGroup]]:
    """caret lists the text of a random grid, and for some methods of any, alphabetically.

    That settles ties, but leaves the order of the fits. Our tables list text as it appears.
    """
    if job.procedure.method.parity.grade == "none":
        return grid, groups
    texts = [name for name in grid[0] if all(isinstance(row[name], str) for row in grid)]
    order = sorted(range(len(grid)), key=lambda row: [grid[row][name] for name in texts])
    place = {row: position for position, row in enumerate(order)}
    moved = [group._replace(rows=[place[row] for row in group.rows]) for group in groups]
    return [grid[row] for row in order], moved


def _grid_steps(job: Job) -> StepList | None:
    """The preprocessing of the rows that a default grid is made from.

    caret does it only for methods with several parameters, and heeds only two of the options.
    """
    asked = job.procedure.steps
    if asked is None or len(job.procedure.method.parameters) < 2:
        return None
    return StepList(asked.steps, thresh=asked.thresh, k=asked.k)


def _refuse_too_many_fits(job: Job, count: int) -> None:
    if count > MOST_FITS:
        raise ArgumentError(
            f"Model {job.name!r} would need {count:,} fits; the limit is {MOST_FITS:,}. "
            "Use fewer resamples or a smaller grid."
        )


def _seeds(job: Job, stream: RandomStream, n_folds: int, n_groups: int) -> tuple[IntArray, int]:
    given, count = job.control.seeds, n_folds * n_groups
    _refuse_too_many_fits(job, count)
    if given is None:
        drawn = stream.positions(_LARGEST_SEED, count + 1) + 1
        return drawn[:-1].reshape(n_folds, n_groups), int(drawn[-1])
    if len(given) <= n_folds or min(map(len, given[:n_folds])) < n_groups or not len(given[-1]):
        raise ArgumentError(
            f"For model {job.name!r}, seeds must be a list of {n_folds + 1} entries: "
            f"{n_folds} with at least {n_groups} integers each, then one integer."
        )
    return np.array([row[:n_groups] for row in given[:n_folds]]), int(given[-1][0])


def _plan_without_resampling(
    job: Job, stream: RandomStream, folds: Folds, grid: list[Candidate], groups: list[FitGroup]
) -> Plan:
    if len(grid) > 1:
        raise ArgumentError(
            f'Under method="none" nothing chooses among the {len(grid)} candidates of '
            f"{job.name!r}. Pass a tune_grid with one row."
        )
    _skip_trial_summary(job, stream)
    given = job.control.seeds
    final_seed = int(given[-1][0]) if given else None
    return Plan(folds, grid, groups, np.empty((0, 1), np.int64), final_seed)


def _skip_trial_summary(job: Job, stream: RandomStream) -> None:
    """caret tries its summary on ten random rows; only here does no reseeding hide those draws."""
    n = len(job.design.y)
    size = min(10, n)
    for _ in ("predicted", "observed"):
        stream.positions(size if job.design.classes else n, size)
    if job.goal.class_probs:
        stream.runif(size * job.design.n_classes)
    if job.design.weights is not None:
        stream.positions(n, size)
    stream.positions(n, size)
