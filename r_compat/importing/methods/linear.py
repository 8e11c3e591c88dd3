"""lm, glm and the null model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import linalg

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.learners.baseline import NullClassifier, NullRegressor
from pyensemble.learners.families import parse_family
from pyensemble.learners.glm import GLMClassifier, GLMRegressor, LMRegressor
from r_compat.importing.methods.record import Bare, Called, Evidence, Importer, Kept, Setting
from r_compat.importing.parts import outcome_numbers, squeezed_name
from r_compat.importing.refusals import refuse, require_sound
from r_compat.rds.values import NULL, RValue


def _lm(fit: RValue, setting: Setting) -> Any:
    model = setting.learner(LMRegressor, None, intercept=_has_intercept(fit))
    fitted, residuals = fit["fitted.values"].numbers(), fit["residuals"].numbers()
    model.sigma_ = model.r_squared_ = np.nan
    if len(fitted) and len(residuals):  # Trimming removes them.
        weights = fit["weights"].numbers() if fit["weights"] else np.ones(len(fitted))
        centre = np.average(fitted, weights=weights) if _has_intercept(fit) else 0.0
        explained, left = weights @ (fitted - centre) ** 2, weights @ residuals**2
        model.sigma_ = float(np.sqrt(left / (fit["df.residual"].scalar() or np.nan)))
        model.r_squared_ = float(explained / (explained + left))
    return with_coefficients(model, fit, setting, model.sigma_**2)


def _glm(fit: RValue, setting: Setting) -> Any:
    family = parse_family(*_family(fit))
    model = setting.learner(GLMRegressor, GLMClassifier, family=family.name, link=family.link)
    model.family_, model.link_ = family
    model.deviance_, model.null_deviance_, model.aic_ = (
        float(fit[name].scalar(np.nan)) for name in ("deviance", "null.deviance", "aic")
    )
    model.df_null_ = int(fit["df.null"].scalar())
    model.n_iter_, model.converged_ = fit["iter"].scalar(), fit["converged"].scalar()
    weights, residuals = fit["weights"].numbers(), fit["residuals"].numbers()
    pearson = model.deviance_ if family.name == "gaussian" else np.nan
    if len(weights) and len(residuals):
        pearson = float((weights * residuals**2)[weights > 0].sum())
    estimated = pearson / (fit["df.residual"].scalar() or np.nan)
    return with_coefficients(model, fit, setting, 1.0 if family.has_unit_dispersion else estimated)


def with_coefficients(model: Any, fit: RValue, setting: Setting, dispersion: float) -> Any:
    first, coefficients = int(_has_intercept(fit)), fit["coefficients"].numbers()
    setting.require_width(len(coefficients) - first)
    model.rank_, model.df_residual_ = int(fit["rank"].scalar()), int(fit["df.residual"].scalar())
    errors, rank = np.full(len(coefficients), np.nan), model.rank_
    # The triangle is there even after trimming, when R's summary() no longer works.
    if (stored := fit["R"] or fit["qr"]["qr"]) and rank:
        model.triangle_ = np.triu(np.atleast_2d(stored.numbers())[:rank, :rank])
        inverse = linalg.solve_triangular(model.triangle_, np.eye(rank))
        kept = fit["qr"]["pivot"].integers()[:rank] - 1
        errors[kept] = np.sqrt(dispersion * (inverse**2).sum(axis=1))
    model.dispersion_ = dispersion
    model.intercept_ = float(coefficients[0]) if first else 0.0
    model.intercept_se_ = float(errors[0]) if first else None
    model.coef_, model.coef_se_ = np.nan_to_num(coefficients[first:]), errors[first:]
    model.dropped_ = np.isnan(coefficients[first:])
    return model


def _has_intercept(fit: RValue) -> bool:
    return bool(fit["terms"].attr("intercept").scalar("(Intercept)" in fit["coefficients"].names))


def _family(fit: RValue) -> tuple[str, str]:
    return fit["family"]["family"].scalar(), fit["family"]["link"].scalar()


def _blockers(fit: RValue) -> Iterator[str]:
    if fit["offset"]:
        yield "it has an offset"
    if fit.inherits("mlm"):
        yield "it has several outcomes"
    if fit["family"]:
        try:
            parse_family(*_family(fit))
        except ArgumentError:
            yield "it has the family {} with the link {}".format(*_family(fit))


def _kept(fit: RValue, setting: Setting) -> Kept:
    frame = fit["model"]
    y = outcome_numbers(frame[0], setting.classes) if len(frame[0].shape) == 1 else None
    n_rows = len(fit["residuals"]) or (fit["df.null"].scalar(-1) + 1) or None
    return Kept(n_rows, y, model_frame_numbers(fit, setting))


def model_frame_numbers(fit: RValue, setting: Setting) -> FloatArray | None:
    """The learner's predictors, if its model frame has each of them as a column of numbers."""
    frame = {squeezed_name(name): values for name, values in fit["model"].items()}
    columns = [frame.get(squeezed_name(column.name), NULL) for column in setting.columns]
    if any(c.kind not in ("integer", "double") or c.inherits("factor") for c in columns):
        return None
    return np.column_stack([column.numbers() for column in columns])


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if theirs := fit["linear.predictors" if fit["family"] else "fitted.values"]:
        size = float(np.nanmax(np.abs(x) @ np.abs(learner.coef_)))
        yield Evidence("fitted values", learner.linear_predictor(x), theirs.numbers(), size=size)


def _called(fit: RValue) -> Called:
    classes, names = None, fit["coefficients"].names[int(_has_intercept(fit)) :]
    if fit["terms"].attr("dataClasses").scalar() in ("factor", "ordered"):
        classes = tuple(fit["model"][0].attr("levels").texts())
        if len(classes) != 2 or not fit["family"]:
            refuse("its outcome is a factor, of which it does not record exactly two levels")
    tune = {} if fit["family"] else {"intercept": _has_intercept(fit)}
    return Called(classes, tune, names, {"type": "response"})


def _null(fit: RValue, setting: Setting) -> Any:
    model = setting.learner(NullRegressor, NullClassifier)
    if setting.classes:
        model.shares_ = fit["pct"].numbers()
        require_sound(len(model.shares_) == len(setting.classes), "class shares")
    else:
        model.value_ = float(fit["value"].scalar())
    return model


def _null_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if y is not None and fit["pct"]:
        shares = np.bincount(y.astype(np.int64), minlength=len(learner.shares_)) / len(y)
        yield Evidence("class shares", learner.shares_, shares)
    elif y is not None:
        yield Evidence("mean outcome", learner.value_, y.mean())


IMPORTERS = [
    Importer(
        ("lm",),
        _lm,
        _blockers,
        _kept,
        _evidence,
        defaults={"intercept": True},
        bare=Bare("lm", "stats", _called),
    ),
    Importer(("glm",), _glm, _blockers, _kept, _evidence, bare=Bare("glm", "stats", _called)),
    Importer(
        ("null",), _null, kept=lambda fit, _: Kept(fit["n"].scalar()), evidence=_null_evidence
    ),
]
