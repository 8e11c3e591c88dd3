"""Fitting the library to one set of rows after another, from R's one random stream.

A learner that draws nothing, or whose draws depend only on sizes, can wait: it gets a copy of the
stream, the original is moved on as the fit would move it, and a worker fits it later. Forests and
the like are fitted in their turn. If a worker's stream ends elsewhere than was foreseen, as when a
learner fails before it draws, everything is done again in order. So workers change no number.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import (
    FitError,
    MissingDependencyError,
    PyensembleError,
    collected_warnings,
    warn,
)
from pyensemble.rng import RandomStream
from pyensemble.sl.encodings import Encoding
from pyensemble.sl.inputs import Inputs
from pyensemble.sl.library import Algorithm, Library
from pyensemble.sl.wrapper_record import Answered, Case
from pyensemble.tuning.workers.pool import Pool, RunsIn, count_workers
from pyensemble.tuning.workers.progress import Progress

Planned = TypeVar("Planned")


class FittedLearner(NamedTuple):
    """A model, and how rows are encoded for it."""

    model: Any
    encoding: Encoding


class Attempt(NamedTuple):
    """How one fit went. After a `failure` there are no predictions and no model."""

    predictions: FloatArray | None
    fitted: FittedLearner | None
    failure: str
    warnings: list[str]


class _Order(NamedTuple):
    """One fit. Without `new` rows it predicts `new_x`."""

    learner: Algorithm
    train: IntArray
    new: IntArray | None
    passed: BoolArray
    keeps_model: bool


@dataclass
class Round:
    """Each screener's flags and each entry's attempt, on one set of rows."""

    screens: list[BoolArray]
    attempts: dict[int, Attempt]


class _Deferred(NamedTuple):
    order: _Order
    start: RandomStream
    end: RandomStream
    round: Round
    position: int


class Rounds:
    """Takes rounds in R's order. Their attempts are complete once `run_rounds` has returned."""

    def __init__(
        self, inputs: Inputs, library: Library, rng: RandomStream, bar: Progress, defers: bool
    ) -> None:
        self.inputs, self.library, self.rng = inputs, library, rng
        self._bar, self._defers = bar, defers
        self._deferred: list[_Deferred] = []

    def add(self, train: IntArray, new: IntArray | None, keeps_models: bool) -> Round:
        """Run every screener, then every learner."""
        round_ = Round([self._screen(each, train) for each in self.library.screeners], {})
        for position, (learner, screener) in enumerate(self.library.entries):
            checkpoint()
            order = _Order(learner, train, new, round_.screens[screener], keeps_models)
            if self._defers and (start := self._foresee(order)):
                self._deferred.append(_Deferred(order, start, self.rng.copy(), round_, position))
            else:
                round_.attempts[position] = _attempt(self.inputs, order, self.rng)
                self._bar.advance()
        return round_

    def finish(self, pool: Pool) -> bool:
        """Do the fits that waited. False if one drew otherwise than was foreseen."""
        groups: dict[RunsIn, list[list[Any]]] = {}
        for number, each in enumerate(self._deferred):
            batches = groups.setdefault(each.order.learner.wrapper().runs_in, [])
            batches.append([(number, each.order, each.start)])
        for runs_in, batches in groups.items():
            finished = pool.results(_attempts, batches, shared=(self.inputs,), runs_in=runs_in)
            with closing(finished):
                for number, attempt, stream in finished:
                    each = self._deferred[number]
                    if not np.array_equal(stream.state, each.end.state):
                        return False
                    each.round.attempts[each.position] = attempt
                    self._bar.advance()
        return True

    def _foresee(self, order: _Order) -> RandomStream | None:
        """Move the stream past this fit, and return it as it was; None if that cannot be done."""
        wrapper, start = order.learner.wrapper(), self.rng.copy()
        if wrapper.draws is None:
            return None
        case = self._case(order.train)._replace(n_given=int(order.passed.sum()))
        try:
            wrapper.draws(case, **wrapper.defaults | order.learner.settings)
        except (TypeError, ValueError):  # The fit itself says what is wrong with the settings.
            _rewind(self.rng, start)
            return None
        return start

    def _screen(self, screener: Algorithm, train: IntArray) -> BoolArray:
        wrapper, case = screener.wrapper(screens=True), self._case(train)
        with collected_warnings() as messages:
            try:
                passed: BoolArray = wrapper.fit(case, **screener.settings)
            except Exception as error:
                passed = np.ones(case.n_given, dtype=bool)
                warn(f"It failed, so every column passes. {_cause(error)}")
        for message in messages:
            warn(f"{screener.name}: {message}")
        return passed

    def _case(self, train: IntArray) -> Case:
        design, ids = self.inputs.design.take(train), self.inputs.ids
        own_ids = None if ids is None else ids[train]
        return Case(design, self.inputs.family, design.x[:0], own_ids, design.x.shape[1], self.rng)


def run_rounds(
    plan: Callable[[Rounds], Planned],
    n_rounds: int,
    inputs: Inputs,
    library: Library,
    rng: RandomStream,
    *,
    n_jobs: int | None,
    progress: bool | None,
) -> Planned:
    """What `plan` returns, with all the rounds that it added complete."""
    start, bar, defers = rng.copy(), Progress(progress), count_workers(n_jobs) > 1
    with Pool(n_jobs) as pool:
        while True:
            with bar.model("SuperLearner"), collected_warnings() as messages:
                bar.expect(n_rounds * len(library.entries))
                rounds = Rounds(inputs, library, rng, bar, defers)
                planned = plan(rounds)
                if rounds.finish(pool):
                    break
            _rewind(rng, start)
            defers = False
    for message in messages:
        warn(message)
    return planned


def _rewind(rng: RandomStream, start: RandomStream) -> None:
    rng.seed, rng.state[:] = start.seed, start.state


def _attempts(
    inputs: Inputs, batch: Sequence[tuple[int, _Order, RandomStream]]
) -> Iterator[tuple[int, Attempt, RandomStream]]:
    for number, order, start in batch:
        checkpoint()
        stream = start.copy()
        yield number, _attempt(inputs, order, stream), stream


def _attempt(inputs: Inputs, order: _Order, rng: RandomStream) -> Attempt:
    with collected_warnings() as messages:
        try:
            predictions, fitted = _fit_and_predict(inputs, order, rng)
        except MissingDependencyError:
            raise
        except Exception as error:
            return Attempt(None, None, _cause(error), [])
    return Attempt(predictions, fitted if order.keeps_model else None, "", messages)


def _fit_and_predict(
    inputs: Inputs, order: _Order, rng: RandomStream
) -> tuple[FloatArray, FittedLearner]:
    wrapper, design = order.learner.wrapper(), inputs.design.take(order.train)
    if not order.passed.any() and wrapper.needs_columns:
        raise FitError("Its screener passed no column.")
    if not wrapper.weighted:
        design = replace(design, weights=None)
    encoding = Encoding.learn(design, order.passed, wrapper.coding, wrapper.drops_levels)
    new_x = encoding.rows(inputs.new_x if order.new is None else inputs.design.x[order.new])
    ids = None if inputs.ids is None else inputs.ids[order.train]
    case = Case(encoding.design(design), inputs.family, new_x, ids, len(encoding.kept), rng)
    made = wrapper.fit(case, **order.learner.settings)
    if not isinstance(made, Answered):
        made = Answered(wrapper.predict(made, new_x, rng), made)
    if not np.isfinite(made.predictions).all():
        raise FitError("Some of its predictions are missing or infinite.")
    return made.predictions, FittedLearner(made.model, encoding)


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, PyensembleError) else f"{type(error).__name__}: {error}"
