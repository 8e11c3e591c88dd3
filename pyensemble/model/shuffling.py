"""How far predictions move when one column is shuffled: caretEnsemble's importance measure."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.model.new_rows import NewRows
from pyensemble.rng import RandomStream


def shuffled_importance(
    predict: Callable[[NewRows, RandomStream], FloatArray],
    frame: pd.DataFrame,
    stream: RandomStream,
    normalize: bool,
) -> pd.Series:
    """Per column, the mean absolute change, relative to that of shuffling whole rows."""
    shuffle = stream.positions(len(frame))
    # R sorts the columns by the permutation, but indexes the predictions with it.
    order = np.argsort(shuffle)
    original = predict(NewRows(frame), stream)
    changes = np.zeros(frame.shape[1])
    for j in range(frame.shape[1]):
        shuffled = frame.copy(deep=False)
        shuffled.isetitem(j, frame.iloc[:, j].array.take(order))
        changes[j] = _mean_change(predict(NewRows(shuffled), stream), original)
    changes /= _mean_change(original[shuffle], original) or 1.0
    if normalize:
        changes = (
            changes / changes.sum() if changes.any() else np.full_like(changes, 1 / len(changes))
        )
    return pd.Series(changes, index=frame.columns, name="importance")


def _mean_change(changed: FloatArray, original: FloatArray) -> float:
    gaps = np.abs(changed - original)
    gaps = gaps[~np.isnan(gaps)]
    return float(gaps.mean()) if gaps.size else 0.0
