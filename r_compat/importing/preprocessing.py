"""caret's fitted `preProcess` as our own steps."""

from collections.abc import Iterable, Iterator

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import listing
from pyensemble.data.design import Column
from pyensemble.data.preprocessing import geometry, imputation, power
from pyensemble.data.preprocessing.fitted import Preprocessing, Step
from pyensemble.data.preprocessing.steps import STEPS
from r_compat.importing.reading import Facts, refuse

# R files the columns that any filter dropped under "remove", and the factors under "ignore".
_NO_STEPS = ("remove", "ignore")


def step_names(facts: Facts | None) -> tuple[str, ...]:
    steps = facts["steps"] if facts else {}
    return tuple(name for name in ("remove", *STEPS) if steps.get(name))


def import_preprocessing(
    facts: Facts, inputs: tuple[Column, ...], r_names: list[str]
) -> Preprocessing:
    """`r_names` are R's spellings of the `inputs`."""
    steps = {name: columns for name, columns in facts["steps"].items() if columns}
    if unknown := [name for name in steps if name not in (*STEPS, *_NO_STEPS)]:
        refuse(f"it is preprocessed by {listing(unknown)}")
    if facts["has_wildcards"]:
        refuse("it is preprocessed by spatialSign on the principal components")
    if "knnImpute" in steps and not facts["averages_donors"]:
        refuse("its knnImpute has a knnSummary other than the mean")
    removed = set(steps.get("remove", ()))
    kept = [j for j, name in enumerate(r_names) if name not in removed]
    reader = _Reader(facts, steps, [r_names[j] for j in kept])
    columns = [inputs[j] for j in kept]
    made = list(reader.steps())
    for step in made:
        if isinstance(step, geometry.Components):
            components = [Column(f"PC{j + 1}") for j in range(step.rotation.shape[1])]
            columns = [columns[j] for j in step.kept] + components
    return Preprocessing(inputs, np.array(kept, dtype=np.int64), tuple(made), tuple(columns))


class _Reader:
    """R records each step's parameters by column name; our steps count positions."""

    def __init__(self, facts: Facts, steps: dict[str, list[str]], names: list[str]) -> None:
        self._facts, self._steps, self._names = facts, steps, names

    def steps(self) -> Iterator[Step]:
        facts, steps = self._facts, self._steps
        powers = {name: p for name, p in facts["box_cox"].items() if not np.isnan(p[0])}
        if powers and "BoxCox" in steps:
            lambdas, fudges = np.array(list(powers.values())).T
            yield power.BoxCox(self._positions(powers), lambdas.copy(), float(fudges[0]))
        powers = {name: p for name, p in facts["yeo_johnson"].items() if not np.isnan(p)}
        if powers and "YeoJohnson" in steps:
            yield power.YeoJohnson(self._positions(powers), np.array(list(powers.values())))
        if "center" in steps or "scale" in steps:
            centres = self._per_column("center", facts["centres"], 0.0)
            yield geometry.Standardize(centres, self._per_column("scale", facts["scales"], 1.0))
        if names := steps.get("range"):
            lows, highs = np.array([facts["ranges"][name] for name in names]).T.copy()
            low, high = facts["bounds"].tolist()
            yield geometry.Range(self._positions(names), lows, highs, (low, high))
        if "knnImpute" in steps:
            donors = np.column_stack(list(facts["donors"].values()))
            yield imputation.KnnImpute(self._positions(facts["donors"]), donors, int(facts["k"]))
        if "medianImpute" in steps:
            medians = self._per_column("medianImpute", facts["medians"], np.nan)
            yield imputation.MedianImpute(medians)
        yield from self._rotations()

    def _rotations(self) -> Iterator[Step]:
        signed, left = self._steps.get("spatialSign", []), self._names
        if "pca" in self._steps:
            rotated = self._facts["rotated"]
            left = [name for name in left if name in signed or name not in rotated]
            rotation = self._facts["rotation"]
            yield geometry.Components(self._positions(rotated), rotation, self._positions(left))
        if signed:
            yield geometry.SpatialSign(np.array([left.index(name) for name in signed]))

    def _positions(self, names: Iterable[str]) -> IntArray:
        position = {name: j for j, name in enumerate(self._names)}
        return np.array([position[name] for name in names], dtype=np.int64)

    def _per_column(self, step: str, values: dict[str, float], otherwise: float) -> FloatArray:
        names = self._steps.get(step, [])
        filled = np.full(len(self._names), otherwise)
        filled[self._positions(names)] = [values[name] for name in names]
        return filled
