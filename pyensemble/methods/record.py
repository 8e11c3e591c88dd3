"""The record that tells the tuning loop everything about one method."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.design import Design, Task
from pyensemble.data.schema import Schema
from pyensemble.rng import RandomStream

Candidate = dict[str, Any]
"""One row of a tuning grid: a value for each of the method's parameters."""

NewLevels = Mapping[Hashable, tuple[Hashable, ...]]
"""By factor, the levels that new rows have and training lacked."""

ALL_TASKS: tuple[Task, ...] = ("regression", "binary", "multiclass")
CLASS_TASKS: tuple[Task, ...] = ("binary", "multiclass")


class Context(NamedTuple):
    """What a method's functions may consult besides the data.

    Attributes
    ----------
    rng : the stream to draw from, exactly as R would at that point.
    arguments : the user's extra arguments, such as `ntree`, under their snake_case names.
    class_probs : whether the control asks for class probabilities.
    final : whether this is the model that will be kept, rather than a resample's.
    new_levels : for a fitted model whose `takes_new_levels` is true, the labels of the codes that
        lie past a factor's own levels.
    """

    rng: RandomStream
    arguments: Mapping[str, Any]
    class_probs: bool = False
    final: bool = False
    new_levels: NewLevels = {}  # noqa: RUF012 (a Mapping, which nobody writes to)


class Prediction(NamedTuple):
    """One candidate's predictions: numbers, or class positions with their probabilities."""

    values: NDArray[Any] | None
    probabilities: FloatArray | None = None


class Wanted(NamedTuple):
    """Which of R's two prediction calls to replay. Where both are, the values come first."""

    values: bool
    probabilities: bool


class FitGroup(NamedTuple):
    """One fit, with its own seed, and the grid rows that it predicts for (caret's submodels)."""

    fitted: Candidate
    rows: Sequence[int]


@dataclass(frozen=True)
class Parity:
    """How closely a method matches R, as measured. The tests, bridge and docs all read this.

    Attributes
    ----------
    grade : "identical" (within 1e-9), "numerical" (within `tolerance`), "statistical" (within R's
        own spread between seeds), "described" (follows R's published description, but is not
        tested against live R), or "none" for a method that has no counterpart in R.
    tolerance : the largest gap in a probability or prediction.
    same_draws : whether the random stream ends where R's does, so that later models match too.
    note : conditions and exceptions, in a sentence or two.
    """

    grade: Literal["identical", "numerical", "statistical", "described", "none"] = "none"
    tolerance: float = 1e-9
    same_draws: bool = True
    note: str = ""


def with_new_levels(schema: Schema, new_levels: NewLevels) -> Schema:
    """`schema` with the new levels after each factor's own, whose codes thus stay as they are."""
    if not new_levels:
        return schema
    columns = (
        replace(c, levels=(*c.levels, *new_levels.get(c.name, ()))) if c.levels else c
        for c in schema.columns
    )
    return Schema(tuple(columns))


def single_candidate(design: Design, length: int, context: Context) -> list[Candidate]:
    """The grid of a method that has nothing to tune."""
    return [{}]


def one_fit_each(grid: Sequence[Candidate]) -> list[FitGroup]:
    """The fits of a method without submodels."""
    return [FitGroup(candidate, [row]) for row, candidate in enumerate(grid)]


def likeliest_classes(probabilities: FloatArray) -> IntArray:
    """The first of each row's most probable classes; -1 where a probability is NaN."""
    return np.where(np.isnan(probabilities).any(axis=1), -1, probabilities.argmax(axis=1))


def most_probable(probabilities: FloatArray) -> Prediction:
    """The prediction that these probabilities imply."""
    return Prediction(likeliest_classes(probabilities), probabilities)


def class_codes(positions: IntArray, present: IntArray) -> IntArray:
    """Positions among the `present` classes as positions among all; -1 stays missing."""
    return np.where(positions < 0, -1, present[positions])


