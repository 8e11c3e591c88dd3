"""What the driver needs to know of a learner or a screener."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.design import Design
from pyensemble.learners.families import Family
from pyensemble.rng import RandomStream
from pyensemble.sl.encodings import Coding
from pyensemble.sl.inputs import is_binary
from pyensemble.tuning.workers.pool import RunsIn


class Case(NamedTuple):
    """One fit's rows, the rows that it will predict, and the stream that it draws from.

    `n_given` counts the columns before any factor was expanded.
    """

    design: Design
    family: Family
    new_x: FloatArray
    ids: IntArray | None
    n_given: int
    rng: RandomStream

    @property
    def is_binomial(self) -> bool:
        return self.family.name == "binomial"

    @property
    def family_call(self) -> str:
        return f"{self.family.name}(link='{self.family.link}')"

    def fitted(self, learner: Any) -> Any:
        """The learner, fitted to y as numbers."""
        return learner.fit_design(self.design, self.rng)

    def fitted_to_classes(self, learner: Any) -> Any:
        """The learner, fitted to y as the classes 0 and 1."""
        return learner.fit_design(self.classes(), self.rng)

    def classes(self) -> Design:
        y = self.design.y
        if not is_binary(y) or y.min() == y.max():
            raise DataError("It needs y to hold zeros and ones, both of them and nothing else.")
        return replace(self.design, y=y.astype(np.int64), classes=(0, 1))

    def require_family(self, *names: str) -> None:
        if self.family.name not in names:
            raise ArgumentError(f"As in R it needs the family {' or '.join(names)}.")


class Answered(NamedTuple):
    """What `fit` returns if it has predicted the case's new rows itself."""

    predictions: FloatArray
    model: Any


def means(model: Any, x: FloatArray, rng: RandomStream) -> FloatArray:
    """A regressor's values, or a classifier's probabilities of a 1."""
    return np.asarray(
        model.probabilities(x)[:, 1] if hasattr(model, "classes_") else model.values(x)
    )


def no_draws(case: Case, **settings: Any) -> None:
    """The fit leaves the stream alone."""


@dataclass(frozen=True)
class Wrapper:
    """One of R's `SL.*` or `screen.*` functions.

    Attributes
    ----------
    fit : `fit(case, **settings)` gives a model, or for a screener a flag for each column. Its
        keyword arguments are the wrapper's settings, with R's defaults.
    predict : `predict(model, x, rng)`.
    coding, drops_levels : how factors reach it, and whether without the levels that no row has.
    weighted : whether it uses the observation weights.
    needs_columns : whether it fails if its screener passes none.
    draws : `draws(case, **settings)` makes the draws that fitting and predicting will, without
        doing either, so that a worker can. None if they depend on the results.
    passed_on, idle : further settings that `fit` takes, and those of R's that change no number.
    """

    fit: Callable[..., Any]
    predict: Callable[[Any, FloatArray, RandomStream], FloatArray] = means
    coding: Coding = "contrasts"
    drops_levels: bool = False
    weighted: bool = False
    needs_columns: bool = True
    draws: Callable[..., object] | None = no_draws
    runs_in: RunsIn = "processes"
    passed_on: Collection[str] = ()
    idle: Collection[str] = ()

    @property
    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.fit).parameters.values()
        return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
