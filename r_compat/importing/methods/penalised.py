"""glmnet."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.elastic_net import ElasticNetClassifier, ElasticNetRegressor
from pyensemble.learners.elastic_net.path import Path
from r_compat.importing.methods.record import Bare, Called, Evidence, Importer, Kept, Setting
from r_compat.importing.parts import dense, dimnames
from r_compat.importing.refusals import require_sound
from r_compat.rds.values import RValue

_FAMILIES = {
    "elnet": "gaussian",
    "lognet": "binomial",
    "multnet": "multinomial",
    "fishnet": "poisson",
}
_OTHERS = {
    "glmnetfit": "a family object rather than a family's name",
    "relaxed": "relax = TRUE",
    "coxnet": "the family cox",
    "mrelnet": "the family mgaussian",
}
# Beyond this share of the deviance, glmnet starts to clip its probabilities.
_MOST_EXPLAINED = 0.3


def import_glmnet(fit: RValue, setting: Setting) -> Any:
    family, lambdas = _FAMILIES[fit.classes[0]], fit["lambda"].numbers()
    model = setting.learner(ElasticNetRegressor, ElasticNetClassifier, family=family)
    slopes = np.array([dense(beta) for beta in _betas(fit)]).transpose(2, 0, 1)
    setting.require_width(slopes.shape[2])
    intercepts = fit["a0"].numbers().reshape(-1, len(lambdas)).T
    require_sound(slopes.shape[:2] == intercepts.shape, "coefficients")
    explained = fit["dev.ratio"].numbers() if fit["dev.ratio"] else np.full(len(lambdas), np.nan)
    model.path_ = Path(lambdas, np.ascontiguousarray(slopes), intercepts.copy(), explained)
    slopes, intercepts = model.path_.at(model.lambda_ or 0.0)
    single = len(slopes) == 1
    model.coef_ = slopes[0] if single else slopes
    model.intercept_ = float(intercepts[0]) if single else intercepts
    return model


def _betas(fit: RValue) -> list[RValue]:
    return list(fit["beta"]) if fit["beta"].kind == "list" else [fit["beta"]]


def _blockers(fit: RValue) -> Iterator[str]:
    if (kind := next(iter(fit.classes), "")) not in _FAMILIES:
        yield f"it has {_OTHERS.get(kind, 'an unknown family')}"
    if fit["offset"].scalar():
        yield "it has an offset"


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    path = learner.path_
    steps = np.flatnonzero(path.explained < _MOST_EXPLAINED)[1:4]
    if y is None or not len(steps):
        return
    reading = learner.reading(path.lambdas[steps].tolist())
    null_means = np.bincount(y.astype(np.int64)) / len(y) if reading.classes else y.mean()
    null = _deviance(reading.family, y, np.tile(null_means, (len(y), 1)))
    # With weights, or without an intercept, R's deviance is another one.
    if np.isclose(null, fit["nulldev"].scalar(np.nan), rtol=1e-12):
        ours = [1 - _deviance(reading.family, y, means) / null for means in reading.means(x)]
        yield Evidence("deviance explained", ours, path.explained[steps], False)


def _deviance(family: str, y: FloatArray, means: FloatArray) -> float:
    if family == "gaussian":
        return float(((y - means[:, 0]) ** 2).sum())
    if family == "poisson":
        return float(2 * special.kl_div(y, means[:, 0]).sum())
    return float(-2 * np.log(means[np.arange(len(y)), y.astype(np.int64)]).sum())


def _called(fit: RValue) -> Called:
    beta, given = _betas(fit)[0], fit["call"]["alpha"]
    # The fit does not keep alpha, so it is known only where the call has it as a number.
    tune = {"alpha": float(given.scalar(np.nan)) if given else 1.0, "lambda_": None}
    names = beta["Dimnames"][0].texts() or dimnames(beta, 0)
    prediction = {"type": "response", "s": float(np.median(fit["lambda"].numbers()))}
    return Called(tuple(fit["classnames"].texts()) or None, tune, names, prediction)


IMPORTERS = [
    Importer(
        ("glmnet",),
        import_glmnet,
        _blockers,
        lambda fit, setting: Kept(fit["nobs"].scalar()),
        _evidence,
        needs_numbers=True,
        bare=Bare("glmnet", "glmnet", _called),
    )
]
