"""The training rows, checked once and shared by every model fitted to them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError, collected_warnings, warn
from pyensemble.data.design import Column
from pyensemble.data.formula import Formula, parse_formula
from pyensemble.data.outcome import Outcome, per_row, read_groups, read_weights, training_outcome
from pyensemble.data.recipes.prepared import PreparedRecipe
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.data.recipes.training import modelled_outcome
from pyensemble.data.schema import Schema, as_frame, refuse_duplicate_names, without_new_levels

NA_ADVICE = (
    'Drop those rows with na_action="omit", or fill them in with pre_process="medianImpute" or '
    '"knnImpute".'
)
_TOO_MANY_FOR_CHANCE = 20


class RawTable(NamedTuple):
    """The user's input, with the outcome set apart but nothing checked or encoded yet."""

    frame: pd.DataFrame
    y: pd.Series
    formula: Formula | None
    has_index: bool
    recipe: Recipe | None = None

    @property
    def candidates(self) -> list[Hashable]:
        """The columns that may serve as predictors."""
        response = self.formula.response_names if self.formula else []
        return [name for name in self.frame.columns if name not in response]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Training rows. `x` holds `schema`'s columns, or is None if the predictors were not kept."""

    index: pd.Index
    outcome: Outcome
    schema: Schema
    x: FloatArray | None
    weights: FloatArray | None = None
    groups: IntArray | None = None
    outcome_name: Hashable = None

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} rows and {len(self.schema.columns)} columns>"

    def observed(self) -> pd.Series:
        """The outcome, as numbers or a Categorical."""
        return self.outcome.as_series(self.index, self.outcome_name)

    def frame(self) -> pd.DataFrame | None:
        """The predictors that any model uses, if they were kept."""
        return None if self.x is None else self.schema.decode(self.x).set_axis(self.index)

    def resembles(self, frame: pd.DataFrame) -> bool:
        """Whether the rows of `frame` are mostly these, as far as the kept predictors tell."""
        if self.x is None or not set(self.schema.names) <= set(frame.columns):
            return False
        with collected_warnings():  # Predicting these rows gives any that are due.
            encoded = self.schema.encode(without_new_levels(frame, self.schema.columns))
        known, new = (
            pd.util.hash_pandas_object(pd.DataFrame(x), index=False) for x in (self.x, encoded)
        )
        # Coarse data repeats rows by chance, so there only an exact copy counts.
        seen = new.isin(known).mean() > 0.5 and known.nunique() > 0.9 * len(known)
        return bool(seen or new.equals(known))


def read_table(x: Any, y: Any, data: Any) -> RawTable:
    """A formula or recipe with its data (by keyword, or second as in R), or x and the outcome."""
    if isinstance(x, PreparedRecipe):
        raise ArgumentError(
            "Pass the recipe as it was before prep: it is estimated anew within each resample."
        )
    if isinstance(x, Recipe):
        if (y is None) == (data is None) or isinstance(y, pd.Series):
            raise ArgumentError("A recipe names its own outcome: pass data=, but not y.")
        frame = as_frame(y if data is None else data, "data")
        recipe = x.for_table(frame)
        y = modelled_outcome(recipe, frame)
        return RawTable(frame.drop(columns=[y.name]), y, None, True, recipe)
    if isinstance(x, str):
        if data is not None and y is not None:
            raise ArgumentError("A formula names its own outcome: pass data=, but not y.")
        given = y if data is None else data
        if given is None or isinstance(given, pd.Series):
            raise ArgumentError(f"The formula {x!r} needs its DataFrame: pass data=.")
        frame = as_frame(given, "data")
        formula = parse_formula(x, list(frame.columns))
        if not formula.has_response:
            raise ArgumentError(f"The formula {x!r} needs an outcome before the ~.")
        refuse_duplicate_names(frame, [*formula.response_names, *formula.predictors], "data")
        return RawTable(frame, formula.response(frame), formula, True)
    if data is not None or y is None or isinstance(y, str):
        raise ArgumentError(
            'Pass either predictors and an outcome, as in (x, y), or a formula such as ("y ~ .", '
            "data=df)."
        )
    frame, has_index = as_frame(x, "x"), isinstance(x, pd.DataFrame | pd.Series)
    if not has_index and isinstance(y, pd.Series | pd.DataFrame) and len(y) == len(frame):
        frame, has_index = frame.set_axis(y.index), True
    return RawTable(frame, per_row(y, frame.index, "y", has_index), None, has_index)


