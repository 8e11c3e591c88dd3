"""A recipe as it is written: its columns' roles, and its steps in order."""

import math
import re
import string
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypedDict, Unpack

import pandas as pd
from pandas.api.types import infer_dtype

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import choice, flag, number, positive, whole_number
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, UnknownArgumentError, listing
from pyensemble.data.formula import parse_formula
from pyensemble.data.preprocessing.steps import read_interval
from pyensemble.data.recipes.learning import RECIPE_STEPS
from pyensemble.data.recipes.prepared import (
    PreparedRecipe,
    describe_roles,
    step_line,
    variable_table,
)
from pyensemble.data.recipes.preparing import RecipeStep, prepare, unread_names
from pyensemble.data.recipes.selectors import (
    Kind,
    Selecting,
    Variable,
    all_predictors,
    read_selectors,
)
from pyensemble.data.schema import Schema, as_frame, kind_of, refuse_duplicate_names
from pyensemble.rng import Seed, as_stream

_ID_CHARACTERS = string.ascii_lowercase + string.ascii_uppercase + string.digits


class StepArguments(TypedDict, total=False):
    """What every step takes; see `Recipe`."""

    skip: bool
    id: str
    rng: Seed


@dataclass(frozen=True, eq=False, repr=False)
class Recipe(Displayed):
    """Preprocessing steps, made by `recipe`. Each `step_` method returns a longer recipe.

    A step takes column names and selectors, then its settings by keyword. With `skip=True` new
    rows pass it by. As in R, adding a step draws five random numbers for its name, from `rng` or
    the global stream, unless it is given an `id`.
    """

    variables: tuple[Variable, ...]
    steps: tuple[RecipeStep, ...] = ()
    data: pd.DataFrame | None = None

    def prep(
        self, training: TableLike | None = None, *, retain: bool = True, rng: Seed = None
    ) -> PreparedRecipe:
        """Estimate the steps from `training`, by default the recipe's own data.

        To keep held-out rows out of the estimates, pass the recipe itself to `train`.
        `retain=False` leaves the processed training rows out of the result.
        """
        frame = as_frame(self.data if training is None else training, "training")
        bound = self.for_table(frame)
        schema = Schema.infer(frame[bound.read_names()])
        x = schema.encode(frame, "The data")
        prepared, x = prepare(self.steps, bound.variables, schema, x, as_stream(rng))
        kept = prepared.decoded(x, frame.index) if flag("retain", retain) else None
        return replace(prepared, training=kept)

    def summary(self) -> pd.DataFrame:
        """The `variable`, `type` and `role` of each column that goes in."""
        return variable_table(self.variables)

    def for_table(self, frame: pd.DataFrame) -> Self:
        """The recipe for the types of this table's columns, without data or the steps' ids."""
        names = [variable.name for variable in self.variables]
        if absent := [name for name in names if name not in frame.columns]:
            raise DataError(f"The data lacks columns of the recipe: {listing(absent)}.")
        refuse_duplicate_names(frame, names, "The data")
        variables = tuple(replace(v, kind=_kind(frame[v.name])) for v in self.variables)
        return type(self)(variables, tuple(replace(step, id="") for step in self.steps))

    def read_names(self, role: str | None = None) -> list[Hashable]:
        """The columns that must be read: all but those that `step_rm` takes unused."""
        unread = unread_names(self.steps, self.variables)
        return [v.name for v in self.variables if v.name not in unread and role in (None, v.role)]

    def step_center(self, *columns: Selecting, **common: Unpack[StepArguments]) -> Self:
        """Subtract each column's mean."""
        return self._with("center", columns, common, center=True, factor=None)

    def step_scale(
        self, *columns: Selecting, factor: float = 1, **common: Unpack[StepArguments]
    ) -> Self:
        """Divide by `factor` times each column's standard deviation."""
        return self._with("scale", columns, common, center=False, factor=positive("factor", factor))

    def step_normalize(self, *columns: Selecting, **common: Unpack[StepArguments]) -> Self:
        """Centre and scale."""
        return self._with("normalize", columns, common, center=True, factor=1.0)

    def step_range(
        self,
        *columns: Selecting,
        min: float = 0,
        max: float = 1,
        clipping: bool = True,
        **common: Unpack[StepArguments],
    ) -> Self:
        """Map the training range to `min` and `max`; `clipping` holds new rows within them."""
        bounds = read_interval("(min, max)", (min, max))
        return self._with(
            "range", columns, common, bounds=bounds, clipping=flag("clipping", clipping)
        )

    def step_log(
        self,
        *columns: Selecting,
        base: float = math.e,
        offset: float = 0,
        signed: bool = False,
        **common: Unpack[StepArguments],
    ) -> Self:
        """The logarithm of the value plus `offset`; if `signed`, of its size, with its sign."""
        if positive("base", base) == 1 or (signed and offset):
            raise ArgumentError("step_log takes neither base=1, nor an offset with signed=True.")
        return self._with(
            "log",
            columns,
            common,
            base=float(base),
            offset=number("offset", offset),
            signed=flag("signed", signed),
        )

    def step_YeoJohnson(
        self,
        *columns: Selecting,
        limits: Sequence[float] = (-5, 5),
        num_unique: int = 5,
        **common: Unpack[StepArguments],
    ) -> Self:
        """The likeliest power within `limits`, for columns with `num_unique` values or more."""
        return self._with(
            "YeoJohnson",
            columns,
            common,
            limits=read_interval("limits", limits),
            num_unique=whole_number("num_unique", num_unique, 2),
        )

    def step_pca(
        self,
        *columns: Selecting,
        num_comp: int = 5,
        threshold: float | None = None,
        prefix: str = "PC",
        keep_original_cols: bool = False,
        **common: Unpack[StepArguments],
    ) -> Self:
        """Append `num_comp` principal components, or enough for a `threshold` share of variance.

        As in R, the columns are neither centred nor scaled: put `step_normalize` first.
        """
        return self._with(
            "pca",
            columns,
            common,
            num_comp=whole_number("num_comp", num_comp, 0),
            threshold=None if threshold is None else number("threshold", threshold, 0, 1),
            prefix=str(prefix),
            keep_original_cols=flag("keep_original_cols", keep_original_cols),
        )

    def step_rm(self, *columns: Selecting, **common: Unpack[StepArguments]) -> Self:
        """Remove columns. Those that no earlier step uses may hold anything, such as dates."""
        return self._with("rm", columns, common)

    def step_zv(self, *columns: Selecting, **common: Unpack[StepArguments]) -> Self:
        """Remove the columns that have at most one value."""
        return self._with("zv", columns, common)

    def step_nzv(
        self,
        *columns: Selecting,
        freq_cut: float = 95 / 5,
        unique_cut: float = 10,
        **common: Unpack[StepArguments],
    ) -> Self:
        """Remove the columns that `near_zero_var` flags."""
        return self._with(
            "nzv",
            columns,
            common,
            freq_cut=number("freq_cut", freq_cut, 0),
            unique_cut=number("unique_cut", unique_cut, 0, 100),
        )

    def step_corr(
        self,
        *columns: Selecting,
        threshold: float = 0.9,
        method: Literal["pearson", "spearman", "kendall"] = "pearson",
        **common: Unpack[StepArguments],
    ) -> Self:
        """Remove columns until no two correlate by more than `threshold`."""
        return self._with(
            "corr",
            columns,
            common,
            threshold=number("threshold", threshold, 0, 1),
            method=choice("method", method, ("pearson", "spearman", "kendall")),
        )

    def step_lincomb(self, *columns: Selecting, **common: Unpack[StepArguments]) -> Self:
        """Remove the columns that earlier ones determine exactly."""
        return self._with("lincomb", columns, common)

    def step_impute_mean(
        self, *columns: Selecting, trim: float = 0, **common: Unpack[StepArguments]
    ) -> Self:
        """Fill gaps with the mean, less a share `trim` at each end. Integer columns round it."""
        return self._with("impute_mean", columns, common, trim=number("trim", trim, 0, 0.5))

    def step_impute_median(self, *columns: Selecting, **common: Unpack[StepArguments]) -> Self:
        """Fill gaps with the median. Integer columns round it."""
        return self._with("impute_median", columns, common)

    def step_impute_mode(self, *columns: Selecting, **common: Unpack[StepArguments]) -> Self:
        """Fill gaps with the commonest level; a tie is settled at random."""
        return self._with("impute_mode", columns, common)

    def step_impute_knn(
        self,
        *columns: Selecting,
        neighbors: int = 5,
        impute_with: Selecting = None,
        **common: Unpack[StepArguments],
    ) -> Self:
        """Fill gaps of any type from the rows nearest by `impute_with`: by default, predictors."""
        readers = all_predictors() if impute_with is None else impute_with
        return self._with(
            "impute_knn",
            columns,
            common,
            neighbors=whole_number("neighbors", neighbors),
            impute_with=read_selectors([readers], self.variables),
        )

    def step_dummy(
        self,
        *columns: Selecting,
        one_hot: bool = False,
        keep_original_cols: bool = False,
        **common: Unpack[StepArguments],
    ) -> Self:
        """Append a 0/1 column for each level but the first; for ordered factors, polynomials."""
        return self._with(
            "dummy",
            columns,
            common,
            one_hot=flag("one_hot", one_hot),
            keep_original_cols=flag("keep_original_cols", keep_original_cols),
        )

    def step_other(
        self,
        *columns: Selecting,
        threshold: float = 0.05,
        other: str = "other",
        **common: Unpack[StepArguments],
    ) -> Self:
        """Pool the levels below `threshold`: a share of the rows, or from 1 on a count.

        If any level is pooled, labels that training lacked join it.
        """
        return self._with(
            "other", columns, common, threshold=number("threshold", threshold, 0), other=str(other)
        )

    def step_novel(
        self, *columns: Selecting, new_level: str = "new", **common: Unpack[StepArguments]
    ) -> Self:
        """Add a level for the labels that training lacked."""
        return self._with("novel", columns, common, new_level=str(new_level), for_missing=False)

    def step_unknown(
        self, *columns: Selecting, new_level: str = "unknown", **common: Unpack[StepArguments]
    ) -> Self:
        """Add a level for missing labels."""
        return self._with("unknown", columns, common, new_level=str(new_level), for_missing=True)

    def _with(
        self, name: str, columns: Iterable[Selecting], common: StepArguments, **settings: object
    ) -> Self:
        if strays := [key for key in common if key not in StepArguments.__annotations__]:
            raise UnknownArgumentError(
                f"step_{name} has no argument {listing(strays)}. See help(pe.Recipe.step_{name})."
            )
        selectors = read_selectors(columns, self.variables)
        skip, label = flag("skip", common.get("skip", False)), common.get("id")
        if label is None:
            drawn = as_stream(common.get("rng")).positions(len(_ID_CHARACTERS), 5, replace=True)
            label = f"{name}_{''.join(_ID_CHARACTERS[k] for k in drawn)}"
        step = RecipeStep(name, selectors, settings, skip, label)
        return replace(self, steps=(*self.steps, step))

    def _blocks(self) -> Sequence[Block]:
        lines = [
            step_line(RECIPE_STEPS[s.name].label, listing(s.selectors) or "none", s.skip)
            for s in self.steps
        ]
        return ["Recipe", describe_roles(self.variables), "\n".join(lines) or "No steps"]


