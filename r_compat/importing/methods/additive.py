"""The gam package's additive models, as SuperLearner's SL.gam fits them."""

from typing import Any

import numpy as np

from pyensemble.core.errors import FitError, listing
from pyensemble.data.contrasts import expanded_columns
from pyensemble.data.design import Column
from pyensemble.learners.additive import GAMRegressor
from pyensemble.learners.additive.smoother import Smoother, Spline
from r_compat.importing import formulas
from r_compat.importing.language import function_of
from r_compat.importing.methods.record import Setting
from r_compat.importing.methods.table import importers
from r_compat.importing.parts import dimnames, squeezed_name
from r_compat.importing.refusals import refuse, require_sound
from r_compat.rds.values import RValue


def import_gam(fit: RValue, columns: tuple[Column, ...]) -> Any:
    if reasons := list(importers()["glm"].blockers(fit)):
        refuse(*reasons)
    formulas.require_usual_contrasts(fit["contrasts"], [c.name for c in columns if c.ordered])
    family = f"{fit['family']['family'].scalar()}(link='{fit['family']['link'].scalar()}')"
    model = Setting(columns, None, {}).learner(GAMRegressor, None, family=family)
    smoothed = _smoothed_columns(fit)
    # R lists the smoothed columns first, under the names of their terms.
    given = zip(
        fit["coefficients"].names, np.nan_to_num(fit["coefficients"].numbers()), strict=True
    )
    slopes = {squeezed_name(smoothed.get(name, name)): slope for name, slope in given}
    names = ["(Intercept)", *(squeezed_name(c.name) for c in expanded_columns(columns))]
    if sorted(names) != sorted(slopes):
        refuse(f"its formula gives the columns {listing(slopes)} in R, but {listing(names)} here")
    position = {column.name: j for j, column in enumerate(columns)}
    model.coef_ = np.array([slopes[name] for name in names])
    model.splines_ = {position[name]: _spline(fit, term) for term, name in smoothed.items()}
    return model


def _smoothed_columns(fit: RValue) -> dict[str, str]:
    """Each smooth term's column."""
    terms = fit["terms"]
    variables = list(terms.attr("variables"))[2:]
    labelled = dict(zip(terms.attr("term.labels").texts(), variables, strict=True))
    calls = {label: term for label, term in labelled.items() if term.kind != "symbol"}
    for label, call in calls.items():
        is_plain = function_of(call) == "s" and call[1].kind == "symbol"
        if not is_plain or fit["smooth.frame"][label].attr("df").scalar(0) < 1:
            refuse(f"its term {label} is not a spline of one column with given degrees of freedom")
    return {label: call[1].data for label, call in calls.items()}


def _spline(fit: RValue, term: str) -> Spline:
    """R keeps no curve. To predict, it smooths the term's partial residuals again."""
    x, weights = fit["smooth.frame"][term], fit["weights"].numbers()
    curve = fit["smooth"].numbers()[:, dimnames(fit["smooth"], 1).index(term)]
    partial = curve + fit["residuals"].numbers()
    require_sound(np.isfinite([x.numbers(), weights, partial]).all(), "smooths")
    try:
        smoother = Smoother(x.numbers(), float(x.attr("df").scalar()))
        smoother.weigh(weights)
    except FitError:
        refuse("it is damaged, in its smooths")
    return smoother.spline(partial)
