"""A formula's columns as a table, for scripts that build their predictors by hand."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd

from pyensemble.core import arguments
from pyensemble.core.aliases import TableLike
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.contrasts import level_text
from pyensemble.data.formula.parsed import Formula, parse_formula
from pyensemble.data.formula.terms import Terms
from pyensemble.data.schema import Schema, as_frame


@dataclass(frozen=True, repr=False)
class DummyVars(Displayed):
    """An encoding learned by `dummy_vars`.

    Attributes
    ----------
    formula : the formula's text.
    names : the columns that `predict` returns.
    """

    formula: str
    names: list[Hashable]
    schema: Schema
    terms: Terms

    def predict(self, newdata: TableLike) -> pd.DataFrame:
        """The encoded rows, with `newdata`'s index. Missing values stay missing."""
        frame = as_frame(newdata, "newdata")
        matrix = self.terms.transform(self.schema.encode(frame))
        return pd.DataFrame(matrix, index=frame.index, columns=self.names)

    def _blocks(self) -> Sequence[Block]:
        return [
            f"Dummy variables for {self.formula}",
            f"{len(self.schema.columns)} columns become {len(self.names)}: {listing(self.names)}",
        ]


def model_matrix(formula: str, data: TableLike) -> pd.DataFrame:
    """R's `model.matrix`: the columns that a formula makes of a table.

    Parameters
    ----------
    formula : str
        An R formula, with or without an outcome.
    data : DataFrame

    Returns
    -------
    DataFrame
        With `data`'s index and, as in R, a first column "(Intercept)" unless the formula removes
        it; `train` uses the other columns. Rows with missing values are kept, though R drops them.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, 2, 3], "g": ["a", "b", "b"]})
    >>> pe.model_matrix("~ g + I(x^2)", data)
       (Intercept)   gb  I(x^2)
    0          1.0  0.0     1.0
    1          1.0  1.0     4.0
    2          1.0  1.0     9.0
    """
    frame = as_frame(data, "data")
    parsed, schema, terms = _fit(formula, frame, contrasts=True)
    names = [column.name for column in terms.columns]
    matrix = DummyVars(formula, names, schema, terms).predict(frame)
    if parsed.intercept:
        matrix.insert(0, "(Intercept)", 1.0)
    return matrix


def dummy_vars(
    formula: str, data: TableLike, *, sep: str = ".", full_rank: bool = False
) -> DummyVars:
    """caret's `dummyVars`: learn an encoding with an indicator for each level of each factor.

    Parameters
    ----------
    formula : str
        An R formula, with or without an outcome. Ordered factors get polynomial contrasts.
    data : DataFrame
    sep : str
        Goes between a Categorical's name and its level. As in caret, text columns, True/False
        columns and interactions are named without it.
    full_rank : bool
        Leave out each factor's first level, as `model_matrix` does.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, 2], "g": pd.Categorical(["a", "b"])})
    >>> pe.dummy_vars("~ .", data).predict(data)
         x  g.a  g.b
    0  1.0  1.0  0.0
    1  2.0  0.0  1.0
    """
    if not isinstance(sep, str):
        raise ArgumentError(f"sep must be text, such as '.' or '', not {sep!r}.")
    frame = as_frame(data, "data")
    _, schema, terms = _fit(formula, frame, contrasts=arguments.flag("full_rank", full_rank))
    separated: dict[Hashable, Hashable] = {
        f"{column.name}{level}": f"{column.name}{sep}{level}"
        for column in schema.columns
        if isinstance(frame[column.name].dtype, pd.CategoricalDtype)
        for level in map(level_text, column.levels or ())
        if f"{column.name}{level}" not in frame.columns
    }
    names = [separated.get(column.name, column.name) for column in terms.columns]
    return DummyVars(formula, names, schema, terms)


def _fit(formula: str, frame: pd.DataFrame, contrasts: bool) -> tuple[Formula, Schema, Terms]:
    parsed = parse_formula(formula, list(frame.columns))
    schema = Schema.infer(frame[parsed.predictors])
    terms = parsed.fit(schema.encode(frame, "data"), schema.columns, contrasts=contrasts)
    return parsed, schema, terms
