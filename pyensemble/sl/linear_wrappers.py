"""The wrappers of means, regressions, discriminants and neighbours."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arguments import choice, flag, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError, listing
from pyensemble.core.sums import r_sum
from pyensemble.data.design import case_weights
from pyensemble.learners.additive import GAMRegressor
from pyensemble.learners.bayesglm import BayesGLMRegressor
from pyensemble.learners.discriminant import LDAClassifier, Prior, QDAClassifier
from pyensemble.learners.elastic_net.tables import PathReading
from pyensemble.learners.elastic_net.validation import Curve, cross_validated_path, dealt_folds
from pyensemble.learners.glm import GLMRegressor, LMRegressor
from pyensemble.learners.mars import EarthRegressor
from pyensemble.learners.neighbours import KnnClassifier
from pyensemble.learners.stepwise import StepGLMRegressor
from pyensemble.learners.ties import max_col
from pyensemble.rng import RandomStream
from pyensemble.sl.encodings import refuse_factors
from pyensemble.sl.wrapper_record import Case, Wrapper, means

_GLMNET_EXTRAS = (
    *("standardize", "intercept", "lambda_min_ratio", "lambda_", "thresh", "maxit"),
    *("penalty_factor", "lower_limits", "upper_limits"),
)


class WeightedMean(NamedTuple):
    value: float

    def values(self, x: FloatArray) -> FloatArray:
        return np.full(len(x), self.value)


class LinearProbability(NamedTuple):
    model: LMRegressor

    def values(self, x: FloatArray) -> FloatArray:
        return self.model.values(x).clip(0, 1)


class ChosenPenalty(NamedTuple):
    curve: Curve
    penalty: float

    def values(self, x: FloatArray) -> FloatArray:
        reading = PathReading(self.curve.path, self.curve.family, (), np.array([self.penalty]))
        return reading.responses(x)[:, 0]


def _mean(case: Case) -> WeightedMean:
    weights = case_weights(case.design)
    return WeightedMean(float(r_sum(weights * case.design.y) / r_sum(weights)))


def _glm(case: Case) -> Any:
    return case.fitted(GLMRegressor(*case.family))


def _lm(case: Case) -> Any:
    model = case.fitted(LMRegressor())
    return LinearProbability(model) if case.is_binomial else model


def _bayesglm(case: Case) -> Any:
    return case.fitted(BayesGLMRegressor(case.family_call))


def _gam(case: Case, *, deg_gam: float = 2, cts_num: int = 4) -> Any:
    return case.fitted(GAMRegressor(case.family_call, df=deg_gam, most_linear=cts_num))


def _step(
    start: str, interactions: bool, case: Case, *, direction: str = "both", k: float = 2
) -> Any:
    return case.fitted(StepGLMRegressor(direction, k, 1000, start, interactions, case.family_call))


def _step_aic(
    case: Case, *, direction: str = "both", steps: int = 30, k: float | None = None
) -> Any:
    k = math.log(len(case.design.y)) if k is None else k
    return case.fitted(StepGLMRegressor(direction, k, steps, "intercept", False, case.family_call))


def _earth(
    case: Case,
    *,
    degree: int = 2,
    penalty: float = 3,
    nk: int | None = None,
    pmethod: Any = "backward",
    minspan: int = 0,
    endspan: int = 0,
) -> Any:
    case.require_family("gaussian", "binomial")
    model = EarthRegressor(
        degree,
        penalty=penalty,
        nk=max(21, 2 * case.n_given + 1) if nk is None else nk,
        pmethod=pmethod,
        minspan=minspan,
        endspan=endspan,
        family="binomial" if case.is_binomial else None,
    )
    return case.fitted(model)


def penalty_curve(case: Case, nfolds: int, loss: str, **arguments: Any) -> Curve:
    """R's `cv.glmnet`, which draws its folds before it looks at the data."""
    folds = dealt_folds(len(case.design.y), whole_number("nfolds", nfolds, 3), case.rng)
    if len(case.design.columns) < 2:
        raise DataError("As in R, glmnet needs at least two columns.")
    design = case.classes() if case.is_binomial else case.design
    return cross_validated_path(design, folds, arguments | {"family": case.family.name}, loss)


