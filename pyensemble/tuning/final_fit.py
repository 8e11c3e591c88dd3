"""The chosen candidate's fit to all rows, which idle workers begin before the choice is made."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from pyensemble.core.departures import Departed, pass_on, recorded
from pyensemble.core.errors import FitError, collected_warnings
from pyensemble.methods.record import Candidate, Context
from pyensemble.methods.registry import BUILT_IN
from pyensemble.model.fit import Fit
from pyensemble.rng import RandomStream
from pyensemble.rng.twister import State
from pyensemble.tuning.as_r import shown_by, warn_or_depart
from pyensemble.tuning.estimates import score_prediction
from pyensemble.tuning.fitting import fit_candidate
from pyensemble.tuning.job import Job
from pyensemble.tuning.outcomes import with_settings
from pyensemble.tuning.plan import Plan
from pyensemble.tuning.tasks import Result
from pyensemble.tuning.workers.cache import Cache
from pyensemble.tuning.workers.pool import WORTH_A_THREAD_SECONDS, Pool
from pyensemble.tuning.workers.spare import SpareThreads

# Each holds a whole model in memory, and a fourth favourite seldom wins.
_MOST_FAVOURITES = 3


class _Outcome(NamedTuple):
    """A final fit, where it leaves the stream, and what it has to tell the user."""

    fit: Fit
    state: State
    messages: Sequence[str]
    departed: Sequence[Departed]


class FinalFit:
    """Watches a plan's results come in, and then fits the candidate that was chosen.

    The final seed is known from the plan, so a fit that is begun early is the same fit. Those of
    candidates that lose are dropped unseen, with their warnings and errors. Use a `with` block.
    """

    def __init__(self, job: Job, plan: Plan, pool: Pool, cache: Cache) -> None:
        self._job, self._plan, self._cache = job, plan, cache
        # A cache may hold the final fit already.
        self._workers = pool.local_workers if _can_begin_early(job, plan) and not cache else 1
        self._spare = SpareThreads()
        self._early: dict[int, Future[_Outcome]] = {}
        self._standings = _Standings(job, plan)
        self._n_finished, self._began = 0, time.perf_counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._spare.close()

    def note(self, result: Result) -> None:
        """Count a finished task. If that leaves workers idle, give them the favourites to fit."""
        self._standings.add(result)
        self._n_finished += 1
        n_left = self._plan.seeds.size - self._n_finished
        n_idle = self._workers - n_left - sum(not fit.done() for fit in self._early.values())
        if n_left and n_idle > 0 and self._seconds_per_task() >= WORTH_A_THREAD_SECONDS:
            favourites = self._standings.ranked()[: min(self._workers - n_left, _MOST_FAVOURITES)]
            for row in [row for row in favourites if row not in self._early][:n_idle]:
                stream = RandomStream(
                    self._plan.final_seed, sample_kind=self._job.procedure.sample_kind
                )
                fit = partial(_fit_to_all_rows, self._job, self._plan.grid[row], stream)
                self._early[row] = self._spare.begin(fit)

    def of(self, row: int, stream: RandomStream) -> Fit:
        """The fit of this row of the grid. `stream` ends where the fit leaves it, as in R."""
        if self._plan.final_seed is not None:
            stream.reseed(self._plan.final_seed)
        early = self._early.pop(row, None)
        for loser in self._early.values():
            self._spare.abandon(loser)
        outcome = early.result() if early else self._cached(self._plan.grid[row], stream)
        stream.state[:] = outcome.state
        _tell(self._job, outcome)
        return outcome.fit

    def _seconds_per_task(self) -> float:
        rounds = max(self._n_finished / self._workers, 1)
        return (time.perf_counter() - self._began) / rounds

    def _cached(self, candidate: Candidate, stream: RandomStream) -> _Outcome:
        key = ("final", candidate, stream.seed, stream.state.copy())
        outcome: _Outcome | None = self._cache.read(*key)
        if outcome is None:
            outcome = _fit_to_all_rows(self._job, candidate, stream)
            self._cache.write(outcome, *key)
        return outcome


class _Standings:
    """The candidates' scores in the resamples that are finished, computed only when asked for."""

    def __init__(self, job: Job, plan: Plan) -> None:
        self._job, self._plan = job, plan
        self._unscored: list[Result] = []
        self._scores: dict[int, dict[int, float]] = {}  # By resample, then by row of the grid.

    def add(self, result: Result) -> None:
        # A user's own summary is called once for each candidate and resample, and no more.
        if result.predictions and self._job.goal.is_built_in:
            self._unscored.append(result)

    def ranked(self) -> list[int]:
        """The grid's rows, the best first. Rivals are compared on the same resamples if any can."""
        while self._unscored:
            self._score(self._unscored.pop())
        rows, scored = range(len(self._plan.grid)), list(self._scores.values())
        compared = [scores for scores in scored if len(scores) == len(rows)] or scored
        sign = -1 if self._job.goal.maximize else 1
        losses = ([sign * scores[row] for scores in compared if row in scores] for row in rows)
        means = [np.mean(each) if each else np.inf for each in losses]
        return sorted(rows, key=means.__getitem__)

    def _score(self, result: Result) -> None:
        resample, group = divmod(result.number, len(self._plan.groups))
        held_out, goal = self._plan.fitted[resample].held_out, self._job.goal
        for row, prediction in zip(self._plan.groups[group].rows, result.predictions, strict=True):
            score = score_prediction(self._job, held_out, prediction).get(goal.metric, np.nan)
            if np.isfinite(score):
                self._scores.setdefault(resample, {})[row] = score


def _can_begin_early(job: Job, plan: Plan) -> bool:
    """Our compiled learners run beside each other, and stop promptly when they are abandoned."""
    method = job.procedure.method
    is_compiled = method.name in BUILT_IN and method.runs_in == "threads"
    return is_compiled and job.control.allow_parallel and not plan.folds.pooled


def _fit_to_all_rows(job: Job, candidate: Candidate, stream: RandomStream) -> _Outcome:
    context = Context(stream, job.procedure.arguments, job.goal.class_probs, final=True)
    with collected_warnings() as messages, recorded() as departed:
        try:
            fit = fit_candidate(job.procedure, replace(job.design), candidate, context)
        except Exception as error:
            raise FitError(
                f"Model {job.name!r} failed in its final fit to all rows"
                f"{with_settings(candidate)}: {type(error).__name__}: {error}"
            ) from error
    return _Outcome(fit, stream.state.copy(), messages, departed)


def _tell(job: Job, outcome: _Outcome) -> None:
    pass_on(outcome.departed)
    for message in outcome.messages:
        # Where R's final fit fails, it has no numbers to differ from.
        row = shown_by(message, job.procedure.concerns)
        warn_or_depart(message, () if row and row.r_fails else job.procedure.concerns)
