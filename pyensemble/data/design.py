"""The numeric form in which rows reach a learner."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.ordered import MOST_ORDERED_LEVELS, polynomial_contrasts

Task = Literal["regression", "binary", "multiclass"]
TASK_WORDS: dict[Task, str] = {
    "regression": "a numeric outcome",
    "binary": "two classes",
    "multiclass": "more than two classes",
}
Shared = TypeVar("Shared")


@dataclass(frozen=True)
class Column:
    """One predictor. A factor has `levels`, and its values are 0-based positions among them.

    A `carried` column is no predictor: it is an untouched copy that a method asked to have.

    An ordered factor keeps its `contrasts`, a row per level. Their last bits vary with the
    processor and trees split on those, so a model that moves must not compute them again.
    """

    name: Hashable
    levels: tuple[Hashable, ...] | None = None
    ordered: bool = False
    carried: bool = False
    contrasts: FloatArray | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        n_levels = len(self.levels or ())
        if self.ordered and self.contrasts is None and 0 < n_levels <= MOST_ORDERED_LEVELS:
            object.__setattr__(self, "contrasts", polynomial_contrasts(n_levels))

    @property
    def is_logical(self) -> bool:
        """True/False columns are numbers to most of R's learners and factors to a formula."""
        return self.levels is not None and [repr(v) for v in self.levels] == ["False", "True"]


@dataclass(frozen=True)
class Design:
    """Training rows, free of pandas.

    Attributes
    ----------
    x : C-ordered float64 array of shape (rows, columns), with NaN where a value is missing.
    columns : what each column of `x` holds.
    y : float64 outcomes, or int64 positions in `classes`.
    classes : the class labels, the event first; None for regression.
    weights : case weights, or None.
    """

    x: FloatArray
    columns: tuple[Column, ...]
    y: NDArray[Any]
    classes: tuple[Hashable, ...] | None = None
    weights: FloatArray | None = None
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def n_classes(self) -> int:
        """0 for regression."""
        return len(self.classes or ())

    @property
    def task(self) -> Task:
        return task_of(self.classes)

    @property
    def n_levels(self) -> IntArray:
        """Per column, the number of levels of an unordered factor; 0 for all other columns."""
        counts = [0 if c.ordered or c.is_logical else len(c.levels or ()) for c in self.columns]
        return np.array(counts, dtype=np.int64)

    def take(self, rows: IntArray) -> Self:
        """The design of these rows, repeats included."""
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, x=self.x[rows], y=self.y[rows], weights=weights)

    def shared(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        """Compute something once (a sort order, say) for all candidates fitted to these rows."""
        if key not in self._shared:
            self._shared[key] = compute()
        value: Shared = self._shared[key]
        return value


def task_of(classes: tuple[Hashable, ...] | None) -> Task:
    if classes is None:
        return "regression"
    return "binary" if len(classes) <= 2 else "multiclass"


def case_weights(design: Design) -> FloatArray:
    """The rows' weights; ones if there are none."""
    return np.ones(len(design.y)) if design.weights is None else design.weights


def outcome_matrix(design: Design) -> FloatArray:
    """A 0/1 column per class, or the one column of a regression."""
    return design.y[:, None] if design.classes is None else np.eye(design.n_classes)[design.y]
