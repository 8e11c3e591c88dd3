"""Where a mapping helps."""

import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.core.arguments import whole_number
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.schema import as_frame
from pyensemble.ensemble.stack import CaretStack
from pyensemble.model.new_rows import NewRows
from pyensemble.model.train import Train
from pyensemble.plots.mapped import draw_subset_gains
from pyensemble.plots.outcomes import observed_outcome, stream_aside
from pyensemble.subsets import MappedClassifier, MappedRegressor
from pyensemble.subsets.gains import (
    Stored,
    StoredOnDemand,
    gains,
    scorer_for,
    scoring_name,
)
from pyensemble.subsets.routing import NO_SUBSET
from pyensemble.subsets.subset_models import SubsetModels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS = {"rule", "size", "fell_back", "score", "unmapped_score", "gain"}


def plot_subset_gains(
    model: Any,
    newdata: Any = None,
    y: Any = None,
    *,
    scoring: Any = None,
    top: int = 30,
    ax: "Axes | None" = None,
) -> "Figure":
    """Each subset's score on held-out rows, mapped against unmapped, the largest gain on top.

    Parameters
    ----------
    model : fitted MappedRegressor or MappedClassifier, or its `subset_table(X, y)`; or a Train or
        CaretStack whose method is `pe.mapped`
    newdata, y : the rows to score on, and their outcomes
        An estimator cross-validates if these are its training rows. A Train or stack needs rows
        that it has not seen.
    scoring : str or scorer, optional
        As in scikit-learn; R² or accuracy by default.
    top : int
        Of more subsets than this, only the largest are drawn.
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.svm import SVR
    >>> wine = pe.datasets.load_wine()
    >>> x, y = wine.drop(columns="hue"), wine["hue"]
    >>> model = pe.MappedRegressor(SVR(), "cultivar", random_state=1).fit(x, y)
    >>> len(pe.plot_subset_gains(model, x, y).axes[0].get_yticks())
    3
    """
    top = whole_number("top", top)
    if isinstance(model, pd.DataFrame):
        if _COLUMNS - set(model) or any(v is not None for v in (newdata, y, scoring)):
            raise ArgumentError("A table must come from model.subset_table(X, y), and come alone.")
        table = model
    elif newdata is None:
        raise ArgumentError("To score the subsets, pass newdata and y.")
    elif isinstance(model, MappedRegressor | MappedClassifier):
        table = _estimator_table(model, newdata, y, scoring)
    else:
        table = _method_table(model, newdata, y, scoring)
        table.attrs["scoring"] = scoring_name(scoring, "accuracy" if model.levels else "R²")
    return draw_subset_gains(table, f"Held-out {table.attrs.get('scoring', 'score')}", top, ax)


def _estimator_table(model: Any, x: Any, y: Any, scoring: Any) -> pd.DataFrame:
    if model.random_state is None:
        model = copy.copy(model).set_params(random_state=stream_aside().integer())
    return model.subset_table(x, y, scoring=scoring)


def _method_table(model: Any, newdata: Any, y: Any, scoring: Any) -> pd.DataFrame:
    trained = model.ens_model if isinstance(model, CaretStack) else model
    if not (isinstance(trained, Train) and isinstance(trained.fit.model, SubsetModels)):
        raise ArgumentError(
            f"This {type(model).__name__} has no subsets. Pass a MappedRegressor, a "
            "MappedClassifier, or a model whose method is pe.mapped(...)."
        )
    _refuse_training_rows([trained, *getattr(model, "models", {}).values()], newdata)
    outcome = observed_outcome(trained, newdata, y)
    rows = newdata if trained is model else model.meta_features(newdata, stream_aside())
    fit = trained.fit
    x = fit.adapter.transform(trained.feature_matrix(NewRows(as_frame(rows, "newdata"))))
    unmapped = replace(trained, fit=replace(fit, model=fit.model.unmapped()))
    mapped, plain = (_stored(each, rows) for each in (trained, unmapped))
    observed = outcome.as_series(pd.RangeIndex(len(x))).to_numpy()
    # A row with a missing predictor may have no prediction.
    codes = np.where(pd.isna(mapped.values) | pd.isna(plain.values), NO_SUBSET, fit.model.route(x))
    scorer = scorer_for(scoring, trained.levels is not None)
    columns = gains(scorer, (mapped, plain), observed, None, codes, len(fit.model.subsets))
    return fit.model.subset_table().assign(**columns)


def _refuse_training_rows(models: list[Train], newdata: Any) -> None:
    frame = as_frame(newdata, "newdata")
    if any(data.resembles(frame) for data in {model.dataset for model in models}):
        raise DataError(
            "newdata holds rows that the model was trained on, where a mapping always seems to "
            "help. Pass rows that it has not seen."
        )


def _stored(model: Train, rows: Any) -> Stored:
    values = model.predict(rows, rng=stream_aside()).to_numpy()
    if model.levels is None:
        return Stored(values)
    probabilities = partial(model.predict, rows, "prob", rng=stream_aside())
    return StoredOnDemand(values, probabilities, np.unique(np.array(model.levels)))
