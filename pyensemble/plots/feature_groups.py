"""A stack's original features beside its members: caretEnsemble's `plot_variable_importance`."""

from typing import TYPE_CHECKING, Literal

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import choice
from pyensemble.model.interface import Fitted
from pyensemble.plots import canvas
from pyensemble.plots.contributions import draw_importance, require_stack
from pyensemble.rng import Seed, as_stream

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_variable_importance(
    stack_model: Fitted,
    newdata: TableLike | None = None,
    stat_type: Literal["mean", "sum", "max"] | None = None,
    *,
    rng: Seed = None,
) -> "Figure":
    """What a meta-learner relies on: a panel for the members, and one for any `original_features`.

    The bars are `var_imp(stack_model, newdata)`, and draw the same random numbers.

    Parameters
    ----------
    stack_model : CaretStack or fitted SuperLearner
    newdata : DataFrame, optional
        The rows to measure on; by default those that the meta-learner was fitted to.
    stat_type : {"mean", "sum", "max"}, optional
        Add to each panel a bar for this statistic of the other panel's importances.
    rng : RandomStream or int, optional

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "knn"], rng=1)
    >>> stack = pe.caret_stack(models, method="lm", original_features=["Sepal.Width"], rng=1)
    >>> [axes.get_title() for axes in pe.plot_variable_importance(stack, iris, "sum").axes]
    ['Members', 'Original features']
    """
    stack = require_stack(stack_model, "plot_variable_importance")
    if stat_type is not None:
        choice("stat_type", stat_type, ("mean", "sum", "max"))
    importance = stack.member_importance(newdata, as_stream(rng))
    is_original = importance.index.isin(stack.original_features)
    groups = {"Members": importance[~is_original], "Original features": importance[is_original]}
    groups = {title: values for title, values in groups.items() if len(values)}
    height = canvas.rows_height(max(map(len, groups.values())) + 1)
    width = 3.5 + canvas.text_width(canvas.short_names(importance.index))
    panels = canvas.panels(None, len(groups), (width, height), "", sharex=True)
    for axes, (title, values) in zip(panels, groups.items(), strict=True):
        bars = values.copy()
        for other in groups.keys() - {title} if stat_type else ():
            bars.loc[f"{other} ({stat_type})"] = groups[other].agg(str(stat_type))
        draw_importance(bars, len(bars), axes, "Permutation importance")
        axes.set_title(title)
    return canvas.finished(*panels)
