"""Names for what users may pass to the public functions."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

TableLike: TypeAlias = pd.DataFrame | Mapping[Any, Any] | ArrayLike
"""Rows of data: a DataFrame, a dict of columns, an array, or another library's frame."""

VectorLike: TypeAlias = pd.Series | pd.Categorical | Sequence[Hashable] | ArrayLike
"""A value for each row."""

GridLike: TypeAlias = pd.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""A row per candidate, or for each parameter the values to combine."""

NaAction: TypeAlias = Literal["pass", "omit", "exclude", "fail"]
PredictionType: TypeAlias = Literal["raw", "prob"]


class Estimator(Protocol):
    """Anything that is fitted in scikit-learn's way."""

    def fit(self, *args: Any, **kwargs: Any) -> object: ...
