"""Predictions beside their outcomes: as arrays, and as the frame that summary functions take."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError, did_you_mean, listing
from pyensemble.data.contrasts import level_text
from pyensemble.data.factors import codes_of, levels_of, stray_text_advice, text_found
from pyensemble.data.outcome import as_series, per_row
from pyensemble.data.schema import as_floats, kind_of


class HeldOut(NamedTuple):
    """One candidate's predictions for the rows that a resample held out.

    Attributes
    ----------
    obs, pred : floats (NaN if missing), or positions in `classes` (-1 if missing).
    probabilities : one column per class, or None.
    classes : the labels, the event first; None for regression.
    weights : case weights, or None.
    rows : the rows' positions in the training data.
    """

    obs: NDArray[Any]
    pred: NDArray[Any]
    probabilities: FloatArray | None = None
    classes: tuple[Hashable, ...] | None = None
    weights: FloatArray | None = None
    rows: IntArray | None = None


def summary_frame(held: HeldOut) -> pd.DataFrame:
    """The frame that caret hands to a summary function."""
    columns: dict[Hashable, Any] = {"obs": held.obs, "pred": held.pred}
    if held.classes is not None:
        labels = pd.CategoricalDtype(list(held.classes))
        columns = {k: pd.Categorical.from_codes(v, dtype=labels) for k, v in columns.items()}
    extras = {"weights": held.weights, "row_index": held.rows}
    extras = {name: values for name, values in extras.items() if values is not None}
    if held.classes is not None and held.probabilities is not None:
        taken = [label for label in held.classes if label in columns or label in extras]
        if taken:
            raise DataError(
                f"A summary function's data already has a column {listing(taken)}, so it cannot "
                "hold the probability of the class of that name. Rename the class."
            )
        columns.update(zip(held.classes, held.probabilities.T, strict=True))
    return pd.DataFrame(dict([*columns.items(), *extras.items()]), copy=True)


def read_frame(data: Any, lev: Sequence[Hashable] | None) -> HeldOut:
    """The arrays in a summary function's frame; probabilities only if every class has a column."""
    if not isinstance(data, pd.DataFrame) or not {"obs", "pred"} <= set(data.columns):
        is_frame = isinstance(data, pd.DataFrame)
        found = f"has {listing(data.columns)}" if is_frame else f"is a {type(data).__name__}"
        raise DataError(f"data must be a DataFrame with the columns obs and pred, but {found}.")
    held = read_pair(data["pred"], data["obs"], lev)
    by_name = dict(data.items())
    if held.classes is None or not all(label in by_name for label in held.classes):
        return held
    columns = [read_numbers(by_name[c], f"Column {c!r}") for c in held.classes]
    return held._replace(probabilities=np.column_stack(columns))


def read_pair(pred: Any, obs: Any, lev: Sequence[Hashable] | None = None) -> HeldOut:
    """Numbers if both are numbers and `lev` is None; otherwise classes."""
    predicted, observed = paired(pred, obs, "pred")
    if lev is None and {kind_of(observed, "obs"), kind_of(predicted, "pred")} == {"numbers"}:
        return HeldOut(as_floats(observed), as_floats(predicted))
    if lev is None:
        _refuse_stray_text(predicted, observed)
    return read_classes(predicted, observed, lev)


def _refuse_stray_text(pred: pd.Series, obs: pd.Series) -> None:
    """One bad cell turns a column of numbers into text, which would be taken for classes."""
    for values, other, what in ((obs, pred, "obs"), (pred, obs, "pred")):
        if other.dtype.kind == "f" and (advice := stray_text_advice(values.dropna().unique())):
            raise DataError(f"{what} must hold numbers. {advice}")


def read_classes(pred: pd.Series, obs: pd.Series, lev: Sequence[Hashable] | None = None) -> HeldOut:
    """Both as positions among `lev`, or else among the levels that they share."""
    classes = _shared_levels(pred, obs) if lev is None else tuple(lev)
    return HeldOut(
        _positions(obs, classes, "obs"), _positions(pred, classes, "pred"), None, classes
    )


def paired(values: Any, obs: Any, what: str) -> tuple[pd.Series, pd.Series]:
    """Two Series of one length. If both come from pandas, their indexes must agree."""
    series = as_series(values, what)
    indexed = isinstance(values, pd.Series | pd.DataFrame)
    return series, per_row(obs, series.index, "obs", indexed)


def read_numbers(values: pd.Series, what: str) -> FloatArray:
    if kind_of(values, what) == "labels":
        raise DataError(
            f"{what} must hold numbers, not {text_found(values)} To get class probabilities from a "
            'model, use predict(..., type="prob").'
        )
    return as_floats(values)


def read_number_columns(x: pd.DataFrame, remedy: str) -> FloatArray:
    """A table as floats. `remedy` says what to do about columns of labels."""
    if text := [name for name, v in x.items() if kind_of(v, f"Column {name!r}") == "labels"]:
        raise DataError(f"x must hold numbers, unlike {listing(text)}. {remedy}")
    return np.column_stack([as_floats(values) for _, values in x.items()])


def class_position(positive: Any, classes: tuple[Hashable, ...], what: str = "positive") -> int:
    """Where the user's `positive` stands among the classes. As in R, "1" names the class 1."""
    if isinstance(positive, str) and positive not in classes:
        positive = {level_text(label): label for label in classes}.get(positive, positive)
    if not pd.api.types.is_scalar(positive) or pd.isna(positive) or positive not in classes:
        raise ArgumentError(
            f"{what} must be one of the classes ({listing(classes)}), not {positive!r:.80}."
            f"{did_you_mean(positive, classes)}"
        )
    return classes.index(positive)


def _shared_levels(pred: pd.Series, obs: pd.Series) -> tuple[Hashable, ...]:
    """A Categorical's order, obs's first; otherwise all the labels that occur, in R's order."""
    for labels, what in ((obs, "obs"), (pred, "pred")):
        if isinstance(labels.dtype, pd.CategoricalDtype):
            return levels_of(labels, what)
    observed, predicted = levels_of(obs, "obs"), levels_of(pred, "pred")
    new = [label for label in predicted if label not in observed]
    is_fraction = any(isinstance(label, float) and label % 1 for label in new)
    if is_fraction or len({isinstance(label, str) for label in (*observed, *new)}) > 1:
        return observed  # No labels of obs's kind, which `_positions` will report.
    return levels_of(pd.Series([*observed, *new], dtype=object), "obs")


def _positions(labels: pd.Series, classes: tuple[Hashable, ...], what: str) -> IntArray:
    codes = codes_of(labels, classes)
    unknown = labels[(codes < 0) & labels.notna().to_numpy()]
    if len(unknown):
        raise DataError(
            f"{what} has values that are not among the classes ({listing(classes)}): "
            f"{listing(unknown.unique(), 3)}. pred and obs must use the same labels; to get "
            'labels from a model, use predict(..., type="raw").'
        )
    return codes
