"""SuperLearner's two controls, and its folds."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arguments import flag, number, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.rng import RandomStream
from pyensemble.sl.spellings import respelled


class CVControl(NamedTuple):
    """R's `SuperLearner.CV.control`. `valid_rows` are positions, counted from 0."""

    v: int = 10
    stratify_cv: bool = False
    shuffle: bool = True
    valid_rows: list[IntArray] | None = None


class FitControl(NamedTuple):
    """R's `SuperLearner.control`."""

    save_fit_library: bool = True
    save_cv_fit_library: bool = False
    trim_logit: float = 0.001


def read_cv_control(given: Any, name: str, as_r: bool, v: int | None = None) -> CVControl:
    settings = respelled(_as_dict(given), CVControl._fields, name, as_r)
    if v is not None and settings.setdefault("v", v) != v:
        raise ArgumentError(f"v is {v}, but {name} has V={settings['v']}. Give only one of them.")
    folds = settings.get("valid_rows")
    if folds is not None:
        folds = _read_folds(folds)
        if settings.setdefault("v", len(folds)) != len(folds):
            raise ArgumentError(f"V is {settings['v']}, but validRows has {len(folds)} folds.")
    control = CVControl(**settings)
    return CVControl(
        whole_number("V", control.v, 2),
        flag("stratifyCV", control.stratify_cv),
        flag("shuffle", control.shuffle),
        folds,
    )


def read_fit_control(given: Any, default: FitControl, as_r: bool) -> FitControl:
    control = default._replace(**respelled(_as_dict(given), FitControl._fields, "control", as_r))
    return FitControl(
        flag("saveFitLibrary", control.save_fit_library),
        flag("saveCVFitLibrary", control.save_cv_fit_library),
        number("trimLogit", control.trim_logit, 1e-16, 0.5),
    )


def _as_dict(given: Any) -> Any:
    return given._asdict() if isinstance(given, CVControl | FitControl) else given


def _read_folds(given: Any) -> list[IntArray]:
    entries = given.values() if isinstance(given, Mapping) else given
    folds = [np.asarray(fold) for fold in entries] if isinstance(entries, Iterable) else []
    if not folds or not all(f.ndim == 1 and f.size and f.dtype.kind in "iu" for f in folds):
        raise ArgumentError(
            "validRows must hold a list of row positions for each fold. From a fold number for "
            "each row, make it with [np.flatnonzero(fold == k) for k in np.unique(fold)]."
        )
    return [fold.astype(np.int64) for fold in folds]


def held_out_rows(
    control: CVControl, y: FloatArray, ids: IntArray | None, rng: RandomStream
) -> list[IntArray]:
    """R's `CVFolds`: each fold's rows, in the order in which they were dealt."""

    def dealt(items: IntArray, what: str) -> list[IntArray]:
        if len(items) < control.v:
            raise DataError(f"{control.v} folds cannot be made of {len(items)} {what}. Lower V.")
        order = items[rng.positions(len(items))] if control.shuffle else items
        return [order[fold :: control.v].copy() for fold in range(control.v)]

    if control.valid_rows is not None:
        _check_cover(control.valid_rows, len(y))
        return control.valid_rows
    if control.stratify_cv:
        classes = np.unique(y)
        if ids is not None:
            raise ArgumentError("stratifyCV cannot keep an id's rows together. Leave one out.")
        if len(classes) != 2:
            raise DataError(f"stratifyCV needs y to have two values, but it has {len(classes)}.")
        first, second = (dealt(np.flatnonzero(y == k), f"rows with y = {k:g}") for k in classes)
        return [np.concatenate(pair) for pair in zip(first, second, strict=True)]
    if ids is None:
        return dealt(np.arange(len(y)), "rows")
    return [np.flatnonzero(np.isin(ids, fold)) for fold in dealt(pd.unique(ids), "ids")]


def _check_cover(folds: list[IntArray], n_rows: int) -> None:
    listed = np.concatenate(folds)
    if listed.min() < 0 or listed.max() >= n_rows:
        raise ArgumentError(
            f"validRows runs from {listed.min()} to {listed.max()}, but the rows' positions run "
            f"from 0 to {n_rows - 1}. Subtract 1 from R's row numbers."
        )
    if len(absent := np.setdiff1d(np.arange(n_rows), listed)):
        raise ArgumentError(f"validRows must hold out every row, but lacks {listing(absent)}.")
    if any(len(np.unique(fold)) == n_rows for fold in folds):
        raise ArgumentError("A fold of validRows holds every row, which leaves none to fit to.")
