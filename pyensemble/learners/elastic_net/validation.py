"""The cross-validated error along an elastic-net path, as R's `cv.glmnet` measures it.

Each fold fits a path of its own, which is then read at the penalties of the fit to all rows.
Means are summed as R sums them, since error counts tie and the last bit then picks the penalty.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from pyensemble.core.arguments import choice, flag
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError, warn
from pyensemble.core.sums import r_sum
from pyensemble.data.design import Design, case_weights, outcome_matrix
from pyensemble.learners.elastic_net.estimators import elastic_net_for
from pyensemble.learners.elastic_net.path import Path, fit_path
from pyensemble.learners.elastic_net.settings import Settings, checked_settings
from pyensemble.learners.elastic_net.tables import means_of
from pyensemble.learners.magnitudes import refuse_extreme_sizes
from pyensemble.rng import RandomStream

# Each family's measures, its default first.
_MEASURES = {
    "gaussian": ("mse", "deviance", "mae"),
    "poisson": ("deviance", "mse", "mae"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "multinomial": ("deviance", "class", "mse", "mae"),
}
_LEAST_PROBABILITY = 1e-5
_FEWEST_FOR_AUC = 10
_FEWEST_TO_GROUP = 3


class Curve(NamedTuple):
    """The fit to all rows, and at each of its penalties the measure's mean and standard error."""

    path: Path
    family: str
    measure: str
    means: FloatArray
    errors: FloatArray

    @property
    def best(self) -> int:
        """The position of the largest penalty that has the best mean."""
        return int(self._losses().argmin())

    @property
    def within_one_error(self) -> int:
        """The position of the largest penalty within a standard error of the best."""
        losses = self._losses()
        return int((losses <= losses[self.best] + self.errors[self.best]).argmax())

    def _losses(self) -> FloatArray:
        return -self.means if self.measure == "auc" else self.means


def dealt_folds(n_rows: int, n_folds: int, rng: RandomStream) -> IntArray:
    """Each row's fold, from 0: R's `sample(rep(seq(n_folds), length = n_rows))`."""
    return rng.positions(n_rows) % n_folds


def checked_measure(measure: str, family: str) -> str:
    """The measure that `type_measure` stands for."""
    options = _MEASURES[family]
    choice(f"For the {family} family, type_measure", measure, ("default", *options))
    return options[0] if measure == "default" else measure


def cross_validated_path(
    design: Design,
    folds: IntArray,
    arguments: Mapping[str, Any],
    measure: str = "default",
    *,
    grouped: bool = True,
    alignment: str = "lambda",
) -> Curve:
    """Measure a path by `folds`, numbered from 0. `arguments` are `ElasticNetRegressor`'s."""
    choice("alignment", alignment, ("lambda", "fraction"))
    settings = settings_for(design, arguments)
    family, n_folds = settings.family, int(folds.max()) + 1
    measure, grouped = _feasible(
        checked_measure(measure, family), flag("grouped", grouped), len(folds) / n_folds
    )
    refuse_extreme_sizes(design, "each column")
    _refuse_unlearnable(design, "y")
    path = fit_path(design, settings)
    losses, weights = [], []
    for fold in range(n_folds):
        held, rest = (design.take(np.flatnonzero(r)) for r in (folds == fold, folds != fold))
        _refuse_unlearnable(rest, f"Without fold {fold + 1}, y")
        own = fit_path(rest, settings_for(rest, arguments))
        places = np.arange(len(path.lambdas)).clip(max=len(own.lambdas) - 1)
        scores = own.scores(held.x, path.lambdas if alignment == "lambda" else own.lambdas[places])
        loss, weight = _fold_losses(held, means_of(scores, family), family, measure, grouped)
        losses.append(loss)
        weights.append(weight)
    means, errors = _mean_and_error(np.hstack(losses), np.concatenate(weights))
    if np.isnan(means).any():
        raise DataError(f"No fold has a finite {measure}. Use fewer folds, or another measure.")
    return Curve(path, family, measure, means, errors)


