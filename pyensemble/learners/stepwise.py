"""Stepwise selection of terms by AIC, as R's `step` and `MASS::stepAIC`."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.arguments import choice, flag, number, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.display import Block, Report
from pyensemble.core.errors import DataError
from pyensemble.core.rank import upper_triangle
from pyensemble.data.contrasts import expand_factors, expanded_columns
from pyensemble.data.design import Column, Design
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.fisher_scoring import fisher_scoring
from pyensemble.learners.glm import (
    LM_TOLERANCE,
    GLMClassifier,
    GLMRegressor,
    LMRegressor,
    aic_before_coefficients,
    model_rows,
)
from pyensemble.learners.least_squares import least_squares
from pyensemble.rng import RandomStream

Term = tuple[int, ...]
"""The position of a predictor, or those of two that interact."""
Terms = tuple[Term, ...]

_ROUNDING = 1e-9


class _Misfit(NamedTuple):
    """Minus twice a model's log likelihood, up to a constant, and its number of coefficients.

    `reported` is the value in R's AIC, where that is another: it rounds a binomial's weights.
    """

    value: float
    rank: int
    reported: float = np.nan


_Scorer = Callable[[IntArray], _Misfit]


class _Search(NamedTuple):
    """The checked settings of a search."""

    direction: str
    k: float
    steps: int
    start: str
    interactions: bool


class _Stepwise(Weighted):
    size_limits = "overall"
    # A factor joins or leaves with all its contrasts.
    takes_factors = True

    direction: str
    k: float
    steps: int
    start: str
    interactions: bool

    def checked_settings(self, design: Design) -> _Search:
        """The search's settings, provided that they suit this outcome."""
        return _Search(
            choice("direction", self.direction, ("backward", "forward", "both")),
            number("k", self.k, 0),
            whole_number("steps", self.steps, 0),
            choice("start", self.start, ("full", "intercept")),
            flag("interactions", self.interactions),
        )

    def term_values(self, x: FloatArray) -> FloatArray:
        """Encoded rows as `model_` takes them."""
        return term_matrix(self.terms_, x, self.columns_)

    def coefficients(self) -> pd.Series:
        """The chosen model's coefficients."""
        check_is_fitted(self)
        coefficients: pd.Series = self.model_.coefficients()
        return coefficients

    def printout(self) -> list[Block]:
        """The chosen terms, and R's `print` of their model."""
        return [f"Terms kept: {' + '.join(self.selected_) or 'none'}", *self.model_.printout()]

    def summary_of(self, design: Design | None) -> Report:
        """R's `summary` of the chosen model."""
        report: Report = self.model_.summary_of(design and _design(self.terms_, design))
        return report

    def _fit(self, design: Design, rng: RandomStream) -> None:
        search, positions = self.checked_settings(design), range(len(design.columns))
        singles: Terms = tuple((j,) for j in positions)
        scope = singles + tuple(itertools.combinations(positions if search.interactions else (), 2))
        widths = [len(term_columns([term], design.columns)) for term in scope]
        # Column 0 is the intercept's.
        parts = np.split(np.arange(1, sum(widths) + 1), np.cumsum(widths)[:-1])
        places, scorer = dict(zip(scope, parts, strict=True)), self._scorer(_design(scope, design))

        @functools.cache
        def misfit(terms: Terms) -> _Misfit:
            checkpoint()
            return scorer(np.concatenate([[0], *(places[term] for term in terms)]))

        with np.errstate(all="ignore"):
            self.terms_ = _walk(singles if search.start == "full" else (), scope, misfit, search)
        self.selected_ = [_label(term, design.columns) for term in self.terms_]
        self.model_ = self._model().fit_design(_design(self.terms_, design), rng)

    def _model(self) -> Any:
        raise NotImplementedError

    def _scorer(self, design: Design) -> _Scorer:
        """The misfit of least squares. All models are fitted to one triangle, whatever n is."""
        x, y, weights = model_rows(design, intercept=True)
        triangle = upper_triangle(np.column_stack([x, y]) * np.sqrt(weights)[:, None])
        outcome, ones = triangle[:, -1], np.ones(len(triangle))

        def score(columns: IntArray) -> _Misfit:
            part = triangle[:, columns]
            solution = least_squares(part, outcome, ones, LM_TOLERANCE)
            residuals, rank = outcome - part @ solution.coefficients, len(solution.triangle)
            if rank >= len(y):
                raise DataError(
                    f"A model of {rank} coefficients fits the rows exactly (n_samples={len(y)}), "
                    "so it has no AIC and no step can be chosen. Use fewer columns, or lasso."
                )
            return _Misfit(float(len(design.y) * np.log(residuals @ residuals)), rank)

        return score


