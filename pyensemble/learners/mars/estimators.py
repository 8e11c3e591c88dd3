"""MARS as scikit-learn estimators."""

from collections.abc import Hashable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice, number, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block, Report
from pyensemble.core.errors import ArgumentError
from pyensemble.core.rank import independent_columns, upper_triangle
from pyensemble.data.design import Column, Design, outcome_matrix
from pyensemble.learners.base import Classifier, Learner, Regressor
from pyensemble.learners.families import Family
from pyensemble.learners.glm import GLMRegressor
from pyensemble.learners.least_squares import least_squares
from pyensemble.learners.mars.forward import Rules, forward_pass
from pyensemble.learners.mars.pruning import Subsets, backward_pass
from pyensemble.learners.mars.terms import Hinges
from pyensemble.rng import RandomStream

_MOST_DEGREE = 10
_MOST_TERMS = 1000
_DEPENDENT = 1e-8
_NEGLIGIBLE_GCV = 1e-10


class _Passes(NamedTuple):
    """What the two passes find, which is the same for every `nprune`."""

    terms: Hinges
    termination: str
    subsets: Subsets


class _Earth(Learner):
    size_limits = "overall"

    def __init__(
        self,
        degree: int = 1,
        nprune: int | None = None,
        *,
        penalty: float | None = None,
        nk: int | None = None,
        thresh: float = 0.001,
        minspan: int = 0,
        endspan: int = 0,
        fast_k: int = 20,
        fast_beta: float = 1.0,
        pmethod: Literal["backward", "none"] = "backward",
        family: str | None = None,
        maxit: int = 25,
    ) -> None:
        self.degree = degree
        self.nprune = nprune
        self.penalty = penalty
        self.nk = nk
        self.thresh = thresh
        self.minspan = minspan
        self.endspan = endspan
        self.fast_k = fast_k
        self.fast_beta = fast_beta
        self.pmethod = pmethod
        self.family = family
        self.maxit = maxit

    def checked_rules(self, design: Design) -> Rules:
        """The forward pass's settings, provided that every parameter suits this design."""
        choice("pmethod", self.pmethod, ("backward", "none"))
        if glm := self._glm():
            glm.checked_settings(Design(design.x, design.columns, _responses(design)[:, 0]))
        degree = whole_number("degree", self.degree, 1, _MOST_DEGREE)
        penalty = (2 if degree == 1 else 3) if self.penalty is None else self.penalty
        if -1 < number("penalty", penalty, -1, 1000) < 0:
            raise ArgumentError(f"penalty must be at least 0, or -1 for none, not {penalty!r}.")
        nk = min(200, max(20, 2 * len(design.columns))) + 1 if self.nk is None else self.nk
        return Rules(
            degree=degree,
            penalty=float(penalty),
            nk=whole_number("nk", nk, 1, _MOST_TERMS),
            thresh=number("thresh", self.thresh, 0, 1),
            minspan=whole_number("minspan", self.minspan, 0, 2**31),
            endspan=whole_number("endspan", self.endspan, 0, 2**31),
            fast_k=whole_number("fast_k", self.fast_k, 0),
            fast_beta=number("fast_beta", self.fast_beta, 0),
        )

    def _glm(self) -> GLMRegressor | None:
        return None if self.family is None else GLMRegressor(self.family, maxit=self.maxit)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        rules, y = self.checked_rules(design), _responses(design)
        passes = design.shared(("earth", rules), lambda: _both_passes(design.x, y, rules))
        self.forward_terms_, self.termination_, self.subsets_ = passes
        size = self.size_under(self.nprune)
        best = np.flatnonzero(self.subsets_.members[size - 1])
        self.selected_terms_ = np.arange(size) if self.pmethod == "none" else best
        self.terms_ = self.forward_terms_.take(self.selected_terms_)
        rss, gcv = self.subsets_.rss, self.subsets_.gcv
        self.rss_, self.gcv_ = float(rss[size - 1]), float(gcv[size - 1])
        with np.errstate(all="ignore"):
            self.rsq_, self.grsq_ = float(1 - self.rss_ / rss[0]), float(1 - self.gcv_ / gcv[0])
        basis = self.terms_.basis(design.x)
        fits = [self._regression(basis, response, rng) for response in y.T]
        self.coef_: FloatArray = np.column_stack([coefficients for coefficients, _ in fits])
        self.glms_ = [glm for _, glm in fits if glm is not None]

    def _regression(
        self, basis: FloatArray, y: FloatArray, rng: RandomStream
    ) -> tuple[FloatArray, GLMRegressor | None]:
        glm = self._glm()
        if glm is None:
            return least_squares(basis, y, np.ones(len(y)), 0).coefficients, None
        columns = tuple(map(Column, self.terms_.names(self.columns_)[1:]))
        glm.fit_design(Design(basis[:, 1:], columns, y), rng)
        return np.append(glm.intercept_, glm.coef_), glm

    def size_under(self, nprune: int | None) -> int:
        """How many terms this fit would keep, were that its ceiling."""
        errors = self.subsets_.gcv[: None if nprune is None else whole_number("nprune", nprune)]
        return len(errors) if self.pmethod == "none" else int(errors.argmin()) + 1

    def links(self, x: FloatArray) -> FloatArray:
        """The sum of the terms, with a column for each response."""
        return self.terms_.basis(x) @ self.coef_

    def responses(self, x: FloatArray) -> FloatArray:
        """Each response's fitted mean. Those of several classes need not add up to 1."""
        if not self.glms_:
            return self.links(x)
        return Family(self.glms_[0].family_, self.glms_[0].link_).mean(self.links(x))

    def response_names(self) -> list[Hashable]:
        """The classes that have a response of their own, or "y"."""
        if not hasattr(self, "levels_"):
            return ["y"]
        return list(self.levels_.tolist()[-self.coef_.shape[1] :])

    def importance(self) -> pd.DataFrame:
        """R's `evimp`, for every predictor: the subsets it is in, and the errors that those cut."""
        size = len(self.selected_terms_)
        uses = self.subsets_.members[1:size] @ (self.forward_terms_.dirs != 0)
        table = {"nsubsets": uses.sum(axis=0)}
        for name, errors in (("gcv", self.subsets_.gcv), ("rss", self.subsets_.rss)):
            with np.errstate(invalid="ignore"):
                falls = -np.diff(np.where(errors < _NEGLIGIBLE_GCV, 0, errors)[:size])
                totals = np.where(uses, falls[:, None], 0).sum(axis=0)
                shares = np.abs(totals) / (np.abs(totals).max() or 1)
            table[name] = 100 * np.sign(totals) * np.sqrt(shares) if len(totals) > 1 else totals
        names = pd.Index([column.name for column in self.columns_], tupleize_cols=False)
        return pd.DataFrame(table, names)

    def coefficients(self) -> pd.Series | pd.DataFrame:
        """R's `coef`, in the terms' order of entry; with over two classes, a column for each."""
        table = self._coefficient_table()
        return table.iloc[:, 0].rename(None) if table.shape[1] == 1 else table

    def _coefficient_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.coef_, self.terms_.names(self.columns_), self.response_names())

    def printout(self) -> list[Block]:
        """R's `print`: what was selected, and how well it fits."""
        used = np.flatnonzero(self.terms_.dirs.any(axis=0))
        ranked = self.importance().take(used).sort_values(["nsubsets", "gcv"], ascending=False)
        degrees = np.bincount(np.count_nonzero(self.terms_.dirs, axis=1))
        lines = [
            f"Termination condition: {self.termination_}",
            f"Importance: {', '.join(map(str, ranked.index)) or 'no predictor is used'}",
            f"Number of terms at each degree of interaction: {' '.join(map(str, degrees))}",
            f"GCV {self.gcv_:.7g}    RSS {self.rss_:.7g}    "
            f"GRSq {self.grsq_:.7g}    RSq {self.rsq_:.7g}",
        ]
        title = (
            f"Selected {len(self.coef_)} of {len(self.forward_terms_.dirs)} terms, and "
            f"{len(used)} of {len(self.columns_)} predictors"
        )
        return [title, "\n".join(lines), *self._glm_blocks()]

    def _glm_blocks(self) -> list[Block]:
        if not self.glms_:
            return []
        rows = [
            (m.null_deviance_, m.deviance_, m.df_residual_, m.aic_, m.n_iter_, m.converged_)
            for m in self.glms_
        ]
        names = ["nulldev", "dev", "df", "AIC", "iters", "converged"]
        title = f"GLM (family {self.glms_[0].family_}, link {self.glms_[0].link_}):"
        return [title, pd.DataFrame(rows, self.response_names(), names)]

    def summary(self) -> Report:
        """R's `summary`: the coefficients, grouped by predictor, and the printout."""
        table = self._coefficient_table().iloc[self.terms_.reading_order()]
        title, *rest = self.printout()
        return Report([title, table, *rest], coefficients=table)


