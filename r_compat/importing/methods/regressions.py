"""rlm, bayesglm, lmStepAIC and glmStepAIC, which R stores much as it does lm and glm."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import listing
from pyensemble.data.contrasts import expanded_columns
from pyensemble.data.design import Column
from pyensemble.learners.bayesglm import BayesGLMClassifier, BayesGLMRegressor
from pyensemble.learners.glm import LM_TOLERANCE
from pyensemble.learners.least_squares import least_squares
from pyensemble.learners.robust import RLMRegressor, first_factor_in_full
from pyensemble.learners.stepwise import (
    StepGLMClassifier,
    StepGLMRegressor,
    StepLMRegressor,
    Terms,
    term_columns,
)
from r_compat.importing.methods import linear
from r_compat.importing.methods.borrowing import importer_in, with_fit_of
from r_compat.importing.methods.record import Evidence, Setting
from r_compat.importing.parts import squeezed_name
from r_compat.importing.refusals import refuse
from r_compat.rds.values import RValue

_LM, _GLM = importer_in(linear, "lm"), importer_in(linear, "glm")


def require_coefficient_names(fit: RValue, columns: tuple[Column, ...]) -> None:
    """Coefficients are taken by position, which is safe only if the columns are the same."""
    theirs = [name for name in fit["coefficients"].names if name != "(Intercept)"]
    ours = [column.name for column in columns]
    if list(map(squeezed_name, theirs)) != list(map(squeezed_name, ours)):
        refuse(f"it has coefficients for {listing(theirs)}, but its terms give {listing(ours)}")


def _rlm(fit: RValue, setting: Setting) -> Any:
    coefficients = fit["coefficients"].numbers()
    first = int(fit["coefficients"].names[:1] == ["(Intercept)"])
    model = setting.learner(RLMRegressor, None, intercept=bool(first))
    model.codings_ = setting.columns if first else first_factor_in_full(setting.columns)
    model.model_columns_ = expanded_columns(model.codings_)
    setting._replace(columns=model.model_columns_).require_width(len(coefficients) - first)
    model.scale_, model.n_iter_ = float(fit["s"].scalar()), len(fit["conv"])
    model.converged_ = fit["converged"].scalar()
    errors = _robust_errors(fit, model)
    model.intercept_ = float(coefficients[0]) if first else 0.0
    model.intercept_se_ = float(errors[0]) if first else None
    model.coef_, model.coef_se_ = np.nan_to_num(coefficients[first:]), errors[first:]
    model.dropped_ = np.isnan(coefficients[first:])
    return model


def _robust_errors(fit: RValue, model: RLMRegressor) -> FloatArray:
    """Missing if the rows are gone, or if an argument may have changed the psi function."""
    if not (fit["x"] and fit["wresid"]) or set(fit["param"].names) - {"maxit", "acc"}:
        return np.full(len(fit["coefficients"]), np.nan)
    x, residuals = fit["x"].numbers(), fit["wresid"].numbers()
    roots = np.sqrt(fit["weights"].numbers()) if fit["weights"] else np.ones(len(x))
    unscaled = least_squares(x, residuals, roots, LM_TOLERANCE).unscaled_errors()
    return unscaled * model.robust_spread(residuals, x.shape[1])


def _rlm_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if fit["fitted.values"]:
        yield Evidence("fitted values", learner.values(x), fit["fitted.values"].numbers())


def _family_call(glm: Any) -> str:
    return f"{glm.family_}(link='{glm.link_}')"


def _bayesglm(fit: RValue, setting: Setting) -> Any:
    glm = _GLM.learner(fit, setting)
    model = setting.learner(BayesGLMRegressor, BayesGLMClassifier, family=_family_call(glm))
    return with_fit_of(glm, model)


def _stepwise(fit: RValue, setting: Setting) -> Any:
    terms = _chosen_terms(fit["terms"], setting.columns)
    chosen = Setting(term_columns(terms, setting.columns), setting.classes, {})
    require_coefficient_names(fit, chosen.columns)
    if fit["family"]:
        inner = _GLM.learner(fit, chosen)
        model = setting.learner(StepGLMRegressor, StepGLMClassifier, family=_family_call(inner))
    else:
        inner, model = _LM.learner(fit, chosen), setting.learner(StepLMRegressor, None)
    model.model_, model.terms_ = inner, terms
    model.selected_ = [":".join(str(setting.columns[j].name) for j in term) for term in terms]
    return model


def _chosen_terms(terms: RValue, columns: tuple[Column, ...]) -> Terms:
    position = {column.name: j for j, column in enumerate(columns)}
    variables = list(terms.attr("variables"))[1:]
    places = [position.get(v.data) if v.kind == "symbol" else None for v in variables]
    chosen = []
    for uses in terms.attr("factors").numbers().T:
        term = [places[k] for k in np.flatnonzero(uses)]
        if None in term or not 1 <= len(term) <= 2:
            refuse("it chose a term that is neither a predictor nor the product of two")
        chosen.append(tuple(j for j in term if j is not None))
    return tuple(chosen)


def _stepwise_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    yield from _GLM.evidence(fit, learner.model_, learner.term_values(x), y)


IMPORTERS = [
    replace(
        _LM,
        methods=("rlm",),
        learner=_rlm,
        evidence=_rlm_evidence,
        defaults={"intercept": True, "psi": "psi.huber"},
        bare=None,
    ),
    replace(_GLM, methods=("bayesglm",), learner=_bayesglm, bare=None),
    replace(
        _GLM,
        methods=("lmStepAIC", "glmStepAIC"),
        learner=_stepwise,
        evidence=_stepwise_evidence,
        bare=None,
    ),
]
