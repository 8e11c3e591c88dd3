"""Single machines: their problems as the solver's variables, and its answer as coefficients."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import FitError
from pyensemble.learners.svm import smo
from pyensemble.learners.svm.gram import Form, Gram, new_gram
from pyensemble.learners.svm.kernels import Kernel

_CELLS_PER_MEGABYTE = 2**18
_WORK_PER_CALL = 2**26  # A fraction of a second, after which Ctrl-C gets through.


class Machine(NamedTuple):
    """The decision function `K(x, rows[support]) @ coefficients + intercept`."""

    support: IntArray
    coefficients: FloatArray
    intercept: float


class ScaledRows:
    """Training rows, and the kernel values that fits to them have needed."""

    def __init__(self, x: FloatArray) -> None:
        self.x = x
        self._grams: dict[Kernel, Gram] = {}

    def gram(self, kernel: Kernel, megabytes: float) -> Gram:
        """The store for this kernel. The latest of the others make way if memory requires it."""
        if kernel not in self._grams:
            n_cells = int(megabytes * _CELLS_PER_MEGABYTE)
            n_fitting = n_cells // (len(self.x) ** 2 + 2 * self.x.size)
            while len(self._grams) >= max(n_fitting, 1):
                self._grams.popitem()
            form = Form(kernel.name == "rbfdot", kernel.gamma, kernel.degree, kernel.offset)
            self._grams[kernel] = new_gram(form, self.x, n_cells)
        return self._grams[kernel]


class Solver(NamedTuple):
    """The rows and settings that all the machines of one model share."""

    x: FloatArray
    kernel: Kernel
    gram: Gram
    cost: float
    tol: float
    shrinking: bool

    def separate(self, rows: IntArray, is_second: BoolArray, class_costs: FloatArray) -> Machine:
        """A machine whose decisions are positive for the second of two classes."""
        order = np.argsort(is_second, kind="stable")
        rows, sides = rows[order], is_second[order].astype(np.int64)
        signs = 2.0 * sides - 1
        coefficients, intercept = self._solve(rows, signs, signs, self.cost * class_costs[sides])
        return Machine(rows[coefficients != 0], coefficients[coefficients != 0], intercept)

    def regress(self, y: FloatArray, epsilon: float) -> Machine:
        """A machine for the epsilon-insensitive loss. Each row has a variable for either side."""
        n = len(y)
        rows, signs = np.tile(np.arange(n), 2), np.repeat([1.0, -1.0], n)
        scores = y[rows] - signs * epsilon
        halves, intercept = self._solve(rows, signs, scores, np.full(2 * n, self.cost))
        coefficients = halves[:n] + halves[n:]
        return Machine(np.flatnonzero(coefficients), coefficients[coefficients != 0], intercept)

    def _solve(
        self, rows: IntArray, signs: FloatArray, scores: FloatArray, costs: FloatArray
    ) -> tuple[FloatArray, float]:
        """The variables' coefficients, and the intercept."""
        _refuse_overflow(np.abs(self.gram.diagonal).max() <= np.finfo(np.float32).max)
        variables, near = smo.new_variables(self.gram, rows, signs, scores, costs), self.gram
        checkpoint()
        while not smo.optimise(
            variables, self.gram, near, self.tol, self.shrinking, _WORK_PER_CALL
        ):
            checkpoint()
            near = self._narrowed(variables, near if variables.progress[smo.IS_NEAR] else self.gram)
        numbers, coefficients = variables.numbers, np.empty(len(rows))
        _refuse_overflow(np.isfinite(numbers[smo.SCORE]).all())
        coefficients[variables.rows[smo.ORIGIN]] = numbers[smo.SIGN] * numbers[smo.MULTIPLIER]
        return coefficients, _intercept(numbers)

    def _narrowed(self, variables: smo.Variables, gram: Gram) -> Gram:
        """If the rows do not all fit in store, one for the active rows only, once they are few."""
        n_slots, n_rows = gram.store.shape
        n_active = variables.progress[smo.N_ACTIVE]
        active, places = np.unique(variables.rows[smo.ROW, :n_active], return_inverse=True)
        if n_slots == n_rows or 2 * len(active) > n_rows:
            return gram
        variables.rows[smo.NEAR_ROW, :n_active], variables.progress[smo.IS_NEAR] = places, 1
        return new_gram(gram.form, self.x[active], self.gram.store.size)


def _intercept(numbers: FloatArray) -> float:
    """The mean score of the variables between their bounds, or the middle of its range."""
    scores = numbers[smo.SCORE]
    rises, falls = numbers[smo.RISE_BAR] == 0, numbers[smo.FALL_BAR] == 0
    free = scores[rises & falls]
    if len(free):
        return float(free.cumsum()[-1] / len(free))
    return float((scores[rises].max() + scores[falls].min()) / 2)


def _refuse_overflow(is_finite: bool | np.bool_) -> None:
    if not is_finite:
        raise FitError(
            "The support vector machine could not be fitted, because its kernel's values are too "
            "large. Try scaled predictors, or a lower degree or scale."
        )
