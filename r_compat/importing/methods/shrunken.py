"""lasso, ridge, enet, pcr, pda and glmboost."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.glmboost import GLMBoostClassifier, GLMBoostRegressor
from pyensemble.learners.lars import EnetRegressor, RidgeRegressor
from pyensemble.learners.pcr import PCRRegressor
from pyensemble.learners.pda import PDAClassifier
from r_compat.importing.methods import projections
from r_compat.importing.methods.borrowing import importer_in, with_fit_of
from r_compat.importing.methods.record import Evidence, Importer, Kept, Setting
from r_compat.importing.parts import class_positions, dimnames, outcome_numbers
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.values import RValue, integers

_PLS = importer_in(projections, "pls")
_SQUARED_ERROR = ("Squared Error (Regression)",)
_LOGISTIC = ("Negative Binomial Likelihood (logit link)", "Negative Binomial Likelihood")


def _enet(kind: type, fit: RValue, setting: Setting) -> Any:
    """R keeps nothing of a column that never joined the path."""
    setting.require_width(len(fit["vn"]))
    model, corners = setting.learner(kind, None), fit["beta.pure"].numbers()
    model.x_means_, model.y_mean_ = np.zeros(len(setting.columns)), float(fit["mu"].scalar())
    entered = fit["allset"].integers() - 1
    require_within(entered, len(setting.columns), "path")
    model.path_ = np.zeros((len(corners), len(setting.columns)))
    model.path_[:, entered] = corners
    model.x_means_[entered] = fit["meanx"].numbers()
    norms = np.abs(corners) @ fit["normx"].numbers()
    model.fractions_ = norms / (norms[-1] or 1.0)
    line = model.coefficients().to_numpy()
    model.intercept_, model.coef_ = float(line[0]), line[1:].copy()
    return model


def _enet_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    entered = fit["allset"].integers() - 1
    yield Evidence("column means", x.mean(axis=0)[entered], learner.x_means_[entered], False)
    variance, degrees = fit["sigma2"].scalar(0), fit["df"].numbers()
    # Mallows' Cp gives back each corner's residual sum of squares, unless the fit is exact.
    if y is not None and 0 < variance < np.inf and len(x) > x.shape[1] + 1:
        fitted = (x - learner.x_means_) @ learner.path_.T + learner.y_mean_
        theirs = (fit["Cp"].numbers() + len(x) - 2 * degrees) * variance
        yield Evidence("residual sums of squares", ((fitted.T - y) ** 2).sum(axis=1), theirs)


def _pcr(fit: RValue, setting: Setting) -> Any:
    model = setting.learner(PCRRegressor, None, scale=bool(fit["scale"]))
    return with_fit_of(_PLS.learner(fit, setting), model)


def _pda(fit: RValue, setting: Setting) -> Any:
    model, classes = setting.learner(None, PDAClassifier), setting.classes or ()
    regression, centroids = fit["fit"], fit["means"].numbers()
    intercepts, slopes = _regression_of_scores(regression)
    setting.require_width(len(slopes))
    present = integers(class_positions(dimnames(fit["means"], 0), classes))
    require_within(present, len(classes), "classes")
    model.prior_ = np.zeros(len(classes))
    model.prior_[present] = fit["prior"].numbers()
    model.counts_ = integers((model.prior_ * regression["fitted.values"].shape[0]).round())
    # Optimal scores become discriminant coordinates (Hastie, Buja and Tibshirani 1995).
    used = np.s_[..., : centroids.shape[1]]
    values = fit["values"].numbers()[used]
    to_coordinates = fit["theta.mod"].numbers()[used] / np.sqrt(values * (1 - values))
    model.scaling_ = slopes @ to_coordinates
    require_sound(np.isfinite(model.scaling_), "discriminant directions")
    # R keeps the classes' means along those directions only, which is all that predictions need.
    model.means_ = np.zeros((len(classes), len(slopes)))
    unshifted = centroids - intercepts @ to_coordinates
    model.means_[present] = unshifted @ np.linalg.pinv(model.scaling_)
    model.has_whole_means_ = False
    return model


def _regression_of_scores(regression: RValue) -> tuple[FloatArray, FloatArray]:
    """Intercepts and slopes. Without a penalty, R fits a polynomial of the first degree."""
    coefficients = np.nan_to_num(regression["coefficients"].numbers())
    if regression.inherits("polyreg"):
        return coefficients[0], coefficients[1:]
    return -regression["xmeans"].numbers() @ coefficients, coefficients


def _pda_blockers(fit: RValue) -> Iterator[str]:
    if not fit["fit"].inherits("gen.ridge", "polyreg") or not fit["means"]:
        yield "it has no linear discriminant directions"


def _pda_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if y is not None and not fit["call"]["weights"]:
        present = np.flatnonzero(learner.prior_)
        offsets = np.array([x[y == k].mean(axis=0) for k in present]) - x.mean(axis=0)
        yield Evidence("class centroids", offsets @ learner.scaling_, fit["means"].numbers())


def _boosting_state(fit: RValue) -> RValue:
    """mboost keeps its numbers in the environment of its functions."""
    return fit["mstop"]["environment"]


def _glmboost(fit: RValue, setting: Setting) -> Any:
    state, centres = _boosting_state(fit), fit["center"].numbers()
    names, family = fit["basemodel"][0]["Xnames"].texts(), fit["family"]["name"].scalar()
    if family not in (_LOGISTIC if setting.classes else _SQUARED_ERROR):
        refuse(f"it has the family {family}")
    first = int(names[:1] == ["(Intercept)"])
    setting.require_width(len(names) - first)
    nu, mstop = float(state["nu"].scalar()), int(state["mstop"].scalar())
    model = setting.learner(
        GLMBoostRegressor, GLMBoostClassifier, nu=nu, center=bool(centres.any())
    )
    require_sound(1 <= mstop <= min(len(state["ens"]), len(state["xselect"])), "steps")
    require_sound(len(centres) in (0, len(names)), "centres")
    model.centres_ = centres[first:] if len(centres) else np.zeros(len(setting.columns))
    model.offset_, model.mstop_ = float(fit["offset"].scalar()), mstop
    model.chosen_ = state["xselect"].integers()[:mstop] - first
    require_within(model.chosen_, len(setting.columns) + 1, "steps")
    model.steps_ = nu * np.array([state["ens"][m]["model"].scalar() for m in range(mstop)], float)
    line = model.coefficients().to_numpy()
    model.intercept_, model.coef_ = float(line[0]), line[1:].copy()
    return model


def _glmboost_blockers(fit: RValue) -> Iterator[str]:
    if len(fit["offset"]) != 1:
        yield "it has an offset"


def _glmboost_kept(fit: RValue, setting: Setting) -> Kept:
    return Kept(len(fit["response"]) or None, outcome_numbers(fit["response"], setting.classes))


def _glmboost_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if fitted := _boosting_state(fit)["fit"]:
        yield Evidence("fitted values", learner.linear_predictor(x), fitted.numbers().ravel())


IMPORTERS = [
    Importer(
        ("lasso", "enet"),
        partial(_enet, EnetRegressor),
        evidence=_enet_evidence,
        needs_numbers=True,
    ),
    Importer(
        ("ridge",), partial(_enet, RidgeRegressor), evidence=_enet_evidence, needs_numbers=True
    ),
    replace(_PLS, methods=("pcr",), learner=_pcr),
    Importer(
        ("pda",),
        _pda,
        _pda_blockers,
        lambda fit, setting: Kept(fit["fit"]["fitted.values"].shape[0] or None),
        _pda_evidence,
    ),
    Importer(
        ("glmboost",),
        _glmboost,
        _glmboost_blockers,
        _glmboost_kept,
        _glmboost_evidence,
        counts=("mstop",),
        needs_numbers=True,
    ),
]