class EarthRegressor(Regressor, _Earth):
    """Multivariate adaptive regression splines, as R's `earth`.

    As in R, the result depends on the predictors' units and on the order of tied rows. Case
    weights are not taken.

    Parameters
    ----------
    degree : int
        The most predictors in one term; 1 gives an additive model.
    nprune : int, optional
        The most terms after pruning, the intercept included.
    penalty : float, optional
        What the GCV charges for a knot: by default 2, or 3 above degree 1. -1 charges nothing.
    nk : int, optional
        The most terms before pruning: by default min(200, max(20, 2 * columns)) + 1.
    thresh : float
        The forward pass ends once a step adds less than this to R².
    minspan, endspan : int
        The rows between knots, and those kept free of knots at either end; 0 is Friedman's choice.
    fast_k, fast_beta : int, float
        The most parents that a step tries (0 for all), and the weight of their age in that choice.
    pmethod : {"backward", "none"}
        "none" keeps the first `nprune` terms. As in R, `gcv_` and the like then describe the best
        subset of that size.
    family : str, optional
        Refit the selected terms by `glm` with this family, such as "poisson".
    maxit : int
        The most iterations of that `glm`.

    Attributes
    ----------
    terms_ : the selected terms, as `dirs` and `cuts`. `coefficients()` names them.
    coef_ : array of shape (terms, responses).
    forward_terms_, selected_terms_ : all the terms, and the positions of those selected.
    gcv_, rss_, grsq_, rsq_ : as in R, for the least-squares fit.

    Examples
    --------
    >>> from pyensemble.learners.mars import EarthRegressor
    >>> x = pd.DataFrame({"dose": np.arange(41.0)})
    >>> model = EarthRegressor(nprune=2, minspan=1).fit(x, 1 + 2 * np.maximum(x["dose"] - 20, 0))
    >>> model.coefficients().round(6).to_dict()
    {'(Intercept)': 1.0, 'h(dose-20)': 2.0}
    """

    def values(self, x: FloatArray) -> FloatArray:
        return self.responses(x)[:, 0]


