"""A formula resolved against a table's column names."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.core.magnitudes import safe_unit
from pyensemble.data.design import Column
from pyensemble.data.factors import from_codes
from pyensemble.data.formula.algebra import Expansion
from pyensemble.data.formula.evaluation import Variable, columns_read
from pyensemble.data.formula.model_frame import fit_frame
from pyensemble.data.formula.syntax import Node, deparse, parse
from pyensemble.data.formula.terms import Terms, fit_terms
from pyensemble.data.formula.values import Value
from pyensemble.data.schema import Schema, refuse_duplicate_names


@dataclass(frozen=True)
class Formula:
    """What a formula asks for, before it has seen any rows.

    Attributes
    ----------
    text : the formula as it was written.
    predictors : the data's columns that the terms read, in the data's order.
    response_names : the data's columns that the left side reads.
    left : the left side, or None.
    variables : the columns and expressions that the terms are made of.
    terms : positions in `variables`, in R's order.
    intercept : False after `- 1` or `+ 0`, which changes how the first factor is coded.
    mentioned : the `predictors`, and the columns that the formula names only to subtract them.
    whole_factors : whether each factor stays one column, as in R's model frame.
    """

    text: str
    predictors: list[Hashable]
    response_names: list[Hashable]
    left: Node | None
    variables: tuple[Node, ...]
    terms: tuple[tuple[int, ...], ...]
    intercept: bool
    mentioned: list[Hashable]
    whole_factors: bool = False

    @property
    def has_response(self) -> bool:
        return self.left is not None

    def response(self, frame: pd.DataFrame) -> pd.Series:
        """The left side's values, with the frame's index. A bare column is returned untouched."""
        if self.left is None:
            raise ArgumentError(
                f"The formula {self.text!r} has no outcome. Name one before the '~'."
            )
        absent = [name for name in self.response_names if name not in frame.columns]
        if absent:
            raise DataError(f"The data lacks {listing(absent)}, which the outcome needs.")
        refuse_duplicate_names(frame, self.response_names, "The data")
        if self.left.kind == "name":
            return frame[self.response_names[0]]
        schema = Schema.infer(frame[self.response_names])
        (variable,) = _bound([self.left], schema.columns)
        value = variable.evaluate(schema.encode(frame, "The data"))
        return pd.Series(_as_array(value), index=frame.index, name=deparse(self.left))

    def fit(self, x: FloatArray, columns: tuple[Column, ...], *, contrasts: bool = True) -> Terms:
        """Learn the terms from encoded rows, whose `columns` include the `predictors`."""
        variables = _bound(self.variables, columns)
        if self.whole_factors:
            return fit_frame([variables[v] for (v,) in self.terms], x)
        terms = fit_terms(variables, self.terms, x, intercept=self.intercept, contrasts=contrasts)
        _warn_of_underflow(terms, x, columns)
        return terms


def parse_formula(text: str, names: Sequence[Hashable]) -> Formula:
    """Read an R formula about a table with these column names, which are matched as text."""
    if not isinstance(text, str):
        raise ArgumentError(f"A formula is text such as 'y ~ .', not a {type(text).__name__}.")
    left, right = parse(text)
    counts = Counter(str(name) for name in names)
    outcome = set() if left is None else set(columns_read(_checked_outcome(left), counts))
    expansion = Expansion(left, right, [name for name in counts if name not in outcome])
    nodes = list(expansion.variables)
    reads = [columns_read(node, counts) for node in nodes]
    terms = _usable_terms(expansion, left, text)
    _warn_of_bare_numbers(expansion.bare_numbers & counts.keys())
    renumbered = {v: new for new, v in enumerate(sorted({v for term in terms for v in term}))}
    used = {name for v in renumbered for name in reads[v]}
    mentioned = used | ({name for own in reads for name in own} - outcome)
    repeated = [name for name in counts if counts[name] > 1 and (name in used or name in outcome)]
    if repeated:
        raise DataError(
            f"The data has duplicate column names: {listing(repeated)}. Rename or drop the copies."
        )
    return Formula(
        text=text,
        predictors=[name for name in names if str(name) in used],
        response_names=[name for name in names if str(name) in outcome],
        left=left,
        variables=tuple(nodes[v] for v in renumbered),
        terms=tuple(tuple(renumbered[v] for v in term) for term in terms),
        intercept=expansion.intercept,
        mentioned=[name for name in names if str(name) in mentioned],
    )


def _checked_outcome(left: Node) -> Node:
    if left.kind in ("number", "text"):
        raise ArgumentError(
            f"The formula's outcome is the constant {deparse(left)}. A column of that name needs "
            f"backticks: `{left.text}`."
        )
    return left


def _usable_terms(expansion: Expansion, left: Node | None, text: str) -> list[tuple[int, ...]]:
    terms = expansion.terms
    if left is not None and (0,) in terms:
        warn(f"The outcome {deparse(left)} is also on the formula's right, where it is dropped.")
        terms = [term for term in terms if term != (0,)]
    if not terms:
        raise ArgumentError(
            f"The formula {text[:80]!r} leaves no predictors. Name at least one after the '~' "
            "(in backticks, if its name is a number)."
        )
    return terms


def _warn_of_bare_numbers(ambiguous: set[str]) -> None:
    for name in sorted(ambiguous):
        warn(f"In a formula {name} refers to the intercept. For the column {name}, write `{name}`.")


def _warn_of_underflow(terms: Terms, x: FloatArray, columns: tuple[Column, ...]) -> None:
    """Powers and products of tiny values round to 0, and R says nothing."""
    tiny = [str(columns[j].name) for j in np.flatnonzero(safe_unit(x) < 1)]
    if not tiny:
        return
    zeros = [str(terms.columns[j].name) for j in np.flatnonzero(~terms.transform(x).any(axis=0))]
    if lost := [made for made in zeros if any(name in made for name in tiny)]:
        warn(
            f"{listing(lost)} in the formula is 0 in every row, and the values of {listing(tiny)} "
            "are so small that their products round to 0. Rescale them."
        )


def _bound(nodes: Sequence[Node], columns: tuple[Column, ...]) -> list[Variable]:
    position = {str(column.name): j for j, column in enumerate(columns)}
    variables = []
    for node in nodes:
        own = {name: position[name] for name in columns_read(node, position)}
        variables.append(Variable(node, own, {name: columns[j] for name, j in own.items()}))
        variables[-1].warn_of_unknown_levels()
    return variables


def _as_array(value: Value) -> object:
    if value.kind == "matrix":
        raise ArgumentError("The formula's outcome must be one column, but it has several.")
    if value.is_labels:
        return from_codes(value.data, value.levels, value.kind == "ordered")
    if value.kind == "number":
        return value.data
    missing = np.isnan(value.data)
    return pd.arrays.BooleanArray(value.data == 1, missing) if missing.any() else value.data == 1
