"""caretEnsemble's greedy combiner under its own names, for use outside a stack."""

import pandas as pd

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.data.outcome import per_row, read_outcome
from pyensemble.data.schema import as_frame
from pyensemble.learners.combiners import GreedyClassifier, GreedyRegressor
from pyensemble.methods.record import Method
from pyensemble.methods.registry import ENSEMBLE_METHOD, get_method


def greedy_mse(
    x: TableLike, y: VectorLike, max_iter: int = 100
) -> GreedyRegressor | GreedyClassifier:
    """Fit a greedily weighted mean of the columns of `x`, as caretEnsemble's `greedyMSE`.

    Parameters
    ----------
    x : DataFrame or array
        Predictions of `y`, one to a column.
    y : array-like
        Numbers, or classes, each of which gets weights of its own.
    max_iter : int
        The number of equal units of weight that are handed out.

    Returns
    -------
    GreedyRegressor or GreedyClassifier
        A fitted scikit-learn estimator with `weights_` (a column per class, in `levels_` order)
        and `rmse_`.

    Examples
    --------
    >>> pe.greedy_mse([[0, 4], [1, 5], [2, 6]], [1, 2, 3]).weights_.ravel().tolist()
    [0.75, 0.25]
    """
    frame = as_frame(x, "x")
    outcome = read_outcome(per_row(y, frame.index, "y", isinstance(x, pd.DataFrame)))
    learner = GreedyRegressor if outcome.classes is None else GreedyClassifier
    return learner(max_iter).fit(frame, outcome.as_series(frame.index))


def greedy_mse_caret() -> Method:
    """The method "greedy" as a record for `train` or `caret_stack`; R's `greedyMSE_caret`.

    Examples
    --------
    >>> pe.greedy_mse_caret()
    <Method 'greedy': Greedy Mean Squared Error Optimizer>
    """
    return get_method(ENSEMBLE_METHOD)
