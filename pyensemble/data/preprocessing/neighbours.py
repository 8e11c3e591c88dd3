"""Nearest neighbours, with equally near points chosen as R's RANN package chooses them.

Ties are common in counts and ratings. RANN keeps whichever points its search meets first, in a
k-d tree split by the sliding midpoint rule (Maneewongvatana and Mount, 1999). Where a tie is
possible, distances are computed directly, and that tree is grown only along the branches that
settle it. SciPy's tree answers the other queries.
"""

from dataclasses import dataclass, field

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray

_DISTANCES_AT_ONCE = 2_000_000
# With fewer queries a tree costs more to build than it saves; with more columns it prunes little.
_FEWEST_QUERIES, _MOST_COLUMNS = 32, 12
# Far more than the rounding by which two ways of summing a distance can differ.
_CLEARLY_FURTHER = 1 + 1e-9


@dataclass
class _Cell:
    """A box and the points in it; `halves` is filled when a search first needs them."""

    members: IntArray
    low: FloatArray
    high: FloatArray
    axis: int = 0
    cut: float = 0.0
    halves: list["_Cell"] = field(default_factory=list)


def nearest(points: FloatArray, queries: FloatArray, k: int, payload: FloatArray) -> IntArray:
    """For each query, its `k` nearest points, nearest first.

    A tie is not worth settling if the tied points have the same row in `payload`.
    """
    from scipy.spatial import KDTree

    suits_tree = len(queries) >= _FEWEST_QUERIES and points.shape[1] <= _MOST_COLUMNS
    if not (suits_tree and np.isfinite(points).all() and np.isfinite(queries).all()):
        return _by_all_distances(points, queries, k, payload)
    lengths, closest = KDTree(points, balanced_tree=False).query(queries, k + 1)
    found: IntArray = closest[:, :k].astype(np.int64)
    unclear = (lengths[:, 1:] <= lengths[:, :-1] * _CLEARLY_FURTHER).any(axis=1)
    unclear |= np.isinf(lengths[:, -1])
    if unclear.any():
        found[unclear] = _by_all_distances(points, queries[unclear], k, payload)
    return found


def _by_all_distances(
    points: FloatArray, queries: FloatArray, k: int, payload: FloatArray
) -> IntArray:
    from scipy.spatial.distance import cdist

    root = _Cell(np.arange(len(points)), points.min(axis=0), points.max(axis=0))
    found = np.empty((len(queries), k), dtype=np.int64)
    batch = max(1, _DISTANCES_AT_ONCE // len(points))
    for start in range(0, len(queries), batch):
        distances = cdist(queries[start : start + batch], points, "sqeuclidean")
        closest = np.argpartition(distances, k - 1, axis=1)[:, :k]
        lengths = np.take_along_axis(distances, closest, axis=1)
        found[start : start + batch] = np.take_along_axis(closest, lengths.argsort(axis=1), axis=1)
        reach = lengths.max(axis=1, keepdims=True)
        for i in np.flatnonzero((distances <= reach).sum(axis=1) > k):
            tied = distances[i] == reach[i]
            if np.ptp(payload[tied], axis=0).any():
                certain = int(np.sum(lengths[i] < reach[i]))
                query = queries[start + i]
                found[start + i, certain:] = _first_met(root, points, query, tied, k - certain)
    return found


def _first_met(
    root: _Cell, points: FloatArray, query: FloatArray, tied: BoolArray, count: int
) -> list[int]:
    """The first `count` tied points in a search that enters the query's side of each cut first."""
    met: list[int] = []
    waiting = [root]
    while len(met) < count:
        cell = waiting.pop()
        inside = cell.members[tied[cell.members]]
        if len(met) + len(inside) <= count:
            met += inside.tolist()
            continue
        if not cell.halves:
            _split(cell, points)
        waiting += cell.halves[::-1] if query[cell.axis] < cell.cut else cell.halves
    return met


def _split(cell: _Cell, points: FloatArray) -> None:
    """Halve the longest side (of several, the one where the points spread most)."""
    inside, sides = points[cell.members], cell.high - cell.low
    longest = sides >= (1 - 0.001) * sides.max()
    cell.axis = int(np.argmax(np.where(longest, np.ptp(inside, axis=0), -1)))
    along = inside[:, cell.axis]
    middle = (cell.low[cell.axis] + cell.high[cell.axis]) / 2
    cell.cut = float(min(max(middle, along.min()), along.max()))
    order = _swapped_to_front(along < cell.cut)
    n_below, n_up_to = int(np.sum(along < cell.cut)), int(np.sum(along <= cell.cut))
    order[n_below:] = order[n_below:][_swapped_to_front(along[order[n_below:]] == cell.cut)]
    # A cut that had to slide takes off one point. Otherwise points on it even out the halves.
    if middle == cell.cut:
        n_low = min(max(len(along) // 2, n_below), n_up_to)
    else:
        n_low = 1 if middle < cell.cut else len(along) - 1
    members, top, bottom = cell.members[order], cell.high.copy(), cell.low.copy()
    top[cell.axis] = bottom[cell.axis] = cell.cut
    cell.halves = [_Cell(members[:n_low], cell.low, top), _Cell(members[n_low:], bottom, cell.high)]


def _swapped_to_front(chosen: BoolArray) -> IntArray:
    """The order that Hoare's partition leaves: misplaced items swap from the outside in."""
    order, count = np.arange(len(chosen)), int(chosen.sum())
    early, late = np.flatnonzero(~chosen[:count]), count + np.flatnonzero(chosen[count:])[::-1]
    order[early], order[late] = late, early
    return order
