"""lda, qda and pls."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.data.contrasts import expanded_columns
from pyensemble.learners.discriminant import LDAClassifier, QDAClassifier
from pyensemble.learners.pls import PLSClassifier, PLSRegressor
from r_compat.importing.methods.record import Evidence, Importer, Kept, Setting
from r_compat.importing.parts import class_positions, dimnames
from r_compat.importing.refusals import refuse
from r_compat.rds.values import RValue, integers


def _lda(fit: RValue, setting: Setting) -> Any:
    model = _discriminant(fit, setting, LDAClassifier)
    model.scaling_ = fit["scaling"].numbers()
    return model


def _qda(fit: RValue, setting: Setting) -> Any:
    model = _discriminant(fit, setting, QDAClassifier)
    model.scaling_ = np.ascontiguousarray(fit["scaling"].numbers().transpose(2, 0, 1))
    model.dropped_ = np.zeros(len(setting.columns), bool)
    return model


def _discriminant(fit: RValue, setting: Setting, kind: type) -> Any:
    """R leaves out a class that has no rows."""
    setting.require_width(fit["means"].shape[1])
    model, classes = setting.learner(None, kind), setting.classes or ()
    present = integers(class_positions(dimnames(fit["means"], 0), classes))
    model.prior_, model.counts_ = np.zeros(len(classes)), np.zeros(len(classes), np.int64)
    model.means_ = np.zeros((len(classes), len(setting.columns)))
    model.prior_[present], model.counts_[present] = fit["prior"].numbers(), fit["counts"].integers()
    model.means_[present] = fit["means"].numbers()
    return model


def _qda_blockers(fit: RValue) -> Iterator[str]:
    if fit["param"]["method"].scalar() in ("mve", "t"):
        yield "its covariances are robust estimates"


def _counted(fit: RValue, setting: Setting) -> Kept:
    return Kept(fit["N"].scalar())


def _class_means(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if y is not None and not fit["param"]["method"]:  # Robust estimates are other means.
        present = np.flatnonzero(learner.counts_)
        ours = [x[y == k].mean(axis=0) for k in present]
        yield Evidence("class means", ours, learner.means_[present], False)


def _pls(fit: RValue, setting: Setting) -> Any:
    model = setting.learner(PLSRegressor, PLSClassifier, scale=bool(fit["scale"]))
    model.ncomp_, width = model.ncomp, len(fit["Xmeans"])
    setting._replace(columns=expanded_columns(setting.columns)).require_width(width)
    if model.ncomp > fit["ncomp"].scalar():
        refuse("it has fewer components than its ncomp")
    used = np.s_[:, : model.ncomp]
    model.rotations_ = fit["projection"].numbers()[used].copy()
    model.y_loadings_ = fit["Yloadings"].numbers()[used].copy()
    model.x_scales_ = fit["scale"].numbers() if fit["scale"] else np.ones(width)
    model.x_means_ = fit["Xmeans"].numbers() * model.x_scales_
    model.y_means_ = fit["Ymeans"].numbers()
    model.explained_ = model.y_loadings_**2 * (fit["scores"].numbers()[used] ** 2).sum(axis=0)
    slopes = model.y_loadings_ @ model.rotations_.T / model.x_scales_
    intercepts = model.y_means_ - slopes @ model.x_means_
    model.coef_ = slopes if setting.classes else slopes[0]
    model.intercept_ = intercepts if setting.classes else float(intercepts[0])
    return model


def _pls_blockers(fit: RValue) -> Iterator[str]:
    if fit["probMethod"].scalar("softmax") != "softmax":
        yield 'its probabilities come from probMethod = "Bayes"'


def _pls_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if fit["fitted.values"]:
        theirs = fit["fitted.values"].numbers()[:, :, learner.ncomp_ - 1]
        yield Evidence("fitted values", learner.responses(x), theirs)


IMPORTERS = [
    Importer(("lda",), _lda, kept=_counted, evidence=_class_means, needs_numbers=True),
    Importer(("qda",), _qda, _qda_blockers, _counted, _class_means, needs_numbers=True),
    Importer(
        ("pls",),
        _pls,
        _pls_blockers,
        lambda fit, setting: Kept(fit["scores"].shape[0]),
        _pls_evidence,
        counts=("ncomp",),
    ),
]
