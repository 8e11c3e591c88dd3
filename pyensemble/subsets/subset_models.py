"""Fitting a method to each subset of a design, and predicting with the fits."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, collected_warnings, listing, warn
from pyensemble.data.design import Column, Design
from pyensemble.data.schema import Schema
from pyensemble.learners.foreign import encodes_for_itself
from pyensemble.methods.estimators import Wrapped, decoded
from pyensemble.methods.record import Candidate, Context, Method, Prediction, Wanted, class_codes
from pyensemble.subsets import mappings, routing
from pyensemble.subsets.keys import BinKey, Training, ValueKey, position_of
from pyensemble.subsets.tables import Rows


class Part(NamedTuple):
    """A fitted model, with the positions of the columns and of the classes that it saw."""

    model: Any
    columns: IntArray
    classes: IntArray


@dataclass(frozen=True, eq=False, repr=False)
class SubsetModels(Displayed):
    """The `final_model` of a mapped method.

    Attributes
    ----------
    estimators_ : the fitted learners by subset, without subsets that fell back or have one class.
    global_estimator_ : the learner fitted to all rows; None under fallback="raise".
    """

    learner: str
    router: routing.Router
    subsets: list[routing.Subset]
    everywhere: Part | None
    n_classes: int
    # The design's columns, marked `carried` where the mapping's function or model must not look.
    routed: tuple[Column, ...]
    needs_table: bool

    @property
    def estimators_(self) -> dict[Hashable, Any]:
        return {s.label: _learner(s.model) for s in self.subsets if s.model is not None}

    @property
    def global_estimator_(self) -> Any:
        return self.everywhere and _learner(self.everywhere)

    @property
    def unread_columns(self) -> set[Hashable]:
        """The columns that no function or learned mapping reads; at most they are keys."""
        is_unread = {column.name: column.carried for column in self.routed}
        return {name for name, unread in is_unread.items() if unread}

    @property
    def takes_new_levels(self) -> bool:
        """Whether the learners have a rule for new levels, and no learned mapping meets them."""
        parts = [self.everywhere, *(subset.model for subset in self.subsets)]
        first = next((part.model for part in parts if part), None)
        by_columns = all(isinstance(key, ValueKey | BinKey) for key in self.router.keys)
        return by_columns and getattr(first, "takes_new_levels", False)

    def subset_table(self) -> pd.DataFrame:
        """Each subset's rule, size and learner, and whether and why it fell back."""
        return routing.summary_table(self.subsets, [self.learner] * len(self.subsets))

    def by_subset(self, read: Callable[[Any], pd.Series | None]) -> pd.DataFrame | None:
        """A row of `read(learner)` for each subset with a model, and for the model of all rows."""
        fitted = [(s.rule, s.model) for s in self.subsets if s.model is not None]
        fitted += [("all rows (fallback)", self.everywhere)] if self.everywhere else []
        rows = [row for _, part in fitted if (row := read(_learner(part))) is not None]
        if not rows or len(rows) < len(fitted):
            return None
        return pd.DataFrame(rows).set_axis([rule for rule, _ in fitted])

    def route(self, x: FloatArray) -> IntArray:
        """The position of each row's subset, or NO_SUBSET; `x` is as the learners take it."""
        return self.router.route(_rows(x, self.routed, self.needs_table))

    def unmapped(self) -> "SubsetModels":
        """A copy in which the model of all rows predicts for every subset."""
        if self.everywhere is None:
            raise ArgumentError(
                'Under fallback="raise" there is no model of all rows to compare with. Train with '
                'fallback="global".'
            )
        return replace(self, subsets=[s._replace(reason="unmapped") for s in self.subsets])

    def _blocks(self) -> Sequence[Block]:
        table = self.subset_table()
        shown = ["rule", "size", "learner"]
        if table["fell_back"].any():
            shown.append("reason")
        return [f"{self.learner} in each of {len(table)} subsets", table[shown]]


