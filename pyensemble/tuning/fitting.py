"""One fit: balance the classes, preprocess, adapt the design to the method, and back again."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyensemble.arrays import FloatArray, IntArray
from pyensemble.data.contrasts import expand_factors, expanded_columns
from pyensemble.data.design import Column, Design
from pyensemble.data.preprocessing import Preprocessing, Recipe
from pyensemble.errors import DataError, listing, warn
from pyensemble.methods.record import Candidate, Context, Method, Prediction, Wanted, class_codes
from pyensemble.rng import RandomStream
from pyensemble.tuning.job import Procedure


@dataclass(frozen=True, eq=False)
class Adapter:
    """What lies between a model's features and its learner, as learned from one training set.

    Attributes
    ----------
    preprocessing : the fitted steps, if any.
    columns : the predictors after those steps.
    expands : whether factors then become contrast columns.
    n_carried : how many trailing columns pass by all this.
    n_classes : the outcome's number of classes; 0 for regression.
    present : the classes that the learner saw, if not all of them.
    """

    preprocessing: Preprocessing | None
    columns: tuple[Column, ...]
    expands: bool
    n_carried: int = 0
    n_classes: int = 0
    present: IntArray | None = None

    def transform(self, features: FloatArray) -> FloatArray:
        split = features.shape[1] - self.n_carried
        x = features[:, :split]
        if self.preprocessing:
            x = self.preprocessing.transform(x)
        if self.expands:
            x = expand_factors(x, self.columns)
        return np.ascontiguousarray(np.hstack([x, features[:, split:]]) if self.n_carried else x)

    def learner_columns(self, features: tuple[Column, ...]) -> tuple[Column, ...]:
        """The columns that `transform` returns."""
        predictors = expanded_columns(self.columns) if self.expands else self.columns
        return (*predictors, *features[len(features) - self.n_carried :])

    def restore(self, prediction: Prediction) -> Prediction:
        """A learner's prediction in terms of all the outcome's classes."""
        values, probabilities = prediction
        if self.present is None:
            return prediction
        if probabilities is not None:
            padded = np.zeros((len(probabilities), self.n_classes))
            padded[:, self.present] = probabilities
            probabilities = padded
        return Prediction(
            None if values is None else class_codes(values, self.present), probabilities
        )


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted learner behind its adapter. `model` is None where it saw one class only."""

    adapter: Adapter
    model: Any

    def predict(
        self,
        method: Method,
        features: FloatArray,
        candidates: Sequence[Candidate],
        wanted: Wanted,
        context: Context,
    ) -> list[Prediction]:
        """A prediction for every row: NaN, or class -1, where the method cannot make one."""
        x = self.adapter.transform(features) if len(features) else features
        predictors = x[:, : x.shape[1] - self.adapter.n_carried]
        usable = (
            np.ones(len(x), bool) if method.takes_missing else ~np.isnan(predictors).any(axis=1)
        )
        if not usable.any():
            return [self._missing(len(x), wanted)] * len(candidates)
        if self.model is None:
            made = [Prediction(np.zeros(usable.sum(), np.int64), np.ones((usable.sum(), 1)))]
            made *= len(candidates)
        else:
            rows = x if usable.all() else x[usable]
            made = method.predict(self.model, rows, candidates, wanted, context)
        return [self._spread(self.adapter.restore(one), usable, wanted) for one in made]

    def _missing(self, n: int, wanted: Wanted) -> Prediction:
        n_classes = self.adapter.n_classes
        if not n_classes:
            return Prediction(np.full(n, np.nan))
        return Prediction(
            np.full(n, -1) if wanted.values else None,
            np.full((n, n_classes), np.nan) if wanted.probabilities else None,
        )

    def _spread(self, made: Prediction, usable: Any, wanted: Wanted) -> Prediction:
        whole = self._missing(len(usable), wanted)
        for target, source in zip(whole, made, strict=True):
            if target is not None:
                target[usable] = source
        return whole


def adapt(procedure: Procedure, design: Design) -> tuple[Adapter, Design]:
    """Learn the preprocessing from these rows, and put them in the form that the method takes."""
    method = procedure.method
    carried = tuple(column for column in design.columns if column.carried)
    columns = design.columns[: len(design.columns) - len(carried)]
    preprocessing = None
    if procedure.recipe:
        preprocessing = procedure.recipe.fit(design.x[:, : len(columns)], columns)
        columns = preprocessing.columns
    present = _present_classes(design, method)
    adapter = Adapter(
        preprocessing, columns, not method.takes_factors, len(carried), design.n_classes, present
    )
    seen = adapter.learner_columns(design.columns)
    adapted = replace(design, x=adapter.transform(design.x), columns=seen)
    if present is not None:
        classes = tuple((design.classes or ())[k] for k in present)
        adapted = replace(adapted, y=np.searchsorted(present, design.y), classes=classes)
    return adapter, adapted


def grid_design(procedure: Procedure, design: Design) -> Design:
    """The rows that a default grid is made from.

    caret preprocesses them only for methods with several parameters, and heeds only two options.
    """
    recipe = procedure.recipe if len(procedure.method.parameters) > 1 else None
    recipe = recipe and Recipe(recipe.steps, thresh=recipe.thresh, k=recipe.k)
    return adapt(replace(procedure, recipe=recipe), design)[1]


def fit_candidate(
    procedure: Procedure, rows: Design, candidate: Candidate, context: Context
) -> Fit:
    """Fit one candidate to these rows, drawing from `context.rng` as caret would."""
    if procedure.sampling:
        balanced = rows.take(balanced_rows(rows.y, procedure.sampling, context.rng))
        adapter, design = adapt(procedure, balanced)
    else:
        adapter, design = rows.shared("adapted", lambda: adapt(procedure, rows))
    if len(design.columns) == adapter.n_carried:
        raise DataError("No predictor is left: each is constant, or was removed by pre_process.")
    if design.n_classes == 1:
        return Fit(adapter, None)
    return Fit(adapter, procedure.method.fit(design, dict(candidate), context))


def balanced_rows(y: IntArray, sampling: str, stream: RandomStream) -> IntArray:
    """The rows that caret's `downSample` or `upSample` takes, class by class."""
    members = [np.flatnonzero(y == code) for code in np.unique(y)]
    sizes = [len(rows) for rows in members]
    if sampling == "down":
        return np.concatenate([rows[stream.positions(len(rows), min(sizes))] for rows in members])
    extras = [rows[stream.positions(len(rows), max(sizes) - len(rows), True)] for rows in members]
    return np.concatenate([part for pair in zip(members, extras, strict=True) for part in pair])


def _present_classes(design: Design, method: Method) -> IntArray | None:
    if design.classes is None:
        return None
    counts = np.bincount(design.y, minlength=design.n_classes)
    if counts.all():
        return None
    absent: list[Hashable] = [design.classes[k] for k in np.flatnonzero(counts == 0)]
    warn(
        f"A resample has no training rows of class {listing(absent)}, and gives it probability 0. "
        'Use stratified folds ("cv"), fewer of them, or merge rare classes.'
    )
    present = np.flatnonzero(counts)
    return None if method.takes_empty_classes and len(present) > 1 else present
