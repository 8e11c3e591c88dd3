from functools import partial

from sklearn.linear_model import Ridge

import pyensemble as pe
from pyensemble.learners.svm.kernels import Kernel
from pyensemble.sl.kernel_wrappers import SupportVectors
from tests.storage import own_code
from tests.storage.specimens import NUMBERS, SERIAL, new_rows, outputs, training_rows

_SMALL = {
    "SL.glmnet": {"nlambda": 5, "nfolds": 3},
    "SL.randomForest": {"ntree": 5},
    "SL.ranger": {"num_trees": 5},
    "SL.ipredbagg": {"nbagg": 2},
    "SL.gbm": {"gbm_trees": 4, "cv_folds": 2, "n_minobsinnode": 2},
}


def _fit(function, family, names, **options):
    rows = training_rows()
    y = rows["wide"] == "yes" if family == "binomial" else rows["Sepal.Width"]
    library = [pe.sl.learner(name, **_SMALL.get(name, {})) for name in names]
    library.append(["SL.glm", "screen.corRank"])
    options |= {"family": family, "sl_library": library, "cv_control": {"V": 2}}
    return function(y, rows[NUMBERS], **options, **SERIAL)


def _with_support_vectors():
    """As `from_r` holds an SL.svm, which has no scikit-learn machine."""
    fit = _fit(pe.sl.super_learner, "gaussian", ["SL.svm"])
    model = fit.fitted[0].model
    own, kernel = model.machine, Kernel("rbfdot", model.machine.gamma)
    machine = SupportVectors(kernel, own.support_vectors_, own.dual_coef_[0], own.intercept_.item())
    fit.fitted[0] = fit.fitted[0]._replace(model=model._replace(machine=machine))
    return fit


@outputs.register
def _(model: pe.sl.SuperLearnerFit):
    pred, library = model.predict(new_rows(), rng=1)
    return {"new": library.assign(pred=pred), "z": model.z, "coef": model.coef.to_frame()}


@outputs.register
def _(model: pe.sl.CVSuperLearnerFit):
    return {"risks": model.summary().fold_risks.rename(columns=str), "held": model.library_predict}


_OWN_RECORDS = ["SL.mean", "SL.lm", "SL.glmnet", "SL.gam", "SL.gbm", "SL.svm"]

RECIPES = {
    "sl-binomial": partial(
        _fit,
        pe.sl.super_learner,
        "binomial",
        [*_OWN_RECORDS, "SL.randomForest", "SL.ranger", "SL.ipredbagg", "SL.lda", "SL.rpartPrune"],
    ),
    "sl-gaussian": partial(
        _fit, pe.sl.super_learner, "gaussian", ["SL.svm", Ridge(), own_code.ridge_learner]
    ),
    "sl-support-vectors": _with_support_vectors,
    "sl-nested": partial(
        _fit, pe.sl.cv_super_learner, "gaussian", ["SL.mean"], inner_cv_control={"V": 2}
    ),
}
