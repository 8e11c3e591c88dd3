"""Held-out scores of each subset, against the model of all rows."""

import inspect
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import get_scorer
from sklearn.utils import Tags

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError, collected_warnings
from pyensemble.learners import foreign
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream, as_stream
from pyensemble.subsets.keys import partitioning_folds
from pyensemble.subsets.routing import NO_SUBSET, grouped
from pyensemble.subsets.tables import Rows, read_sample_weight, read_target

Scoring: TypeAlias = str | Callable[..., float] | None

_SAMPLED_HASHES = 256
JACKKNIFE_BLOCKS = 20
_FEWEST_FOR_ERROR = 5


class Stored(BaseEstimator):
    """Predictions made earlier, in the guise that scorers need: `X` holds row positions."""

    def __init__(self, values: Any, probabilities: Any = None, classes: Any = None) -> None:
        self.values = values
        self.probabilities = probabilities
        self.classes = classes

    @property
    def classes_(self) -> Any:
        return self.classes

    def predict(self, X: IntArray) -> NDArray[Any]:
        return np.asarray(self.values[X])

    def predict_proba(self, X: IntArray) -> FloatArray:
        if self.probabilities is None:
            raise ArgumentError("This scoring needs probabilities, which the learner lacks.")
        return np.asarray(self.probabilities[X])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.classes is None else "classifier"
        return tags


class _StoredOnDemand(Stored):
    """`probabilities` is a function that returns a frame, since not every method has any."""

    def predict_proba(self, X: IntArray) -> FloatArray:
        padded = self._frame.reindex(columns=self.classes, fill_value=0.0)
        return np.asarray(padded.to_numpy()[X])

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return self.probabilities()


class _Scored(NamedTuple):
    rows: Rows
    y: NDArray[Any]
    weights: FloatArray | None


def stored_predictions(model: Train, rows: Any, classes: Any, stream: RandomStream) -> Stored:
    """A trained method's predictions; `classes` are the sorted labels, or None for regression."""
    values = model.predict(rows, rng=stream).to_numpy()
    if classes is None:
        return Stored(values)
    return _StoredOnDemand(values, partial(model.predict, rows, "prob", rng=stream), classes)


def row_hashes(rows: Rows) -> NDArray[np.uint64]:
    """The sorted hashes of the distinct rows."""
    table = pd.DataFrame(rows.given)
    return np.unique(pd.util.hash_pandas_object(table, index=False).to_numpy())