def _glmnet(
    case: Case,
    *,
    alpha: float = 1,
    nfolds: int = 10,
    nlambda: int = 100,
    use_min: bool = True,
    loss: str = "deviance",
    **extras: Any,
) -> ChosenPenalty:
    extras["lambdas"] = extras.pop("lambda_", None)
    curve = penalty_curve(case, nfolds, loss, alpha=alpha, nlambda=nlambda, **extras)
    chosen = curve.best if flag("useMin", use_min) else curve.within_one_error
    return ChosenPenalty(curve, float(curve.path.lambdas[chosen]))


def one_permutation(case: Case, **settings: Any) -> None:
    case.rng.positions(len(case.design.y))


def _lda(case: Case, *, prior: Prior | None = None, method: str = "mle", tol: float = 1e-4) -> Any:
    case.require_family("binomial")
    refuse_factors(case.design)
    model, design = case.fitted_to_classes(LDAClassifier(prior, tol)), case.classes()
    _refuse_degenerate(case, (design.x - model.means_[design.y]).std(axis=0, ddof=1) < tol)
    if choice("method", method, ("mle", "moment")) == "mle":
        model.scaling_ *= math.sqrt(len(design.y) / (len(design.y) - 2))
    return model


def _qda(case: Case, *, prior: Prior | None = None, method: str = "mle") -> Any:
    case.require_family("binomial")
    refuse_factors(case.design)
    model = case.fitted_to_classes(QDAClassifier(prior))
    _refuse_degenerate(case, model.dropped_)
    if choice("method", method, ("mle", "moment")) == "mle":
        model.scaling_ *= np.sqrt(model.counts_ / (model.counts_ - 1))[:, None, None]
    return model


def _refuse_degenerate(case: Case, flagged: Any) -> None:
    if names := [case.design.columns[j].name for j in np.flatnonzero(flagged)]:
        raise DataError(
            f"As in R it refuses columns that are constant or redundant within the classes: "
            f"{listing(names)}. Drop them."
        )


def _posterior(model: Any, x: FloatArray, rng: RandomStream) -> FloatArray:
    posteriors: FloatArray = model.probabilities(x)
    max_col(posteriors, rng)  # R also names each row's class, and draws where they nearly tie.
    return posteriors[:, 1]


def _knn(case: Case, *, k: int = 10) -> Any:
    case.require_family("binomial")
    refuse_factors(case.design)
    return case.fitted_to_classes(KnnClassifier(k=k))


def _neighbours_vote(model: Any, x: FloatArray, rng: RandomStream) -> FloatArray:
    shares = means(model, x, rng)
    # R draws for a tied vote, and class 0 without any votes ties with the empty start.
    rng.runif(int(np.isin(shares, (0.5, 1)).sum()))
    return shares


_formula = partial(Wrapper, drops_levels=True)
_search = partial(_formula, coding="whole", idle=("trace",))
_discriminant = partial(
    Wrapper, predict=_posterior, coding="numbers", draws=None, idle=("verbose",)
)

LINEAR_WRAPPERS = {
    "SL.mean": Wrapper(_mean, coding="whole", weighted=True, needs_columns=False),
    "SL.glm": _formula(_glm, weighted=True, idle=("model",)),
    "SL.glm.interaction": _formula(_glm, coding="products", weighted=True),
    "SL.lm": _formula(_lm, weighted=True, idle=("model",)),
    "SL.bayesglm": _formula(_bayesglm, weighted=True),
    "SL.gam": _formula(_gam, coding="whole", weighted=True),
    "SL.step": _search(partial(_step, "full", False)),
    "SL.step.forward": _search(partial(_step, "intercept", False, direction="forward")),
    "SL.step.interaction": _search(partial(_step, "full", True)),
    "SL.stepAIC": _search(_step_aic),
    "SL.earth": Wrapper(_earth),
    "SL.glmnet": Wrapper(
        _glmnet,
        coding="no intercept",
        weighted=True,
        draws=one_permutation,
        runs_in="threads_if_slow",
        passed_on=_GLMNET_EXTRAS,
    ),
    "SL.lda": _discriminant(_lda),
    "SL.qda": _discriminant(_qda),
    "SL.knn": Wrapper(_knn, _neighbours_vote, coding="numbers", draws=None),
}
