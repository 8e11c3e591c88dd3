"""The naive Bayes classifiers of R's naivebayes and klaR packages."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arguments import flag, number, positive
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint, kernel
from pyensemble.core.display import Block
from pyensemble.core.errors import ArgumentError, listing, warn
from pyensemble.core.sums import column_means, column_sds, r_sum
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier
from pyensemble.learners.density import POINTS, density_at, kernel_densities, normal_density
from pyensemble.rng import RandomStream

# What R puts in place of a likelihood, or a standard deviation, of zero.
_INSTEAD_OF_ZERO = 0.001
_VALUES_PER_CALL = 1_000_000


class Likelihoods(NamedTuple):
    """Each predictor's distribution in each class. Arrays start with (classes, columns).

    Attributes
    ----------
    n_levels : per column, a factor's number of levels; otherwise 0.
    level_shares : each level's probability.
    means, sds : the normal distribution; NaN for a column that is left out.
    limits, densities : the ends of the kernel density's grid and its values; empty if not used.
    """

    n_levels: IntArray
    level_shares: FloatArray
    means: FloatArray
    sds: FloatArray
    limits: FloatArray
    densities: FloatArray


class NaiveBayes(Classifier):
    """What the two packages share."""

    size_limits = "each column"
    takes_factors = True
    takes_missing = True
    reads_nearest_point: ClassVar[bool]

    usekernel: bool
    adjust: float
    bw: float | str
    prior: Sequence[float] | None

    def _smoothing(self) -> float:
        raise NotImplementedError

    def _posterior(self, logs: FloatArray) -> FloatArray:
        """Class probabilities from (rows, classes, columns) log likelihoods."""
        raise NotImplementedError

    def _fit(self, design: Design, rng: RandomStream) -> None:
        groups = [design.x[design.y == k] for k in range(design.n_classes)]
        self.prior_ = checked_prior(self.prior, np.array([len(rows) for rows in groups]))
        n_levels = np.array([len(column.levels or ()) for column in design.columns], np.int64)
        shares = np.array([_level_shares(rows, n_levels, self._smoothing()) for rows in groups])
        counts = np.array([(~np.isnan(rows)).sum(axis=0) for rows in groups])
        means = np.array([column_means(rows) for rows in groups])
        sds = np.nan_to_num([column_sds(rows) for rows in groups])
        fewest = counts[[len(rows) > 0 for rows in groups]].min(axis=0)
        means[:, fewest == 0] = np.nan
        _warn_of_scant_columns(design, fewest < np.where(n_levels, 1, 2))
        shape = means.shape if flag("usekernel", self.usekernel) else (0, 0)
        limits, densities = np.zeros((*shape, 2)), np.zeros((*shape, POINTS))
        for k, rows in enumerate(groups if self.usekernel else ()):
            checkpoint()
            if (used := (n_levels == 0) & ~np.isnan(means[k])).any():
                widths = self._bandwidths(rows[:, used], counts[k, used], sds[k, used])
                limits[k, used], densities[k, used] = kernel_densities(rows[:, used], widths)
        self.likelihoods_ = Likelihoods(n_levels, shares, means, sds, limits, densities)

    def printout(self) -> list[Block]:
        """The priors, and each predictor's distribution in each class."""
        learned = self.likelihoods_
        blocks: list[Block] = ["A-priori probabilities:", pd.Series(self.prior_, self.levels_)]
        for j, column in enumerate(self.columns_):
            if column.levels:
                shares = learned.level_shares[:, j, : len(column.levels)]
                table = pd.DataFrame(shares, self.levels_, list(column.levels))
            else:
                moments = {"mean": learned.means[:, j], "sd": learned.sds[:, j]}
                table = pd.DataFrame(moments, self.levels_)
            blocks += [f"{column.name}:", table]
        return blocks

    def _bandwidths(self, x: FloatArray, counts: IntArray, sds: FloatArray) -> FloatArray:
        width = checked_bandwidth(self.bw)
        widths = _silverman(x, counts, sds) if width is None else np.full(sds.size, width)
        return positive("adjust", self.adjust) * widths

    def probabilities(self, x: FloatArray) -> FloatArray:
        probabilities = np.empty((len(x), self.prior_.size))
        size = max(1, _VALUES_PER_CALL // self.likelihoods_.means.size)
        for start in range(0, len(x), size):
            checkpoint()
            rows = x[start : start + size]
            logs = np.empty((len(rows), *self.likelihoods_.means.shape))
            _fill_log_likelihoods(rows, self.likelihoods_, self.reads_nearest_point, logs)
            with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
                probabilities[start : start + size] = self._posterior(logs)
        return probabilities


class NaiveBayesClassifier(NaiveBayes):
    """Naive Bayes as R's `naivebayes::naive_bayes` computes it.

    Factors and True/False columns get a table of shares. Missing values are passed over.

    Parameters
    ----------
    laplace : float
        Added to the count of every level of a factor.
    usekernel : bool
        Whether numbers get a kernel density, rather than a normal distribution.
    adjust : float
        Multiplies the kernel's bandwidth.
    bw : float or "nrd0"
        The bandwidth, or Silverman's rule of thumb.
    prior : sequence of float, optional
        One per class; by default their shares of the rows.

    Examples
    --------
    >>> from pyensemble.learners.bayes import NaiveBayesClassifier
    >>> x, y = [[1.0], [3.0], [5.0], [7.0]], ["a", "a", "b", "b"]
    >>> NaiveBayesClassifier().fit(x, y).predict_proba([[4.0]])
    array([[0.5, 0.5]])
    """

    reads_nearest_point = False

    def __init__(
        self,
        *,
        laplace: float = 0.0,
        usekernel: bool = False,
        adjust: float = 1.0,
        bw: float | str = "nrd0",
        prior: Sequence[float] | None = None,
    ) -> None:
        self.laplace = laplace
        self.usekernel = usekernel
        self.adjust = adjust
        self.bw = bw
        self.prior = prior

    def _smoothing(self) -> float:
        return number("laplace", self.laplace, 0)

    def _posterior(self, logs: FloatArray) -> FloatArray:
        # Each package's own arithmetic decides which near-certain rows tie, and so the AUC.
        scores = logs.cumsum(axis=2)[:, :, -1] + np.log(self.prior_)
        odds_against = r_sum(np.exp(scores[:, None, :] - scores[:, :, None]))
        return np.where(self.prior_ > 0, 1 / odds_against, 0.0)


class NbClassifier(NaiveBayes):
    """Naive Bayes as R's `klaR::NaiveBayes` computes it.

    It differs from `NaiveBayesClassifier` in calling `laplace` `f_l`, and in reading a kernel
    density at the nearest of its 512 points instead of interpolating.
    """

    reads_nearest_point = True

    def __init__(
        self,
        *,
        f_l: float = 0.0,
        usekernel: bool = False,
        adjust: float = 1.0,
        bw: float | str = "nrd0",
        prior: Sequence[float] | None = None,
    ) -> None:
        self.f_l = f_l
        self.usekernel = usekernel
        self.adjust = adjust
        self.bw = bw
        self.prior = prior

    def _smoothing(self) -> float:
        return number("f_l", self.f_l, 0)

    def _posterior(self, logs: FloatArray) -> FloatArray:
        scores = np.log(self.prior_) + r_sum(logs)
        # Shifting changes R's last bits, so it is kept for rows where R would give NaN.
        best = scores.max(axis=1, keepdims=True)
        joint = np.exp(scores - np.where(np.abs(best) > 700, best, 0.0))
        posterior: FloatArray = joint / r_sum(joint)[:, None]
        return posterior


def checked_prior(prior: Any, class_sizes: IntArray) -> FloatArray:
    """The classes' probabilities; one without rows has none."""
    if prior is None:
        shares: FloatArray = class_sizes / class_sizes.sum()
        return shares
    if np.ndim(prior) != 1 or len(prior) != class_sizes.size:
        raise ArgumentError(
            f"prior must list {class_sizes.size} numbers, one per class: {prior!r}."
        )
    given = np.array([number("prior", value, 0) for value in prior]) * (class_sizes > 0)
    if not given.any():
        raise ArgumentError(f"prior must be positive for some class with rows, not {prior!r}.")
    normalised: FloatArray = given / r_sum(given)
    return normalised


def checked_bandwidth(bw: Any) -> float | None:
    """The bandwidth, or None for the rule of thumb."""
    if isinstance(bw, str) and bw != "nrd0":
        raise ArgumentError(f"bw must be a positive number or 'nrd0'; {bw!r} is not supported.")
    return None if isinstance(bw, str) else positive("bw", bw)


def _warn_of_scant_columns(design: Design, scant: Any) -> None:
    if scant.any():
        names = listing(design.columns[j].name for j in np.flatnonzero(scant))
        warn(
            f"Some class has fewer than two values of {names}, so the numbers differ from R's. "
            "A single value is treated as a constant, and a predictor that a class never has is "
            "left out."
        )


def _level_shares(x: FloatArray, n_levels: IntArray, smoothing: float) -> FloatArray:
    shares = np.zeros((n_levels.size, n_levels.max()))
    for j in np.flatnonzero(n_levels):
        counts = np.bincount(x[~np.isnan(x[:, j]), j].astype(np.int64), minlength=n_levels[j])
        shares[j, : n_levels[j]] = (counts + smoothing) / (
            counts.sum() + smoothing * n_levels[j] or 1
        )
    return shares


def _silverman(x: FloatArray, counts: IntArray, sds: FloatArray) -> FloatArray:
    """R's `bw.nrd0`. A spread of zero falls back on the next measure that is not."""
    ordered, columns = np.sort(x, axis=0), np.arange(counts.size)
    position = (counts - 1) * np.array([[0.25], [0.75]])
    below = ordered[np.floor(position).astype(np.int64), columns]
    above = ordered[np.ceil(position).astype(np.int64), columns]
    share = position % 1
    lower, upper = np.where(above == below, below, (1 - share) * below + share * above)
    spread = np.minimum(sds, (upper - lower) / 1.34)
    for fallback in (sds, np.abs(ordered[0]), 1.0):
        spread = np.where(spread == 0, fallback, spread)
    widths: FloatArray = 0.9 * spread * [math.pow(count, -0.2) for count in counts]
    return widths


@kernel
def _fill_log_likelihoods(
    x: FloatArray, model: Likelihoods, nearest: bool, logs: FloatArray
) -> None:
    for k in range(logs.shape[1]):
        for j in range(logs.shape[2]):
            mean, sd = model.means[k, j], model.sds[k, j] or _INSTEAD_OF_ZERO
            for i in range(logs.shape[0]):
                if math.isnan(x[i, j]) or math.isnan(mean):
                    likelihood = 1.0
                elif model.n_levels[j]:
                    likelihood = model.level_shares[k, j, int(x[i, j])]
                elif model.densities.size:
                    low, high = model.limits[k, j, 0], model.limits[k, j, 1]
                    likelihood = density_at(model.densities[k, j], low, high, x[i, j], nearest)
                else:
                    likelihood = normal_density(x[i, j] - mean, sd)
                logs[i, k, j] = math.log(likelihood if likelihood > 0 else _INSTEAD_OF_ZERO)
