"""Models that recalibrate another's probabilities, or cut them at a threshold.

Each has a `tuned` of its own: a copy of the inner model's, with the held-out predictions adjusted
and scored again. That is how every analysis and plot comes to describe the adjusted model.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, overload

import numpy as np
import pandas as pd

from pyensemble.core.aliases import PredictionType, TableLike
from pyensemble.core.arguments import choice, number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.design import Column
from pyensemble.data.outcome import Outcome
from pyensemble.methods.record import Prediction, Wanted, likeliest_classes
from pyensemble.metrics.predictions import HeldOut, class_position
from pyensemble.metrics.summaries import score
from pyensemble.model.calibrators import CALIBRATORS, LogisticMap, Maps, apply_maps, fit_maps
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.interface import Fitted, Model, require_model
from pyensemble.model.new_rows import NewRows, Unseen, labelled_frame, predict_in_chunks
from pyensemble.model.results import Scores
from pyensemble.model.tables import with_plain_names
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream, Seed, as_stream

_BLOCKS = 10
_FEWEST_OF_A_CLASS = 10


@dataclass(frozen=True, eq=False, repr=False)
class AdjustedModel(Displayed, Model):
    """What `CalibratedModel` and `ThresholdedModel` share."""

    model: Model
    rescored: Train

    @property
    def tuned(self) -> Train:
        return self.rescored

    @property
    def results(self) -> pd.DataFrame:
        """The mean scores over the resamples, after the adjustment."""
        return self.rescored.results

    @property
    def pred(self) -> pd.DataFrame | None:
        """The adjusted held-out predictions, laid out as `Train.pred`."""
        return self.rescored.pred

    @overload
    def predict(
        self,
        newdata: TableLike | None,
        type: Literal["raw"],
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None,
        type: Literal["prob"],
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None = None,
        type: PredictionType | None = None,
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self,
        newdata: TableLike | None = None,
        type: PredictionType | None = None,
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series | pd.DataFrame:
        """Predict new rows; without `newdata`, give each row's mean held-out prediction.

        Parameters
        ----------
        newdata : DataFrame or array, optional
        type : {"raw", "prob"}, optional
            Labels or class probabilities. By default labels, but probabilities for a calibrated
            stack, as for the stack itself.
        unseen : {"error", "missing"}
            Refuse levels that training lacked, or take them as missing values, with a warning.
        rng : RandomStream or int, optional
        """
        kind = choice("type", self._default_type() if type is None else type, ("raw", "prob"))
        data, stream = self.rescored.dataset, as_stream(rng)
        if newdata is None:
            held = self.held_out_predictions(self.rescored.method)
            index, matrix = data.index[held.rows], held.matrix
        else:
            index, matrix = predict_in_chunks(
                newdata, lambda rows: self.predict_matrix(rows, stream), unseen
            )
        if kind == "prob":
            return with_plain_names(labelled_frame(matrix, index, self.levels or ()))
        return Outcome(self._labels(matrix), self.levels).as_series(index, data.outcome_name)

    def predict_rows(self, rows: NewRows, wanted: Wanted, stream: RandomStream) -> Prediction:
        matrix = self.predict_matrix(rows, stream)
        return Prediction(self._labels(matrix), matrix)

    def trim(self) -> Self:
        """A new model without the training rows; see `Train.trim`."""
        inner: Any = self.model
        slim = inner.trim()
        kept = {name: getattr(self.rescored, name) for name in ("grid", "best", "scores")}
        return replace(self, model=slim, rescored=replace(slim.tuned, **kept))

    def members(self) -> Mapping[str, Model]:
        return self.model.members()

    def unadjusted(self) -> Model:
        return self.model.unadjusted()

    def input_columns(self) -> tuple[Column, ...]:
        return self.model.input_columns()

    def member_importance(
        self, newdata: TableLike | None, stream: RandomStream, normalize: bool = True
    ) -> pd.Series:
        return self.model.member_importance(newdata, stream, normalize)

    def _default_type(self) -> str:
        return "prob" if self.members() else "raw"

    def _labels(self, matrix: FloatArray) -> IntArray:
        return likeliest_classes(matrix)

    def _adjustments(self) -> list[str]:
        """A line for each adjustment, the innermost first."""
        return self.model._adjustments() if isinstance(self.model, AdjustedModel) else []

    def _blocks(self) -> Sequence[Block]:
        inner = self.unadjusted()
        assert isinstance(inner, Displayed)
        title, *rest = inner._blocks()
        metrics = list(self.rescored.scores.metrics)
        after: list[Block] = ["Resampled scores:", self.results[metrics]] if metrics else []
        lines = "\n".join(self._adjustments())
        return [title, lines, *after, "Before the adjustment:", *rest]


@dataclass(frozen=True, eq=False, repr=False)
class CalibratedModel(AdjustedModel):
    """What `calibrate` returns.

    Attributes
    ----------
    model : Train or CaretStack
        The model as it was.
    method : {"logistic", "isotonic"}
    maps : tuple
        The fitted map of the first of two classes, or of each of more.
    """

    method: str
    maps: Maps

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        return apply_maps(self.maps, self.model.predict_matrix(rows, stream))

    def _adjustments(self) -> list[str]:
        parts = zip(self.levels or (), self.maps, strict=False)
        maps = "; ".join(f"{listing([level])}: {one.describe()}" for level, one in parts)
        return [*super()._adjustments(), f"Calibrated ({self.method}) for {maps}"]


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdedModel(AdjustedModel):
    """What `with_threshold` returns. Its probabilities are those of `model`.

    Attributes
    ----------
    model : Train, CaretStack or CalibratedModel
    threshold : float
    positive : label
        The class that is predicted where its probability is strictly above `threshold`.
    """

    threshold: float
    positive: Hashable

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        return self.model.predict_matrix(rows, stream)

    def _default_type(self) -> str:
        return "raw"

    def _labels(self, matrix: FloatArray) -> IntArray:
        return cut_at(matrix, self.threshold, (self.levels or ()).index(self.positive))

    def _adjustments(self) -> list[str]:
        rule = f"{listing([self.positive])} where its probability is above {self.threshold:.7g}"
        return [*super()._adjustments(), f"Threshold: {rule}"]


def cut_at(probabilities: FloatArray, threshold: float, event: int) -> IntArray:
    """Positions among two classes: `event` strictly above the threshold; -1 if unknown."""
    chances = probabilities[:, event]
    return np.where(np.isnan(chances), -1, np.where(chances > threshold, event, 1 - event))


def require_two_classes(model: Model, function: str) -> tuple[Hashable, ...]:
    if model.levels is None or len(model.levels) != 2:
        found = "is a regression" if model.levels is None else f"has {len(model.levels)}"
        raise ArgumentError(f"{function} needs a model of two classes, and this one {found}.")
    return model.levels


def thresholded(model: Model, threshold: float, positive: Hashable) -> ThresholdedModel:
    """The work of `Model.with_threshold`. An earlier threshold is replaced."""
    levels, threshold = (
        require_two_classes(model, "A threshold"),
        number("threshold", threshold, 0, 1),
    )
    if isinstance(model, ThresholdedModel):
        positive = model.positive if positive is None else positive
        model = model.model
    event, tuned = 0 if positive is None else class_position(positive, levels), model.tuned
    if not model.has_probabilities:
        raise ArgumentError(
            f"{tuned.method} predicts no class probabilities to cut at a threshold."
        )
    held = tuned.held_out.get(tuned.best)
    if held is None or held.probabilities is None:
        return ThresholdedModel(model, _rescored(tuned, None), threshold, levels[event])
    held = replace(held, values=cut_at(held.probabilities, threshold, event))
    return ThresholdedModel(model, _rescored(tuned, held), threshold, levels[event])


def calibrate(
    model: Fitted, method: Literal["logistic", "isotonic"] = "logistic"
) -> CalibratedModel:
    """A new model whose probabilities match the classes' shares in the held-out predictions.

    Nothing is refitted. `sampling=` leaves held-out rows as they are, so this undoes its shift.
    Like the summaries, it does not use case weights. The new model's own held-out predictions come
    from maps that were fitted without their rows.

    Parameters
    ----------
    model : Train, CaretStack or fitted SuperLearner
        It needs held-out class probabilities. A calibrated one is calibrated afresh.
    method : {"logistic", "isotonic"}
        A line on the log odds, which keeps the rows' order; or any rising steps, which need about
        a thousand rows. Of more than two classes, each is mapped and the rows are then rescaled.

    Examples
    --------
    >>> rows = pe.two_class_sim(300, intercept=-12, rng=1)
    >>> control = pe.train_control("cv", 3, class_probs=True, sampling="down")
    >>> model = pe.train("Class ~ .", data=rows, method="lda", tr_control=control, rng=1)
    >>> pe.calibrate(model).maps[0].intercept > 0
    True
    """
    choice("method", method, CALIBRATORS)
    inner = require_model(model, "calibrate")
    if isinstance(inner, ThresholdedModel):
        raise ArgumentError(
            "This model has a threshold, which would mean something else on new probabilities. "
            "Calibrate model.model, and then choose the threshold."
        )
    inner = inner.unadjusted()
    if inner.levels is None:
        raise ArgumentError("calibrate is for class probabilities, and this is a regression.")
    tuned = inner.tuned
    if tuned.best not in tuned.held_out or tuned.held_out[tuned.best].probabilities is None:
        raise DataError(
            "calibrate needs held-out class probabilities, and this model has none. Train it with "
            'train_control("cv", class_probs=True), and calibrate before trim().'
        )
    held = tuned.held_out[tuned.best]
    observed = tuned.dataset.outcome.values[held.rows]
    known = np.flatnonzero(~np.isnan(held.matrix).any(axis=1))
    _check_classes(tuned, held.rows[known])
    maps = fit_maps(method, held.matrix[known], observed[known])
    if any(isinstance(one, LogisticMap) and one.slope < 0 for one in maps):
        warn(
            "The held-out probabilities are no better than chance: their calibration slope is "
            "negative, so the calibrated model reverses their order."
        )
    honest = np.full_like(held.matrix, np.nan)
    blocks = held.rows % _BLOCKS if tuned.folds.pooled or len(tuned.folds) == 1 else held.fold
    for block in np.unique(blocks):
        own = blocks == block
        others = known[~np.isin(held.rows[known], held.rows[own])]
        fitted = fit_maps(method, held.matrix[others], observed[others]) if others.size else maps
        honest[own] = apply_maps(fitted, held.matrix[own])
    held = replace(held, values=likeliest_classes(honest), probabilities=honest)
    return CalibratedModel(inner, _rescored(tuned, held), method, maps)


def _check_classes(tuned: Train, rows: IntArray) -> None:
    levels = tuned.levels or ()
    counts = np.bincount(tuned.dataset.outcome.values[np.unique(rows)], minlength=len(levels))
    if np.count_nonzero(counts) < 2:
        raise DataError("calibrate needs held-out rows of two classes. Hold out more rows.")
    if rare := [k for k, n in zip(levels, counts, strict=True) if 0 < n < _FEWEST_OF_A_CLASS]:
        warn(
            f"Fewer than {_FEWEST_OF_A_CLASS} held-out rows are of class {listing(rare)}, so the "
            "calibration is rough."
        )


def _rescored(tuned: Train, held: HeldOutPredictions | None) -> Train:
    """The selected candidate alone, with `held` as its predictions; without them, no scores."""
    alone = replace(tuned, grid=[tuned.best_tune], best=0)
    if held is None:
        return replace(alone, held_out={}, scores=Scores((), np.empty((1, len(tuned.folds), 0))))
    data, found = tuned.dataset, []
    parts = np.zeros_like(held.fold) if tuned.folds.pooled else held.fold
    for part in range(1 if tuned.folds.pooled else len(tuned.folds)):
        own = parts == part
        rows = held.rows[own]
        weights = None if data.weights is None else data.weights[rows]
        observed = data.outcome.values[rows]
        scored = HeldOut(observed, held.values[own], held.matrix[own], tuned.levels, weights, rows)
        found.append(score(tuned.control.summary_function, scored, tuned.method))
    table = pd.DataFrame(found)
    return replace(
        alone, held_out={0: held}, scores=Scores(tuple(found[0]), table.to_numpy()[None])
    )
