"""caret's fitted `preProcess` as our own steps."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import listing
from pyensemble.data.design import Column
from pyensemble.data.preprocessing import geometry, imputation, power
from pyensemble.data.preprocessing.fitted import Preprocessing, Step
from pyensemble.data.preprocessing.steps import STEPS
from r_compat.importing.parts import dimnames, table_columns
from r_compat.importing.refusals import refuse, require_sound
from r_compat.rds.values import RValue

# R files the columns that any filter dropped under "remove", and the factors under "ignore".
_NO_STEPS = ("remove", "ignore")
_PARAMETERS = {"center": "mean", "scale": "std", "BoxCox": "bc", "YeoJohnson": "yj"}


def step_names(fitted: RValue) -> tuple[str, ...]:
    steps = _columns_by_step(fitted)
    return tuple(name for name in ("remove", *STEPS) if name in steps)


def preprocessing_blockers(fitted: RValue) -> Iterator[str]:
    steps = _columns_by_step(fitted)
    if unknown := [name for name in steps if name not in (*STEPS, *_NO_STEPS)]:
        yield f"it is preprocessed by {listing(unknown)}"
    is_old = fitted["method"].kind == "character"
    if any(map(len, fitted["wildcards"])) or (is_old and {"pca", "spatialSign"} <= set(steps)):
        yield "it is preprocessed by spatialSign on the principal components"
    if "knnImpute" in steps and not _is_mean(fitted["knnSummary"]):
        yield "its knnImpute has a knnSummary other than the mean"


def names_before(fitted: RValue, after: list[str]) -> list[str]:
    """The columns that preprocessing needs, from those that it gives."""
    rotation = fitted["rotation"]
    others = [name for name in after if name not in dimnames(rotation, 1)]
    return list(dict.fromkeys([*others, *dimnames(rotation, 0)]))


def _is_mean(function: RValue) -> bool:
    """Of base R's summaries, only the mean has these arguments."""
    return function["environment"].data == "base" and function["arguments"].texts() == ["x", "..."]


def _columns_by_step(fitted: RValue, every: Sequence[str] = ("",)) -> dict[str, list[str]]:
    if fitted["method"].kind != "character":
        return {name: columns.texts() for name, columns in fitted["method"].items() if len(columns)}
    # Before 2016 there was a list of steps, and each took every column.
    return {
        name: fitted[_PARAMETERS.get(name, "median")].names or list(every)
        for name in fitted["method"].texts()
    }


def import_preprocessing(
    fitted: RValue, inputs: tuple[Column, ...], r_names: list[str]
) -> Preprocessing:
    """`r_names` are R's spellings of the `inputs`."""
    if reasons := list(preprocessing_blockers(fitted)):
        refuse(*reasons)
    steps = _columns_by_step(fitted, r_names)
    removed = set(steps.get("remove", ()))
    kept = [j for j, name in enumerate(r_names) if name not in removed]
    reader = _Reader(fitted, steps, [r_names[j] for j in kept])
    columns = [inputs[j] for j in kept]
    made = list(reader.steps())
    for step in made:
        if isinstance(step, geometry.Components):
            components = [Column(f"PC{j + 1}") for j in range(step.rotation.shape[1])]
            columns = [columns[j] for j in step.kept] + components
    return Preprocessing(inputs, np.array(kept, dtype=np.int64), tuple(made), tuple(columns))


class _Reader:
    """R records each step's parameters by column name; our steps count positions."""

    def __init__(self, fitted: RValue, steps: dict[str, list[str]], names: list[str]) -> None:
        self._fitted, self._steps, self._names = fitted, steps, names

    def steps(self) -> Iterator[Step]:
        fitted, steps = self._fitted, self._steps
        if "BoxCox" in steps and (powers := _powers(fitted["bc"])):
            fudge = float(fitted["bc"][next(iter(powers))]["fudge"].scalar(0.2))
            yield power.BoxCox(self._positions(powers), np.array(list(powers.values())), fudge)
        if "YeoJohnson" in steps and (powers := _powers(fitted["yj"])):
            yield power.YeoJohnson(self._positions(powers), np.array(list(powers.values())))
        if "center" in steps or "scale" in steps:
            centres = self._per_column("center", fitted["mean"], 0.0)
            yield geometry.Standardize(centres, self._per_column("scale", fitted["std"], 1.0))
        if names := steps.get("range"):
            ranges = table_columns(fitted["ranges"])
            lows, highs = np.array([ranges[name].numbers() for name in names]).T.copy()
            low, high = fitted["rangeBounds"].numbers().tolist() or (0.0, 1.0)
            yield geometry.Range(self._positions(names), lows, highs, (low, high))
        if "knnImpute" in steps:
            columns, k = table_columns(fitted["data"]), int(fitted["k"].scalar())
            donors = np.column_stack([values.numbers() for values in columns.values()])
            require_sound(0 < k <= len(donors) and np.isfinite(donors).all(), "knnImpute")
            yield imputation.KnnImpute(self._positions(columns), donors, k)
        if "medianImpute" in steps:
            medians = self._per_column("medianImpute", fitted["median"], np.nan)
            yield imputation.MedianImpute(medians)
        yield from self._rotations()

    def _rotations(self) -> Iterator[Step]:
        signed, left = self._steps.get("spatialSign", []), self._names
        if "pca" in self._steps:
            stored = self._fitted["rotation"]
            rotated = dimnames(stored, 0) or stored.names
            left = [name for name in left if name in signed or name not in rotated]
            rotation = stored.numbers().reshape(len(rotated), -1)
            yield geometry.Components(self._positions(rotated), rotation, self._positions(left))
        if signed:
            yield geometry.SpatialSign(np.array([left.index(name) for name in signed]))

    def _positions(self, names: Iterable[str]) -> IntArray:
        position = {name: j for j, name in enumerate(self._names)}
        return np.array([position[name] for name in names], dtype=np.int64)

    def _per_column(self, step: str, stored: RValue, otherwise: float) -> FloatArray:
        values = dict(zip(stored.names, stored.numbers(), strict=True))
        names = self._steps.get(step, [])
        filled = np.full(len(self._names), otherwise)
        filled[self._positions(names)] = [values[name] for name in names]
        return filled


def _powers(by_column: RValue) -> dict[str, float]:
    """Each column's lambda, where one could be estimated."""
    found = {
        name: (one["lambda"] if one.kind == "list" else one).scalar()
        for name, one in by_column.items()
    }
    return {name: float(value) for name, value in found.items() if value is not None}
