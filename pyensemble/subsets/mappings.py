"""The ways in which a user can describe a mapping."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from numbers import Integral
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier, is_regressor

from pyensemble.core.aliases import Estimator, VectorLike
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError


class Splitter(Protocol):
    """A cross-validation splitter of scikit-learn."""

    def split(self, *args: Any, **kwargs: Any) -> Iterable[tuple[ArrayLike, ArrayLike]]: ...


FoldsLike: TypeAlias = int | Splitter | Iterable[tuple[ArrayLike, ArrayLike]]
BinsLike: TypeAlias = int | Sequence[float] | FloatArray
FallbackName: TypeAlias = Literal["global", "raise"]


class ColumnBins(BaseEstimator):
    """A mapping by intervals of a numeric column. The subsets are numbered from 0, low to high.

    Parameters
    ----------
    column : str or int
        The column's name or position.
    bins : int or sequence of numbers
        How many equally full bins to cut the training rows into, or the increasing cut points
        between the bins. A value on a cut point is in the lower bin, and the outer bins are open.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> data = pe.datasets.load_diabetes()
    >>> model = pe.MappedRegressor(LinearRegression(), pe.ColumnBins("age", [40, 60]))
    >>> model.fit(data.drop(columns="target"), data["target"]).subset_table()["rule"].tolist()
    ['age <= 40', '40 < age <= 60', 'age > 60']
    """

    def __init__(self, column: Hashable, bins: BinsLike = 3) -> None:
        self.column = column
        self.bins = bins


class PredictedClass(BaseEstimator):
    """A learned mapping: a row's subset is the class that a classifier predicts for it.

    A bare classifier, given as a mapping, stands for this with the defaults.

    Parameters
    ----------
    classifier : scikit-learn classifier
    bins : int or sequence of numbers
        For regression, the classes are bins of the outcome, cut as in `ColumnBins`.
    cv : int or scikit-learn splitter, optional
        Cross-fit: assign each training row by a classifier that has not seen it, so that the
        subsets hold the same mistakes that new rows will meet. Without this, a classifier that
        memorises its training rows leaves each subset with a single class.
    """

    def __init__(
        self, classifier: Estimator, bins: BinsLike = 3, cv: FoldsLike | None = None
    ) -> None:
        self.classifier = classifier
        self.bins = bins
        self.cv = cv


class TreeLeaves(BaseEstimator):
    """A learned mapping: a row's subset is its leaf in a shallow tree fitted to the outcome.

    Parameters
    ----------
    max_depth : int
    min_samples_leaf : int or float
        The fewest rows in a leaf, or their share of all rows.
    """

    def __init__(self, max_depth: int = 2, min_samples_leaf: float = 0.1) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf


SimpleMapping: TypeAlias = (
    str | int | ColumnBins | PredictedClass | TreeLeaves | Estimator | Callable[[Any], VectorLike]
)
MappingLike: TypeAlias = SimpleMapping | Sequence[SimpleMapping] | pd.Index | None


def parts_of(mapping: Any) -> list[Any]:
    """The simple mappings whose combinations are the subsets; none for the mapping None."""
    if mapping is None:
        return []
    several = isinstance(mapping, list | tuple | pd.Index)
    parts = list(mapping) if several else [mapping]
    if not parts:
        raise ArgumentError("mapping is an empty list. Name at least one column, or pass None.")
    return [_checked(part, several) for part in parts]


def is_column(part: Any) -> bool:
    return isinstance(part, str | Integral) and not isinstance(part, bool)


def named_columns(mapping: Any) -> list[Hashable]:
    """The names or positions of the columns that a mapping reads directly."""
    parts = [part.column if isinstance(part, ColumnBins) else part for part in parts_of(mapping)]
    return [part for part in parts if is_column(part)]


def is_learned(part: Any) -> bool:
    return isinstance(part, PredictedClass | TreeLeaves) or hasattr(part, "fit")


def is_function(part: Any) -> bool:
    return callable(part) and not is_learned(part)


def _checked(part: Any, in_list: bool) -> Any:
    if isinstance(part, type):
        raise ArgumentError(f"mapping is the class {part.__name__}. Pass {part.__name__}().")
    if isinstance(part, ColumnBins) and not is_column(part.column):
        raise ArgumentError(f"ColumnBins needs one column's name or position, not {part.column!r}.")
    if hasattr(part, "fit"):
        return _checked_estimator(part)
    if is_column(part) or callable(part) or isinstance(part, ColumnBins) or is_learned(part):
        return part.item() if isinstance(part, np.generic) else part
    if in_list:
        raise ArgumentError(
            f"A list as a mapping combines its columns, and cannot hold {part!r}. To compare "
            "mappings, tune them: give pe.mapped a dict of them, or GridSearchCV a list."
        )
    raise ArgumentError(
        "mapping must be a column's name or position, ColumnBins, a function of the table, a "
        "classifier, PredictedClass, a clusterer, TreeLeaves or a list of these, not a "
        f"{type(part).__name__}. To map by values that are not in the data, add them as a column."
    )


def _checked_estimator(estimator: Any) -> Any:
    name = type(estimator).__name__
    if is_classifier(estimator):
        return PredictedClass(estimator)
    if is_regressor(estimator) and not is_tree(estimator):
        raise ArgumentError(
            f"A mapping must predict subsets, but {name} predicts numbers. Use a classifier, which "
            "learns bins of the outcome, a clusterer or pe.TreeLeaves()."
        )
    if not hasattr(estimator, "predict"):
        raise ArgumentError(
            f"{name} has no predict, so it cannot map new rows. Use a clusterer that has one, such "
            "as KMeans or GaussianMixture."
        )
    return estimator


def is_tree(estimator: Any) -> bool:
    return hasattr(estimator, "get_n_leaves")