def predict_learner(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    """The predictions of a learner that has no submodels and draws nothing."""
    if not hasattr(model, "classes_"):
        return [Prediction(model.values(x))]
    return [most_probable(model.probabilities(x))]


Grid = Callable[[Design, int, Context], list[Candidate]]
Predict = Callable[[Any, FloatArray, Sequence[Candidate], Wanted, Context], list[Prediction]]
Fitter = Callable[[Design, Candidate, Context], Any]
Check = Callable[[Design, Mapping[str, Any]], None]


@dataclass(frozen=True)
class DirectCall:
    """How R's own function, such as `randomForest(...)`, differs from caret's wrapper of it.

    `pyensemble.fit` makes one candidate from `defaults` and the tuning parameters that the user
    names. All other arguments arrive in `context.arguments`, and `context.class_probs` is False.

    Attributes
    ----------
    names : R's names for the function. The method's own name always works too.
    defaults : the function's value for each tuning parameter, or `defaults(design, arguments)`
        that returns them. A parameter without a default must be given.
    arguments : the arguments that it takes besides the method's own.
    renamed : R's arguments, in snake_case, that have another name here: {"cost": "C"}.
    fit, predict, check : replace the method's, where the draws or the rules differ.
    whole_factors : whether a formula's factors reach the learner whole, not as dummies.
    drops_unused_levels : whether a factor loses the levels that no training row has.
    drops_intercept : whether a formula is coded as under `- 1`. An argument "factor_columns" then
        tells which columns code a factor.
    needs_intercept : whether `- 1` is refused, because R would drop the intercept and ours cannot.
        Otherwise it sets the argument "intercept", if there is one, to False.
    drops_empty_rows : whether, under "pass", it drops the rows that lack every predictor.
    without_newdata : `(model, wanted, context)` returns a `Prediction` for the training rows, if
        R's `predict` without new rows gives something else than with them, such as out-of-bag ones.
    na_action : what the function does with incomplete rows by default. Under "pass", rows without
        an outcome are still dropped.
    types : for R's values of `predict(type=)`, either "raw" or "prob", or a function
        `(model, x, context, **options)` that returns an array or a DataFrame with a row for each
        row of `x`. Its keywords, such as `s` or `n_trees`, become those of `predict`. An entry
        "raw" or "prob" is used when such options are given, and "raw" returns class positions.
    """

    names: tuple[str, ...] = ()
    defaults: Mapping[str, Any] | Callable[[Design, Mapping[str, Any]], Candidate] = field(
        default_factory=dict
    )
    arguments: frozenset[str] = frozenset()
    renamed: Mapping[str, str] = field(default_factory=dict)
    fit: Fitter | None = None
    predict: Predict | None = None
    check: Check | None = None
    whole_factors: bool = False
    drops_unused_levels: bool = False
    drops_intercept: bool = False
    needs_intercept: bool = False
    drops_empty_rows: bool = False
    without_newdata: Callable[[Any, Wanted, Context], Prediction] | None = None
    na_action: Literal["omit", "fail", "pass"] = "omit"
    types: Mapping[str, Literal["raw", "prob"] | Callable[..., Any]] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Method:
    """A way of fitting models, described as data. See `register_method` for an example.

    Attributes
    ----------
    name, label : the name that users pass, and a description in a few words.
    fit : `fit(design, candidate, context)` returns a fitted model.
    predict : `predict(model, x, candidates, wanted, context)` returns a `Prediction` for each of
        the candidates that the model's `FitGroup` covers.
    tasks : those of "regression", "binary" and "multiclass" that it can do.
    parameters : the tuning parameters' snake_case names, in the order of caret's tables.
    optional_parameters : further parameters, tuned only when the user's grid names them.
    grid, random_grid : `grid(design, tune_length, context)` returns the candidates.
    fit_groups : splits a grid into fits, in the order in which caret hands out seeds.
    simplest_first : the parameters to sort candidates by, a leading "-" meaning descending; or a
        function from a candidate to its sort key. Among equal scores the first wins.
    arguments : the names of the extra arguments that it accepts.
    check : `check(design, arguments)` refuses, before any fit, what can never work.
    importance : `importance(model, candidate, design)` returns unscaled importances, with a row per
        predictor and one column or a column per class; None if caret has no model-specific measure.
    takes_factors : whether factors arrive whole; otherwise they arrive as contrast columns.
    takes_missing, takes_weights : whether NaN predictors and case weights may arrive.
    takes_empty_classes : whether classes without rows may arrive; otherwise they are left out of
        the design and given probability zero afterwards.
    has_probabilities : whether a classifier can predict probabilities.
    runs_in : "threads" if fits release the GIL, "processes" if they hold it, "caller" if they must
        stay in the calling thread.
    combines_members : whether, as a meta-learner, it weighs the members' predictions directly, and
        so needs every class's column of Z, member by member.
    keeps_columns : `keeps_columns(user_grid)` names raw columns of the data that it needs. They
        arrive last in the design, marked `carried`, untouched by formula and preprocessing.
    sorts_text : whether caret, once it has submodels, lists the grid's text alphabetically.
    made_from : for a method built at run time, its factory's name and arguments, for saved files.
    direct : R's own function, which `fit` follows; or several, where packages share a method.
    out_of_bag : `out_of_bag(model, design, context)` returns the scores that "oob" tunes by.
    """

    name: str
    label: str
    fit: Fitter
    predict: Predict = predict_learner
    tasks: tuple[Task, ...] = ALL_TASKS
    parameters: tuple[str, ...] = ()
    optional_parameters: frozenset[str] = frozenset()
    grid: Grid = single_candidate
    random_grid: Grid | None = None
    fit_groups: Callable[[Sequence[Candidate]], list[FitGroup]] = one_fit_each
    simplest_first: tuple[str, ...] | Callable[[Candidate], Any] = ()
    arguments: frozenset[str] = frozenset()
    check: Check | None = None
    importance: Callable[[Any, Candidate, Design], FloatArray | None] | None = None
    takes_factors: bool = False
    takes_missing: bool = False
    takes_weights: bool = False
    takes_empty_classes: bool = False
    has_probabilities: bool = True
    runs_in: Literal["threads", "processes", "caller"] = "processes"
    combines_members: bool = False
    keeps_columns: Callable[[Sequence[Candidate] | None], Sequence[Hashable]] | None = None
    parity: Parity = field(default_factory=Parity)
    made_from: tuple[str, Mapping[Hashable, Any]] | None = None
    direct: DirectCall | tuple[DirectCall, ...] = field(default_factory=DirectCall)
    out_of_bag: Callable[[Any, Design, Context], Mapping[str, float]] | None = None

    @property
    def direct_calls(self) -> tuple[DirectCall, ...]:
        return self.direct if isinstance(self.direct, tuple) else (self.direct,)

    def direct_call(self, function: str) -> DirectCall:
        """R's function of this name; by the method's own name, the one that caret wraps."""
        calls = self.direct_calls
        return next((call for call in calls if function in call.names), calls[0])

    sorts_text: bool = False

    def __repr__(self) -> str:
        return f"<Method {self.name!r}: {self.label}>"
