"""A single network: R's nnet."""

import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block, Report
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier
from pyensemble.learners.linear_reports import coefficient_block
from pyensemble.learners.network.base import (
    HiddenLayer,
    NumericOutput,
    likelihood_cases,
    likelihood_output,
    likelihood_probabilities,
)
from pyensemble.learners.network.network import Cases, Network


class _Readable:
    """One network, whose weights can be listed."""

    network_: Network

    def coefficients(self) -> pd.Series:
        """The weights under R's names: "b->h1" is the first hidden unit's bias."""
        shape = self.network_.shape
        inputs = [f"i{k + 1}" for k in range(shape.n_inputs)]
        hidden = [f"h{k + 1}" for k in range(shape.n_hidden)]
        names = [f"{source}->{unit}" for unit in hidden for source in ("b", *inputs)]
        outputs = [f"o{k + 1}" for k in range(shape.n_outputs)] if shape.n_outputs > 1 else ["o"]
        sources = ("b", *hidden, *(inputs if shape.skip else ()))
        names += [f"{source}->{unit}" for unit in outputs for source in sources]
        return pd.Series(self.network_.weights, names, copy=True)

    def printout(self) -> list[Block]:
        """The network's shape."""
        shape = self.network_.shape
        units = f"{shape.n_inputs}-{shape.n_hidden}-{shape.n_outputs}"
        return [f"a {units} network with {shape.n_weights} weights"]

    def summary(self) -> Report:
        """The network's shape and weights."""
        weights = self.coefficients()
        return Report(
            [*self.printout(), coefficient_block(weights.round(2), "Weights")], wts=weights
        )


class NNetClassifier(_Readable, HiddenLayer, Classifier):
    """A network with one layer of logistic hidden units, fitted by maximum likelihood.

    Parameters
    ----------
    size : int
        The number of hidden units; it can be 0 with `skip`.
    decay : float
        The penalty on the sum of squared weights, biases included.
    skip : bool
        Whether the inputs also connect straight to the outputs.
    rang : float
        The starting weights are uniform between `-rang` and `rang`.
    maxit : int
        The most iterations to take.
    abstol, reltol : float
        Stop when the loss falls below `abstol`, or improves by less than this share of itself.
    max_n_wts : int
        Larger networks are refused, since the optimiser holds a square matrix of this size.
    random_state : int or RandomStream, optional

    Attributes
    ----------
    network_ : its `weights` in R's order, the `loss` reached, and whether it `converged`.

    Examples
    --------
    >>> from pyensemble.learners.network import NNetClassifier
    >>> x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "other", "other", "same"]
    >>> NNetClassifier(size=4, random_state=1).fit(x, y).predict(x).tolist()
    ['same', 'other', 'other', 'same']
    """

    def _output(self, design: Design) -> int:
        return likelihood_output(design)

    def _cases(self, design: Design) -> Cases:
        return likelihood_cases(design)

    def probabilities(self, x: FloatArray) -> FloatArray:
        return likelihood_probabilities(self.outputs(x))


class NNetRegressor(_Readable, NumericOutput):
    """A network with one layer of logistic hidden units, fitted by least squares.

    Parameters
    ----------
    linout : bool
        Whether the output is linear. As in R it is logistic by default, and so between 0 and 1.
    entropy : bool
        Whether to fit a logistic output by cross-entropy instead.
    size, decay, skip, rang, maxit, abstol, reltol, max_n_wts, random_state
        As in `NNetClassifier`.

    Attributes
    ----------
    network_ : as in `NNetClassifier`.
    """
