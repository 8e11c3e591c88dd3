"""Multinomial regression as a network without hidden units: R's multinom."""

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier
from pyensemble.learners.network.base import (
    Descent,
    likelihood_cases,
    likelihood_output,
    likelihood_probabilities,
)
from pyensemble.learners.network.objective import Architecture
from pyensemble.rng import RandomStream


class MultinomClassifier(Descent, Classifier):
    """Multinomial logistic regression against the first class, with an optional ridge penalty.

    Parameters
    ----------
    decay, maxit, abstol, reltol, max_n_wts
        As in `NNetClassifier`. The penalty covers the intercepts, and predictors are not scaled.

    Attributes
    ----------
    coef_, intercept_ : arrays with a row for each class after the first.
    network_ : as in `NNetClassifier`.

    Examples
    --------
    >>> from pyensemble.learners.network import MultinomClassifier
    >>> model = MultinomClassifier().fit([[0], [0], [1], [1], [1], [1]], list("ababbb"))
    >>> model.predict_proba([[0], [1]]).round(2)
    array([[0.5 , 0.5 ],
           [0.25, 0.75]])
    """

    def check_settings(self, design: Design) -> None:
        super().check_settings(design)
        # R also counts the weights that it holds at zero: the first class's, and a spare bias.
        n_outputs = design.n_classes if design.n_classes > 2 else 1
        self._refuse_too_many(n_outputs * (len(design.columns) + 2))

    def _fit(self, design: Design, rng: RandomStream) -> None:
        self.check_settings(design)
        cases, output = likelihood_cases(design), likelihood_output(design)
        n_inputs, n_outputs = cases.x.shape[1], cases.targets.shape[1]
        shape = Architecture(n_inputs, 0, n_outputs, output, skip=True, baseline=n_outputs > 1)
        self.network_ = self._train(shape, cases, np.zeros(shape.n_weights))

    @property
    def coef_(self) -> FloatArray:
        return self._by_class()[:, 1:]

    @property
    def intercept_(self) -> FloatArray:
        return self._by_class()[:, 0]

    def _by_class(self) -> FloatArray:
        return self.network_.weights.reshape(-1, 1 + self.network_.shape.n_inputs)

    def probabilities(self, x: FloatArray) -> FloatArray:
        return likelihood_probabilities(self.network_.outputs(x))
