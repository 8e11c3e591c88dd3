"""caretEnsemble's greedy combiner, and caret's nnls."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.combiners import GreedyClassifier, GreedyRegressor, RawNNLSRegressor
from r_compat.importing.methods.record import Evidence, Importer, Setting
from r_compat.rds.values import RValue


def _greedy(fit: RValue, setting: Setting) -> Any:
    weights = fit["model_weights"].numbers()
    setting.require_width(len(weights))
    model = setting.learner(GreedyRegressor, GreedyClassifier)
    model.weights_, model.used_columns_ = weights, np.any(weights > 0, axis=1)
    model.rmse_, model.n_iter_ = fit["RMSE"].scalar(), int(fit["max_iter"].scalar())
    return model


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if y is not None:
        made = x @ learner.weights_
        targets = y[:, None] == np.arange(made.shape[1]) if made.shape[1] > 1 else y[:, None]
        yield Evidence("RMSE", np.sqrt(np.mean((made - targets) ** 2)), learner.rmse_)


def _nnls(fit: RValue, setting: Setting) -> Any:
    """caret's method of this name, whose coefficients need not sum to 1."""
    setting.require_width(len(fit["x"]))
    model = setting.learner(RawNNLSRegressor, None)
    model.weights_ = fit["x"].numbers()
    model.used_columns_ = model.weights_ > 0
    return model


def _nnls_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    yield Evidence("fitted values", learner.values(x), fit["fitted"].numbers().ravel())


IMPORTERS = [
    Importer(("greedy",), _greedy, evidence=_evidence, counts=("max_iter",), needs_numbers=True),
    Importer(("nnls",), _nnls, evidence=_nnls_evidence, needs_numbers=True),
]

NOT_IMPORTED = dict.fromkeys(
    ("mean", "majority_vote", "soft_vote", "nnloglik", "convex", "auc", "discrete"),
    "caret has no such method",
)