def predictors_of(design: Design) -> IntArray:
    return np.flatnonzero([not column.carried for column in design.columns])


def only_columns(design: Design, positions: IntArray) -> Design:
    columns = tuple(design.columns[j] for j in positions)
    return replace(design, x=design.x.take(positions, axis=1), columns=columns)


def shared_by_subsets(inner: Method, design: Design, keys: Sequence[Hashable]) -> IntArray:
    """The predictors that are left once those that a key column determines are gone."""
    predictors = predictors_of(design)
    if _needs_every_column(inner):
        return predictors
    varies = np.ones(len(predictors), dtype=bool)
    for key in keys:
        values = design.x[:, position_of(key, [column.name for column in design.columns])]
        _, first, subset = np.unique(values, return_index=True, return_inverse=True)
        x = design.x[:, predictors]
        varies &= (x != x[first[subset]])[~np.isnan(values)].any(axis=0)
    return predictors[varies] if varies.any() else predictors


def fit_subset_models(
    inner: Method,
    mapping: Any,
    mapping_columns: Sequence[Hashable],
    fallback: routing.Fallback,
    design: Design,
    candidate: Candidate,
    context: Context,
) -> SubsetModels:
    """Fit the mapping, the model of all rows and each subset's model, drawing in that order."""
    routed = _routed_columns(design.columns, mapping_columns)
    parts = mappings.parts_of(mapping)
    needs_table = any(map(_reads_table, parts))
    training = Training(
        replace(design, columns=routed),
        _rows(design.x, routed, needs_table),
        cache(context.rng.integer),
    )
    if any(map(mappings.is_function, parts)) and not mapping_columns:
        _warn_if_preprocessed(design)
    router, codes = _fit_router(mapping, training)
    subsets, to_fit = routing.plan_subsets(router, codes, design, fallback)
    everywhere = None
    if fallback.allowed or mapping is None:
        everywhere = _fit_part(inner, design, predictors_of(design), candidate, context)
    for code, rows in to_fit.items():
        fit = partial(_fit_subset, inner, design.take(rows), candidate, context)
        part, reason = (everywhere, "") if mapping is None else routing.attempt(fit)
        subsets[code] = subsets[code]._replace(model=part, reason=reason)
    # A resample's fallbacks are part of its score; only the final model's are news.
    with nullcontext() if context.final else collected_warnings():
        routing.report_fallbacks(subsets, len(codes), fallback)
    return SubsetModels(
        inner.name, router, subsets, everywhere, design.n_classes, routed, needs_table
    )


def predict_subset_models(
    inner: Method,
    model: SubsetModels,
    x: FloatArray,
    candidates: Sequence[Candidate],
    wanted: Wanted,
    context: Context,
) -> list[Prediction]:
    """Each candidate's predictions, every row's from its own subset's model."""
    codes = model.route(x)
    with nullcontext() if context.final else collected_warnings():
        routing.report_strays(codes, lambda rows: "", model.everywhere is not None)
    whole = [_blank(len(x), model.n_classes, wanted) for _ in candidates]
    for code, rows in routing.grouped(routing.stand_ins_merged(model.subsets, codes)):
        subset = None if code == routing.NO_SUBSET else model.subsets[code]
        if subset and subset.only_class is not None:
            classes = np.array([subset.only_class])
            made = [Prediction(np.zeros(1, np.int64), np.ones((1, 1)))] * len(candidates)
        else:
            part = subset.model if subset else model.everywhere
            assert part is not None
            fitted, columns, classes = part
            made = inner.predict(fitted, x[np.ix_(rows, columns)], candidates, wanted, context)
        for target, source in zip(whole, made, strict=True):
            _place(target, source, rows, classes)
    return whole


def _learner(part: Part) -> Any:
    return part.model.estimator if isinstance(part.model, Wrapped) else part.model


def _needs_every_column(inner: Method) -> bool:
    """Combiners, and other people's estimators, may count on each column's position."""
    return inner.combines_members or (inner.made_from or ("",))[0] == "estimator"


