"""The columns of R's model matrix: how each variable is coded, and which products are formed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.data.contrasts import MOST_CELLS, contrast_suffixes, contrast_values, level_text
from pyensemble.data.design import Column
from pyensemble.data.formula.evaluation import Variable
from pyensemble.data.formula.syntax import deparse
from pyensemble.data.formula.values import Value

MOST_COLUMNS = 200_000


class TermBlock(NamedTuple):
    """A variable's columns. A factor with `all_levels` has an indicator for every level.

    `contrasts` are an ordered factor's, a row per level, to the last bit as in training.
    """

    variable: Variable
    all_levels: bool
    contrasts: FloatArray | None = None

    def values(self, x: FloatArray) -> FloatArray:
        value = self.variable.evaluate(x)
        factor = _as_factor(value, self.variable)
        if factor is None:
            return value.data if value.kind == "matrix" else value.data[:, None]
        if not self.all_levels:
            return contrast_values(value.data, replace(factor, contrasts=self.contrasts))
        codes = value.data[:, None]
        return np.where(np.isnan(codes), np.nan, codes == np.arange(len(factor.levels or ())))


@dataclass(frozen=True)
class Terms:
    """A formula fitted to training rows.

    Attributes
    ----------
    columns : the model matrix's columns, under R's names.
    blocks : what is computed and appended to the input's own columns.
    picks : positions in that widened input. The first array has one for each output column.
        Interactions come last, so each later array multiplies as many of the last columns.
    """

    columns: tuple[Column, ...]
    blocks: tuple[TermBlock, ...]
    picks: tuple[IntArray, ...]

    def transform(self, x: FloatArray) -> FloatArray:
        """The model matrix of encoded rows, without an intercept."""
        if len(x) * len(self.columns) > max(MOST_CELLS, x.size):
            raise DataError(
                f"The formula makes {len(self.columns):,} columns of {len(x):,} rows; the limit "
                f"is {MOST_CELLS:,} values. Use fewer interactions, levels or rows."
            )
        if self.blocks:
            x = np.hstack([x, *(block.values(x) for block in self.blocks)])
        matrix = x.take(self.picks[0], axis=1)
        for picks in self.picks[1:]:
            first = len(self.columns) - len(picks)
            with np.errstate(over="ignore"):
                matrix[:, first:] *= x.take(picks, axis=1)
            if np.isinf(matrix).any():
                name = self.columns[np.isinf(matrix).any(axis=0).argmax()].name
                raise DataError(f"{name} in the formula overflows. Rescale its columns.")
        return matrix

    def factor_columns(self, x: FloatArray) -> BoolArray:
        """For each column, whether it codes a factor that stands alone in its term."""
        flags = [False] * x.shape[1]
        for block in self.blocks:
            is_factor = _as_factor(block.variable.evaluate(x), block.variable) is not None
            flags += [is_factor] * block.values(x).shape[1]
        n_alone = len(self.columns) - (len(self.picks[1]) if len(self.picks) > 1 else 0)
        coded: BoolArray = np.array(flags)[self.picks[0]] & (np.arange(len(self.columns)) < n_alone)
        return coded

    def factors_with_gaps(self, x: FloatArray) -> list[str]:
        """The factors, as the formula writes them, that lack a value in some of these rows."""
        rows = x[np.isnan(x).any(axis=1)]
        found = []
        for block in self.blocks if len(rows) else ():
            value = block.variable.evaluate(rows)
            if value.kind not in ("number", "matrix") and np.isnan(value.data).any():
                found.append(deparse(block.variable.node))
        return list(dict.fromkeys(found))


def fit_terms(
    variables: Sequence[Variable],
    terms: Sequence[tuple[int, ...]],
    x: FloatArray,
    *,
    intercept: bool,
    contrasts: bool = True,
) -> Terms:
    """Lay out the model matrix. Without `contrasts`, unordered factors keep all their levels."""
    layout = _Layout(variables, x)
    always_full = {v for v, f in layout.factors.items() if not (contrasts or f.ordered)}
    columns: list[Column] = []
    sources: list[list[int]] = []
    for term, full in zip(terms, _codings(terms, layout.factors, intercept), strict=True):
        parts = [layout.place(v, v in full or v in always_full) for v in term]
        if len(columns) + math.prod(map(len, parts)) > MOST_COLUMNS:
            raise DataError(
                f"The formula makes more than {MOST_COLUMNS:,} columns, which is the limit. Use "
                "fewer interactions, or merge the rare levels of its factors."
            )
        # The first variable of an interaction varies fastest.
        for combination in product(*reversed(parts)):
            columns.append(Column(":".join(name for name, _ in reversed(combination))))
            sources.append([position for _, position in reversed(combination)])
    if not columns:
        raise DataError("The formula makes no columns, since its factors have one level each.")
    picks = [[s[d] for s in sources if len(s) > d] for d in range(len(sources[-1]))]
    return Terms(
        tuple(columns), tuple(layout.blocks), tuple(np.array(p, dtype=np.int64) for p in picks)
    )


def _codings(
    terms: Sequence[tuple[int, ...]], factors: dict[int, Column], intercept: bool
) -> Iterator[set[int]]:
    """For each term, the factors that keep all their levels.

    A factor gets contrasts if the rest of its term lies within an earlier term. Without an
    intercept, the first factor of all stands in for it.
    """
    earlier: dict[int, set[int]] = defaultdict(set)
    for position, term in enumerate(terms):
        own = [v for v in term if v in factors]
        full = set()
        for factor in own:
            holders = sorted((earlier[v] for v in term if v != factor), key=len)
            if holders and not any(all(t in h for h in holders) for t in holders[0]):
                full.add(factor)
        if own and not intercept:
            full.add(own[0])
            intercept = True
        for v in term:
            earlier[v].add(position)
        yield full


class _Layout:
    """Gives each coded variable its names and its place in the widened input."""

    def __init__(self, variables: Sequence[Variable], x: FloatArray) -> None:
        self.blocks: list[TermBlock] = []
        self.factors: dict[int, Column] = {}
        self._variables = variables
        self._suffixes: dict[int, tuple[str, ...]] = {}
        self._placed: dict[tuple[int, bool], list[tuple[str, int]]] = {}
        self._width = x.shape[1]
        for v, variable in enumerate(variables):
            value = variable.evaluate(x)
            self._suffixes[v] = value.levels if value.kind == "matrix" else ("",)
            if (factor := _as_factor(value, variable)) is not None:
                self.factors[v] = factor
        lone = [variables[v].node for v, f in self.factors.items() if len(f.levels or ()) < 2]
        if lone:
            warn(f"{listing(map(deparse, lone))} in the formula has one level, so it adds nothing.")

    def place(self, v: int, all_levels: bool) -> list[tuple[str, int]]:
        key = (v, all_levels and v in self.factors)
        if key not in self._placed:
            self._placed[key] = self._append(*key)
        return self._placed[key]

    def _append(self, v: int, all_levels: bool) -> list[tuple[str, int]]:
        variable, factor = self._variables[v], self.factors.get(v)
        name = deparse(variable.node)
        if factor is None and variable.node.kind == "name":
            return [(name, variable.positions[variable.node.text])]
        suffixes: Sequence[str] = self._suffixes[v]
        if factor is not None and all_levels:
            suffixes = [level_text(level) for level in factor.levels or ()]
        elif factor is not None:
            suffixes = contrast_suffixes(factor)
        contrasts = None if factor is None or all_levels else factor.contrasts
        self.blocks.append(TermBlock(variable, all_levels, contrasts))
        start, self._width = self._width, self._width + len(suffixes)
        return [(name + suffix, start + j) for j, suffix in enumerate(suffixes)]


def _as_factor(value: Value, variable: Variable) -> Column | None:
    if value.kind in ("number", "matrix"):
        return None
    return Column(deparse(variable.node), value.as_labels().levels, value.kind == "ordered")
