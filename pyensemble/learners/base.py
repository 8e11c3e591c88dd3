"""What every learner shares: scikit-learn's interface over an array-only core.

A learner implements `_fit` and either `values` or `probabilities`. scikit-learn users reach them
through `fit` and `predict`, which validate; the tuning loop, whose data is checked once, calls
`fit_design`, `values` and `probabilities` directly.
"""

from collections.abc import Hashable
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.contrasts import expand_factors, expanded_columns
from pyensemble.data.design import Column, Design, case_weights
from pyensemble.data.factors import codes_of
from pyensemble.data.outcome import read_weights
from pyensemble.data.schema import Schema
from pyensemble.learners.magnitudes import SizeLimits, refuse_extreme_sizes
from pyensemble.rng import RandomStream, as_stream

Labels = NDArray[np.generic]
"""Predicted classes, of the type that the training labels had."""


class Learner(BaseEstimator):
    """Base of all learners.

    A learner that draws random numbers has a `random_state`: an integer acts like `set.seed` just
    before R's call, and None reads the stream that `pyensemble.set_seed` seeds.
    """

    takes_factors: ClassVar[bool] = False
    takes_missing: ClassVar[bool] = False
    size_limits: ClassVar[SizeLimits] = "none"

    def fit(self, X: TableLike, y: VectorLike) -> Self:
        """Fit to a table of predictors; its Categorical and text columns are factors."""
        return self._fit_table(X, y, None)

    def fit_design(self, design: Design, rng: RandomStream) -> Self:
        """Fit to checked arrays, leaving `rng` where R's fit would leave it."""
        refuse_extreme_sizes(design, self.size_limits)
        self.columns_ = design.columns
        self.n_features_in_ = len(design.columns)
        self.schema_: Schema | None = None
        if design.classes is not None:
            self.classes_ = self.levels_ = _label_array(design.classes)
        self._fit(design, rng)
        return self

    def _fit(self, design: Design, rng: RandomStream) -> None:
        raise NotImplementedError

    def _fit_table(self, X: Any, y: Any, sample_weight: Any) -> Self:
        schema = Schema.infer(X) if has_factors(X) else None
        x, outcome = validate_data(
            self,
            X if schema is None else pd.DataFrame(schema.encode(X, "X"), columns=X.columns),
            y,
            y_numeric=not is_classifier(self),
            **self._array_rules(),
        )
        columns = schema.columns if schema else tuple(map(Column, _names(X, x)))
        if not self.takes_factors:
            x, columns = expand_factors(x, columns), expanded_columns(columns)
        classes = None
        if is_classifier(self):
            outcome, classes = _classes(y, outcome)
        weights = None if sample_weight is None else checked_weights(sample_weight, len(x))
        n_given = self.n_features_in_
        design = Design(x, columns, outcome if classes else outcome.astype(float), classes, weights)
        self.fit_design(design, as_stream(getattr(self, "random_state", 0)))
        self.schema_, self.n_features_in_ = schema, n_given
        if classes:
            self.classes_ = np.sort(self.levels_)
        return self

    def _matrix(self, X: Any) -> FloatArray:
        """New rows, checked and encoded as the training rows were."""
        check_is_fitted(self)
        schema = self.schema_
        if isinstance(X, pd.DataFrame) and not hasattr(self, "feature_names_in_") and not schema:
            X = Schema(self.columns_).encode(X, "X")
        elif schema:
            X = pd.DataFrame(schema.encode(X, "X"), columns=schema.names)
        x: FloatArray = validate_data(self, X, reset=False, **self._array_rules())
        return expand_factors(x, schema.columns) if schema and not self.takes_factors else x

    def _array_rules(self) -> dict[str, Any]:
        # numba compiles a kernel anew for each layout, and for read-only arrays.
        return {
            "dtype": np.float64,
            "order": "C",
            "force_writeable": True,
            "ensure_all_finite": "allow-nan" if self.takes_missing else True,
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_missing
        return tags


class Weighted(Learner):
    """A learner that uses case weights."""

    def fit(self, X: TableLike, y: VectorLike, sample_weight: VectorLike | None = None) -> Self:
        """Fit to a table of predictors; its Categorical and text columns are factors."""
        return self._fit_table(X, y, sample_weight)


class Regressor(RegressorMixin, Learner):
    """A learner of numeric outcomes."""

    def values(self, x: FloatArray) -> FloatArray:
        """Predictions for rows encoded like the training design's."""
        raise NotImplementedError

    def predict(self, X: TableLike) -> FloatArray:
        """Predict the outcome."""
        return self.values(self._matrix(X))


class Classifier(ClassifierMixin, Learner):
    """A learner of classes.

    It is fitted with the classes in `levels_` order, a Categorical's own, which can decide R's
    numbers. After `fit`, `classes_` is sorted, because scikit-learn's scorers assume that.
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        """One column for each of `levels_`, for rows encoded like the training design's."""
        raise NotImplementedError

    def predict_proba(self, X: TableLike) -> FloatArray:
        """Predict class probabilities, in the order of `classes_`."""
        probabilities = self.probabilities(self._matrix(X))
        return probabilities[:, pd.Index(self.levels_).get_indexer(self.classes_)]

    def predict(self, X: TableLike) -> Labels:
        """Predict the most probable class; the first one where several tie."""
        best = most_probable_or_refuse(self.probabilities(self._matrix(X)))
        labels: Labels = self.levels_[best]
        return labels


def most_probable_or_refuse(probabilities: FloatArray) -> NDArray[np.intp]:
    """Each row's best column. An array of labels has no way to say that one is missing."""
    unknown = np.flatnonzero(np.isnan(probabilities).any(axis=1))
    if unknown.size:
        raise DataError(
            f"{unknown.size} row(s) have no probabilities, and so no class; their positions are "
            f"{listing(unknown)}. Check them for missing or extreme values."
        )
    best: NDArray[np.intp] = probabilities.argmax(axis=1)
    return best


def checked_weights(sample_weight: Any, n_rows: int) -> FloatArray:
    """scikit-learn's `sample_weight`: a number for each row, or one for them all."""
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise DataError(
            f"sample_weight has the shape {weights.shape}, but needs one number for each of the "
            f"{n_rows} rows."
        )
    return read_weights(pd.Series(weights))


def weighted_rows(design: Design) -> tuple[FloatArray, NDArray[Any], FloatArray]:
    """The predictors, outcome and weights of the rows whose weight is not zero."""
    weights = case_weights(design)
    if not weights.any():
        raise DataError("Every row of this fit has weight zero; at least one must be positive.")
    if weights.all():
        return design.x, design.y, weights
    counted = weights > 0
    return design.x[counted], design.y[counted], weights[counted]


def has_factors(X: Any) -> bool:
    """Whether `X` is a frame with a column that is neither numbers nor True/False."""
    return isinstance(X, pd.DataFrame) and any(dtype.kind not in "fiub" for dtype in X.dtypes)


def _names(X: Any, x: FloatArray) -> list[Hashable]:
    return list(X.columns if isinstance(X, pd.DataFrame) else range(x.shape[1]))


def _classes(given: Any, checked: NDArray[Any]) -> tuple[NDArray[Any], tuple[Hashable, ...]]:
    if isinstance(getattr(given, "dtype", None), pd.CategoricalDtype):
        classes = tuple(pd.Categorical(given).remove_unused_categories().categories.tolist())
    else:
        check_classification_targets(checked)
        classes = tuple(np.unique(checked).tolist())
    if len(classes) < 2:
        raise DataError(f"y has only one class, {classes[0]!r}; a classifier needs at least two.")
    return codes_of(pd.Series(checked), classes), classes


def _label_array(classes: tuple[Hashable, ...]) -> NDArray[Any]:
    return np.array(classes, dtype=object if isinstance(classes[0], str) else None)
