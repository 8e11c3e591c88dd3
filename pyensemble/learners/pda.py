"""Penalised discriminant analysis (Hastie, Buja and Tibshirani 1995) with a ridge penalty."""

import numpy as np

from pyensemble.core.arguments import number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block
from pyensemble.core.errors import DataError
from pyensemble.core.rank import upper_triangle
from pyensemble.data.design import Design
from pyensemble.learners.discriminant import LDAClassifier

# A spread below this share of the largest is rounding error.
_ROUNDING = 1e-10


class PDAClassifier(LDAClassifier):
    """Linear discriminant analysis with a ridge penalty, as R's `mda::fda(method=gen.ridge)`.

    The covariance is the scatter within the classes plus `lambda_` on its diagonal, over the
    number of rows. Columns are not scaled, so the penalty depends on their units.

    Parameters
    ----------
    lambda_ : float

    Attributes
    ----------
    prior_, counts_, means_, scaling_ : as for `LDAClassifier`.

    Examples
    --------
    >>> from pyensemble.learners.pda import PDAClassifier
    >>> model = PDAClassifier(lambda_=4).fit([[0], [2], [2], [4]], ["a", "a", "b", "b"])
    >>> model.predict_proba([[3]]).round(3)
    array([[0.269, 0.731]])
    """

    prior, tol = None, _ROUNDING
    # A fit imported from R knows `means_` only along the discriminant directions.
    has_whole_means_ = True

    def __init__(self, lambda_: float = 1.0) -> None:
        self.lambda_ = lambda_

    def __sklearn_is_fitted__(self) -> bool:
        # scikit-learn would take the parameter `lambda_` for a fitted attribute.
        return hasattr(self, "scaling_")

    def printout(self) -> list[Block]:
        """The priors, the classes' means if they are known, and the directions."""
        heading, priors, means_heading, means, *directions = super().printout()
        known = [means_heading, means] if self.has_whole_means_ else []
        return [heading, priors, *known, *directions]

    def _sphering(self, design: Design, deviations: FloatArray, tolerance: float) -> FloatArray:
        ridge = np.sqrt(number("lambda_", self.lambda_, 0)) * np.eye(deviations.shape[1])
        triangle = upper_triangle(np.vstack([deviations, ridge]))
        # Measured against each column's own size, so that its units decide nothing.
        sizes = np.hypot(np.linalg.norm(design.x, axis=0), np.diagonal(ridge))
        sizes[sizes == 0] = 1
        _, spreads, axes = np.linalg.svd(triangle / sizes)
        kept = spreads > tolerance
        offsets = (self.means_ - self.prior_ @ self.means_)[self.prior_ > 0] / sizes
        if not kept.any() or (np.abs(offsets @ axes[~kept].T) > tolerance).any():
            raise DataError(
                "Some combination of the columns does not vary within the classes, so pda has no "
                "spread to estimate there. Use a larger lambda_, or fewer columns."
            )
        return np.asarray(axes[kept].T / spreads[kept] / sizes[:, None] * np.sqrt(len(deviations)))
