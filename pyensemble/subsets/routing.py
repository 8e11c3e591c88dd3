"""Which subset each row belongs to, and what stands in where a subset has no model.

The scikit-learn estimators and `pe.mapped` share everything here.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice, whole_number
from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import DataError, FitError, listing, warn
from pyensemble.data.design import Design
from pyensemble.model.tables import with_plain_names
from pyensemble.subsets.keys import Key, Training, fit_key, positions_in
from pyensemble.subsets.mappings import parts_of
from pyensemble.subsets.tables import Rows

NO_SUBSET = -1
TOO_SMALL = "fewer rows than min_samples"


@dataclass(frozen=True)
class Router:
    """A fitted mapping.

    Attributes
    ----------
    keys : the simple mappings whose combinations are the subsets.
    combinations : after each key, the sorted codes of the combinations that training had so far.
        Numbering them afresh at each step keeps the codes small however many keys there are.
    """

    keys: tuple[Key, ...]
    combinations: tuple[IntArray, ...]

    def route(self, rows: Rows) -> IntArray:
        """Each row's subset, or NO_SUBSET if its key is missing or was not seen in training."""
        subset = np.zeros(len(rows.x), dtype=np.int64)
        for key, known in zip(self.keys, self.combinations, strict=True):
            subset = positions_in(known, _combined(subset, key, key.codes(rows)))
        return subset

    def describe(self, subset: int) -> tuple[Hashable, str]:
        """A subset's label and rule."""
        labels, rules = [], []
        for key, known in zip(self.keys[::-1], self.combinations[::-1], strict=True):
            subset, code = divmod(int(known[subset]), len(key.labels))
            labels.append(key.labels[code])
            rules.append(key.rule(code))
        if not labels:
            return "all", "all rows"
        return labels[0] if len(labels) == 1 else tuple(labels[::-1]), " and ".join(rules[::-1])


class Subset(NamedTuple):
    """One subset of the training rows, and who predicts for it.

    That is `model` if there is one; else the class at position `only_class` if there is one; else
    the model of all rows, for the given `reason`.
    """

    label: Hashable
    rule: str
    size: int
    model: Any = None
    only_class: int | None = None
    reason: str = ""


class Fallback(NamedTuple):
    """When a subset gets no model, and whether the model of all rows may then stand in."""

    allowed: bool
    min_samples: int


def fallback_rules(fallback: Any, min_samples: Any) -> Fallback:
    allowed = choice("fallback", fallback, ("global", "raise")) == "global"
    return Fallback(allowed, whole_number("min_samples", min_samples))


def fit_router(mapping: Any, training: Training) -> tuple[Router, IntArray]:
    """A fitted mapping, and the subset of each of its training rows."""
    keys, combinations = [], []
    subset = np.zeros(len(training.design.y), dtype=np.int64)
    for part in parts_of(mapping):
        key, codes = fit_key(part, training)
        combined = _combined(subset, key, codes)
        known = np.unique(combined[combined >= 0])
        subset = positions_in(known, combined)
        keys.append(key)
        combinations.append(known)
    return Router(tuple(keys), tuple(combinations)), subset


