"""What came of a plan's tasks: which candidates count, and what the user is told of the rest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from pyensemble.core.departures import depart, pass_on
from pyensemble.core.errors import FitError, warn
from pyensemble.methods.record import Candidate, Prediction
from pyensemble.tuning.as_r import shown_by, warn_or_depart
from pyensemble.tuning.estimates import Made
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan, Task
from pyensemble.tuning.tasks import Result, run_tasks
from pyensemble.tuning.workers.cache import Cache
from pyensemble.tuning.workers.pool import Pool


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Every task's result, in the plan's order, and the groups that are passed over."""

    plan: Plan
    results: Sequence[Result]
    failed: set[int]

    def held_out(self) -> Made:
        """For each grid row that counts, its predictions in each of the plan's fitted resamples."""
        return {row: [one.predictions[i] for one in own] for row, i, own in self._by_row()}

    def further(self) -> Made:
        """The same for the tasks' further sets of rows, one after another."""
        return {
            row: [each[i] for one in own for each in one.also] for row, i, own in self._by_row()
        }

    def own_scores(self) -> Mapping[int, Mapping[str, float]]:
        """For each grid row that counts, its out-of-bag scores."""
        return {row: own[0].scores or {} for row, _, own in self._by_row()}

    def _by_row(self) -> Iterator[tuple[int, int, Sequence[Result]]]:
        """Each grid row, its place in its group, and that group's results."""
        groups = self.plan.groups
        for number, group in enumerate(groups):
            for i, row in enumerate(() if number in self.failed else group.rows):
                yield row, i, self.results[number :: len(groups)]


def resample(
    job: Job, plan: Plan, pool: Pool, cache: Cache, note: Callable[[Result], None]
) -> Outcomes:
    """Run the tasks. A group is passed over if it fails once; under `as_r`, if it always does."""
    n_groups, as_r = len(plan.groups), job.procedure.as_r
    found: dict[int, Result] = {}
    failed: set[int] = set()
    with closing(run_tasks(job, plan, pool, cache)) as finished:
        for result in finished:
            found[result.number] = result
            note(result)
            if result.failure:
                failed.add(result.number % n_groups)
            if len(failed) == n_groups and not as_r:
                break
    results = [found[number] for number in sorted(found)]
    _pass_on_warnings(job, plan, results)
    partly = failed & {result.number % n_groups for result in results if not result.failure}
    if failed:
        _report_failures(job, plan, results, failed, partly)
    if not (as_r and failed) or job.procedure.out_of_bag:
        return Outcomes(plan, results, failed)
    tasks = [task for batch in plan.tasks() for task in batch]
    results = [_unpredicted(job, tasks[one.number]) if one.failure else one for one in results]
    return Outcomes(plan, results, set())


def with_settings(candidate: Candidate) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in candidate.items())
    return f" with {settings}" if settings else ""


def _pass_on_warnings(job: Job, plan: Plan, results: Sequence[Result]) -> None:
    concerns = job.procedure.concerns
    pass_on(one for result in results for one in result.departed)
    raised = [(text, one.number // len(plan.groups)) for one in results for text in one.warnings]
    shown = {text: shown_by(text, concerns) for text, _ in raised}
    for message, row in shown.items():
        # If R fails in every resample, it has no numbers to differ from.
        resamples = {number for text, number in raised if shown[text] is row} if row else ()
        r_stops = row and row.r_fails and len(resamples) == len(plan.fitted)
        warn_or_depart(message, () if r_stops else concerns)


def _report_failures(
    job: Job, plan: Plan, results: Sequence[Result], failed: set[int], partly: set[int]
) -> None:
    n_groups, as_r = len(plan.groups), job.procedure.as_r
    failures = [result for result in results if result.failure]
    fold, group = divmod(failures[0].number, n_groups)
    where = f"resample {plan.fitted[fold].name}{with_settings(plan.groups[group].fitted)}"
    what = f"{where}: {failures[0].failure}"
    passed_over = f"{len(failed)} of {n_groups} candidates failed and were passed over; in {what}"
    if as_r and partly:
        count = f"{len(failures)} of {len(results)} fits failed"
        warn(f"{count}, and as in R the mean scores leave them out; in {what}")
    elif len(failed) == n_groups:
        raise FitError(f"Model {job.name!r} failed in {what}") from failures[0].error
    elif partly:
        depart("failed_candidates", passed_over)
    else:
        warn(passed_over)


def _unpredicted(job: Job, task: Task) -> Result:
    """A failed task's result as R keeps it, with every prediction missing."""
    n_classes, class_probs = job.design.n_classes, job.procedure.class_probs

    def missing(n: int) -> list[Prediction]:
        probabilities = np.full((n, n_classes), np.nan) if class_probs else None
        return [Prediction(np.full(n, -1 if n_classes else np.nan), probabilities)] * len(
            task.candidates
        )

    also = [missing(len(rows)) for rows in task.also]
    return Result(task.number, missing(len(task.fold.held_out)), also)
