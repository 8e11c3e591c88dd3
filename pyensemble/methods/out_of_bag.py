"""The scores that the "oob" scheme tunes by, as caret reads them off each kind of model."""

from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import IntArray
from pyensemble.data.design import Design
from pyensemble.learners.cart.fitting import usable_rows
from pyensemble.methods.record import Context
from pyensemble.metrics.predictions import HeldOut
from pyensemble.metrics.scores import default_scores


def forest_scores(model: Any, design: Design, context: Context) -> dict[str, float]:
    """randomForest's own figures, whose Rsquared is the share of variance explained."""
    if design.classes is None:
        error = model.oob_error_
        return {"RMSE": float(np.sqrt(error)), "Rsquared": float(1 - error / np.var(design.y))}
    rows = np.flatnonzero(model.oob_times_)
    return _scores(design, rows, model.oob_prediction_[rows])


def ranger_scores(model: Any, design: Design, context: Context) -> dict[str, float]:
    """The usual scores of the forest's out-of-bag predictions."""
    return _scores(design, np.arange(len(design.y)), model.oob_prediction_)


def treebag_scores(model: Any, design: Design, context: Context) -> dict[str, float]:
    """The mean and spread of single trees' scores, each on the rows that its bag lacks."""
    usable, each = usable_rows(design), []
    for tree, bag in zip(model.trees_, model.bags(design, context.rng), strict=True):
        rows = np.setdiff1d(np.arange(len(usable.y)), bag)
        each.append(_scores(usable, rows, tree.nodes.value[tree.destinations(usable.x[rows])]))
    table = pd.DataFrame(each).drop(columns="MAE", errors="ignore")  # caret has none here.
    found = pd.concat([table.mean(), table.std().add_suffix("SD")])
    return {str(name): float(value) for name, value in found.items()}


def _scores(design: Design, rows: IntArray, predicted: Any) -> dict[str, float]:
    values = predicted.astype(np.int64) if design.classes else predicted
    return dict(default_scores(HeldOut(design.y[rows], values, None, design.classes)))
