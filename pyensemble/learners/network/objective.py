"""A network with one hidden layer: its outputs, its penalised loss and that loss's gradient.

An unconverged fit amplifies every rounding error, so each sum here adds its terms in the order that
reproduces R: a unit's inputs from the bias onwards, and rows from first to last. The innermost
loops run across independent sums, and so can be vectorised without changing that order.
"""

import math
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import kernel, step

# Kinds of output unit. The first two are fitted by least squares, the others by likelihood.
LINEAR, LOGISTIC, ENTROPY, SOFTMAX = range(4)

_SATURATION = 15.0
_LEAST_PROBABILITY = 1e-80
_LOSS_OF_IMPOSSIBLE_CLASS = 1000.0
# Rows go through the network in blocks that stay in the processor's cache.
_BLOCK = 512


class Architecture(NamedTuple):
    """A network's shape.

    The weights are one vector, in R's order: for each hidden unit its bias and inputs; then for
    each output its bias, the hidden units and, with `skip`, the inputs. With `baseline`, the first
    output has no weights and its sum is zero.
    """

    n_inputs: int
    n_hidden: int
    n_outputs: int
    output: int
    skip: bool = False
    baseline: bool = False

    @property
    def n_weights(self) -> int:
        per_output = 1 + self.n_hidden + self.skip * self.n_inputs
        return self.n_hidden * (1 + self.n_inputs) + (self.n_outputs - self.baseline) * per_output


class Problem(NamedTuple):
    """What a network is fitted to, with room for its units' values.

    `x` and `targets` have a row per case. `by_input` is `x` transposed; `units` likewise has a row
    per hidden unit and then per output.
    """

    shape: Architecture
    x: FloatArray
    by_input: FloatArray
    targets: FloatArray
    case_weights: FloatArray
    decay: float
    units: FloatArray


@kernel
def forward(
    shape: Architecture, weights: FloatArray, by_input: FloatArray, units: FloatArray
) -> None:
    """Fill `units` with the value of every hidden and output unit for every case."""
    n_cases = units.shape[1]
    for start in range(0, n_cases, _BLOCK):
        stop, at = min(start + _BLOCK, n_cases), 0
        for unit in range(len(units)):
            sums, is_output = units[unit, start:stop], unit >= shape.n_hidden
            if shape.baseline and unit == shape.n_hidden:
                _fill(sums, 0.0)
                continue
            _fill(sums, weights[at])
            at += 1
            for hidden in range(shape.n_hidden if is_output else 0):
                add_multiple(sums, weights[at], units[hidden, start:stop])
                at += 1
            for column in range(shape.n_inputs if shape.skip or not is_output else 0):
                add_multiple(sums, weights[at], by_input[column, start:stop])
                at += 1
            if not is_output or shape.output == LOGISTIC or shape.output == ENTROPY:
                _logistic(sums)
    if shape.output == SOFTMAX:
        _softmax(units[shape.n_hidden :])


@step
def add_multiple(sums: FloatArray, factor: float, terms: FloatArray) -> None:
    for i in range(len(sums)):
        sums[i] += factor * terms[i]


@step
def _fill(values: FloatArray, value: float) -> None:
    for i in range(len(values)):
        values[i] = value


@step
def _logistic(sums: FloatArray) -> None:
    for i in range(len(sums)):
        if sums[i] < -_SATURATION:
            sums[i] = 0.0
        elif sums[i] > _SATURATION:
            sums[i] = 1.0
        else:
            sums[i] = 1.0 / (1.0 + math.exp(-sums[i]))


@step
def _softmax(outputs: FloatArray) -> None:
    for case in range(outputs.shape[1]):
        largest, total = outputs[0, case], 0.0
        for k in range(len(outputs)):
            largest = max(largest, outputs[k, case])
        for k in range(len(outputs)):
            outputs[k, case] = math.exp(outputs[k, case] - largest)
            total += outputs[k, case]
        for k in range(len(outputs)):
            outputs[k, case] /= total


@step
def loss(problem: Problem, weights: FloatArray) -> float:
    """The weighted loss plus decay times the sum of squared weights, biases included."""
    shape, units, targets = problem.shape, problem.units, problem.targets
    forward(shape, weights, problem.by_input, units)
    total = 0.0
    for case in range(len(targets)):
        case_weight = problem.case_weights[case]
        for k in range(shape.n_outputs):
            value = units[shape.n_hidden + k, case]
            total += case_weight * _unit_loss(shape.output, value, targets[case, k])
    penalty = 0.0
    for i in range(len(weights)):
        penalty += problem.decay * weights[i] * weights[i]
    return total + penalty


@step
def _unit_loss(output: int, value: float, target: float) -> float:
    if output == SOFTMAX:
        if target == 0:
            return 0.0
        return -math.log(value) if value > 0 else _LOSS_OF_IMPOSSIBLE_CLASS
    if output == ENTROPY:
        return _divergence(value, target) + _divergence(1 - value, 1 - target)
    return (value - target) * (value - target)


@step
def _divergence(value: float, target: float) -> float:
    if target <= 0:
        return 0.0
    return -target * math.log(value / target if value > _LEAST_PROBABILITY else _LEAST_PROBABILITY)


@step
def gradient(problem: Problem, weights: FloatArray, slopes: FloatArray) -> None:
    """Fill `slopes` by back-propagation. The last call of `loss` must have had these weights."""
    shape, units, x = problem.shape, problem.units, problem.x
    n_hidden, n_inputs = shape.n_hidden, shape.n_inputs
    per_output = 1 + n_hidden + (n_inputs if shape.skip else 0)
    for i in range(len(weights)):
        slopes[i] = 2 * problem.decay * weights[i]
    errors = np.empty(n_hidden)
    for case in range(len(x)):
        case_weight, inputs, at = problem.case_weights[case], x[case], len(weights)
        _fill(errors, 0.0)
        # A hidden unit gathers its error from the last output to the first.
        for k in range(shape.n_outputs - 1, 0 if shape.baseline else -1, -1):
            at -= per_output
            error = _unit_slope(shape.output, units[n_hidden + k, case], problem.targets[case, k])
            weighted = case_weight * error
            slopes[at] += weighted
            for hidden in range(n_hidden):
                errors[hidden] += error * weights[at + 1 + hidden]
                slopes[at + 1 + hidden] += weighted * units[hidden, case]
            if shape.skip:
                add_multiple(slopes[at + 1 + n_hidden : at + per_output], weighted, inputs)
        for hidden in range(n_hidden):
            at, value = hidden * (1 + n_inputs), units[hidden, case]
            weighted = case_weight * (errors[hidden] * (value * (1 - value)))
            slopes[at] += weighted
            add_multiple(slopes[at + 1 : at + 1 + n_inputs], weighted, inputs)


@step
def _unit_slope(output: int, value: float, target: float) -> float:
    """The derivative of an output's loss with respect to the sum that enters it."""
    if output == LINEAR:
        return 2 * (value - target)
    if output == LOGISTIC:
        return 2 * (value - target) * (value * (1 - value))
    return value - target
