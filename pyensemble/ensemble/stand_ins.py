"""A number for every row with a new level, which scikit-learn's scorers cannot do without."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import collected_warnings, warn
from pyensemble.data.dataset import Dataset
from pyensemble.data.schema import new_level_rows
from pyensemble.model.new_rows import describe_unseen


def with_stand_ins(
    predict: Callable[[pd.DataFrame], Any], table: pd.DataFrame, training: Dataset
) -> Any:
    """`predict(table)`; where a new level leaves a row missing, the commonest level stands in."""
    with collected_warnings() as messages:
        made = predict(table)
    lost = pd.DataFrame(made).isna().any(axis=1).to_numpy()
    filled, marked = table.copy(deep=False), {}
    for j, column in enumerate(training.schema.columns):
        is_new = new_level_rows(table, column) & lost
        if is_new.any() and column.levels and training.x is not None:
            codes = training.x[~np.isnan(training.x[:, j]), j].astype(np.int64)
            usual: Any = column.levels[np.bincount(codes).argmax()]
            filled[column.name] = table[column.name].astype(object).mask(is_new, usual)
            marked[column.name] = is_new
    if not marked:
        for message in messages:
            warn(message)
        return made
    warn(
        f"{describe_unseen(table, marked)} Not every learner takes missing values, so those rows "
        "were predicted as if they had the commonest level."
    )
    return predict(filled)
