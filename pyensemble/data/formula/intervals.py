"""The intervals of R's `cut`."""

from itertools import pairwise
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError


def edges(x: FloatArray, breaks: tuple[Any, ...]) -> list[float]:
    """The given breaks in order, or for a count, even ones that reach just past the data."""
    numeric = all(isinstance(edge, float) and edge == edge for edge in breaks)
    if numeric and len(set(breaks)) == len(breaks) > 1:
        return sorted(breaks)
    if not (numeric and len(breaks) == 1 and 2 <= breaks[0] <= 10_000):
        raise ArgumentError("breaks must be distinct numbers, or a count from 2 to 10,000.")
    low, high = np.nanmin(x, initial=np.inf), np.nanmax(x, initial=-np.inf)
    if not 0 < high - low < np.inf:
        raise DataError("it needs at least two different values, all finite.")
    margin = (high - low) / 1000
    return [low - margin, *np.linspace(low, high, int(breaks[0]) + 1)[1:-1], high + margin]


def labels(breaks: FloatArray, closed_right: bool, closed_ends: bool) -> tuple[str, ...]:
    """Names such as "(0,1]", with the fewest digits that tell the breaks apart."""
    for digits in range(3, 18):
        shown = [f"{edge + 0.0:.{digits}g}".replace("inf", "Inf") for edge in breaks]
        if len(set(shown)) == len(shown):
            break
    if shown[-1] == "Inf":
        shown[-1] = " Inf"
    names = [f"({a},{b}]" if closed_right else f"[{a},{b})" for a, b in pairwise(shown)]
    if closed_ends and closed_right:
        names[0] = "[" + names[0][1:]
    elif closed_ends:
        names[-1] = names[-1][:-1] + "]"
    return tuple(names)
