"""A path of elastic-net fits, from the penalty that zeroes every slope downwards."""

from typing import NamedTuple

import numpy as np
from scipy import special

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.compiled import time_slices
from pyensemble.core.errors import FitError, warn
from pyensemble.data.design import Design
from pyensemble.learners.elastic_net.descent import follow_path
from pyensemble.learners.elastic_net.passes import new_covariances
from pyensemble.learners.elastic_net.scaling import MANY_COLUMNS, Scaled, scaled_data
from pyensemble.learners.elastic_net.settings import Settings
from pyensemble.learners.elastic_net.structures import (
    BINOMIAL,
    EXHAUSTED,
    FINISHED,
    GAUSSIAN,
    MULTINOMIAL,
    POISSON,
    SOLVED,
    Problem,
    Solutions,
    Work,
)

_FAMILY_CODES = {
    "gaussian": GAUSSIAN,
    "binomial": BINOMIAL,
    "multinomial": MULTINOMIAL,
    "poisson": POISSON,
}
_HUGE_PENALTY = 9.9e35
_LEAST_ALPHA = 1e-3  # No finite ridge penalty zeroes the slopes, so its path starts as this one's.
_LEAST_RATIO = 1e-6
_LEAST_GAIN = 1e-5
_LEAST_SHARE = 1e-9
_ROUNDING = 1e-14


class Path(NamedTuple):
    """Fits at descending penalties, in the data's own units.

    Attributes
    ----------
    lambdas : the penalties.
    slopes : array of shape (penalties, scores, columns). Only a multinomial fit has several scores.
    intercepts : array of shape (penalties, scores).
    explained : the share of the null deviance that each fit explains.
    """

    lambdas: FloatArray
    slopes: FloatArray
    intercepts: FloatArray
    explained: FloatArray

    def at(self, penalty: float) -> tuple[FloatArray, FloatArray]:
        """Slopes and intercepts as R gives them: interpolated, and held constant past the ends."""
        place = np.interp(-penalty, -self.lambdas, np.arange(len(self.lambdas)))
        left, right, share = int(place), int(np.ceil(place)), place % 1
        return (
            (1 - share) * self.slopes[left] + share * self.slopes[right],
            (1 - share) * self.intercepts[left] + share * self.intercepts[right],
        )

    def scores(self, x: FloatArray, penalties: FloatArray) -> FloatArray:
        """Linear predictors at each of the penalties, as (penalties, rows, scores)."""
        place = np.interp(-penalties, -self.lambdas, np.arange(len(self.lambdas)))
        left, right, share = place.astype(int), np.ceil(place).astype(int), place % 1
        slopes, intercepts = (
            ((1 - share) * part[left].T + share * part[right].T).T
            for part in (self.slopes, self.intercepts)
        )
        flat = x @ slopes.reshape(-1, x.shape[1]).T + intercepts.ravel()
        return flat.reshape(len(x), *intercepts.shape).transpose(1, 0, 2)

    def n_nonzero(self) -> IntArray:
        """The number of slopes in each fit; with several scores, their median rounded up."""
        return np.ceil(np.median(np.count_nonzero(self.slopes, axis=2), axis=1)).astype(np.int64)


def fit_path(design: Design, settings: Settings) -> Path:
    """Solve at the user's penalties, or at up to `nlambda` while the fit still improves."""
    scaling = (settings.family, settings.standardize, settings.intercept)
    # Every alpha of a grid works on the same standardised rows.
    data = design.shared(("elastic_net", *scaling), lambda: scaled_data(design, *scaling))
    problem, work = _prepared(data, settings)
    size = settings.nlambda if settings.lambdas is None else len(settings.lambdas)
    out = Solutions(
        np.full(size, _HUGE_PENALTY),
        np.zeros((size, *work.slopes.shape)),
        np.zeros((size, len(work.slopes))),
        np.zeros(size),
    )
    if settings.lambdas is not None:
        out.lambdas[:] = settings.lambdas / data.y_scale
    follow_path(problem, work, out, 0, 1)
    if settings.lambdas is None:
        largest = _largest_penalty(problem, work, np.isfinite(settings.factors)[data.varying])
        ratio = max(settings.lambda_min_ratio, _LEAST_RATIO)
        out.lambdas[:] = largest * ratio ** np.linspace(0, 1, size)
    for start, stop in time_slices(size - 1 if out.lambdas[0] else 0):
        if not work.counts[FINISHED]:
            follow_path(problem, work, out, start + 1, stop + 1)
    _report_exhaustion(work, settings.maxit)
    path = _in_original_units(out, int(work.counts[SOLVED]), data)
    if settings.lambdas is None:
        return path
    # Scaling there and back would change the last bits of the user's penalties.
    return path._replace(lambdas=settings.lambdas[: len(path.lambdas)])


