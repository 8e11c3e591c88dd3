"""The strata within which caret samples: classes, or quantile bins of a numeric outcome."""

from itertools import pairwise

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.contrasts import level_text
from pyensemble.data.factors import collation_key
from pyensemble.data.outcome import Outcome


def strata(outcome: Outcome, n_breaks: int) -> dict[str, IntArray]:
    """Each stratum's rows under its label, in level order. Empty strata are left out."""
    if outcome.classes is None:
        breaks = np.unique(_quantiles(outcome.values, n_breaks))
        codes = np.maximum(np.searchsorted(breaks, outcome.values) - 1, 0)
        labels = _interval_labels(breaks)
    else:
        codes, labels = outcome.values, [level_text(level) for level in outcome.classes]
    order = np.argsort(codes, kind="stable")
    present, starts = np.unique(codes[order], return_index=True)
    rows = np.split(order, starts[1:])
    return {labels[code]: members for code, members in zip(present, rows, strict=True)}


def in_label_order(groups: dict[str, IntArray]) -> list[IntArray]:
    """`createFolds` visits strata in the order of their labels as text, not in level order."""
    return [groups[label] for label in sorted(groups, key=collation_key)]


def _quantiles(values: FloatArray, count: int) -> FloatArray:
    # np.quantile interpolates in another order, and one ulp can move a row to the next bin.
    ordered = np.sort(values)
    shares = np.append(np.arange(count - 1) * (1 / max(count - 1, 1)), 1.0)
    place = 1 + (len(ordered) - 1) * shares
    low, high = ordered[np.floor(place).astype(int) - 1], ordered[np.ceil(place).astype(int) - 1]
    weight = place - np.floor(place)
    return np.where(low == high, low, (1 - weight) * low + weight * high)


def _interval_labels(breaks: FloatArray) -> list[str]:
    """Labels as R's `cut` writes them: the fewest digits, from 3, that tell the breaks apart."""
    for digits in range(3, 13):
        text = [f"{value + 0.0:.{digits}g}" for value in breaks]
        if len(set(text)) == len(text):
            opened = [f"({low},{high}]" for low, high in pairwise(text)] or ["(all]"]
            return ["[" + opened[0][1:], *opened[1:]]
    return [f"Range_{i}" for i in range(1, len(breaks))]
