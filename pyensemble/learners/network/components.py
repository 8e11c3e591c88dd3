"""A network on principal components: caret's pcaNNet."""

from dataclasses import dataclass

import numpy as np

from pyensemble.core.arguments import number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError
from pyensemble.core.sums import column_means, column_sds
from pyensemble.data.design import Design
from pyensemble.data.preprocessing.geometry import principal_axes
from pyensemble.learners.network.base import ClassOutputs, HiddenLayer, NumericOutput
from pyensemble.learners.network.network import Cases
from pyensemble.rng import RandomStream


@dataclass(kw_only=True, repr=False, eq=False)
class _OnComponents(HiddenLayer):
    size_limits = "each column"

    thresh: float = 0.99

    def check_settings(self, design: Design) -> None:
        super().check_settings(design)
        number("thresh", self.thresh, 0, 1)

    def _fit_cases(self, cases: Cases, output: int, rng: RandomStream) -> None:
        self.varying_ = np.flatnonzero(np.ptp(cases.x, axis=0))
        if not len(self.varying_):
            raise DataError(
                f"No predictor varies over the {len(cases.x)} sample(s), so there are no "
                "principal components."
            )
        x = cases.x[:, self.varying_]
        self.centre_, self.spread_ = column_means(x), column_sds(x)
        self.rotation_ = principal_axes((x - self.centre_) / self.spread_, self.thresh, None)
        super()._fit_cases(cases._replace(x=self._components(cases.x)), output, rng)

    def _components(self, x: FloatArray) -> FloatArray:
        scores: FloatArray = (x[:, self.varying_] - self.centre_) / self.spread_ @ self.rotation_
        return scores

    def outputs(self, x: FloatArray) -> FloatArray:
        return super().outputs(self._components(x))


@dataclass(kw_only=True, repr=False, eq=False)
class PCANNetClassifier(_OnComponents, ClassOutputs):
    """A network with an output unit per class, on the standardised predictors' components.

    Parameters
    ----------
    thresh : float
        The share of variance that the components must exceed. At least two are kept.
    linout, entropy, softmax
        As in `AvNNetClassifier`.
    size, decay, skip, rang, maxit, abstol, reltol, max_n_wts, random_state
        As in `NNetClassifier`.

    Attributes
    ----------
    varying_ : the positions of the columns that are not constant.
    centre_, spread_, rotation_ : what turns those columns into components.
    network_ : as in `NNetClassifier`.
    """


@dataclass(kw_only=True, repr=False, eq=False)
class PCANNetRegressor(_OnComponents, NumericOutput):
    """A regression network on the standardised predictors' principal components.

    Parameters
    ----------
    thresh : float
        As in `PCANNetClassifier`, whose attributes it also has.
    linout, entropy, size, decay, skip, rang, maxit, abstol, reltol, max_n_wts, random_state
        As in `NNetRegressor`.
    """
