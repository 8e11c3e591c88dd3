"""A model's training rows, pieced together from wherever R left traces of them."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import PyensembleError, collected_warnings
from pyensemble.data.contrasts import level_text
from pyensemble.data.dataset import Dataset
from pyensemble.data.features import Features
from pyensemble.data.formula import parse_formula
from pyensemble.data.outcome import Outcome
from r_compat.importing.inputs import plain_frame
from r_compat.importing.language import code, leaves
from r_compat.importing.methods.record import Kept
from r_compat.importing.parts import class_positions, table_columns
from r_compat.importing.recipe_steps import changes_outcome, changes_training_rows, recipe_outcome
from r_compat.importing.refusals import require_within
from r_compat.importing.score_tables import HeldOutTable
from r_compat.rds.values import RValue, integers

MOST_ROWS = 50_000_000


def pieced_dataset(
    model: RValue,
    features: Features,
    classes: tuple[Hashable, ...] | None,
    held: HeldOutTable | None,
    kept: Kept,
) -> tuple[Dataset, bool]:
    """The rows of a `train` object, and whether their number is known for certain."""
    frame, control, terms = _kept_frame(model), model["control"], model["terms"]
    count = kept.n_rows or (None if kept.y is None else len(kept.y))
    # Under sampling, the learner saw other rows than the resamples count.
    is_sampled = saw_other_rows(model)
    if is_sampled or count is None:
        count = None if frame is None else len(frame)
    named = [rows.integers() for rows in (*control["index"], *control["indexOut"])]
    highest = [int(rows.max(initial=0)) for rows in (*named, *([held.rows + 1] if held else []))]
    n_rows = int(max([count or 0, *highest]))
    require_within(n_rows, MOST_ROWS, "number of rows")
    y, weights, x = np.full(n_rows, np.nan), None, None
    if not is_sampled and kept.y is not None and len(kept.y) == n_rows:
        y[:] = kept.y
    name = outcome_name(terms) or recipe_outcome(model["recipe"])
    if frame is not None and len(frame) == n_rows:
        x = encoded(frame, features)
        frame = frame.rename(columns={name: ".outcome"}) if model["recipe"] else frame
        outcome = _outcome(frame, terms, classes)
        if outcome is not None and not changes_outcome(model["recipe"]):
            y[:] = outcome
    if held:
        y[held.rows] = held.observed
        if held.weights is not None:
            weights = np.full(n_rows, np.nan)
            weights[held.rows] = held.weights
    rows = Dataset(
        pd.RangeIndex(n_rows), as_outcome(y, classes), features.schema, x, weights, None, name
    )
    return rows, count is not None


def saw_other_rows(model: RValue) -> bool:
    """Whether the learner was fitted to rows that new ones would not become, as under SMOTE."""
    return bool(model["control"]["sampling"]) or changes_training_rows(model["recipe"])


def as_outcome(y: FloatArray, classes: tuple[Hashable, ...] | None) -> Outcome:
    if not classes:
        return Outcome(y, None)
    require_within(integers(y), len(classes), "outcome", -1)
    return Outcome(integers(y), classes)


def outcome_name(terms: RValue) -> str | None:
    return code(terms[1]).strip("`") if len(terms) == 3 else None


def encoded(frame: pd.DataFrame, features: Features) -> FloatArray | None:
    try:
        return features.schema.encode(frame, "The training data")
    except PyensembleError:  # Some of R's trees take infinite values, which we cannot keep.
        return None


def _kept_frame(model: RValue) -> pd.DataFrame | None:
    frame = plain_frame(table_columns(model["trainingData"]))
    if frame.empty:
        return None
    dropped = model["na.action"].integers() - 1
    return frame.iloc[np.setdiff1d(np.arange(len(frame)), dropped)].reset_index(drop=True)


def _outcome(
    frame: pd.DataFrame, terms: RValue, classes: tuple[Hashable, ...] | None
) -> FloatArray | None:
    """The outcome as the learner saw it. caret keeps its column, renamed, before any formula."""
    y = frame.get(".outcome")
    if terms:
        names = {part.data for part in leaves(terms[1]) if part.kind == "symbol"}
        if len(names) == 1 and y is not None:
            frame = frame.assign(**dict.fromkeys(names, y))
        try:
            with collected_warnings():
                formula = parse_formula(f"{code(terms[1])} ~ .", list(frame.columns))
                y = formula.response(frame)
        except PyensembleError:
            return None
    if y is None:
        return None
    if classes:
        return class_positions([level_text(label) for label in y], classes)
    return y.to_numpy(np.float64, na_value=np.nan)
