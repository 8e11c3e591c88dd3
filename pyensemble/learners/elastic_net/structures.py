"""The arrays that the solver works in."""

from typing import NamedTuple

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray

GAUSSIAN, BINOMIAL, MULTINOMIAL, POISSON = range(4)
# Places in `Work.counts`.
ACTIVE, PASSES, SOLVED, FINISHED, EXHAUSTED = range(5)


class Problem(NamedTuple):
    """Standardised data. `x` has a row per predictor, and `y` a row per score that is modelled."""

    x: FloatArray
    y: FloatArray
    weights: FloatArray
    factors: FloatArray
    lower: FloatArray
    upper: FloatArray
    family: int
    alpha: float
    intercept: bool
    screened: bool
    threshold: float
    most_passes: int
    stops_early: bool
    least_gain: float
    null_loss: float


class Covariances(NamedTuple):
    """The quadratic approximation in the active columns, in order of entry, then the intercept."""

    products: FloatArray  # weighted inner products of two columns
    pulls: FloatArray  # inner products of a column and the residuals
    moves: FloatArray  # changes of coefficients that the residuals do not show yet


class Work(NamedTuple):
    """The solver's state, carried from one penalty to the next as its warm start."""

    slopes: FloatArray  # (scores, predictors)
    intercepts: FloatArray
    means: FloatArray  # (scores, rows): fitted probabilities, or counts
    odds: FloatArray  # (scores, rows): exp of the multinomial scores
    residuals: FloatArray  # weighted, for the score in hand
    curvatures: FloatArray  # the rows' weights in the quadratic approximation
    spreads: FloatArray  # each column's sum of squares under those weights
    gradients: FloatArray  # absolute; kept up to date outside the strong set
    strong: BoolArray  # the columns that full passes visit
    entered: BoolArray
    active: IntArray  # the columns that have ever been non-zero, in order of entry
    counts: IntArray
    scratch: FloatArray  # as long as the longer of rows and scores
    before: FloatArray  # one score's slopes at the start of a Newton step
    covariances: Covariances


class Solutions(NamedTuple):
    """One entry per penalty. Unless the user chose them, the first is solved as if infinite."""

    lambdas: FloatArray
    slopes: FloatArray
    intercepts: FloatArray
    explained: FloatArray