class StepLMRegressor(Regressor, _Stepwise):
    """Least squares on the terms that a stepwise search keeps, as R's `stepAIC(lm(...))`.

    Parameters
    ----------
    direction : {"backward", "forward", "both"}
        Whether a step may drop a term, add one, or do either.
    k : float
        The charge for each coefficient: 2 gives AIC, and the log of the number of rows BIC.
    steps : int
        The most steps.
    start : {"full", "intercept"}
        Whether the search starts from all the predictors or from none.
    interactions : bool
        Whether it may add the product of two predictors that are both in the model.

    Attributes
    ----------
    selected_, terms_ : the chosen terms, by name and by their predictors' positions.
    model_ : the `LMRegressor` of those terms.

    Examples
    --------
    >>> from pyensemble.learners.stepwise import StepLMRegressor
    >>> x = pd.DataFrame({"dose": [1, 2, 3, 4, 5, 6], "day": [1, 0, 0, 0, 0, 1]})
    >>> StepLMRegressor().fit(x, [2, 5, 5, 9, 9, 12]).selected_
    ['dose']
    """

    def __init__(
        self,
        direction: str = "backward",
        k: float = 2.0,
        steps: int = 1000,
        start: str = "full",
        interactions: bool = False,
    ) -> None:
        self.direction = direction
        self.k = k
        self.steps = steps
        self.start = start
        self.interactions = interactions

    def values(self, x: FloatArray) -> FloatArray:
        return np.asarray(self.model_.values(self.term_values(x)))

    def _model(self) -> LMRegressor:
        return LMRegressor()


class _StepGLM(_Stepwise):
    def __init__(
        self,
        direction: str = "backward",
        k: float = 2.0,
        steps: int = 1000,
        start: str = "full",
        interactions: bool = False,
        family: str | None = None,
    ) -> None:
        self.direction = direction
        self.k = k
        self.steps = steps
        self.start = start
        self.interactions = interactions
        self.family = family

    def checked_settings(self, design: Design) -> _Search:
        family = self._model().checked_settings(design)[0]
        choice("The family of a stepwise search", family.name, ("gaussian", "binomial", "poisson"))
        return super().checked_settings(design)

    def _scorer(self, design: Design) -> _Scorer:
        family, maxit, epsilon = self._model().checked_settings(design)
        if family == ("gaussian", "identity"):
            return super()._scorer(design)
        x, y, weights = model_rows(design, intercept=True)

        def score(columns: IntArray) -> _Misfit:
            scored = fisher_scoring(x[:, columns], y, weights, family, maxit, epsilon)
            known = family.has_unit_dispersion
            value = scored.deviance if known else len(y) * np.log(scored.deviance)
            rank = len(scored.solution.triangle)
            if family.name != "binomial":
                return _Misfit(value, rank)
            return _Misfit(value, rank, aic_before_coefficients(family, y, weights, scored))

        return score


class StepGLMRegressor(Regressor, _StepGLM):
    """A generalised linear model of the terms that a search keeps, as R's `stepAIC(glm(...))`.

    It has the parameters and attributes of `StepLMRegressor`; `model_` is a `GLMRegressor`.

    Parameters
    ----------
    family : {"gaussian", "poisson", "binomial"}, optional
        By default the first. It may name a link as in R: "poisson(link='sqrt')".

    Examples
    --------
    >>> from pyensemble.learners.stepwise import StepGLMRegressor
    >>> x = pd.DataFrame({"dose": [1, 2, 3, 4, 5, 6], "day": [1, 0, 0, 0, 0, 1]})
    >>> StepGLMRegressor(family="poisson").fit(x, [1, 2, 4, 8, 16, 32]).selected_
    ['dose']
    """

    def values(self, x: FloatArray) -> FloatArray:
        return np.asarray(self.model_.values(self.term_values(x)))

    def _model(self) -> GLMRegressor:
        return GLMRegressor("gaussian" if self.family is None else self.family)


