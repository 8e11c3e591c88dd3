"""Any of caret's methods as a `Method`: R fits and predicts, and our loop does all the rest."""

import functools
import keyword
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, did_you_mean
from pyensemble.data.design import Column, Design, Task
from pyensemble.methods.record import (
    CLASS_TASKS,
    Candidate,
    Context,
    FitGroup,
    Method,
    Parity,
    Prediction,
    Wanted,
)
from pyensemble.methods.spec import TRAIN_OPTIONS
from r_compat.frames import from_r_frame, from_r_vector, to_r
from r_compat.names import plain_labels, plain_level, plain_names
from r_compat.session import RError, RObject, call, r, require_packages, sourced
from r_compat.streams import call_drawing


class CaretMethod(NamedTuple):
    """caret's record of a method, and the facts in it."""

    info: Any
    label: str
    libraries: list[str]
    types: list[str]
    parameters: list[str]
    has_probabilities: bool
    has_importance: bool
    takes_weights: bool
    takes_missing: bool


def _in_r(name: str) -> Any:
    return sourced("caret_methods.R")[name]


@functools.cache
def caret_method(name: str) -> CaretMethod:
    """Look a method up in caret, and load the packages that it needs."""
    require_packages("caret")
    known = list(call(_in_r("model_names")))
    if name not in known:
        raise ArgumentError(
            f"caret has no method {name!r}.{did_you_mean(name, known)} In R, "
            "names(caret::getModelInfo()) lists them all."
        )
    info = call(_in_r("model_info"), name)
    label, libraries, types, parameters, *abilities = call(_in_r("describe"), info)
    require_packages(*libraries)
    flags = (bool(ability[0]) for ability in abilities)
    return CaretMethod(info, label[0], list(libraries), list(types), list(parameters), *flags)


@functools.cache
def argument_names(name: str) -> frozenset[str]:
    """The extra arguments that a method's R functions declare, as R spells them."""
    return frozenset(call(_in_r("argument_names"), caret_method(name).info)) - TRAIN_OPTIONS


def r_method(name: str, **arguments: object) -> Method:
    """Any of caret's methods, fitted in R under our resamples and seeds.

    Use the result wherever a method's name goes: in `train`, in a list, or as a meta-learner.
    Grids, submodels and random draws are R's, so the numbers are those of R's `train`. Fits run
    one at a time, in the main thread, and predicting needs R too.

    Parameters
    ----------
    name : str
        As in ``train(method = ...)``.
    **arguments
        Passed to R's fitting function as they are. Those that the function declares can also be
        given to `train` or `caret_model_spec`, which check their spelling.

    Examples
    --------
    >>> import r_compat
    >>> iris = pe.datasets.load_iris()
    >>> pe.set_seed(1)
    >>> members = [r_compat.r_method("earth"), "rpart"]
    >>> list(pe.caret_list("Sepal.Length ~ .", data=iris, method_list=members))
    ['earth', 'rpart']
    """
    if not isinstance(name, str):
        raise ArgumentError(f'r_method takes the name of a method, such as "earth", not {name!r}.')
    caret, driver = caret_method(name), _Driver(name, arguments)
    tasks: tuple[Task, ...] = ("regression",) if "Regression" in caret.types else ()
    return Method(
        name=name,
        label=f"{caret.label}, in R",
        fit=driver.fit,
        predict=driver.predict,
        tasks=tasks + (CLASS_TASKS if "Classification" in caret.types else ()),
        parameters=tuple(map(_python_name, caret.parameters)),
        grid=functools.partial(driver.grid, "grid"),
        random_grid=functools.partial(driver.grid, "random"),
        fit_groups=driver.fit_groups,
        simplest_first=driver.sort_key,
        arguments=argument_names(name),
        importance=driver.importance if caret.has_importance else None,
        takes_factors=True,
        takes_missing=caret.takes_missing,
        takes_weights=caret.takes_weights,
        has_probabilities=caret.has_probabilities,
        runs_in="caller",
        parity=Parity("identical", note="Fitted by R itself."),
        made_from=("r_method", dict([("name", name), *arguments.items()])),
    )


def _python_name(parameter: str) -> str:
    return parameter.replace(".", "_") + "_" * keyword.iskeyword(parameter)