def _routed_columns(columns: tuple[Column, ...], chosen: Sequence[Hashable]) -> tuple[Column, ...]:
    if not chosen:
        return columns
    return tuple(replace(c, carried=not (c.carried and c.name in chosen)) for c in columns)


def _reads_table(part: Any) -> bool:
    return mappings.is_function(part) or (mappings.is_learned(part) and encodes_for_itself(part))


def _rows(x: FloatArray, routed: tuple[Column, ...], needs_table: bool) -> Rows:
    if not needs_table:
        return Rows(x, None)
    visible = [j for j, column in enumerate(routed) if not column.carried]
    schema = Schema(tuple(routed[j] for j in visible))
    return Rows(x, decoded(schema, x[:, visible]))


def _fit_router(mapping: Any, training: Training) -> tuple[routing.Router, IntArray]:
    try:
        return routing.fit_router(mapping, training)
    except (KeyError, AttributeError) as error:
        if not isinstance(training.rows.given, pd.DataFrame):
            raise
        raise DataError(
            f"The mapping failed with {error!r} on the columns {listing(training.rows.given)}. To "
            "give it raw columns of the data, name them in mapping_columns."
        ) from error


def _warn_if_preprocessed(design: Design) -> None:
    """A threshold written for raw values would silently mean something else on scaled ones."""
    x = design.x[:, predictors_of(design)]
    x = x[:, [len(np.unique(values)) > 2 for values in x.T]]
    if not x.size:
        return
    centred, scaled = np.isclose(x.mean(axis=0), 0), np.isclose(x.std(axis=0, ddof=1), 1)
    ranged = (x.min(axis=0) == 0) & (x.max(axis=0) == 1)
    if centred.all() or scaled.all() or ranged.all():
        warn(
            "The mapping's function sees predictors that are centred or scaled. To give it the raw "
            "values, name its columns in mapping_columns."
        )


def _fit_subset(inner: Method, design: Design, candidate: Candidate, context: Context) -> Part:
    """Fit without the columns that are constant here, which many learners refuse."""
    columns = predictors_of(design)
    varies = (design.x[:, columns] != design.x[0, columns]).any(axis=0)
    if varies.any() and not _needs_every_column(inner):
        columns = columns[varies]
    part = _fit_part(inner, design, columns, candidate, context)
    # Some learners, such as k-NN, find that they have too few rows only when they predict.
    wanted = Wanted(True, context.class_probs)
    aside = context._replace(rng=context.rng.copy())
    values, probabilities = inner.predict(
        part.model, design.x[:1].take(columns, axis=1), [candidate], wanted, aside
    )[0]
    routing.refuse_unless_finite(probabilities if wanted.probabilities else values)
    return part


def _fit_part(
    inner: Method, design: Design, columns: IntArray, candidate: Candidate, context: Context
) -> Part:
    design, classes = only_columns(design, columns), np.arange(design.n_classes)
    if design.classes and not inner.takes_empty_classes:
        classes, y = np.unique(design.y, return_inverse=True)
        design = replace(design, y=y, classes=tuple(design.classes[k] for k in classes))
    return Part(inner.fit(design, dict(candidate), context), columns, classes)


def _blank(n_rows: int, n_classes: int, wanted: Wanted) -> Prediction:
    if not n_classes:
        return Prediction(np.zeros(n_rows))
    return Prediction(
        np.zeros(n_rows, np.int64) if wanted.values else None,
        np.zeros((n_rows, n_classes)) if wanted.probabilities else None,
    )


def _place(whole: Prediction, made: Prediction, rows: IntArray, classes: IntArray) -> None:
    """Write one subset's prediction, which knows only `classes`, into that of all rows."""
    if whole.values is not None:
        assert made.values is not None
        whole.values[rows] = class_codes(made.values, classes) if len(classes) else made.values
    if whole.probabilities is not None:
        whole.probabilities[np.ix_(rows, classes)] = made.probabilities
