"""The forward pass: Algorithm 2 of Friedman (1991), with the queue of his Fast MARS (1993).

Each step multiplies a parent term by a predictor, by a hinge of it, or by a mirrored pair of
hinges, whichever lowers the squared error most. The terms are kept as an orthonormal basis, so
that a candidate's gain needs no refit. The spans, tolerances and queue are those that R shows.
"""

import math
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.learners.mars.knots import Forms, Sweep, find_knots
from pyensemble.learners.mars.pruning import gcv
from pyensemble.learners.mars.terms import LINEAR, LOWER, UPPER, Hinges, factor_values

# A linear form must add this sum of squares to the basis, in the data's own units.
_LEAST_LINEAR = 0.01
_ROUNDING = 1e-22
# The share of a hinge that must be new to the model: in the first steps, and afterwards.
_EARLY_STEPS, _EARLY_NOVELTY, _LATE_NOVELTY = 7, 0.01, 1e-5
# Gains this close are equal but for rounding, and the earlier candidate stays.
_TIED = 1 + 1e-11
_WORST_GRSQ = -10
_SHORTEST_QUEUE = 3


class Rules(NamedTuple):
    """earth's arguments for the forward pass. A span of 0 is worked out from the data."""

    degree: int
    penalty: float
    nk: int
    thresh: float
    minspan: int
    endspan: int
    fast_k: int
    fast_beta: float


class _Term(NamedTuple):
    values: FloatArray
    dirs: IntArray
    cuts: FloatArray


class _Step(NamedTuple):
    """A parent's best candidate. The knot of a linear form is NaN."""

    gain: float
    predictor: int = -1
    knot: float = math.nan
    paired: bool = False


def forward_pass(x: FloatArray, y: FloatArray, rules: Rules) -> tuple[Hinges, str]:
    """The terms for the responses in the columns of `y`, and why no more were added."""
    model = _Growth(x, y, rules)
    reason = "the outcome is constant" if (y == y[0]).all() else model.grow()
    terms = [term for term in model.places if term is not None]
    return Hinges(np.array([t.dirs for t in terms]), np.array([t.cuts for t in terms])), reason


