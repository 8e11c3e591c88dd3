"""gbm's losses by name: which outcomes each suits, and how it measures a fit."""

from typing import Literal

import numpy as np
from scipy import special

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.design import Design, Task, case_weights
from pyensemble.learners.boosting import layout
from pyensemble.learners.outcome_ranges import (
    refuse_negative_counts,
    refuse_other_than_zero_and_one,
)

Distribution = Literal[
    "gaussian", "laplace", "quantile", "poisson", "bernoulli", "adaboost", "multinomial"
]

LOSS_CODES = {
    "gaussian": layout.GAUSSIAN,
    "laplace": layout.LAPLACE,
    "quantile": layout.QUANTILE,
    "poisson": layout.POISSON,
    "bernoulli": layout.BERNOULLI,
    "adaboost": layout.ADABOOST,
    "multinomial": layout.MULTINOMIAL,
}
_DISTRIBUTIONS: dict[Task, tuple[str, ...]] = {
    "regression": ("gaussian", "laplace", "quantile", "poisson", "bernoulli", "adaboost"),
    "binary": ("bernoulli", "adaboost", "multinomial"),
    "multiclass": ("multinomial",),
}


def distribution_for(design: Design, asked: object) -> str:
    """The name of the loss to use: the one asked for if it suits the data, by default the usual."""
    options = _DISTRIBUTIONS[design.task]
    if asked is None:
        return options[0]
    if not isinstance(asked, str) or asked not in options:
        raise ArgumentError(
            f"distribution={asked!r} is not available for a {design.task} outcome; gbm offers "
            f"{listing(options)}. The outcome's type sets the task: numbers mean regression, and "
            "a Categorical means classes. For R's other losses, use r_compat.r_method('gbm')."
        )
    if asked == "quantile" and np.ptp(case_weights(design)):
        raise ArgumentError('As in R, the "quantile" loss takes no weights; "laplace" does.')
    if asked == "poisson":
        refuse_negative_counts(design)
    if asked in _DISTRIBUTIONS["binary"] and design.classes is None:
        refuse_other_than_zero_and_one(design, asked)
    return asked


def row_deviances(y: FloatArray, scores: FloatArray, loss: int, alpha: float) -> FloatArray:
    """What R averages in `train.error`. Both arrays have a last axis for the outputs."""
    if loss == layout.MULTINOMIAL:
        return np.asarray(-(y * special.log_softmax(scores, axis=-1)).sum(axis=-1))
    y, f = y[..., 0], scores[..., 0]
    match loss:
        case layout.BERNOULLI:
            deviances = 2 * (np.logaddexp(0, f) - y * f)
        case layout.ADABOOST:
            deviances = np.exp((1 - 2 * y) * f)
        case layout.POISSON:
            deviances = 2 * (np.exp(f) - y * f)
        case layout.LAPLACE:
            deviances = np.abs(y - f)
        case layout.QUANTILE:
            deviances = (y - f) * np.where(y > f, alpha, alpha - 1)
        case _:
            deviances = (y - f) ** 2
    return np.asarray(deviances)
