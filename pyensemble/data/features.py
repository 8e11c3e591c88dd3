"""One model's view of the data: its columns or formula, replayable on new rows."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, did_you_mean, listing, warn
from pyensemble.data.dataset import RawTable
from pyensemble.data.design import Column
from pyensemble.data.formula import Formula, Terms, parse_formula
from pyensemble.data.schema import Schema


class Selection(NamedTuple):
    """The columns that a model reads, and the formula, if any, that it reads them through."""

    predictors: list[Hashable]
    formula: Formula | None
    carried: list[Hashable]


@dataclass(frozen=True, eq=False)
class Features:
    """Turns a table into a model's matrix: its predictors, then its carried columns.

    Attributes
    ----------
    schema : the columns of the table that are read: the predictors first.
    n_predictors : how many of those are predictors.
    terms : the fitted formula, or None to pass the predictors on as they are.
    carried : the positions in `schema` of the columns that the method wants untouched.
    formula : the formula's text.
    """

    schema: Schema
    n_predictors: int
    terms: Terms | None = None
    carried: tuple[int, ...] = ()
    formula: str | None = None

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        raw = self.schema.columns
        predictors = self.terms.columns if self.terms else raw[: self.n_predictors]
        return (*predictors, *(replace(raw[j], carried=True) for j in self.carried))

    def matrix(self, raw: FloatArray) -> FloatArray:
        """The model's matrix, from rows that `schema` encoded."""
        x = raw[:, : self.n_predictors]
        if self.terms:
            x = self.terms.transform(x)
        return np.ascontiguousarray(np.hstack([x, raw[:, self.carried]]) if self.carried else x)

    def warn_of_imputed_factors(self, raw: FloatArray) -> None:
        """For a model that imputes: warn if rows that `schema` encoded lack a formula's factor."""
        names = self.terms.factors_with_gaps(raw[:, : self.n_predictors]) if self.terms else []
        if names:
            warn(
                f"The factor {listing(names)} has missing values. As in R, each of its dummy "
                "columns is imputed by itself, so those rows may be scored as the first level, or "
                "as a blend of levels. Fill the gaps yourself: with the commonest level, or, "
                "before training too, with a level of their own, as in "
                ".astype('string').fillna('unknown')."
            )


def select_columns(
    table: RawTable, columns: Any, formula: str | None, carried: Sequence[Hashable]
) -> Selection:
    """A model's own `columns` or `formula` if it has one, and otherwise the whole table's."""
    available = table.candidates
    if columns is not None and formula is not None:
        raise ArgumentError("Give a model either columns or a formula, not both.")
    if columns is not None:
        predictors, parsed = _own_columns(columns), None
    else:
        parsed = table.formula if formula is None else _own_formula(formula, table)
        predictors = parsed.predictors if parsed else available
    known = set(available)
    for name in (*predictors, *carried):
        if name not in known:
            raise DataError(
                f"{name!r} is not among the predictors ({listing(available)})."
                f"{did_you_mean(name, available)}"
            )
    if not predictors:
        raise DataError("There are no predictors. Pass at least one column.")
    return Selection(list(predictors), parsed, list(carried))


def fit_features(
    selection: Selection, schema: Schema, x: FloatArray
) -> tuple[Features, FloatArray]:
    """A model's features and its training matrix, out of the whole data set's."""
    names = list(dict.fromkeys([*selection.predictors, *selection.carried]))
    if names != schema.names:
        position = {name: j for j, name in enumerate(schema.names)}
        chosen = [position[name] for name in names]
        schema, x = Schema(tuple(schema.columns[j] for j in chosen)), x[:, chosen]
    count, formula = len(selection.predictors), selection.formula
    terms = formula.fit(x[:, :count], schema.columns[:count]) if formula else None
    carried = tuple(names.index(name) for name in selection.carried)
    features = Features(schema, count, terms, carried, formula.text if formula else None)
    return features, features.matrix(x)


def _own_columns(columns: Any) -> list[Hashable]:
    if isinstance(columns, set | frozenset):
        raise ArgumentError("columns is a set, whose order varies from run to run. Pass a list.")
    names = list(columns) if np.iterable(columns) and not isinstance(columns, str) else [columns]
    if any(isinstance(name, bool | np.bool_) for name in names):
        raise ArgumentError("columns takes names, not True and False. Pass x.columns[mask].")
    return list(dict.fromkeys(names))


def _own_formula(text: str, table: RawTable) -> Formula:
    if not isinstance(text, str) or "~" not in text:
        raise ArgumentError(f'formula must be text such as "~ a + b", not {text!r}.')
    left, _, right = text.partition("~")
    shared = table.formula.text.partition("~")[0] if table.formula else str(table.y.name or "y")
    if left.strip() and "".join(left.split()).strip("`") != "".join(shared.split()).strip("`"):
        raise ArgumentError(
            f"The formula {text!r} names another outcome than {shared.strip()!r}. All members "
            f'share one outcome, so write "~{right}".'
        )
    return parse_formula(f"~{right}", table.candidates)
