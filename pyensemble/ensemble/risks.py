"""Squared-error risk, the yardstick of the SuperLearner."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.data.outcome import Outcome
from pyensemble.metrics.scores import brier_losses
from pyensemble.model.train import Train


def squared_errors(predicted: FloatArray, observed: Outcome) -> FloatArray:
    """Each row's squared error; for classes half the Brier sum, which for two is (p - y)²."""
    if observed.classes is None:
        return np.asarray((predicted[:, 0] - observed.values) ** 2)
    return brier_losses(predicted, observed.values)


def member_risks(models: Mapping[str, Train]) -> pd.Series:
    """Each model's mean squared error, weighted if it was, over its rows of Z."""
    return pd.Series({name: _risk(model) for name, model in models.items()}, name="risk")


def _risk(model: Train) -> float:
    data = model.dataset
    rows, predicted = model.held_out[model.best].by_row()
    errors = squared_errors(predicted, Outcome(data.outcome.values[rows], model.levels))
    return float(np.average(errors, weights=None if data.weights is None else data.weights[rows]))