class StepGLMClassifier(Classifier, _StepGLM):
    """Logistic regression on the terms that a search keeps, as R's `stepAIC(glm(...))`.

    It has the parameters and attributes of `StepLMRegressor`; `model_` is a `GLMClassifier`.

    Parameters
    ----------
    family : str, optional
        "binomial", perhaps with a link as in R: "binomial(link='probit')".

    Examples
    --------
    >>> from pyensemble.learners.stepwise import StepGLMClassifier
    >>> x = pd.DataFrame({"dose": range(8), "day": [1, 0, 0, 1, 1, 0, 0, 1]})
    >>> StepGLMClassifier().fit(x, list("aaababbb")).selected_
    ['dose']
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        return np.asarray(self.model_.probabilities(self.term_values(x)))

    def _model(self) -> GLMClassifier:
        return GLMClassifier("binomial" if self.family is None else self.family)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _walk(terms: Terms, scope: Terms, misfit: Callable[[Terms], _Misfit], search: _Search) -> Terms:
    """Take the best step until none lowers the criterion."""
    for _ in range(search.steps):
        rank = misfit(terms).rank
        smaller = [] if search.direction == "forward" else _without_one(terms)
        # A term that the others make redundant goes first, the last such one.
        redundant = next((model for model in smaller[::-1] if misfit(model).rank == rank), None)
        if redundant is not None:
            terms = redundant
            continue
        larger = [] if search.direction == "backward" else _with_one_more(terms, scope)
        options = [terms, *smaller, *(model for model in larger if misfit(model).rank != rank)]
        criteria = np.array([misfit(m).value + search.k * misfit(m).rank for m in options])
        # Models that span the same columns differ only by rounding; the first of them wins.
        best = int(np.argmax(criteria <= criteria.min() + _ROUNDING))
        if best == 0:
            break
        before, after, terms = misfit(terms), misfit(options[best]), options[best]
        # R chooses a step by deviance, but makes it the last if the AIC that it reports has risen.
        if after.reported + search.k * after.rank > before.reported + search.k * before.rank:
            break
    return terms


def _without_one(terms: Terms) -> list[Terms]:
    """A predictor stays for as long as it is part of an interaction."""
    needed = {(j,) for term in terms if len(term) > 1 for j in term}
    return [tuple(t for t in terms if t != term) for term in terms if term not in needed]


def _with_one_more(terms: Terms, scope: Terms) -> list[Terms]:
    """An interaction may join once its predictors have. As in R, interactions come last."""
    return [
        tuple(sorted((*terms, term), key=len))
        for term in scope
        if term not in terms and (len(term) == 1 or all((j,) in terms for j in term))
    ]


def _design(terms: Terms, design: Design) -> Design:
    x = term_matrix(terms, design.x, design.columns)
    return replace(design, x=x, columns=term_columns(terms, design.columns))


def term_matrix(terms: Sequence[Term], x: FloatArray, columns: Sequence[Column]) -> FloatArray:
    """The terms' columns of R's model matrix. In a product the first factor varies fastest."""
    blocks = [np.empty((len(x), 0))]
    for term in terms:
        first, *others = (expand_factors(x[:, [j]], (columns[j],)) for j in term)
        blocks += [first * values[:, None] for values in others[0].T] if others else [first]
    return np.hstack(blocks)


def term_columns(terms: Sequence[Term], columns: Sequence[Column]) -> tuple[Column, ...]:
    """The names of `term_matrix`'s columns."""
    named: list[Column] = []
    for term in terms:
        first, *others = (expanded_columns((columns[j],)) for j in term)
        named += (
            [Column(f"{a.name}:{b.name}") for b in others[0] for a in first] if others else first
        )
    return tuple(named)


def _label(term: Term, columns: Sequence[Column]) -> str:
    return ":".join(str(columns[j].name) for j in term)