def settings_for(design: Design, arguments: Mapping[str, Any]) -> Settings:
    """The arguments, completed by their defaults and checked against the design."""
    return checked_settings(vars(elastic_net_for(design, **arguments)), design)


def _feasible(measure: str, grouped: bool, fold_size: float) -> tuple[str, bool]:
    """What R falls back on when the folds are too small for what was asked."""
    if measure == "auc":
        if fold_size >= _FEWEST_FOR_AUC:
            return measure, True
        warn(
            f"An AUC needs {_FEWEST_FOR_AUC} rows in each fold, so the deviance is measured "
            "instead, as in R. Use fewer folds to keep the AUC."
        )
        measure = "deviance"
    if grouped and fold_size < _FEWEST_TO_GROUP:
        warn(
            f"With under {_FEWEST_TO_GROUP} rows in a fold, the standard errors are taken over "
            "rows instead of folds, as in R. Pass grouped=False to ask for that."
        )
        return measure, False
    return measure, grouped


def _refuse_unlearnable(design: Design, what: str) -> None:
    if design.classes is None:
        if (design.y == design.y[0]).all():
            raise DataError(f"{what} is always {design.y[0]:g}, which leaves nothing to fit.")
        return
    counts = np.bincount(design.y, minlength=design.n_classes)
    if counts.min() < 2:
        raise DataError(
            f"{what} has {counts.min()} row(s) of class {design.classes[counts.argmin()]!r}, and "
            "glmnet needs two. Merge or drop that class, or spread its rows with foldid."
        )


def _fold_losses(
    held: Design, means: FloatArray, family: str, measure: str, grouped: bool
) -> tuple[FloatArray, FloatArray]:
    """Losses as (penalties, units) and the units' weights. A unit is the fold, or each row."""
    weights = case_weights(held)
    if measure == "auc":
        return _areas(held.y, means[:, :, 1], weights)[:, None], r_sum(weights[None])
    losses = _row_losses(held, means, family, measure)
    if not grouped:
        return losses, weights
    return _weighted_means(losses, weights)[:, None], r_sum(weights[None])


def _row_losses(held: Design, means: FloatArray, family: str, measure: str) -> FloatArray:
    observed = outcome_matrix(held)
    if measure == "class":
        return np.asarray(means.argmax(axis=2) != held.y, dtype=np.float64)
    if measure == "mae":
        parts = np.abs(observed - means)
    elif measure == "mse" or family == "gaussian":
        parts = (observed - means) ** 2
    elif family == "poisson":
        parts = 2 * special.kl_div(observed, means)
    else:
        parts = -2 * observed * np.log(means.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))
    return np.asarray(parts.sum(axis=2))


def _areas(y: IntArray, chances: FloatArray, weights: FloatArray) -> FloatArray:
    """The weighted AUC of each line of `chances`; NaN if only one class has weight."""
    events, others = weights * (y == 1), weights * (y == 0)
    pairs = events.sum() * others.sum()
    if not pairs:
        return np.full(len(chances), np.nan)
    wins = np.empty(len(chances))
    for k, line in enumerate(chances):
        ranks = np.unique(line, return_inverse=True)[1]
        tied = np.bincount(ranks, others)
        wins[k] = events @ (tied.cumsum() - tied / 2)[ranks]
    return np.asarray(wins / pairs)


def _weighted_means(values: FloatArray, weights: FloatArray) -> FloatArray:
    """Each line's mean over its finite values."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(r_sum(np.where(known, values, 0) * weights) / r_sum(known * weights))


def _mean_and_error(losses: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    means = _weighted_means(losses, weights)
    spreads = _weighted_means((losses - means[:, None]) ** 2, weights)
    return means, np.sqrt(spreads / (len(weights) - 1))
