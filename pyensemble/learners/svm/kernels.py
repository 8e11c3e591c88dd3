"""The kernel functions, and kernlab's estimate of the radial kernel's width."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError
from pyensemble.data.preprocessing import filters
from pyensemble.learners.svm.gram import whole_power
from pyensemble.learners.svm.scaling import standardising
from pyensemble.rng import RandomStream

KERNEL_NAMES = ("rbfdot", "vanilladot", "polydot")
_BLOCK_CELLS = 2**18


class Kernel(NamedTuple):
    """exp(-gamma |u - v|²) ("rbfdot"), u·v ("vanilladot") or (gamma u·v + offset)^degree."""

    name: str
    gamma: float = 1.0
    degree: int = 1
    offset: float = 0.0

    def described(self) -> str:
        if self.name == "rbfdot":
            return f"Gaussian radial basis kernel: sigma = {self.gamma:.15g}"
        if self.name == "polydot":
            sizes = f"degree = {self.degree}, scale = {self.gamma:g}, offset = {self.offset:g}"
            return f"Polynomial kernel: {sizes}"
        return "Linear (vanilla) kernel"

    def weighted_sums(self, x: FloatArray, vectors: FloatArray, weights: FloatArray) -> FloatArray:
        """`K(x, vectors) @ weights`, holding only a block of K at a time."""
        if self.name == "vanilladot":
            return x @ (vectors.T @ weights)
        sums = np.empty((len(x), weights.shape[1]))
        block = max(16, _BLOCK_CELLS // max(len(vectors), 1))
        for start in range(0, len(x), block):
            rows = slice(start, start + block)
            sums[rows] = self._matrix(x[rows], vectors) @ weights
        return sums

    def _matrix(self, x: FloatArray, vectors: FloatArray) -> FloatArray:
        products = x @ vectors.T
        if self.name == "polydot":
            return whole_power(self.gamma * products + self.offset, self.degree)
        products *= 2.0
        products -= _squared_lengths(x)[:, None]
        products -= _squared_lengths(vectors)
        products *= self.gamma
        return np.exp(products, out=products)


def sigma_range(x: FloatArray, rng: RandomStream, scaled: bool = True) -> tuple[float, float]:
    """The ends of kernlab's `sigest`: the range of sigma that is worth trying.

    They are the reciprocals of the 90% and 10% quantiles of squared distances between rows.
    """
    if scaled and not filters.constant(x).any():
        x = standardising(x, np.ones(x.shape[1], dtype=bool)).apply(x)
    first, second = (rng.positions(len(x), len(x) // 2, replace=True) for _ in range(2))
    distances = _squared_lengths(x[first] - x[second])
    if not distances.any():
        raise DataError(
            "sigma cannot be estimated, because no two of the sampled rows differ. Give sigma "
            "yourself, or use more varied rows."
        )
    far, near = np.quantile(distances[distances > 0], [0.9, 0.1])
    return float(1 / far), float(1 / near)


def _squared_lengths(x: FloatArray) -> FloatArray:
    lengths: FloatArray = np.einsum("ij,ij->i", x, x)
    return lengths