def _prepared(data: Scaled, settings: Settings) -> tuple[Problem, Work]:
    """The problem, and the solver's state at the fit without predictors."""
    family = _FAMILY_CODES[settings.family]
    gaussian = family == GAUSSIAN
    work, null_loss = _null_fit(data, family, settings.intercept)
    # An infinite factor excludes its column, which then counts as 1 when factors are normalised.
    excluded = np.isinf(settings.factors)
    factors = np.where(excluded, 1.0, settings.factors)
    lower, upper = (
        np.where(excluded, 0.0, limits)[data.varying] * data.x_scales / data.y_scale
        for limits in (settings.lower, settings.upper)
    )
    # A limit of zero can hold the fit still for a stretch, so R does not stop for lack of gain.
    pinned = not (settings.lower.all() and settings.upper.all())
    problem = Problem(
        x=data.x,
        y=data.y,
        weights=data.weights,
        factors=(factors / factors.mean())[data.varying],
        lower=lower,
        upper=upper,
        family=family,
        alpha=settings.alpha,
        intercept=settings.intercept and not gaussian,
        screened=not gaussian or len(factors) >= MANY_COLUMNS,
        threshold=settings.thresh * null_loss,
        most_passes=settings.maxit,
        stops_early=settings.lambdas is None,
        least_gain=-_ROUNDING if pinned else _LEAST_GAIN,
        null_loss=null_loss,
    )
    return problem, work


def _null_fit(data: Scaled, family: int, intercept: bool) -> tuple[Work, float]:
    """The state in which every slope is zero, and its loss."""
    (n_scores, n_rows), n_columns = data.y.shape, len(data.x)
    shares = (data.y @ data.weights).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
    if not intercept:
        shares[:] = 1 / max(n_scores, 2)
    if family == GAUSSIAN:
        intercepts, loss = np.zeros(1), 1.0
    elif family == POISSON:
        shares = data.y @ data.weights if intercept else np.ones(1)
        intercepts = np.log(shares)
        # Equal counts leave nothing to explain, but a threshold of zero could never be met.
        loss = special.kl_div(data.y[0], shares) @ data.weights or 1.0
    elif family == BINOMIAL:
        intercepts, loss = special.logit(shares), special.entr([shares, 1 - shares]).sum()
    else:
        intercepts, loss = np.log(shares) - np.log(shares).mean(), special.entr(shares).sum()
    work = Work(
        slopes=np.zeros((n_scores, n_columns)),
        intercepts=intercepts,
        means=np.outer(shares, np.ones(n_rows)),
        odds=np.outer(np.exp(intercepts), np.ones(n_rows)),
        residuals=data.y[0].copy(),
        curvatures=np.ones(n_rows),
        spreads=np.einsum("ji,ji->j", data.x, data.x),
        gradients=np.zeros(n_columns),
        strong=np.zeros(n_columns, dtype=bool),
        entered=np.zeros(n_columns, dtype=bool),
        active=np.zeros(n_columns, dtype=np.int64),
        counts=np.zeros(EXHAUSTED + 1, dtype=np.int64),
        scratch=np.zeros(max(n_rows, n_scores)),
        before=np.zeros(n_columns),
        covariances=new_covariances(n_rows, n_columns),
    )
    return work, float(loss)


def _largest_penalty(problem: Problem, work: Work, included: BoolArray) -> float:
    """The least penalty at which every penalised slope is zero."""
    # Like R's, a screened ridge fit goes by the gradients from before unpenalised columns entered.
    gradients = work.gradients if problem.screened else np.abs(problem.x @ work.residuals)
    penalised = included & (problem.factors > 0)
    steepest = (gradients[penalised] / problem.factors[penalised]).max(initial=0)
    return float(steepest / max(problem.alpha, _LEAST_ALPHA))


def _report_exhaustion(work: Work, maxit: int) -> None:
    if not work.counts[EXHAUSTED]:
        return
    if work.counts[SOLVED] < 2:
        raise FitError(f"glmnet did not converge at any penalty in {maxit} passes. Raise maxit.")
    warn(
        f"glmnet used up its {maxit} passes before the end of the path, so smaller penalties get "
        "the last fit that converged. Raise maxit."
    )


def _in_original_units(out: Solutions, solved: int, data: Scaled) -> Path:
    varying = out.slopes[:solved] * data.y_scale / data.x_scales
    intercepts = out.intercepts[:solved] + data.y_centre - varying @ data.x_centres
    if intercepts.shape[1] > 1:
        intercepts -= intercepts.mean(axis=1, keepdims=True)
    slopes = np.zeros((*intercepts.shape, len(data.varying)))
    slopes[:, :, data.varying] = varying
    return Path(out.lambdas[:solved] * data.y_scale, slopes, intercepts, out.explained[:solved])