def recipe(formula: str, data: TableLike) -> Recipe:
    """Start a recipe, as R's `recipe`. Add steps, then pass it to `train` in place of a formula.

    Parameters
    ----------
    formula : str
        Names the outcome and the predictors, with `+` and `.` only.
    data : DataFrame

    Examples
    --------
    >>> data = pd.DataFrame({"y": [1, 2, 3], "a": [1.0, None, 3.0], "g": ["u", "v", "u"]})
    >>> steps = pe.recipe("y ~ .", data).step_impute_mean("a").step_dummy(pe.all_nominal())
    >>> steps.prep().bake(data)
         a  y  g_v
    0  1.0  1  0.0
    1  2.0  2  1.0
    2  3.0  3  0.0
    """
    if not isinstance(formula, str):
        raise ArgumentError('recipe takes a formula and then its data: recipe("y ~ .", df).')
    if found := re.search(r"[-*:^/|(%]", re.sub("`[^`]*`", "", formula)):
        raise ArgumentError(
            f"A recipe's formula only lists columns, so {found[0]!r} has no place in {formula!r}. "
            "Remove columns with step_rm, transform them with steps such as step_log, and put "
            "unusual names in backticks."
        )
    frame = as_frame(data, "data")
    outcomes = list(parse_formula(formula, list(frame.columns)).response_names)
    # A formula lists its columns in the data's order, but a recipe keeps the order written.
    terms = filter(str.strip, re.findall("(?:`[^`]*`|[^+~`])+", formula))
    written = (
        n for term in terms for n in parse_formula(f"~{term}", list(frame.columns)).predictors
    )
    predictors = [name for name in dict.fromkeys(written) if name not in outcomes]
    refuse_duplicate_names(frame, [*predictors, *outcomes], "data")
    variables = (
        *(Variable(name, _kind(frame[name])) for name in predictors),
        *(Variable(name, _kind(frame[name]), "outcome") for name in outcomes),
    )
    return Recipe(variables, data=frame[[*predictors, *outcomes]].copy())


def prep(
    recipe: Recipe, training: TableLike | None = None, *, retain: bool = True, rng: Seed = None
) -> PreparedRecipe:
    """R's spelling of `Recipe.prep`: estimate a recipe's steps."""
    if not isinstance(recipe, Recipe):
        raise ArgumentError(f"prep takes what pe.recipe makes, not a {type(recipe).__name__}.")
    return recipe.prep(training, retain=retain, rng=rng)


def _kind(values: pd.Series) -> Kind:
    try:
        kind = kind_of(values, "")
    except DataError:  # Said again, with the column's name, if a step or a model needs it.
        return "other"
    if kind == "numbers":
        return "integer" if infer_dtype(values) == "integer" else "double"
    if kind == "labels":
        return "factor" if isinstance(values.dtype, pd.CategoricalDtype) else "text"
    return "logical"
