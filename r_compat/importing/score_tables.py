"""A `train` object's tables: bestTune, results, resample and pred."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import bare_name
from pyensemble.methods.record import Candidate, Method
from r_compat.importing.methods.record import Importer
from r_compat.importing.parts import outcome_numbers
from r_compat.importing.refusals import refuse, require_sound
from r_compat.rds.values import NULL, RValue

Table: TypeAlias = Mapping[str, RValue]


class ResampleTable(NamedTuple):
    fold_names: list[str]
    fold: IntArray
    candidate: IntArray
    scores: dict[str, FloatArray]


class HeldOutTable(NamedTuple):
    """Under leave-one-out, there are no `fold_names`."""

    fold_names: list[str]
    fold: IntArray
    candidate: IntArray
    rows: IntArray
    values: FloatArray
    observed: FloatArray
    weights: FloatArray | None
    probabilities: FloatArray | None


class Tuning(NamedTuple):
    grid: list[Candidate]
    best: int
    metrics: list[str]
    results: dict[str, FloatArray]
    resample: ResampleTable | None
    held_out: HeldOutTable | None


def read_tuning(
    model: RValue, method: Method, importer: Importer, classes: Sequence[Hashable] | None
) -> Tuning:
    best, results, resample = (_table(model[name]) for name in ("bestTune", "results", "resample"))
    grid = {name: (results if _length(results) else best)[name] for name in best}
    positions = {key: row for row, key in reversed(list(enumerate(_keys(grid, best))))}
    chosen = positions[_keys(best, best)[0]]

    def candidates(table: Table) -> IntArray:
        # Tables of the best candidate alone need not name it.
        if not set(best) <= set(table):
            return np.full(_length(table), chosen)
        return np.array([positions.get(key, -1) for key in _keys(table, best)], np.int64)

    metrics = [name for name in model["perfNames"].texts() if name not in best]
    has_probabilities = bool(classes and model["control"]["classProbs"].scalar())
    # caret garbles this table when a class shares its name with a parameter, such as C.
    is_garbled = has_probabilities and not set(best).isdisjoint(classes or ())
    pred = {} if is_garbled else _table(model["pred"])
    return Tuning(
        _grid(grid, method, importer, model["finalModel"]),
        chosen,
        metrics,
        _scores(results, [*metrics, *(f"{name}SD" for name in metrics)]),
        ResampleTable(*_folds(resample), candidates(resample), _scores(resample, metrics))
        if _length(resample)
        else None,
        _held_out(pred, candidates(pred), classes, has_probabilities)
        if _length(pred) and "rowIndex" in pred
        else None,
    )


def _table(frame: RValue) -> dict[str, RValue]:
    """Until 2014, caret put a dot before the name of each parameter."""
    table = {name.removeprefix("."): column for name, column in frame.items()}
    require_sound(len(set(map(len, table.values()))) <= 1, "tables of results")
    return table


def _length(table: Table) -> int:
    return len(next(iter(table.values()), NULL))


def _keys(table: Table, parameters: Table) -> list[tuple[Any, ...]]:
    return list(zip(*(table[name].texts() for name in parameters), strict=True))


def _grid(grid: Table, method: Method, importer: Importer, fit: RValue) -> list[Candidate]:
    stored = {bare_name(name): values for name, values in grid.items()}
    # What an old version of caret did not tune yet, the fit itself may have kept.
    in_fit = {bare_name(name): values.scalar() for name, values in fit.items()}
    columns = {}
    for name in method.parameters:
        if bare_name(name) in stored:
            values = _parameter_values(stored[bare_name(name)])
        elif (value := in_fit.get(bare_name(name), importer.defaults.get(name))) is not None:
            values = [value] * _length(grid)
        else:
            refuse(f"it has no record of its tuning parameter {name!r}")
        columns[name] = list(map(int, values)) if name in importer.counts else values
    return [{name: values[row] for name, values in columns.items()} for row in range(_length(grid))]


def _parameter_values(column: RValue) -> list[Any]:
    if column.kind in ("integer", "double") and not column.inherits("factor"):
        return list(column.numbers().tolist())
    return [{"TRUE": True, "FALSE": False}.get(text, text) for text in column.texts()]


def _scores(table: Table, names: Sequence[str]) -> dict[str, FloatArray]:
    return {name: table[name].numbers() for name in names if name in table and _length(table)}


def _folds(table: Table) -> tuple[list[str], IntArray]:
    labels = table.get("Resample", NULL).texts() or [None] * _length(table)
    names = [label for label in dict.fromkeys(labels) if label is not None]
    position = {name: number for number, name in enumerate(names)}
    return names, np.array([position.get(label, -1) for label in labels], np.int64)


def _held_out(
    pred: Table, candidate: IntArray, classes: Sequence[Hashable] | None, has_probabilities: bool
) -> HeldOutTable:
    rows = pred["rowIndex"].integers() - 1
    known, (names, fold) = rows >= 0, _folds(pred)
    values, observed = (outcome_numbers(pred[name], classes) for name in ("pred", "obs"))
    if values is None or observed is None:
        refuse("it is damaged, in its held-out predictions")
    probabilities = None
    if classes and has_probabilities and set(classes) <= set(pred):
        probabilities = np.column_stack([pred[str(label)].numbers() for label in classes])[known]
    weights = pred["weights"].numbers()[known] if "weights" in pred else None
    positions = fold[known], candidate[known], rows[known]
    return HeldOutTable(names, *positions, values[known], observed[known], weights, probabilities)