class _Growth:
    """The model so far.

    Step s owns places 2s - 1 and 2s, and leaves the second empty if it adds one term. The queue
    gains an entry per term, yet entry k stands for place k. So after such steps the newest terms
    cannot be parents for a while, and entries for empty places use up turns, as they do in R.
    """

    def __init__(self, x: FloatArray, y: FloatArray, rules: Rules) -> None:
        n_rows, n_columns = x.shape
        self.rules = rules
        self.columns = np.array(x.T, order="C")
        self.centred = self.columns - self.columns.mean(axis=1, keepdims=True)
        self.order = np.argsort(self.columns, axis=1, kind="stable").astype(np.int64)
        self.residuals = y - y.mean(axis=0)
        self.basis = np.full((1, n_rows), 1 / math.sqrt(n_rows))
        intercept = _Term(np.ones(n_rows), np.zeros(n_columns, np.int64), np.zeros(n_columns))
        self.places: list[_Term | None] = [intercept]
        self.gains, self.dates = [math.inf], [0]

    def grow(self) -> str:
        """Add terms until a stopping rule holds, and name it."""
        rules, n_rows = self.rules, len(self.residuals)
        total = rss = gain = float((self.residuals**2).sum())
        worst_gcv = (1 - _WORST_GRSQ) * gcv(total, 1, n_rows, rules.penalty)
        for step in range(1, (rules.nk - 1) // 2 + 1):
            parent, best = self._best_step(step, min(1.01 * rss, 10 * gain))
            if parent is None:
                return "no new term raises RSq"
            added = self._children(parent, best)
            rss, gain = rss - best.gain, best.gain
            if gain < rules.thresh * total:
                return f"RSq changed by less than {rules.thresh:g}"
            n_terms = len(self.gains) + len(added)
            if rules.thresh and gcv(rss, n_terms, n_rows, rules.penalty) > worst_gcv:
                return f"GRSq fell below {_WORST_GRSQ}"
            self._admit(added, step)
            if rss <= max(rules.thresh, 1e-10) * total:
                return f"reached the maximum RSq, {1 - rules.thresh:g}"
        return f"reached nk, {rules.nk}"

    def _queue(self, step: int) -> IntArray:
        """The entries to examine: those that gained most, or have not been tried for long."""
        by_gain = np.argsort(-np.array(self.gains), kind="stable")
        ages = step - np.array(self.dates)[by_gain]
        priorities = np.arange(len(ages)) + 2 * self.rules.fast_beta * ages
        length = max(self.rules.fast_k, _SHORTEST_QUEUE) if self.rules.fast_k else None
        return by_gain[np.argsort(priorities, kind="stable")][:length]

    def _best_step(self, step: int, most_gain: float) -> tuple[_Term | None, _Step]:
        known = np.ascontiguousarray(np.hstack([self.residuals, self.basis[1:].T]))
        novelty = _EARLY_NOVELTY if step <= _EARLY_STEPS else _LATE_NOVELTY
        chosen, best = None, _Step(0.0)
        for entry in self._queue(step):
            parent = self.places[entry]
            if parent is None or np.count_nonzero(parent.dirs) >= self.rules.degree:
                continue
            checkpoint()
            spans = self._spans(parent)
            sweep = Sweep(
                self.columns, self.order, parent.values, known, *spans, novelty, most_gain
            )
            found = self._search(parent, sweep)
            self.gains[entry], self.dates[entry] = found.gain, step
            if found.gain > best.gain * _TIED:
                chosen, best = parent, found
        return chosen, best

    def _spans(self, parent: _Term) -> tuple[int, int, int]:
        """Rows kept free at either end, before the first knot, and between knots.

        These are Friedman's equations 45 and 43 at alpha = 0.05. The knots are then centred.
        """
        n_columns, n_rows = self.columns.shape
        end = self.rules.endspan or int(7.32193 + math.log(n_columns) / 0.69315)
        end = max(1, min(3 * end if parent.dirs.any() else end, n_rows // 2 - 1))
        n_inside = max(1, int(np.count_nonzero(parent.values > 0)))
        spacing = self.rules.minspan or int((2.9702 + math.log(n_columns * n_inside)) / 1.7329)
        room = max(0, n_rows - 2 * end)
        spare = room if room <= spacing else room % spacing or spacing
        return end, end + spare // 2, spacing

    def _search(self, parent: _Term, sweep: Sweep) -> _Step:
        """The best candidate among the predictors that the parent lacks."""
        free = np.flatnonzero(parent.dirs == 0)
        if not free.size:
            return _Step(-1.0)
        # The parent is in the basis, so centring x changes nothing but the rounding.
        units = self.centred[free] * parent.values
        noise = _ROUNDING * np.einsum("ji,ji->j", units, units)
        units -= (units @ self.basis.T) @ self.basis
        squares = np.einsum("ji,ji->j", units, units)
        available = squares > np.maximum(noise, _LEAST_LINEAR)
        units /= np.where(available, np.sqrt(squares), np.inf)[:, None]
        pulls = units @ self.residuals
        forms = Forms(free, units, pulls, (pulls**2).sum(axis=1), np.full(len(free), np.nan))
        width = sweep.known.shape[1]
        find_knots(sweep, forms, np.empty(width), np.empty(width))
        k = int((forms.gains * _TIED >= forms.gains.max()).argmax())
        return _Step(float(forms.gains[k]), int(free[k]), forms.knots[k], bool(available[k]))

    def _children(self, parent: _Term, step: _Step) -> list[_Term]:
        x, is_linear = self.columns[step.predictor], math.isnan(step.knot)
        cut = x.min() if is_linear else step.knot
        children = []
        for direction in [LINEAR] if is_linear else [UPPER, LOWER] if step.paired else [UPPER]:
            dirs, cuts = parent.dirs.copy(), parent.cuts.copy()
            dirs[step.predictor], cuts[step.predictor] = direction, cut
            children.append(_Term(parent.values * factor_values(x, direction, cut), dirs, cuts))
        return children

    def _admit(self, added: list[_Term], step: int) -> None:
        self.places += added if len(added) == 2 else [*added, None]
        for term in added:
            # Projecting twice keeps the basis orthogonal to the last bits.
            unit = term.values - (self.basis @ term.values) @ self.basis
            unit -= (self.basis @ unit) @ self.basis
            unit /= np.linalg.norm(unit) or 1.0
            self.basis = np.vstack([self.basis, unit])
            self.residuals -= np.outer(unit, unit @ self.residuals)
            self.gains.append(math.inf)
            self.dates.append(step)