def grouped(codes: IntArray) -> Iterator[tuple[int, IntArray]]:
    """Each code with its rows, from one sort instead of one scan per code."""
    if len(codes):
        order = np.argsort(codes, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            yield int(codes[rows[0]]), rows


def plan_subsets(
    router: Router, codes: IntArray, design: Design, fallback: Fallback
) -> tuple[list[Subset], dict[int, IntArray]]:
    """Every subset, as yet without a model, and the rows of those that should get one."""
    subsets, to_fit = [], {}
    for code, rows in grouped(codes):
        if code == NO_SUBSET:
            if not fallback.allowed:
                raise DataError(
                    f"The mapping's key is missing in {len(rows)} training row(s). Drop them, or "
                    'pass fallback="global".'
                )
            continue
        subset = Subset(*router.describe(code), len(rows))
        if _effective_size(design, rows) < fallback.min_samples:
            subset = subset._replace(reason=TOO_SMALL)
        elif design.classes is not None and np.ptp(design.y[rows]) == 0:
            subset = subset._replace(only_class=int(design.y[rows[0]]))
        else:
            to_fit[code] = rows
        subsets.append(subset)
    return subsets, to_fit


def attempt(fit: Callable[[], Any]) -> tuple[Any, str]:
    """The model, or None and the reason if a learner refuses a subset's rows."""
    try:
        return fit(), ""
    except (ValueError, ArithmeticError, IndexError, FitError) as error:
        if isinstance(error, TypeError):  # scikit-learn's error for a bad parameter
            raise
        return None, f"{type(error).__name__}: {' '.join(str(error).split())}"


def refuse_unless_finite(predictions: Any) -> None:
    if not np.isfinite(predictions).all():
        raise FitError("its predictions are not finite")


def report_fallbacks(subsets: Sequence[Subset], n_rows: int, fallback: Fallback) -> None:
    """Raise if no subset may fall back; otherwise warn of what the user cannot have meant."""
    without = [subset for subset in subsets if subset.reason]
    if without and not fallback.allowed:
        raise FitError(f'{_without_model(without)} Merge small subsets, or pass fallback="global".')
    failed = [subset for subset in without if subset.reason != TOO_SMALL]
    if failed:
        warn(f"{_without_model(failed)} The model of all rows stands in.")
    elif 2 * sum(subset.size for subset in subsets if not subset.reason) < n_rows:
        warn(
            "Most rows fall back to the model of all rows, because their key is missing or their "
            "subset has fewer rows than min_samples. For a continuous column, use pe.ColumnBins."
        )


def stand_ins_merged(subsets: Sequence[Subset], codes: IntArray) -> IntArray:
    """`codes` with NO_SUBSET for every row that the model of all rows predicts."""
    present, inverse = np.unique(codes, return_inverse=True)
    own = [code >= 0 and not subsets[code].reason for code in present.tolist()]
    merged: IntArray = np.where(own, present, NO_SUBSET)[inverse]
    return merged


def report_strays(codes: IntArray, keys: Callable[[IntArray], str], allowed: bool) -> None:
    """Warn of, or refuse, new rows without a subset. `keys` words those rows' key values."""
    strays = np.flatnonzero(codes == NO_SUBSET)
    if not len(strays):
        return
    problem = f"{len(strays)} row(s) have a key that is missing or new{keys(strays)}."
    if not allowed:
        raise DataError(f'{problem} Drop or recode them, or fit with fallback="global".')
    warn(f"{problem} The model of all rows predicts them.")


def summary_table(subsets: Sequence[Subset], learners: Sequence[str]) -> pd.DataFrame:
    """A row per subset; `learners` names the learner that would serve each."""
    names = [
        name if subset.only_class is None else "constant"
        for subset, name in zip(subsets, learners, strict=True)
    ]
    table = pd.DataFrame(
        {
            "rule": [subset.rule for subset in subsets],
            "size": np.array([subset.size for subset in subsets], dtype=np.int64),
            "learner": names,
            "fell_back": np.array([bool(subset.reason) for subset in subsets], dtype=bool),
            "reason": [subset.reason for subset in subsets],
        },
        index=pd.Index([subset.label for subset in subsets], name="subset", tupleize_cols=False),
    )
    return with_plain_names(table)


def _combined(subset: IntArray, key: Key, codes: IntArray) -> IntArray:
    return np.where((subset < 0) | (codes < 0), NO_SUBSET, subset * len(key.labels) + codes)


def _effective_size(design: Design, rows: IntArray) -> float:
    """A row of weight 3 counts as 3 rows; a light row still counts as one, and weight 0 as none."""
    if design.weights is None:
        return len(rows)
    weights = design.weights[rows]
    return float(np.maximum(weights[weights > 0], 1).sum())


def _without_model(subsets: Sequence[Subset]) -> str:
    first = subsets[0]
    return (
        f"No model could be fitted to subset(s) {listing([s.label for s in subsets], 5)}. Where "
        f"{first.rule}, there are {first.size} row(s): {first.reason.rstrip('.')}."
    )
