"""A fitted model in the guise of a fitted scikit-learn estimator."""

from collections.abc import Callable, Hashable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.data.factors import codes_of
from pyensemble.data.schema import as_frame, is_unnamed
from pyensemble.methods.record import Wanted
from pyensemble.model.interface import Model
from pyensemble.model.new_rows import predict_in_chunks
from pyensemble.rng import as_stream

# Tools compare repeated predictions, so ties are always broken alike, and off the main stream.
_SEED = 1


class FittedEstimator(BaseEstimator):
    """What `as_estimator()` returns. It never refits, and `clone` gives it back as it is.

    A table's columns are matched by name; an array's must be those of `feature_names_in_`.
    Calling it gives its numbers or probabilities, which is how `shap.Explainer` takes a model.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    def n_features_in_(self) -> int:
        return len(self.model.input_columns())

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        names = self._names
        if not all(isinstance(name, str) for name in names):
            raise AttributeError("The model was fitted to columns without names.")
        return np.array(names, dtype=object)

    def fit(self, X: TableLike, y: VectorLike | None = None, **ignored: object) -> Self:
        """Leave the model as it is, with a warning."""
        warn(
            "as_estimator() gives a model that is never refitted, so scores are honest only on "
            "rows that it was not trained on. If that is what you pass, wrap it in "
            "sklearn.frozen.FrozenEstimator. To refit in each fold, use a SuperLearner."
        )
        return self

    def predict(self, X: TableLike) -> NDArray[Any]:
        """Predict the outcome."""
        return self._predicted(X, Wanted(True, False))

    def masker(self, background: pd.DataFrame) -> Callable[[BoolArray, NDArray[Any]], Any]:
        """A masker for `shap.Explainer` that takes text and factors, which shap's own does not.

        `background` is a few dozen typical rows, with the columns of the rows to be explained, in
        the same order.
        """
        typical, names = as_frame(background, "background"), self._names
        if absent := [name for name in names if name not in typical]:
            raise DataError(f"background lacks {listing(absent)}, which the model reads.")
        values, read = typical.to_numpy(dtype=object), typical.columns.get_indexer(pd.Index(names))

        def masked(mask: BoolArray, row: NDArray[Any]) -> Any:
            if len(row) != values.shape[1]:
                raise DataError(
                    f"The rows to explain have {len(row)} columns, and background has "
                    f"{values.shape[1]}. Give both the same columns, in the same order."
                )
            return (np.where(mask, row, values)[:, read],)

        return masked

    def __call__(self, X: TableLike) -> NDArray[Any]:
        return self._predicted(X, Wanted(self.model.levels is None, self.model.levels is not None))

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        kind = type(self.model).__name__
        return f"{type(self).__name__}(<{kind} of {self.n_features_in_} columns>)"

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    @property
    def _names(self) -> list[Hashable]:
        return [column.name for column in self.model.input_columns()]

    def _predicted(self, table: TableLike, wanted: Wanted) -> NDArray[Any]:
        stream = as_stream(_SEED)

        def predict(rows: Any) -> Any:
            return self.model.predict_rows(rows, wanted, stream)[wanted.probabilities]

        return predict_in_chunks(self._named(table), predict)[1]

    def _named(self, table: TableLike) -> pd.DataFrame:
        frame = as_frame(table, "X")
        if not is_unnamed(table, frame):
            return frame
        names = self._names
        if frame.shape[1] != len(names):
            raise DataError(
                f"X is an array of {frame.shape[1]} columns, but the model reads {len(names)}: "
                f"{listing(names)}. Pass just those, in that order, or a DataFrame."
            )
        return frame.set_axis(pd.Index(names, tupleize_cols=False), axis=1).infer_objects()


class FittedRegressor(RegressorMixin, FittedEstimator):
    """A regression's `as_estimator()`."""


class FittedClassifier(ClassifierMixin, FittedEstimator):
    """A classifier's `as_estimator()`. As scikit-learn expects, `classes_` is sorted."""

    @property
    def classes_(self) -> NDArray[Any]:
        return np.unique(self._labels)

    def predict(self, X: TableLike) -> NDArray[Any]:
        """Predict the class, by the model's threshold if it has one."""
        codes = super().predict(X)
        if (unknown := np.flatnonzero(codes < 0)).size:
            raise DataError(
                f"{unknown.size} row(s) could not be predicted, and an array of labels cannot say "
                f"so; their positions are {listing(unknown)}. Fill in their missing values."
            )
        labels: NDArray[Any] = self._labels[codes]
        return labels

    @available_if(lambda self: self.model.has_probabilities)
    def predict_proba(self, X: TableLike) -> FloatArray:
        """Predict class probabilities, in the order of `classes_`."""
        return self(X)

    def __call__(self, X: TableLike) -> FloatArray:
        positions = codes_of(pd.Series(self.classes_), self.model.levels or ())
        return super().__call__(X)[:, positions]

    @property
    def _labels(self) -> NDArray[Any]:
        return pd.Index(list(self.model.levels or ())).to_numpy()
