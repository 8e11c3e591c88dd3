"""Linear and quadratic discriminant analysis, as in R's MASS (Venables and Ripley 2002, ch. 12).

scikit-learn's versions divide by n where R divides by the degrees of freedom, and so differ.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg, special

from pyensemble.core.arguments import fraction
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.display import Block
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.core.rank import independent_columns, upper_triangle
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier
from pyensemble.learners.least_squares import warn_of_dropped
from pyensemble.rng import RandomStream

Prior = ArrayLike | Mapping[Any, float]
"""The classes' probabilities, in their order or by label."""

# A spread this small, relative to a column's values, is only the rounding error of its means.
_ROUNDING = 1e-13


class _Discriminant(Classifier):
    size_limits = "each column"

    prior: Prior | None
    tol: float

    def checked_settings(self, design: Design) -> tuple[FloatArray, float]:
        """The classes' prior probabilities and the tolerance."""
        counts = np.bincount(design.y, minlength=design.n_classes)
        prior = counts if self.prior is None else _given_prior(self.prior, design) * (counts > 0)
        if not prior.any():
            raise DataError(
                "Every class with a positive prior is absent from the rows of this fit."
            )
        return prior / prior.sum(), fraction("tol", self.tol)

    def probabilities(self, x: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            scores = self._log_densities(x) + np.log(self.prior_)
        return np.asarray(special.softmax(scores, axis=1))

    def printout(self) -> list[Block]:
        """The priors and the classes' means."""
        means = pd.DataFrame(self.means_, self.levels_, [column.name for column in self.columns_])
        priors = pd.Series(self.prior_, self.levels_)
        return ["Prior probabilities of groups:", priors, "Group means:", means]

    def _fit(self, design: Design, rng: RandomStream) -> None:
        self.prior_, tolerance = self.checked_settings(design)
        members = design.y == np.arange(design.n_classes)[:, None]
        self.counts_ = members.sum(axis=1)
        self.means_ = members @ design.x / np.maximum(self.counts_, 1)[:, None]
        self._fit_spread(design, design.x - self.means_[design.y], tolerance)

    def _fit_spread(self, design: Design, deviations: FloatArray, tolerance: float) -> None:
        raise NotImplementedError

    def _log_densities(self, x: FloatArray) -> FloatArray:
        raise NotImplementedError


class LDAClassifier(_Discriminant):
    """Linear discriminant analysis, as R's `MASS::lda`.

    Columns that are constant within every class are dropped, and collinear ones are pooled as in
    R. Both give a warning that names them.

    Parameters
    ----------
    prior : sequence or mapping, optional
        The classes' probabilities, in order or by label. By default, their shares of the rows.
    tol : float
        Combinations of standardised columns whose spread is below this are ignored.

    Attributes
    ----------
    prior_, counts_, means_ : a value or a row per class.
    scaling_ : the discriminant directions, one per column, each determined up to its sign.

    Examples
    --------
    >>> from pyensemble.learners.discriminant import LDAClassifier
    >>> model = LDAClassifier().fit([[0], [2], [2], [4]], ["a", "a", "b", "b"])
    >>> model.predict_proba([[2], [3]]).round(3)
    array([[0.5  , 0.5  ],
           [0.269, 0.731]])
    """

    def __init__(self, prior: Prior | None = None, tol: float = 1e-4) -> None:
        self.prior = prior
        self.tol = tol

    def coefficients(self) -> pd.DataFrame:
        """The discriminant directions, as R's `coef`."""
        directions = [f"LD{k + 1}" for k in range(self.scaling_.shape[1])]
        return pd.DataFrame(self.scaling_, [column.name for column in self.columns_], directions)

    def discriminants(self, x: FloatArray) -> pd.DataFrame:
        """Encoded rows' positions along those directions."""
        positions = (x - self.prior_ @ self.means_) @ self.scaling_
        return pd.DataFrame(positions, columns=self.coefficients().columns)

    def printout(self) -> list[Block]:
        """R's `print`."""
        between = (self.discriminants(self.means_) ** 2).mul(self.prior_, axis=0).sum()
        trace: list[Block] = ["Proportion of trace:", (between / between.sum()).round(4)]
        directions: list[Block] = ["Coefficients of linear discriminants:", self.coefficients()]
        return [*super().printout(), *directions, *(trace if len(between) > 1 else [])]

    def _fit_spread(self, design: Design, deviations: FloatArray, tolerance: float) -> None:
        sphering = self._sphering(design, deviations, tolerance)
        offsets = (self.means_ - self.prior_ @ self.means_) @ sphering
        between = np.sqrt(self.prior_)[:, None] * offsets
        _, spreads, directions = np.linalg.svd(between, full_matrices=False)
        self.scaling_ = sphering @ directions[spreads > tolerance * spreads[0]].T

    def _sphering(self, design: Design, deviations: FloatArray, tolerance: float) -> FloatArray:
        """The map under which the pooled covariance within classes is the identity."""
        varying = _varying(deviations, design.x)
        n_rows, degrees = len(deviations), len(deviations) - np.count_nonzero(self.counts_)
        scales = np.linalg.norm(deviations[:, varying], axis=0) / np.sqrt(max(n_rows - 1, 1))
        if not varying.any():
            raise DataError(
                "No column varies within the classes, so lda has no spread to estimate. It needs "
                "a class with at least two different rows."
            )
        triangle = upper_triangle(deviations[:, varying] / (scales * np.sqrt(degrees)))
        _, spreads, axes = np.linalg.svd(triangle, full_matrices=False)
        rank = max(int(np.sum(spreads > tolerance)), 1)
        warn_of_dropped(design.columns, varying, " within the classes")
        if rank < len(scales):
            # How much of each column lies in the directions that are ignored.
            lost = 1 - (axes[:rank] ** 2).sum(axis=0)
            involved = np.flatnonzero(varying)[lost > 1e-4 * lost.max()]
            warn(
                "These columns are collinear within the classes, so lda uses only their "
                f"independent combinations: {listing(design.columns[j].name for j in involved)}."
            )
        sphering = np.zeros((len(varying), rank))
        sphering[varying] = axes[:rank].T / spreads[:rank] / scales[:, None]
        return sphering

    def _log_densities(self, x: FloatArray) -> FloatArray:
        centre = self.prior_ @ self.means_
        targets = (self.means_ - centre) @ self.scaling_
        return (x - centre) @ self.scaling_ @ targets.T - (targets**2).sum(axis=1) / 2


class QDAClassifier(_Discriminant):
    """Quadratic discriminant analysis, as R's `MASS::qda`.

    Each class needs more distinct rows than there are columns. A column that is constant or
    collinear within some class, which R refuses, is dropped with a warning.

    Parameters
    ----------
    prior : sequence or mapping, optional
        The classes' probabilities, in order or by label. By default, their shares of the rows.
    tol : float
        A column is collinear if earlier ones explain all but this share of its spread.

    Attributes
    ----------
    prior_, counts_, means_ : a value or a row per class.
    dropped_ : which columns were left out.
    scaling_ : per class, the matrix that makes the other columns' covariance the identity.

    Examples
    --------
    >>> from pyensemble.learners.discriminant import QDAClassifier
    >>> model = QDAClassifier().fit([[-1], [1], [-9], [9]], ["near", "near", "far", "far"])
    >>> model.predict([[0], [20]]).tolist()
    ['near', 'far']
    """

    def __init__(self, prior: Prior | None = None, tol: float = 1e-7) -> None:
        self.prior = prior
        self.tol = tol

    def _fit_spread(self, design: Design, deviations: FloatArray, tolerance: float) -> None:
        triangles = {}
        for k in np.flatnonzero(self.counts_):
            rows = design.y == k
            varying = _varying(deviations[rows], design.x[rows])
            triangles[k] = upper_triangle(deviations[rows] * varying)
        kept = self._usable_columns(design, triangles, tolerance)
        warn_of_dropped(design.columns, kept, " within some class")
        self.dropped_ = ~kept
        identity = np.eye(int(kept.sum()))
        self.scaling_ = np.tile(identity, (design.n_classes, 1, 1))
        for k, triangle in triangles.items():
            root = upper_triangle(triangle[:, kept]) / np.sqrt(self.counts_[k] - 1)
            self.scaling_[k] = linalg.solve_triangular(root, identity, check_finite=False)

    def _usable_columns(
        self, design: Design, triangles: Mapping[Any, FloatArray], tolerance: float
    ) -> BoolArray:
        pooled = upper_triangle(np.vstack(list(triangles.values())))
        kept = independent_columns(pooled, tolerance)
        needed = int(kept.sum())
        for k, triangle in triangles.items():
            independent = independent_columns(triangle[:, kept], tolerance)
            if self.counts_[k] <= needed or not independent.all():
                self._refuse_small_class(design, k, needed)
            kept[kept] = independent
        if not kept.any():
            raise DataError(
                "No column varies within every class, so qda has no spread to estimate. Use lda."
            )
        return kept

    def _refuse_small_class(self, design: Design, k: int, n_columns: int) -> None:
        distinct = len(np.unique(design.x[design.y == k], axis=0))
        if distinct <= n_columns:
            raise DataError(
                f"Class {self.classes_.tolist()[k]!r} is too small for qda: it has {distinct} "
                f"distinct rows in this fit, and needs more than there are columns "
                f"({len(design.columns)}). Use lda, or fewer columns (pre_process='pca')."
            )

    def _log_densities(self, x: FloatArray) -> FloatArray:
        kept, densities = ~self.dropped_, np.empty((len(x), len(self.means_)))
        for k, scaling in enumerate(self.scaling_):
            sphered = (x - self.means_[k])[:, kept] @ scaling
            log_volume = np.log(np.abs(np.diagonal(scaling))).sum()
            densities[:, k] = log_volume - np.einsum("ij,ij->i", sphered, sphered) / 2
        return densities


def _varying(deviations: FloatArray, x: FloatArray) -> BoolArray:
    varying: BoolArray = np.abs(deviations).max(axis=0) > _ROUNDING * np.abs(x).max(axis=0)
    return varying


def _given_prior(prior: Any, design: Design) -> FloatArray:
    classes, values = design.classes or (), prior
    if isinstance(prior, Mapping | pd.Series) and set(prior.keys()) & set(classes):
        values = [prior.get(label, np.nan) for label in classes]
    shares = np.ravel(values)
    numbers = shares.dtype.kind in "fiu" and len(shares) == len(classes)
    if not (numbers and (shares >= 0).all() and round(shares.sum(), 5) == 1):
        raise ArgumentError(
            f"prior must give each of the classes {listing(classes)} a probability, and these "
            f"must add up to 1; it is {prior!r}."
        )
    return shares.astype(np.float64)
