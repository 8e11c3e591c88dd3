"""Taking the training rows out of a fitted model, and naming what has to stay."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from pyensemble.core.errors import warn
from pyensemble.data.outcome import Outcome
from pyensemble.model.intervals import ErrorSizes
from pyensemble.resampling.folds import Fold, Folds

if TYPE_CHECKING:
    from pyensemble.model.train import Train

Trained = TypeVar("Trained", bound="Train")

# Attributes of learners and of preprocessing steps that have something for each training row.
_NOT_FOR_PREDICTING = ("oob_prediction_", "oob_votes_", "oob_times_", "out_of_bag_")
_FOR_PREDICTING = {
    "x_": "the training rows, among which it finds neighbours",
    "_fit_X": "the training rows, among which it finds neighbours",
    "support_vectors_": "the training rows that are its support vectors",
    "donors": "the training rows from which it fills in missing values",
}
_PER_ROW = "values for each training row"


class Trimmed(NamedTuple):
    """What a trimmed model still has: rows that it needs, in words, and the errors' sizes."""

    kept: tuple[str, ...]
    error_sizes: ErrorSizes | None


@dataclass(frozen=True, eq=False, repr=False)
class TrimmedFolds(Folds):
    """Resamples that have only their names, and the description of what they were."""

    description: str = ""

    def describe(self) -> str:
        return self.description


def trimmed_train(model: Trained, error_sizes: ErrorSizes | None) -> Trained:
    """The model without its rows' predictors, outcomes, labels, weights, groups and resamples."""
    if model.trimmed:
        return model
    # A selection may hold a whole trained model as its learner. The copy takes the trimmed one.
    inner: list[Any] = [part for part in _parts(model.fit, set()) if hasattr(part, "trimmed")]
    copies = {id(each): trimmed_train(each, None) for each in inner}
    data, control, fit = model.dataset, model.control, deepcopy(model.fit, copies)
    n, kept = len(data), []
    for part in _parts(fit, set()):
        state = getattr(part, "__dict__", {})
        state.update({name: None for name in _NOT_FOR_PREDICTING if name in state})
        kept += _rows_in(part, n)
    if any(_has_rows(value, n) for value in model.arguments.values()):
        kept.append(f"{_PER_ROW} among its arguments")
    unknown = np.full(n, np.nan if data.outcome.classes is None else -1)
    nothing = np.empty(0, dtype=np.int64)
    names = tuple(Fold(fold.name, nothing, nothing) for fold in model.folds.folds)
    scheme = control.method if isinstance(control.method, str) else "cv"
    return replace(
        model,
        dataset=replace(
            data,
            index=pd.RangeIndex(n),
            outcome=Outcome(unknown, data.outcome.classes),
            x=None,
            weights=None,
            groups=None,
        ),
        control=replace(control, method=scheme, index=None, index_out=None, groups=None),
        folds=TrimmedFolds(names, n, model.folds.pooled, model.folds.describe()),
        held_out={},
        fit=fit,
        trimmed=Trimmed(tuple(dict.fromkeys(kept)), error_sizes),
    )


def describe_trimming(models: Mapping[str, "Train"]) -> list[str]:
    """Lines for a printout; none unless the models were trimmed."""
    if not all(model.trimmed for model in models.values()):
        return []
    return ["Trimmed of the training rows", *_exceptions(models)]


def warn_of_kept_rows(models: Mapping[str, "Train"]) -> None:
    if lines := _exceptions(models):
        warn(f"trim() could not remove everything. {'. '.join(lines)}.")


def _exceptions(models: Mapping[str, "Train"]) -> list[str]:
    return [
        f"To predict, {name} must keep {', and '.join(model.trimmed.kept)}"
        for name, model in models.items()
        if model.trimmed and model.trimmed.kept
    ]


def _rows_in(part: object, n: int) -> list[str]:
    fields = _fields(part)
    found = [text for name, text in _FOR_PREDICTING.items() if np.size(fields.get(name, ())) > 1]
    # Of other people's estimators, only the shapes can tell.
    is_foreign = not type(part).__module__.startswith("pyensemble")
    if is_foreign and not found and any(_has_rows(value, n) for value in fields.values()):
        return [_PER_ROW]
    return found


def _has_rows(value: object, n: int) -> bool:
    return getattr(value, "shape", ())[:1] == (n,)


def _fields(part: Any) -> dict[str, Any]:
    return dict(part._asdict() if hasattr(part, "_asdict") else getattr(part, "__dict__", {}))


def _parts(value: object, seen: set[int]) -> Iterator[object]:
    """Every object within a fitted learner, such as its steps or a mapped model's learners."""
    is_data = isinstance(value, np.ndarray | pd.DataFrame | pd.Series | pd.Index | str | type)
    if is_data or id(value) in seen:
        return
    seen.add(id(value))
    yield value
    inner = value.values() if isinstance(value, Mapping) else _fields(value).values()
    for each in value if isinstance(value, list | tuple) else list(inner):
        yield from _parts(each, seen)
