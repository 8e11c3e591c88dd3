"""A recipe whose steps have been estimated, as plain records that can be replayed on any rows."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike
from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, listing, warn
from pyensemble.data.design import Column
from pyensemble.data.recipes.gower import GowerImpute
from pyensemble.data.recipes.learning import RECIPE_STEPS, Operation
from pyensemble.data.recipes.operations import UNSEEN, Logarithm, Recode
from pyensemble.data.recipes.selectors import Variable
from pyensemble.data.schema import Schema, as_frame, new_level_rows, without_new_levels
from pyensemble.rng import RandomStream, Seed, as_stream


@dataclass(frozen=True, eq=False)
class FittedStep:
    """One step of a prepared recipe.

    Attributes
    ----------
    name : R's name for it, without "step_".
    acts_on : the columns that it changes, or for a filter those that it removes.
    operations : its estimates, applied in turn; their positions count among `inputs`.
    inputs : the columns that reach it.
    skip : whether new rows pass it by.
    """

    name: str
    acts_on: tuple[Hashable, ...]
    operations: tuple[Operation, ...]
    inputs: tuple[Hashable, ...]
    skip: bool = False

    def run(self, x: FloatArray, stream: RandomStream) -> FloatArray:
        """The rows after this step. `x` may be overwritten."""
        with np.errstate(all="ignore"):
            for operation in self.operations:
                if isinstance(operation, GowerImpute):
                    x = operation.fill(x, stream)
                elif isinstance(operation, Logarithm):
                    x = self._logged(operation, x)
                else:
                    x = operation.apply(x)
        return x

    def _logged(self, operation: Logarithm, x: FloatArray) -> FloatArray:
        finite = np.isfinite(x)
        x = operation.apply(x)
        if len(broken := np.flatnonzero((finite & ~np.isfinite(x)).any(axis=0))):
            warn(
                f"step_log met zero or negative values in {listing(self.inputs[j] for j in broken)}"
                ", which have no logarithm. Give it an offset, or use step_YeoJohnson."
            )
        return x


@dataclass(frozen=True, eq=False, repr=False)
class PreparedRecipe(Displayed):
    """A recipe that `prep` has estimated.

    Attributes
    ----------
    steps : tuple of FittedStep
    n_rows : int
        How many rows they were estimated from.
    schema : Schema
        The columns that are read.
    """

    schema: Schema
    opening: tuple[Recode, ...]  # Takes from text columns the levels that these rows lacked.
    steps: tuple[FittedStep, ...]
    columns: tuple[Column, ...]
    variables: tuple[Variable, ...]
    outcomes: tuple[Hashable, ...]
    n_rows: int
    training: pd.DataFrame | None = None

    def bake(self, new_data: TableLike | None, *, rng: Seed = None) -> pd.DataFrame:
        """The processed rows, with `new_data`'s index; for None, the training rows.

        The outcome may be absent. A label that training lacked, and that no `step_novel` or
        `step_other` places, becomes missing with a warning.
        """
        if new_data is None:
            return self.juice()
        frame = as_frame(new_data, "new_data")
        absent = [name for name in self.outcomes if name not in frame.columns]
        frame = frame.copy(deep=False)
        for name in absent:
            frame[name] = np.nan
        x = self.schema.encode(without_new_levels(frame, self.schema.columns), "new_data")
        for j, column in enumerate(self.schema.columns):
            is_new = new_level_rows(frame, column)
            x[is_new, j] = UNSEEN
            if is_new.any() and column.name not in self.takes_new_levels:
                warn(
                    f"Column {column.name!r} has levels that training did not, in {is_new.sum()} "
                    f"of {len(x)} rows: {listing(frame[column.name][is_new].unique())}. They are "
                    "now missing; step_novel would give them a level."
                )
        baked = self.decoded(self.process(x, as_stream(rng)), frame.index)
        return baked.drop(columns=absent, errors="ignore")

    def juice(self) -> pd.DataFrame:
        """The processed training rows. Unlike `bake`, this includes the steps with `skip=True`."""
        if self.training is None:
            raise ArgumentError("This recipe did not keep its training rows. Pass them to bake.")
        return self.training.copy()

    def summary(self) -> pd.DataFrame:
        """The `variable`, `type` and `role` of each column that comes out."""
        return variable_table(self.variables)

    def process(self, x: FloatArray, stream: RandomStream) -> FloatArray:
        """Rows in `schema`'s columns, after the steps. `x` may be overwritten."""
        for recode in self.opening:
            x = recode.apply(x)
        for step in self.steps:
            x = x if step.skip else step.run(x, stream)
        for j, column in enumerate(self.columns):
            if column.levels is not None:
                x[x[:, j] == UNSEEN, j] = np.nan
        return x

    def decoded(self, x: FloatArray, index: pd.Index) -> pd.DataFrame:
        """Processed rows as a frame, in which integers and True/False are such again."""
        frame = Schema(self.columns).decode(x).set_axis(index)
        for j, variable in enumerate(self.variables):
            gaps = np.isnan(x[:, j])
            if variable.kind == "logical":
                frame.isetitem(j, frame.iloc[:, j].astype("boolean" if gaps.any() else bool).array)
            elif variable.kind == "integer" and not (x[~gaps, j] % 1).any():
                frame.isetitem(j, frame.iloc[:, j].astype("Int64" if gaps.any() else "int64").array)
        return frame

    @cached_property
    def takes_new_levels(self) -> frozenset[Hashable]:
        """The columns whose new labels get a level, or go with the column, before any dummy."""
        fate: dict[Hashable, bool] = {}
        for step in self.steps:
            places = step.name in ("novel", "other") or RECIPE_STEPS[step.name].removes
            if places or step.name == "dummy":
                fate = dict.fromkeys(step.acts_on, places) | fate
        return frozenset(name for name, is_placed in fate.items() if is_placed)

    def _blocks(self) -> Sequence[Block]:
        lines = []
        for step in self.steps:
            kind = RECIPE_STEPS[step.name]
            verb = " removed" if kind.removes and step.name != "rm" else ""
            lines.append(step_line(kind.label + verb, listing(step.acts_on) or "none", step.skip))
        sizes = f"Estimated from {self.n_rows} rows; gives {describe_roles(self.variables)}"
        return ["Prepared recipe", sizes, "\n".join(lines) or "No steps"]


def step_line(label: str, columns: str, skip: bool) -> str:
    return f"{label}: {columns}{' (not for new rows)' if skip else ''}"


def describe_roles(variables: Sequence[Variable]) -> str:
    counts = Counter(variable.role for variable in variables)
    return " and ".join(f"{n} {role}{'' if n == 1 else 's'}" for role, n in counts.items())


def variable_table(variables: Sequence[Variable]) -> pd.DataFrame:
    rows = [(variable.name, variable.kind, variable.role) for variable in variables]
    return pd.DataFrame(rows, columns=["variable", "type", "role"])


def bake(prepared: PreparedRecipe, new_data: TableLike | None, *, rng: Seed = None) -> pd.DataFrame:
    """R's spelling of `PreparedRecipe.bake`: process rows by a prepared recipe."""
    return _require_prepared(prepared).bake(new_data, rng=rng)


def juice(prepared: PreparedRecipe) -> pd.DataFrame:
    """R's spelling of `PreparedRecipe.juice`: a prepared recipe's processed training rows."""
    return _require_prepared(prepared).juice()


def _require_prepared(given: object) -> PreparedRecipe:
    if not isinstance(given, PreparedRecipe):
        raise ArgumentError(
            f"This takes a prepared recipe, not a {type(given).__name__}. Call prep on it first."
        )
    return given