@dataclass(frozen=True, eq=False)
class RModel:
    """A model that lives in R.

    Attributes
    ----------
    r_object : rpy2 object
        What R's `train` would keep as `finalModel`.
    columns, labels
        Its predictors, and its classes under the names that R knows them by.
    """

    r_object: RObject = field(repr=False)
    columns: tuple[Column, ...] = field(repr=False)
    labels: tuple[str, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        r()
        return _unpickled, (pickle.dumps(self.r_object), self.columns, self.labels)


def _unpickled(r_object: bytes, *rest: Any) -> RModel:
    r()  # R must be running before rpy2 can rebuild its object.
    return RModel(pickle.loads(r_object), *rest)


@dataclass(frozen=True, eq=False)
class _Driver:
    """A `Method`'s functions. It holds no R object, so it can be pickled."""

    name: str
    arguments: Mapping[str, Any]

    @property
    def _caret(self) -> CaretMethod:
        return caret_method(self.name)

    def grid(self, search: str, design: Design, length: int, context: Context) -> list[Candidate]:
        rows = _predictors(design.x, design.columns), self._outcome(design)
        grid = call_drawing(
            context.rng, _in_r("default_grid"), self._caret.info, *rows, length, search
        )
        table = from_r_frame(grid).rename(columns=lambda name: name.removeprefix("."))
        records = table[self._caret.parameters].to_dict("records")
        return [{_python_name(str(name)): value for name, value in row.items()} for row in records]

    def fit_groups(self, grid: Sequence[Candidate]) -> list[FitGroup]:
        groups = call(_in_r("fit_groups"), self._caret.info, self._table(grid))
        if sorted(row for rows in groups for row in rows) != list(range(1, len(grid) + 1)):
            raise RError(
                f"caret's submodels for {self.name!r} do not cover this grid row for row. "
                "Use a grid that holds every combination of its values, or a single row."
            )
        return [FitGroup(grid[rows[0] - 1], [row - 1 for row in rows]) for rows in groups]

    def sort_key(self, candidate: Candidate) -> Any:
        return functools.cmp_to_key(self._simpler_of)(candidate)

    def _simpler_of(self, *pair: Candidate) -> int:
        return int(call(_in_r("simpler_of"), self._caret.info, self._table(pair))[0])

    def fit(self, design: Design, candidate: Candidate, context: Context) -> RModel:
        rows = _predictors(design.x, design.columns), self._outcome(design), to_r(design.weights)
        extra = to_r({**self.arguments, **context.arguments})
        settings = self._table([candidate]), context.final, context.class_probs, extra
        model = call_drawing(context.rng, _in_r("fit_model"), self._caret.info, *rows, *settings)
        return RModel(model, design.columns, self._labels(design))

    def predict(
        self,
        model: RModel,
        x: FloatArray,
        candidates: Sequence[Candidate],
        wanted: Wanted,
        context: Context,
    ) -> list[Prediction]:
        asked = _predictors(x, model.columns), self._table(candidates), to_r(model.labels), *wanted
        values, probabilities = call_drawing(
            context.rng, _in_r("predict_model"), self._caret.info, model.r_object, *asked
        )
        predictions = []
        for number in range(len(candidates)):
            made = self._matrix(values[number], len(x), 1)[:, 0] if wanted.values else None
            if made is not None and model.labels:
                made = np.nan_to_num(made, nan=-1).astype(np.int64)
            shape = len(x), len(model.labels)
            shares = self._matrix(probabilities[number], *shape) if wanted.probabilities else None
            predictions.append(Prediction(made, shares))
        return predictions

    def importance(self, model: RModel, candidate: Candidate, design: Design) -> FloatArray:
        """R's importances. A factor that R split into dummies gets the largest of theirs."""
        table = from_r_frame(call(_in_r("importance"), self._caret.info, model.r_object))
        by_class = bool(model.labels) and set(model.labels) <= set(table.columns)
        table = table[list(model.labels)] if by_class else table.iloc[:, :1]
        names = plain_names([column.name for column in model.columns])
        longest_first = sorted(names, key=len, reverse=True)
        owners = [
            next((name for name in longest_first if str(term).strip("`").startswith(name)), "")
            for term in table.index
        ]
        return np.asarray(table.groupby(np.array(owners)).max().reindex(names, fill_value=0), float)

    def _matrix(self, vector: Any, n_rows: int, n_columns: int) -> FloatArray:
        if len(vector) != n_rows * n_columns:
            raise RError(
                f"R's {self.name!r} made {len(vector) // n_columns} predictions for {n_rows} rows. "
                "If some have missing values, impute those with pre_process."
            )
        return np.reshape(from_r_vector(vector).to_numpy(copy=True), (n_columns, n_rows)).T

    def _table(self, candidates: Sequence[Candidate]) -> Any:
        spelled = {_python_name(name): name for name in self._caret.parameters}
        return to_r(pd.DataFrame(list(candidates)).rename(columns=spelled))

    def _labels(self, design: Design) -> tuple[str, ...]:
        return tuple(plain_labels(design.classes or ()))

    def _outcome(self, design: Design) -> Any:
        labels = self._labels(design)
        return to_r(pd.Categorical.from_codes(design.y, pd.Index(labels)) if labels else design.y)


def _predictors(x: FloatArray, columns: Sequence[Column]) -> Any:
    names = plain_names([column.name for column in columns])
    return to_r(pd.DataFrame(dict(zip(names, map(r_column, x.T, columns), strict=True))))


def r_column(values: FloatArray, column: Column) -> Any:
    """An encoded column in the type that it has in R: numbers, logical or a factor."""
    if column.levels is None:
        return values
    if column.is_logical:
        return pd.Series(values).astype("boolean").array
    codes = np.nan_to_num(values, nan=-1).astype(np.int64)
    levels = pd.Index([plain_level(level) for level in column.levels])
    return pd.Categorical.from_codes(codes, levels, column.ordered)
