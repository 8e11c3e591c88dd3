"""The columns that one learner sees: those its screener passed, coded as its R wrapper does."""

import itertools
from dataclasses import replace
from typing import Literal, NamedTuple, Self

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.contrasts import expand_factors, expanded_columns, level_text
from pyensemble.data.design import Column, Design
from pyensemble.learners import stepwise

Coding = Literal["whole", "numbers", "contrasts", "no intercept", "products"]
"""Factors stay whole, are refused, or become the columns of `~ .`, `~ . - 1` or `~ .^2`."""


class Encoding(NamedTuple):
    """`columns` describes the `kept` ones. `present` lists a factor's levels if it lost any."""

    coding: Coding
    kept: IntArray
    columns: tuple[Column, ...]
    present: dict[int, IntArray]

    @classmethod
    def learn(cls, design: Design, passed: BoolArray, coding: Coding, drops_levels: bool) -> Self:
        kept = np.flatnonzero(passed)
        columns, present = [design.columns[j] for j in kept], {}
        for j in _factors(columns) if drops_levels else ():
            codes, levels = (
                np.unique(design.x[:, kept[j]]).astype(np.int64),
                columns[j].levels or (),
            )
            if len(codes) < 2:
                raise DataError(f"Factor {columns[j].name!r} has one level in this fit. Drop it.")
            if len(codes) < len(levels):
                left = tuple(levels[code] for code in codes)
                columns[j], present[j] = replace(columns[j], levels=left, contrasts=None), codes
        return cls(coding, kept, tuple(columns), present)

    def design(self, design: Design) -> Design:
        return replace(design, x=self.rows(design.x), columns=self._coded_columns())

    def rows(self, x: FloatArray) -> FloatArray:
        x = x.take(self.kept, axis=1)
        for j, codes in self.present.items():
            if not np.isin(x[:, j], codes).all():
                raise DataError(
                    f"Factor {self.columns[j].name!r} has a level in the rows to predict that no "
                    "training row of this fit has. Merge its rare levels."
                )
            x[:, j] = np.searchsorted(codes, x[:, j])
        if self.coding == "products":
            return stepwise.term_matrix(self._terms(), x, self.columns)
        if self.coding in ("whole", "numbers"):
            return x
        expanded = self._expanded()
        if (first := self._fully_coded()) is not None:
            x[:, first] += 1
        return expand_factors(x, expanded)

    def sources(self) -> IntArray:
        """For each contrast column, the position of the column that it comes from."""
        widths = [len(expanded_columns((column,))) for column in self._expanded()]
        return np.repeat(self.kept, widths)

    def _coded_columns(self) -> tuple[Column, ...]:
        if self.coding == "products":
            return stepwise.term_columns(self._terms(), self.columns)
        if self.coding in ("whole", "numbers"):
            return self.columns
        return expanded_columns(self._expanded())

    def _terms(self) -> list[tuple[int, ...]]:
        positions = range(len(self.columns))
        return [*itertools.combinations(positions, 1), *itertools.combinations(positions, 2)]

    def _fully_coded(self) -> int | None:
        """Without an intercept, R gives the first factor a column for every level."""
        factors = (j for j, column in enumerate(self.columns) if column.levels is not None)
        return next(factors, None) if self.coding == "no intercept" else None

    def _expanded(self) -> tuple[Column, ...]:
        columns, first = list(self.columns), self._fully_coded()
        if first is not None:
            # Contrasts leave out the first level, so one that no row has is put in front.
            levels = ("", *map(level_text, columns[first].levels or ()))
            columns[first] = Column(columns[first].name, levels)
        return tuple(columns)


def refuse_factors(design: Design) -> None:
    if names := [design.columns[j].name for j in _factors(list(design.columns))]:
        raise DataError(
            f"As in R it takes only numbers, but {listing(names)} holds a factor. Turn factors "
            "into columns of 0 and 1, with pe.model_matrix or pd.get_dummies."
        )


def _factors(columns: list[Column]) -> list[int]:
    return [j for j, c in enumerate(columns) if c.levels is not None and not c.is_logical]
