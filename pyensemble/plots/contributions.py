"""What a model leans on: a stack's weights, and the importance of predictors."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.analysis.importance import permutation_importance, var_imp
from pyensemble.core.errors import ArgumentError
from pyensemble.ensemble.stack import CaretStack
from pyensemble.model.train import Train
from pyensemble.plots.bars import draw_bars, draw_importance
from pyensemble.plots.outcomes import stream_aside, unwrapped
from pyensemble.subsets.subset_models import SubsetModels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_weights(stack: Any, *, ax: "Axes | None" = None) -> "Figure":
    """The weight that a stack's combiner gives each member; by subset if it is mapped.

    A meta-learner without weights, such as "glm" or "rf", shows the permutation importance of its
    inputs instead, and the axis says so.

    Parameters
    ----------
    stack : CaretStack or fitted SuperLearner
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "knn"], rng=1)
    >>> len(pe.plot_weights(pe.caret_ensemble(models, rng=1)).axes[0].patches)
    2
    """
    stack = require_stack(stack, "plot_weights")
    weights = _weights_by_subset(stack) if stack.weights is None else stack.weights
    if weights is None:
        importance = stack.member_importance(None, stream_aside())
        return draw_bars(importance.to_frame(), "Permutation importance", ax)
    table = pd.DataFrame(weights)
    table = table.rename_axis(columns=table.columns.name or "class")
    return draw_bars(table, "Weight", ax, stacked=True)


def plot_importance(
    model: Any, newdata: Any = None, *, top: int = 20, ax: "Axes | None" = None
) -> "Figure":
    """The most important predictors, or members of a stack.

    Parameters
    ----------
    model : Train, CaretStack, fitted SuperLearner, or a Series or DataFrame of importances
    newdata : DataFrame, optional
        With it, the plot is of `permutation_importance` on these rows; without it, of `var_imp`.
    top : int
        How many to draw.
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> model = pe.train("Species ~ .", data=pe.datasets.load_iris(), method="rpart", rng=1)
    >>> pe.plot_importance(model).axes[0].get_yticklabels()[0].get_text()
    'Petal.Width'
    """
    model = unwrapped(model)
    if isinstance(model, pd.Series | pd.DataFrame):
        if newdata is not None:
            raise ArgumentError("These importances are computed already. Leave newdata out.")
        return draw_importance(model, top, ax)
    if newdata is not None:
        values = permutation_importance(model, newdata, rng=stream_aside())
        values = values.drop(_outcome_name(model), errors="ignore")
    else:
        values = var_imp(model, rng=stream_aside())
    is_own = isinstance(model, Train) and newdata is None
    return draw_importance(values, top, ax, "Importance" if is_own else "Permutation importance")


def require_stack(model: Any, function: str) -> CaretStack:
    stack = unwrapped(model)
    if not isinstance(stack, CaretStack):
        raise ArgumentError(
            f"{function} takes a stack or a fitted SuperLearner, not a {type(model).__name__}. "
            "Make one with pe.caret_stack or pe.caret_ensemble."
        )
    return stack


def _outcome_name(model: Train | CaretStack) -> list[Any]:
    """The outcome's column, if `newdata` has it, is no predictor."""
    data = (model.models[0] if isinstance(model, CaretStack) else model).dataset
    return [] if data.outcome_name in data.schema.names else [data.outcome_name]


def _weights_by_subset(stack: CaretStack) -> pd.DataFrame | None:
    meta = stack.ens_model
    if not (isinstance(meta.final_model, SubsetModels) and meta.model_info.combines_members):
        return None
    fitted = meta.final_model.estimators_
    weights = [np.ravel(getattr(combiner, "weights_", ())) for combiner in fitted.values()]
    if {len(each) for each in weights} != {len(stack.models)}:
        return None
    rules = pd.Index([s.rule for s in meta.final_model.subsets if s.label in fitted])
    return pd.DataFrame(weights, rules, pd.Index(list(stack.models), name="member"))
