"""Principal component regression, as R's `pls::pcr`."""

import numpy as np

from pyensemble.core.arguments import whole_number
from pyensemble.data.design import Design
from pyensemble.learners.pls import PLSRegressor
from pyensemble.rng import RandomStream

# A component below this share of the first one's spread is rounding error.
_ROUNDING = 1e-13


class PCRRegressor(PLSRegressor):
    """Least squares on the first principal components, as R's `pcr`.

    The parameters and attributes are those of `PLSRegressor`. Columns are not scaled by default.

    Examples
    --------
    >>> from pyensemble.learners.pcr import PCRRegressor
    >>> PCRRegressor(ncomp=1).fit([[1, 1], [2, 2], [3, 3]], [2, 4, 6]).coef_.round(3)
    array([1., 1.])
    """

    def _fit(self, design: Design, rng: RandomStream) -> None:
        most = whole_number("ncomp", self.ncomp)
        scores, spreads, axes = np.linalg.svd(self._standardised(design), full_matrices=False)
        rank = int(np.sum(spreads > _ROUNDING * spreads.max(initial=0)))
        self.ncomp_ = count = min(most, rank, len(design.y) - 1)
        self.y_means_ = design.y.mean(keepdims=True)
        effects = (design.y - self.y_means_)[None] @ scores[:, :count]
        self.rotations_, self.y_loadings_ = axes[:count].T.copy(), effects / spreads[:count]
        self.explained_ = effects**2
        self.coef_ = self.rotations_ @ self.y_loadings_[0] / self.x_scales_
        self.intercept_ = float(self.y_means_[0] - self.coef_ @ self.x_means_)
