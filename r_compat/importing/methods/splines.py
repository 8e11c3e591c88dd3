"""earth's terms and coefficients."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Column
from pyensemble.learners.mars import EarthClassifier, EarthRegressor
from pyensemble.learners.mars.pruning import Subsets
from pyensemble.learners.mars.terms import LINEAR, LOWER, UPPER, Hinges
from r_compat.importing.methods import linear
from r_compat.importing.methods.borrowing import importer_in
from r_compat.importing.methods.record import Evidence, Importer, Kept, Setting
from r_compat.importing.parts import dimnames, outcome_numbers, squeezed_name
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.values import RValue

_GLM = importer_in(linear, "glm")


def _earth(fit: RValue, setting: Setting) -> Any:
    _require_same_coding(fit, setting)
    family = fit["glm.list"][0]["family"]["family"].scalar("gaussian" if setting.classes else None)
    model = setting.learner(EarthRegressor, EarthClassifier, family=family)
    model.forward_terms_ = terms = Hinges(fit["dirs"].integers(), fit["cuts"].numbers())
    is_known = np.isin(terms.dirs, (0, UPPER, LOWER, LINEAR)).all()
    require_sound(is_known and terms.dirs.shape == terms.cuts.shape, "terms")
    model.selected_terms_ = fit["selected.terms"].integers() - 1
    require_within(model.selected_terms_, len(terms.dirs), "terms")
    model.terms_, model.subsets_ = terms.take(model.selected_terms_), _subsets(fit, len(terms.dirs))
    model.termination_ = f"number {fit['termcond'].scalar('unknown')} of R's earth"
    model.rss_, model.gcv_, model.rsq_, model.grsq_ = (
        float(fit[name].scalar(np.nan)) for name in ("rss", "gcv", "rsq", "grsq")
    )
    model.coef_ = (fit["glm.coefficients"] or fit["coefficients"]).numbers()
    n_classes = len(setting.classes or ())
    if model.coef_.shape != (len(model.selected_terms_), n_classes if n_classes > 2 else 1):
        refuse("its coefficients are not one set for the outcome, or for each of its classes")
    if not np.isfinite(model.coef_).all():
        refuse("some of its coefficients are missing")
    basis = Setting(tuple(map(Column, model.terms_.names(setting.columns)[1:])), None, {})
    model.glms_ = [_GLM.learner(glm, basis) for glm in fit["glm.list"]]
    return model


def _require_same_coding(fit: RValue, setting: Setting) -> None:
    """earth makes contrasts of any factors itself, and keeps only their names."""
    setting.require_width(fit["dirs"].shape[1])
    theirs = dimnames(fit["dirs"], 1)
    if fit["namesx"] and fit["namesx"].texts() != theirs:
        for name, column in zip(theirs, setting.columns, strict=True):
            if squeezed_name(name) != squeezed_name(column.name):
                refuse(f"it has the column {name!r}, where R's defaults give {column.name!r}")


def _subsets(fit: RValue, n_terms: int) -> Subsets:
    listed = fit["prune.terms"].integers()  # A row for each size, padded with zeros.
    require_within(listed, n_terms + 1, "subsets of terms")
    members = np.zeros((len(listed), n_terms + 1), bool)
    np.put_along_axis(members, listed, True, axis=1)
    errors = fit["rss.per.subset"].numbers(), fit["gcv.per.subset"].numbers()
    return Subsets(members[:, 1:].copy(), *errors)


def _blockers(fit: RValue) -> Iterator[str]:
    if fit["offset"]:
        yield "it has an offset"
    if fit["glm.list"] and fit["problemType"].scalar() == "Regression":
        yield "it has a glm for a numeric outcome, which caret predicts on the scale of the link"
    if not fit["glm.list"] and fit["problemType"].scalar() == "Classification":
        yield "it has no glm to give its classes probabilities"
    for glm in fit["glm.list"]:
        yield from _GLM.blockers(glm)


def _kept(fit: RValue, setting: Setting) -> Kept:
    x = fit["x"].numbers() if fit["x"].kind == "double" else None
    is_coded = x is not None and x.shape[1:] == (len(setting.columns),)
    n_rows = fit["fitted.values"].shape[0] or None
    return Kept(n_rows, outcome_numbers(fit["y"], setting.classes), x if is_coded else None)


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    fitted = [glm["fitted.values"] for glm in fit["glm.list"]] or [fit["fitted.values"]]
    if all(fitted):
        theirs = np.column_stack([values.numbers() for values in fitted])
        yield Evidence("fitted values", learner.responses(x), theirs)


IMPORTERS = [
    Importer(
        ("earth", "gcvEarth"), _earth, _blockers, _kept, _evidence, counts=("nprune", "degree")
    )
]
