"""The user's outcome, predictors, weights and ids, read once."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Design
from pyensemble.data.outcome import per_row, read_outcome, read_weights
from pyensemble.data.schema import Schema, as_frame
from pyensemble.learners.families import Family, parse_family


class Inputs(NamedTuple):
    """`design.y` holds numbers under every family. `ids` are numbered in order of appearance."""

    design: Design
    family: Family
    ids: IntArray | None
    rows: pd.Index
    new_x: FloatArray
    new_rows: pd.Index


def read_inputs(y: Any, x: Any, new_x: Any, family: Any, ids: Any, weights: Any) -> Inputs:
    frame, indexed = as_frame(x, "x"), isinstance(x, pd.DataFrame | pd.Series)
    if isinstance(x, pd.Series) and not isinstance(y, pd.Series) and np.ndim(y) == 2:
        raise DataError("The outcome comes first, as in R: super_learner(y, x, ...).")
    if 0 in frame.shape:
        raise DataError(f"x needs rows and columns, but has the shape {frame.shape}.")
    parsed = parse_family(family)
    outcome = numeric_outcome(per_row(y, frame.index, "y", indexed), parsed)
    schema = Schema.infer(frame)
    if weights is not None:
        weights = read_weights(per_row(weights, frame.index, "obs_weights", indexed))
    if ids is not None:
        ids = pd.factorize(per_row(ids, frame.index, "id", indexed))[0].astype(np.int64)
        if (ids < 0).any():
            raise DataError(f"id has {(ids < 0).sum()} missing values. Give every row an id.")
    design = Design(complete_rows(schema, frame, "x"), schema.columns, outcome, None, weights)
    if new_x is None:
        return Inputs(design, parsed, ids, frame.index, design.x, frame.index)
    new = complete_rows(schema, new_x, "new_x")
    return Inputs(design, parsed, ids, frame.index, new, as_frame(new_x, "new_x").index)


def numeric_outcome(y: pd.Series, family: Family) -> FloatArray:
    """Numbers, with True as 1. Labels are refused, since nothing says which one to predict."""
    if y.isna().any():
        raise DataError(f"y has {y.isna().sum()} missing values. Drop those rows.")
    values, labels = read_outcome(y.astype(float) if y.dtype.kind == "b" else y)
    if labels is not None:
        raise DataError(
            f"y must be numbers, but holds the labels {listing(labels)}. To predict the chance of "
            f'one of them, pass y == {labels[-1]!r} and family="binomial".'
        )
    if family.kind == "binomial" and (values.min() < 0 or values.max() > 1):
        raise DataError(
            f"The binomial family needs y from 0 to 1, but it runs from {values.min():g} to "
            f"{values.max():g}. Recode it, as in y == {values.max():g}."
        )
    return np.asarray(values, dtype=np.float64)


def complete_rows(schema: Schema, table: Any, what: str) -> FloatArray:
    x = schema.encode(table, what)
    gaps: list[Hashable] = [schema.names[j] for j in np.flatnonzero(np.isnan(x).any(axis=0))]
    if gaps:
        raise DataError(
            f"{what} has missing values in {listing(gaps)}, which SuperLearner does not take. Fill "
            'them in, as pe.pre_process(x, "medianImpute") does, or drop those rows.'
        )
    return x


def is_binary(y: FloatArray) -> bool:
    return bool(((y == 0) | (y == 1)).all())