class EarthClassifier(Classifier, _Earth):
    """MARS terms for the classes' indicators, refitted by logistic regression, as caret's "earth".

    The parameters and attributes are those of `EarthRegressor`, except that `family` is
    "binomial" by default, and "gaussian" keeps the least-squares fit. Two classes have one
    response, for the second. More have one each, whose probabilities are divided by their sum.

    Examples
    --------
    >>> from pyensemble.learners.mars import EarthClassifier
    >>> sonar = pe.datasets.load_sonar()
    >>> model = EarthClassifier(nprune=3).fit(sonar.drop(columns="Class"), sonar["Class"])
    >>> len(model.coefficients())
    3
    """

    def _glm(self) -> GLMRegressor | None:
        if self.family == "gaussian":
            return None
        return GLMRegressor(self.family or "binomial", maxit=self.maxit)

    def probabilities(self, x: FloatArray) -> FloatArray:
        # Only a least-squares fit can leave the unit interval.
        chances = self.responses(x).clip(0, 1 if self.coef_.shape[1] == 1 else None)
        if chances.shape[1] == 1:
            return np.hstack([1 - chances, chances])
        return chances / chances.sum(axis=1, keepdims=True)


def _responses(design: Design) -> FloatArray:
    matrix = outcome_matrix(design)
    return matrix[:, 1:] if design.n_classes == 2 else matrix


def _both_passes(x: FloatArray, y: FloatArray, rules: Rules) -> _Passes:
    terms, termination = forward_pass(x, y, rules)
    basis = terms.basis(x)
    kept = np.flatnonzero(independent_columns(upper_triangle(basis.copy()), _DEPENDENT))
    return _Passes(terms.take(kept), termination, backward_pass(basis[:, kept], y, rules.penalty))
