"""Multinomial regression as a network without hidden units: R's multinom."""

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block, Report
from pyensemble.core.errors import listing
from pyensemble.core.printing import formatted_one
from pyensemble.data.design import Design, case_weights
from pyensemble.learners.base import Classifier
from pyensemble.learners.linear_reports import coefficient_block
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

    def coefficients(self) -> pd.Series | pd.DataFrame:
        """R's `coef`: a row for each class after the first, or with two classes a Series."""
        return self._named(self._by_class())

    def printout(self) -> list[Block]:
        """The coefficients and the deviance."""
        deviance = f"Residual Deviance: {formatted_one(2 * self.network_.loss)}"
        return [self.modelled_class_note(), coefficient_block(self.coefficients()), deviance]

    def modelled_class_note(self) -> str:
        return f"The coefficients are log odds against {listing(self.levels_.tolist()[:1])}."

    def summary_of(self, design: Design | None) -> Report:
        """R's `summary`. As there, the standard errors take no account of `decay`."""
        note, coefficients, deviance = self.printout()
        figures = {"coefficients": self.coefficients(), "deviance": 2 * self.network_.loss}
        if design is None:
            return Report([note, coefficients, deviance], **figures)
        x = np.column_stack([np.ones(len(design.y)), design.x])
        errors = self._named(self._standard_errors(x, case_weights(design)))
        aic = 2 * self.network_.loss + 2 * np.linalg.matrix_rank(x) * (design.n_classes - 1)
        blocks = [note, coefficients, coefficient_block(errors, "Std. Errors")]
        closing = f"{deviance}\nAIC: {formatted_one(aic)}"
        return Report([*blocks, closing], **figures, standard_errors=errors, aic=aic)

    def _standard_errors(self, x: FloatArray, weights: FloatArray) -> FloatArray:
        p = self.probabilities(x[:, 1:])[:, 1:]
        classes = range(p.shape[1])
        information = np.block(
            [
                [x.T * (weights * p[:, j] * ((j == k) - p[:, k])) @ x for k in classes]
                for j in classes
            ]
        )
        variances = np.diagonal(np.linalg.pinv(information, np.finfo(float).eps, hermitian=True))
        return np.sqrt(variances.clip(0)).reshape(len(classes), -1)

    def _named(self, values: FloatArray) -> pd.Series | pd.DataFrame:
        names = ["(Intercept)", *(column.name for column in self.columns_)]
        if len(values) == 1:
            return pd.Series(values[0], names)
        return pd.DataFrame(values, self.levels_[1:], names)

    def _by_class(self) -> FloatArray:
        return self.network_.weights.reshape(-1, 1 + self.network_.shape.n_inputs)

    def probabilities(self, x: FloatArray) -> FloatArray:
        return likelihood_probabilities(self.network_.outputs(x))
