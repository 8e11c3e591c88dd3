"""Records the modelling calls that a Python script makes, as r/calls.R does for R's."""

import functools
import inspect
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from pyensemble.data.factors import collation_key
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream, as_stream
from r_compat.scripts.python_models import call_value, leeway_of, model_records, shown_argument
from r_compat.scripts.recording import MODEL_KINDS, Call, Draw, total_leeway
from r_compat.scripts.states import state_text
from r_compat.scripts.values import Value, as_value, kind_of_column

_FUNCTIONS = {
    "seed": ("set_seed",),
    "draw": ("sample", "runif", "rnorm"),
    "partition": (
        *("create_data_partition", "create_folds", "create_multi_folds", "create_resample"),
        *("create_time_slices", "group_k_fold", "sample_split", "initial_split"),
    ),
    "train": ("train",),
    "list": ("caret_list",),
    "stack": ("caret_stack", "caret_ensemble"),
    "fit": ("fit",),
    "penalty": ("cv_glmnet",),
    "selection": ("rfe", "sbf"),
    "super learner": ("sl.super_learner", "sl.cv_super_learner", "sl.recombine"),
    "preparation": ("pre_process", "dummy_vars", "prep", "Recipe.prep"),
    "transform": (
        *("up_sample", "down_sample", "bake", "juice", "PreProcess.predict", "DummyVars.predict"),
        *("PreparedRecipe.bake", "PreparedRecipe.juice"),
    ),
    "scores": ("confusion_matrix",),
    "predict": (
        *("Train.predict", "DirectFit.predict", "CaretList.predict", "CaretStack.predict"),
        *("CVGlmnet.predict", "sl.SuperLearnerFit.predict"),
    ),
}
_TABLES = ("data", "newdata", "newx", "new_data", "training", "x", "new_x")


class CallRecorder:
    """Gathers the `calls` and `draws` of the script whose code has this file name."""

    def __init__(self, filename: str) -> None:
        self.calls: list[Call] = []
        self.draws: list[Draw] = []
        self._filename = filename
        self._state = state_text(as_stream())
        self._is_busy = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Within this block, pyensemble's modelling functions report to the recorder."""
        replaced = []
        for kind, paths in _FUNCTIONS.items():
            for path in paths:
                *owners, name = path.split(".")
                owner = functools.reduce(getattr, owners, pe)
                function = getattr(owner, name)
                wrapper = self._wrapped(function, kind)
                # A function is pickled by its name in its own module, so that must be it too.
                homes = [sys.modules[function.__module__]] if inspect.ismodule(owner) else []
                for home in (owner, *homes):
                    replaced.append((home, name, function))
                    setattr(home, name, wrapper)
        try:
            yield
        finally:
            for home, name, function in replaced:
                setattr(home, name, function)

    def note_draws(self, line: int) -> None:
        """Note it if the stream has moved outside any recorded call."""
        state = state_text(as_stream())
        if state != self._state:
            self.draws.append(Draw(line, len(self.calls)))
        self._state = state

    def _wrapped(self, function: Callable[..., Any], kind: str) -> Callable[..., Any]:
        @functools.wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            line = self._calling_line()
            if line is None:
                return function(*args, **kwargs)
            self.note_draws(line)
            rng = kwargs.get("rng")
            before = state_text(_stream_of(rng))
            result = function(*args, **kwargs)
            if kind != "draw":
                given = _given_arguments(function, args, kwargs)
                name = result.function if kind == "fit" else function.__qualname__
                self._add(kind, name, line, before, given, result)
                self._state = state_text(as_stream())
            self.note_draws(line)
            return result

        return recorded

    def _calling_line(self) -> int | None:
        """None if the call is not the script's own, but is made for pyensemble or for us."""
        if self._is_busy or threading.current_thread() is not threading.main_thread():
            return None
        lines = []
        for frame, line in traceback.walk_stack(sys._getframe()):
            if frame.f_globals.get("__name__", "").startswith("pyensemble."):
                return None
            if frame.f_code.co_filename == self._filename:
                lines.append(line)
        return lines[0] if lines else None

    def _add(
        self, kind: str, name: str, line: int, before: str, given: dict[str, Any], result: Any
    ) -> None:
        fitted = result if kind in MODEL_KINDS else given.get("self")
        table = next((given[key] for key in _TABLES if _is_table(given.get(key))), None)
        if isinstance(given.get("x"), str) and _is_table(given.get("y")):
            table = given["y"]  # As in R, the data may follow the formula.
        self._is_busy = True
        try:
            with collected_warnings():
                call = Call(
                    kind=kind,
                    function=name,
                    line=line,
                    before=before,
                    after=state_text(_stream_of(given.get("rng"))),
                    inputs=dict(_inputs(kind, table, given, result)),
                    arguments=_shown_arguments(given),
                    models=model_records(kind, result, table),
                    value=call_value(kind, result),
                    leeway=total_leeway(self.calls) if kind == "scores" else leeway_of(fitted),
                    departures=tuple(getattr(fitted, "departures", ())),
                )
        finally:
            self._is_busy = False
        self.calls.append(call)


def _stream_of(rng: Any) -> RandomStream:
    return as_stream(rng if isinstance(rng, RandomStream | int) else None)


def _given_arguments(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]
) -> dict[str, Any]:
    return dict(zip(inspect.signature(function).parameters, args, strict=False)) | dict(kwargs)


def _shown_arguments(given: Mapping[str, Any]) -> dict[str, list[Any] | None]:
    shown = {name: shown_argument(value) for name, value in given.items() if value is not None}
    if isinstance(given.get("x"), str):
        shown["formula"] = shown.pop("x")
    return shown


def _is_table(thing: Any) -> bool:
    return len(getattr(thing, "shape", ())) == 2


def _inputs(
    kind: str, table: Any, given: Mapping[str, Any], result: Any
) -> Iterator[tuple[str, Value]]:
    data, formula = as_value(table), given.get("x")
    if isinstance(data, pd.DataFrame):
        if isinstance(formula, str) and kind in MODEL_KINDS:
            data = data.loc[:, data.columns.isin(_used_columns(formula, data, result))]
        yield "data", _with_factors(data)
    outcome = given.get("y", given.get("new_y"))
    weights = given.get("weights", given.get("obs_weights"))
    for role, vector in (("outcome", outcome), ("weights", weights)):
        value = None if isinstance(vector, str | bool) else as_value(vector)
        if isinstance(value, pd.DataFrame) and value.shape[1] == 1:
            yield role, _with_factors(value)


def _used_columns(formula: str, data: pd.DataFrame, fitted: Any) -> list[str]:
    models = [fitted] if isinstance(fitted, Train) else fitted.values()
    predictors = [str(name) for model in models for name in model.features.schema.names]
    left = formula.partition("~")[0]
    in_outcome = (
        re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", left) for name in data.columns
    )
    return predictors + [match[0] for match in in_outcome if match]


def _with_factors(table: pd.DataFrame) -> pd.DataFrame:
    """A model reads text as a factor."""
    table = table.copy()
    for at in range(table.shape[1]):
        column = table.iloc[:, at]
        if kind_of_column(column) == "text":
            levels = sorted(column.dropna().unique(), key=collation_key)
            table.isetitem(at, pd.Categorical(column, levels))
    return table
