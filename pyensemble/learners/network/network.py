"""One fitted network, and how to train it."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.network.bfgs import Stopping, bfgs_minimum
from pyensemble.learners.network.objective import Architecture, Problem, forward

_BLOCK_CELLS = 2**18


class Network(NamedTuple):
    """A network's shape and weights, with the penalised loss that they reached."""

    shape: Architecture
    weights: FloatArray
    loss: float
    converged: bool

    def outputs(self, x: FloatArray) -> FloatArray:
        """One column per output unit."""
        shape = self.shape
        outputs = np.empty((len(x), shape.n_outputs))
        block = max(1, _BLOCK_CELLS // (shape.n_inputs + shape.n_hidden + shape.n_outputs))
        for start in range(0, len(x), block):
            by_input = x[start : start + block].T.copy()
            units = _room_for_units(shape, by_input.shape[1])
            forward(shape, self.weights, by_input, units)
            outputs[start : start + block] = units[shape.n_hidden :].T
        return outputs

    def input_shares(self) -> FloatArray:
        """Garson's importances, in percent: the inputs' shares of each hidden unit's weights.

        Without hidden units, the shares are those of the output units' weights.
        """
        shape = self.shape
        n_units = shape.n_hidden or shape.n_outputs
        sizes = np.abs(self.weights[: n_units * (1 + shape.n_inputs)]).reshape(n_units, -1)[:, 1:]
        sizes = sizes[sizes.any(axis=1)]
        shares = (sizes / sizes.sum(axis=1, keepdims=True)).sum(axis=0)
        percentages: FloatArray = 100 * shares / max(len(sizes), 1)
        return percentages


class Cases(NamedTuple):
    """Training rows: inputs, a column of targets per output unit, and case weights."""

    x: FloatArray
    targets: FloatArray
    weights: FloatArray


def train_network(
    shape: Architecture, cases: Cases, start: FloatArray, decay: float, stopping: Stopping
) -> Network:
    """Fit a network from the starting weights."""
    # numba would compile the kernels anew for any other layout, type or a read-only array.
    x, targets, weights = (np.require(part, np.float64, ("C", "W")) for part in cases)
    units = _room_for_units(shape, len(x))
    problem = Problem(shape, x, x.T.copy(), targets, weights, decay, units)
    return Network(shape, *bfgs_minimum(problem, start, stopping))


def _room_for_units(shape: Architecture, n_cases: int) -> FloatArray:
    return np.empty((shape.n_hidden + shape.n_outputs, n_cases))