def training_sample(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Enough hashes to know the training rows again: the smallest, which are a random sample."""
    return hashes[:_SAMPLED_HASHES].copy()


def scorer_for(scoring: Scoring, classifies: bool) -> Any:
    if scoring is None:
        scoring = "accuracy" if classifies else "r2"
    if inspect.isfunction(scoring) and scoring.__module__.startswith("sklearn.metrics"):
        raise ArgumentError(f"scoring must be a name or a scorer: make_scorer({scoring.__name__}).")
    return get_scorer(scoring)


def scoring_name(scoring: Scoring, default: str) -> str:
    """What to call the score in a table or on an axis."""
    if scoring is None:
        return default
    if isinstance(scoring, str):
        return scoring
    # make_scorer keeps the metric, and the sign that makes a loss into a score.
    name = getattr(getattr(scoring, "_score_func", scoring), "__name__", "")
    name = name if name.isidentifier() else "score"
    return f"neg_{name}" if getattr(scoring, "_sign", 1) < 0 else name


def subset_scores(
    model: Any, X: Any, y: Any, cv: Any, scoring: Scoring, sample_weight: Any
) -> dict[str, NDArray[Any]]:
    """The score columns of a mapped estimator's `subset_table`."""
    if X is None or y is None:
        raise ArgumentError("To score the subsets, pass both X and y.")
    rows = model._rows(X)
    data = _Scored(rows, read_target(model, y, rows), read_sample_weight(sample_weight, rows))
    if isinstance(cv, str) and cv == "auto":
        cv = 5 if _mostly_training_rows(model, rows) else None
    both = _predictions(model, rows) if cv is None else _out_of_fold(model, data, cv)
    scorer = scorer_for(scoring, is_classifier(model))
    return gains(scorer, both, data.y, data.weights, model._codes(rows), len(model.subsets_))


def gains(
    scorer: Any,
    mapped_and_unmapped: tuple[Stored, Stored],
    y: NDArray[Any],
    weights: FloatArray | None,
    codes: IntArray,
    n_subsets: int,
) -> dict[str, NDArray[Any]]:
    """Both models' scores in each subset, given each row's subset in `codes`."""
    counts = np.zeros(n_subsets, dtype=np.int64)
    scores, errors = np.full((2, n_subsets), np.nan), np.full(n_subsets, np.nan)

    def both(rows: IntArray) -> list[float]:
        return [_score(scorer, p, y, weights, rows) for p in mapped_and_unmapped]

    for code, rows in grouped(codes):
        if code != NO_SUBSET:
            counts[code] = len(rows)
            scores[:, code] = both(rows)
            errors[code] = _jackknife_error(both, rows)
    table = {"n_scored": counts, "score": scores[0], "unmapped_score": scores[1]}
    return table | {"gain": scores[0] - scores[1], "gain_se": errors}


def unseen_predictions(model: Any, X: Any, y: Any) -> tuple[NDArray[Any], tuple[Stored, Stored]]:
    """The outcomes of test rows, and a mapped estimator's predictions with and without mapping."""
    rows = model._rows(X)
    if _mostly_training_rows(model, rows):
        raise DataError(
            "newdata holds rows that the model was trained on, where a mapping always seems to "
            "help. Pass rows that it has not seen, or cross-validate with subset_table(X, y)."
        )
    return read_target(model, y, rows), _predictions(model, rows)


def _jackknife_error(both: Callable[[IntArray], list[float]], rows: IntArray) -> float:
    """The gain's standard error, from leaving out one block of rows at a time. It draws nothing."""
    if len(rows) < _FEWEST_FOR_ERROR:
        return np.nan
    count = min(JACKKNIFE_BLOCKS, len(rows))
    blocks = np.arange(len(rows)) % count
    mapped, plain = np.transpose([both(rows[blocks != block]) for block in range(count)])
    return float(np.sqrt((count - 1) * np.var(mapped - plain)))


def _mostly_training_rows(model: Any, rows: Rows) -> bool:
    hashes, sample = row_hashes(rows), model.row_hashes_
    comparable = hashes[hashes <= sample[-1]] if len(sample) == _SAMPLED_HASHES else hashes
    return bool(2 * np.isin(comparable, sample).sum() > len(comparable))


def _predictions(model: Any, rows: Rows, classes: Any = None) -> tuple[Stored, Stored]:
    """Those of the mapped model, and those of its model of all rows."""
    if model.global_ is None:
        raise ArgumentError(
            'Under fallback="raise" there is no model of all rows to compare with. Pass the '
            "training rows and cv=5."
        )
    table = model.global_.table(rows)
    both = Stored(model.predict(rows.given)), Stored(model.global_.predict(table))
    if is_classifier(model):
        classes = model.classes_ if classes is None else classes
        both[0].classes = both[1].classes = classes
    if hasattr(model, "predict_proba"):
        both[0].probabilities = np.zeros((len(table), len(classes)))
        known = np.searchsorted(classes, model.classes_)
        both[0].probabilities[:, known] = model.predict_proba(rows.given)
        both[1].probabilities = model.global_.probabilities(table, classes)
    return both


def _out_of_fold(model: Any, data: _Scored, cv: Any) -> tuple[Stored, Stored]:
    classes = np.unique(data.y) if is_classifier(model) else None
    folds = partitioning_folds(
        cv, data.y, is_classifier(model), as_stream(model.random_state).integer
    )
    table = model.reader_.with_all_levels(data.rows)
    parts = []
    for seen, held in folds:
        weights = None if data.weights is None else data.weights[seen]
        copy = foreign.unfitted_copy(model).set_params(fallback="global")
        # Subsets shrink in a fold; that is part of the estimate, not news about the fitted model.
        with collected_warnings():
            copy.fit(table.take(seen, axis=0), data.y[seen], weights)
            parts.append(_predictions(copy, copy._rows(table.take(held, axis=0)), classes))
    order = np.argsort(np.concatenate([held for _, held in folds]))
    mapped, unmapped = zip(*parts, strict=True)
    return _joined(mapped, order), _joined(unmapped, order)


def _joined(parts: tuple[Stored, ...], order: IntArray) -> Stored:
    joined = Stored(np.concatenate([part.values for part in parts])[order], None, parts[0].classes)
    if parts[0].probabilities is not None:
        joined.probabilities = np.concatenate([part.probabilities for part in parts])[order]
    return joined


def _score(
    scorer: Any, predictions: Stored, y: NDArray[Any], weights: Any, positions: IntArray
) -> float:
    """NaN where a score is undefined, as R² is for one row and AUC for one class."""
    y = y[positions]
    weighted = {} if weights is None else {"sample_weight": weights[positions]}
    lacks_classes = predictions.classes is not None and len(set(y)) < len(predictions.classes)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UndefinedMetricWarning)
        try:
            return float(scorer(predictions, positions, y, **weighted))
        except ValueError as error:
            if isinstance(error, ArgumentError) or not lacks_classes:
                raise
            return np.nan
