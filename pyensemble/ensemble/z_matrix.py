"""Z: the members' predictions side by side, for held-out rows and for new ones."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from numbers import Integral
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.departures import depart
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.names import unique_names
from pyensemble.ensemble.matching import require_same_rows
from pyensemble.model.interface import Model
from pyensemble.model.new_rows import NewRows
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream

_NEW_DATA = "or stack on other rows with new_x and new_y."


@dataclass(frozen=True)
class Layout:
    """Which of each member's prediction columns Z holds, and under which names."""

    kept: Mapping[str, Sequence[int]]
    names: Sequence[str]


def lay_out(models: Mapping[str, Train], excluded_class_id: Any) -> Layout:
    """Members with the same classes list them alike: in the order of the first such member."""
    kept: dict[str, list[int]] = {}
    names: list[str] = []
    orders: dict[frozenset[Hashable], Sequence[Hashable]] = {}
    for name, model in models.items():
        if model.levels is None:
            kept[name] = [0]
            names.append(name)
            continue
        order = orders.setdefault(frozenset(model.levels), model.levels)
        levels = [order[k] for k in remaining_classes(order, excluded_class_id)]
        kept[name] = [model.levels.index(level) for level in levels]
        names += [name] if len(levels) == 1 else [f"{name}_{level}" for level in levels]
    return Layout(kept, unique_names(names))


def remaining_classes(levels: Sequence[Hashable], excluded: Any) -> list[int]:
    """The classes' positions without `excluded`: a label, or as in R a count from 1 (0: none)."""
    if isinstance(excluded, Integral) and not isinstance(excluded, bool):
        number = int(excluded)
    else:
        number = levels.index(excluded) + 1 if excluded in levels else -1
    if not 0 <= number <= len(levels):
        raise ArgumentError(
            f"excluded_class_id must be 0 (keep every class), a number from 1 to {len(levels)}, "
            f"or one of {listing(levels)}; not {excluded!r}."
        )
    return [k for k in range(len(levels)) if k != number - 1]


def held_out_z(
    models: Mapping[str, Train], layout: Layout, aggregate: bool = True
) -> tuple[IntArray, FloatArray]:
    """The training rows that every member held out, ascending, and Z for them.

    Without `aggregate`, a row appears once for each time that it was held out.
    """
    require_same_rows(models, f"Fit them to the same table, {_NEW_DATA}")
    for name, model in models.items():
        _require_held_out(name, model)
    parts = _averaged(models) if aggregate else _unaveraged(models)
    rows = parts[0][0]
    if not len(rows):
        raise DataError(f"No row was held out by every model. Share one control, {_NEW_DATA}")
    columns = [z[:, layout.kept[name]] for name, (_, z) in zip(models, parts, strict=True)]
    return rows, np.hstack(columns)


def new_z(
    models: Mapping[str, Model],
    layout: Layout,
    rows: NewRows,
    stream: RandomStream,
    skipped: Collection[str] = (),
) -> FloatArray:
    """Z for new rows. The columns of `skipped` members are zero."""
    return np.hstack(
        [
            np.zeros((len(rows), len(layout.kept[name])))
            if name in skipped
            else model.predict_matrix(rows, stream)[:, layout.kept[name]]
            for name, model in models.items()
        ]
    )


def _require_held_out(name: str, model: Train) -> None:
    if model.trimmed:
        raise DataError(
            f"Model {name!r} was trimmed of its held-out predictions. Use the models as they were "
            "before trim(), or pass new rows."
        )
    if not model.held_out and model.folds.folds and model.control.save_predictions == "none":
        raise DataError(
            f"Model {name!r} has no held-out predictions: R resampled it with savePredictions off. "
            f'Train it with trainControl(savePredictions = "final"), {_NEW_DATA}'
        )
    if not model.held_out:
        raise DataError(
            f"Model {name!r} has no held-out predictions: it was not resampled, and predictions of "
            f"its own training rows would leak. Train it with resampling, {_NEW_DATA}"
        )
    if model.levels is not None and model.held_out[model.best].probabilities is None:
        raise DataError(
            f"Model {name!r} has no held-out class probabilities. Train it with "
            f"train_control(class_probs=True), {_NEW_DATA}"
        )


def _averaged(models: Mapping[str, Train]) -> list[tuple[IntArray, FloatArray]]:
    parts = [model.held_out[model.best].by_row() for model in models.values()]
    common = reduce(np.intersect1d, (rows for rows, _ in parts))
    # R joins predictions by position if there are equally many, and otherwise stops.
    if len({len(rows) for rows, _ in parts}) == 1 and 0 < len(common) < len(parts[0][0]):
        depart("rows_joined")
    return [(common, z[np.searchsorted(rows, common)]) for rows, z in parts]


def _unaveraged(models: Mapping[str, Train]) -> list[tuple[IntArray, FloatArray]]:
    first_name, first = next(iter(models.items()))
    parts = []
    for name, model in models.items():
        if not model.folds.same_as(first.folds):
            raise DataError(
                f"aggregate_resamples=False needs shared resamples, but those of {first_name!r} "
                f"and {name!r} differ."
            )
        held = model.held_out[model.best]
        if len(held.rows) != sum(len(fold.held_out) for fold in model.folds.folds):
            raise DataError(
                f"aggregate_resamples=False needs every held-out prediction, but R's caretList "
                f"has already averaged those of {name!r}."
            )
        order = np.lexsort((held.fold, held.rows))
        parts.append((held.rows[order], held.matrix[order]))
    return parts
