"""caret's knn."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.design import Design
from pyensemble.learners.neighbours import KnnClassifier, KnnRegressor
from pyensemble.methods.grids import zipped
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
)
from pyensemble.methods.votes import drawn_winners
from pyensemble.rng import RandomStream


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(k=range(5, 5 + 2 * length, 2))


def random_neighbour_counts(design: Design, length: int, rng: RandomStream) -> IntArray:
    """caret's random draw of `length` values of k, repeats included."""
    options = np.arange(1, max(1, len(design.y) // 3) + 1, design.n_classes or 1)
    return options[rng.positions(options.size, length, replace=True)]


def _random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(k=dict.fromkeys(random_neighbour_counts(design, length, context.rng)))


def _fit(design: Design, candidate: Candidate, context: Context) -> Any:
    kind = KnnClassifier if design.classes else KnnRegressor
    return kind(k=candidate["k"]).fit_design(design, context.rng)


def _predict(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    if isinstance(model, KnnRegressor):
        return [Prediction(model.values(x))]
    shares = model.probabilities(x)
    labels = _labels(shares, context.rng) if wanted.values else None
    if wanted.probabilities:
        _labels(shares, context.rng)  # R settles the ties even when it returns no labels.
    return [Prediction(labels, shares)]


def _labels(shares: FloatArray, rng: RandomStream) -> IntArray:
    """R first spends a draw on every class that equals the best before it, and discards them."""
    best_before = np.zeros_like(shares)
    best_before[:, 1:] = np.maximum.accumulate(shares, axis=1)[:, :-1]
    rng.runif(int((shares == best_before).sum()))
    return drawn_winners(shares, rng)


METHODS = [
    Method(
        name="knn",
        label="k-nearest neighbours",
        fit=_fit,
        predict=_predict,
        parameters=("k",),
        grid=_grid,
        random_grid=_random_grid,
        simplest_first=("-k",),
        direct=DirectCall(names=("knn3", "knnreg"), defaults={"k": 5}, types={"class": "raw"}),
        takes_empty_classes=True,
        runs_in="threads",
        parity=Parity("identical"),
    )
]