def read_dataset(
    table: RawTable, used: Sequence[Hashable], weights: Any, groups: Any, na_action: str
) -> tuple[Dataset, IntArray]:
    """Check and encode the `used` columns. Also returns the positions of the rows that stay."""
    choice("na_action", na_action, ("pass", "fail", "omit", "exclude"))
    wanted = set(used)
    frame = table.frame.loc[:, [name in wanted for name in table.frame.columns]]
    extras = {
        name: per_row(values, frame.index, name, table.has_index)
        for name, values in (("weights", weights), ("groups", groups))
        if values is not None
    }
    outcome_name = "y" if table.y.name is None else table.y.name
    kept = _rows_to_keep(frame, [(outcome_name, table.y), *extras.items()], na_action)
    if len(kept) < 2:
        raise DataError(f"Training needs at least two rows, but there are {len(kept)}.")
    frame, y = frame.iloc[kept], table.y.iloc[kept]
    outcome = training_outcome(y, "y" if y.name in (None, "y") else f"The outcome y ({y.name!r})")
    schema = Schema.infer(frame)
    x = schema.encode(frame, "The data")
    if table.formula is None:
        _warn_if_outcome_is_a_predictor(frame, y)
    if na_action == "fail" and (found := missing_counts(x, schema.columns)):
        raise DataError(f"The data has missing values in {found}. {NA_ADVICE}")
    case_weights = read_weights(extras["weights"].iloc[kept]) if "weights" in extras else None
    codes = read_groups(extras["groups"].iloc[kept]) if "groups" in extras else None
    return Dataset(frame.index, outcome, schema, x, case_weights, codes, y.name), kept


def missing_counts(x: FloatArray, columns: Sequence[Column], among: BoolArray | None = None) -> str:
    """The columns that have missing values, each with its count; empty if there are none."""
    counts = np.isnan(x).sum(axis=0) * (1 if among is None else among)
    return _counted([column.name for column in columns], counts)


def _counted(names: Sequence[Hashable], counts: IntArray) -> str:
    found = [f"{name!r} ({count})" for name, count in zip(names, counts, strict=True) if count]
    rest = f" and {len(found) - 8} more columns" if len(found) > 8 else ""
    return ", ".join(found[:8]) + rest


def _rows_to_keep(
    frame: pd.DataFrame, others: Sequence[tuple[Hashable, pd.Series]], na_action: str
) -> IntArray:
    if na_action not in ("omit", "exclude"):
        return np.arange(len(frame))
    gaps = np.column_stack([frame.isna(), *(values.isna() for _, values in others)])
    incomplete = gaps.any(axis=1)
    if incomplete.any():
        names = [*frame.columns, *(name for name, _ in others)]
        warn(
            f'na_action="{na_action}" dropped {incomplete.sum()} of {len(frame)} rows, for every '
            f"model. Values were missing in {_counted(names, gaps.sum(axis=0))}."
        )
    return np.flatnonzero(~incomplete)


def _warn_if_outcome_is_a_predictor(frame: pd.DataFrame, y: pd.Series) -> None:
    for j in _suspects(frame, y):
        if np.array_equal(_as_objects(frame.iloc[:, j]), _as_objects(y)):
            warn(
                f"x still holds the outcome, {frame.columns[j]!r}, so models will seem perfect. "
                "Drop that column from x."
            )


def _suspects(frame: pd.DataFrame, y: pd.Series) -> list[int]:
    """The columns that the outcome may have been copied from."""
    if y.name is not None:
        return [j for j, name in enumerate(frame.columns) if name == y.name]
    if len(y) < _TOO_MANY_FOR_CHANCE:
        return []
    rows = np.linspace(0, len(y) - 1, 10 * _TOO_MANY_FOR_CHANCE).astype(np.int64)
    alike = (_as_objects(frame.iloc[rows]) == _as_objects(y.iloc[rows])[:, None]).all(axis=0)
    # A member of a stack may well give probabilities of exactly 0 and 1 to labels 0 and 1.
    labels = isinstance(y.dtype, pd.CategoricalDtype)
    kinds = [dtype.kind for dtype in frame.dtypes]
    return [j for j, kind in enumerate(kinds) if alike[j] and not (labels and kind == "f")]


def _as_objects(values: pd.Series | pd.DataFrame) -> NDArray[np.object_]:
    return np.where(values.isna(), np.array(None), values.to_numpy(dtype=object))
