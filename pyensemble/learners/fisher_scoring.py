"""Fisher scoring with the start, step halving and stopping rule of R's `glm`.

Where the classes are separated there is no optimum, and the result is wherever the iterations
stop. statsmodels' own loop starts and stops elsewhere, and warns in a way that threads cannot mute.
"""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import FitError
from pyensemble.learners.families import Family
from pyensemble.learners.least_squares import Solution, least_squares


class Scored(NamedTuple):
    """The last weighted regression, and the fit that it led to."""

    solution: Solution
    mean: FloatArray
    deviance: float
    pearson: float
    iterations: int
    converged: bool


def fisher_scoring(
    x: FloatArray, y: FloatArray, weights: FloatArray, family: Family, maxit: int, epsilon: float
) -> Scored:
    """Iterate until the deviance changes by less than a share `epsilon`, or `maxit` times."""
    linear = family.linear(family.starting_mean(y, weights))
    mean = family.mean(linear)
    deviance = family.deviance(y, mean, weights)
    coefficients, iterations, converged = None, 0, False
    while iterations < maxit and not converged:
        checkpoint()
        working, scale = working_regression(y, weights, family, linear, mean)
        solution = least_squares(x, working, scale, min(1e-7, epsilon / 1000))
        coefficients, linear, mean = valid_step(
            x, coefficients, solution.coefficients, family, maxit
        )
        previous, deviance = deviance, family.deviance(y, mean, weights)
        converged = has_settled(previous, deviance, epsilon)
        solution = solution._replace(coefficients=coefficients)
        iterations += 1
    pearson = np.sum((scale * (y - mean) / family.slope(linear)) ** 2)
    return Scored(solution, mean, deviance, float(pearson), iterations, converged)


def working_regression(
    y: FloatArray, weights: FloatArray, family: Family, linear: FloatArray, mean: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The outcome of the next weighted regression, and the roots of its weights."""
    slope = family.slope(linear)
    return linear + (y - mean) / slope, np.sqrt(weights * slope**2 / family.variance(mean))


def has_settled(previous: float, current: float, epsilon: float) -> bool:
    """glm's stopping rule."""
    return bool(abs(current - previous) / (abs(current) + 0.1) < epsilon)


def valid_step(
    x: FloatArray, old: FloatArray | None, new: FloatArray, family: Family, most_halvings: int
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Coefficients, linear predictor and mean, pulled back towards `old` until they are valid."""
    for _ in range(most_halvings + 1):
        linear = x @ new
        mean = family.mean(linear)
        if family.allows(linear, mean):
            return new, linear, mean
        if old is None:
            break
        new = (new + old) / 2
    raise FitError(
        f"The {family.link!r} link leads to means that family {family.name!r} cannot have, so no "
        "valid coefficients were found. Choose a link that keeps the means in range, such as "
        f"{'logit' if family.kind == 'binomial' else 'log'!r}."
    )
