"""Upper bounds on the Gini scores of all a small node's columns, worked out 32 columns at a time.

A candidate that cannot reach the best score draws nothing, so skipping it changes nothing. Counting
the members above each cut takes quadratic time, but needs no order, branch or scattered access.

A cut scores the sum, over its two sides, of the squared class weights divided by the side's weight.
Here a cut is named by a member, as "just below s", so that it means something in every column and
one vector instruction can compare a member's keys with those of s in 32 columns.

Example. Members p, q and r are of class A, and s and t of class B, each with weight 1:

                 keys of p q r s t    above the cut "just below s"    score
    column 0             1 2 3 4 5    no A, 2 B                       3²/3 + 2²/2        = 5
    column 1             1 3 5 2 4    2 A, 2 B                        1²/1 + (2² + 2²)/4 = 3

The other cuts worth trying lie above s and on both sides of t. None does better, so `scores` is
[5, 3]. Once column 0 has been drawn and scanned, column 1 is passed over without being ordered.
The scores are only single precision, so they never choose a cut: a column that comes within
rounding of the best is scanned in R's arithmetic.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.forest.native import LANES, Positions, inlined_step, positions, runtime_int

# Measured: at this size, bounding a column costs as much as ordering and scanning it.
_BREAK_EVEN_SIZE = 200
_LIGHTEST_CLASS = 1e-6
_MOST_RANKS = 2**16 - 1  # One is kept for the cut below the lowest.


class Ceilings(NamedTuple):
    """What `fill_ceilings` needs, and its result.

    Attributes
    ----------
    most_members : the largest node for which bounds pay; 0 if they cannot be had.
    keys : ranks that ties share, as 16-bit numbers, with rows padded to whole blocks of lanes.
    members : for each, class by class, where its keys start, and its hits twice over.
    cuts : for each, where a member's keys start, and 1 if the cut lies below them, not above.
    classes : for each one present, the end of its members, its hits and its weight.
    scores : each column's best score, in single precision.
    """

    most_members: int
    keys: NDArray[np.int16]
    class_weights: FloatArray
    members: Positions
    cuts: Positions
    classes: NDArray[np.float32]
    scores: NDArray[np.float32]


def narrow_keys(ranks: Positions) -> NDArray[np.int16]:
    """`Ceilings.keys`, without rows if some column has too many distinct values."""
    n, p = len(ranks) if ranks.max() < _MOST_RANKS else 0, ranks.shape[1]
    width = -(-p // LANES) * LANES
    room = np.zeros(n * width + LANES, np.int16)
    # A block that straddles two cache lines takes twice as long to load.
    keys = room[-room.ctypes.data // 2 % LANES :][: n * width].reshape(n, width)
    keys[:, :p] = ranks[:n].astype(np.int32) - _MOST_RANKS // 2
    return keys


def new_ceilings(keys: NDArray[np.int16], class_weights: FloatArray, mtry: int) -> Ceilings:
    usable = 0 < keys.size < 2**32 and class_weights.min() > _LIGHTEST_CLASS
    most = _BREAK_EVEN_SIZE * mtry // keys.shape[1] if usable and mtry > 3 else 0
    room = positions(most + 1, 2), positions(most, 2), np.zeros((len(class_weights), 3), np.float32)
    return Ceilings(most, keys, class_weights, *room, np.zeros(keys.shape[1], np.float32))


@inlined_step
def fill_ceilings(
    ceilings: Ceilings, members: Positions, labels: Positions, weights: FloatArray
) -> float:
    """Fill `scores`, and return the factor that covers their rounding errors."""
    width, n_listed, n_classes = ceilings.scores.size, runtime_int(0), runtime_int(0)
    for k in range(ceilings.class_weights.size):
        hits, per_weight = 0, 1 / ceilings.class_weights[k]
        for i in range(members.size):
            own, at = int(weights[i] * per_weight + 0.5), np.uint64(n_listed)
            ceilings.members[at, 0], ceilings.members[at, 1] = members[i] * width, own * 0x10001
            n_listed, hits = n_listed + (labels[i] == k), hits + own * (labels[i] == k)
        ceilings.classes[n_classes, 0], ceilings.classes[n_classes, 1] = n_listed, hits
        ceilings.classes[n_classes, 2] = ceilings.class_weights[k]
        n_classes += hits > 0
    n_cuts = _list_cuts(ceilings, n_listed, n_classes)
    tables = ceilings.keys, ceilings.members, ceilings.cuts, ceilings.classes, ceilings.scores
    for block in range(width // LANES):
        _score_block(tables, block * LANES, n_cuts, n_classes)
    return float(1 + 1e-6 * (n_classes + 8))


@inlined_step
def _list_cuts(ceilings: Ceilings, n_members: int, n_classes: int) -> int:
    """The cuts above every member or, if fewer, those on both sides of all but the largest class's.

    The best cut never lies within a run of one class (Fayyad and Irani 1992).
    """
    start = passed_from = passed_to = 0
    for k in range(n_classes):
        end = int(ceilings.classes[k, 0])
        if 2 * (end - start) > n_members:
            passed_from, passed_to = start, end
        start = end
    n_cuts = 0
    for i in range(n_members):
        for below in range(0 if passed_from <= i < passed_to else 1 + (passed_to > 0)):
            ceilings.cuts[n_cuts, 0], ceilings.cuts[n_cuts, 1] = ceilings.members[i, 0], below
            n_cuts += 1
    return n_cuts


_SHORTS, _FLOATS = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(64)


class _BlockWriter:
    """Writes `_score_block` as vector instructions, which the compiler does not find by itself.

    The Sonar workflow of benchmarks/workflows takes 2.4 s of CPU with these, 2.9 s with the same
    bounds as plain loops (used up to a size of 50), and 3.4 s with `_BREAK_EVEN_SIZE = 0`. Those
    are medians of alternating runs on one AMD EPYC core with AVX-512, by `time.process_time`.
    """

    def __init__(self, builder: Any, tables: list[Any], first_column: Any) -> None:
        self.builder = builder
        keys, self.members, self.cuts, self.classes, scores = tables
        self.keys, self.scores = (builder.gep(table, [first_column]) for table in (keys, scores))

    def write(self, n_cuts: Any, n_classes: Any) -> None:
        # Most nodes hold two classes. Written out for those, the sums stay in registers.
        with self.builder.if_else(self.builder.icmp_signed("==", n_classes, _INDEX(2))) as branches:
            for branch, classes in zip(branches, (None, n_classes), strict=True):
                with branch:
                    self._try_cuts(n_cuts, classes)

    def _try_cuts(self, n_cuts: Any, n_classes: Any) -> None:
        builder, best = self.builder, self._variable(_FLOATS(None))
        with cgutils.for_range(builder, n_cuts) as cut:
            below = builder.trunc(self._cell(self.cuts, cut.index, 2, 1), ir.IntType(16))
            keys = builder.sub(self._keys_of(self.cuts, cut.index), self._spread(below))
            score = self._score(keys, n_classes)
            # Where a side is empty, the score is NaN and loses.
            wins = builder.fcmp_ordered(">", score, builder.load(best))
            builder.store(builder.select(wins, score, builder.load(best)), best)
        scores = builder.bitcast(self.scores, _FLOATS.as_pointer())
        builder.store(builder.load(best), scores, align=4)

    def _score(self, cut: Any, n_classes: Any) -> Any:
        builder, start = self.builder, self._variable(_INDEX(0))
        # Adding to minus zero, unlike zero, can be optimised away.
        sums = [self._variable(_FLOATS([-0.0] * LANES)) for _ in range(4)]
        if n_classes is None:
            self._add_class(cut, _INDEX(0), start, sums)
            self._add_class(cut, _INDEX(1), start, sums)
        else:
            with cgutils.for_range(builder, n_classes) as k:
                self._add_class(cut, k.index, start, sums)
        left, right, left_squares, right_squares = map(builder.load, sums)
        crossed = builder.fadd(builder.fmul(left_squares, right), builder.fmul(right_squares, left))
        return builder.fdiv(crossed, builder.fmul(left, right))

    def _add_class(self, cut: Any, k: Any, start: Any, sums: list[Any]) -> None:
        builder = self.builder
        end, hits, weight = (self._cell(self.classes, k, 3, j) for j in range(3))
        end = builder.fptosi(end, _INDEX)
        above = self._hits_above(cut, builder.load(start), end)
        builder.store(end, start)
        counts = builder.fsub(self._spread(hits), above), above
        totals = [builder.fmul(count, self._spread(weight)) for count in counts]
        squares = [builder.fmul(total, total) for total in totals]
        for variable, term in zip(sums, totals + squares, strict=True):
            builder.store(builder.fadd(builder.load(variable), term), variable)

    def _hits_above(self, cut: Any, start: Any, end: Any) -> Any:
        builder, count = self.builder, self._variable(_SHORTS(None))
        with cgutils.for_range(builder, end, start) as member:
            # Hits are stored twice in 32 bits, a width that can be spread straight from memory.
            pair = self._cell(self.members, member.index, 2, 1)
            hits = builder.bitcast(self._spread(pair, LANES // 2), _SHORTS)
            above = builder.sext(
                builder.icmp_signed(">", self._keys_of(self.members, member.index), cut), _SHORTS
            )
            builder.store(builder.add(builder.load(count), builder.and_(above, hits)), count)
        return builder.uitofp(builder.load(count), _FLOATS)

    def _keys_of(self, table: Any, row: Any) -> Any:
        start = self.builder.zext(self._cell(table, row, 2, 0), _INDEX)
        address = self.builder.gep(self.keys, [start])
        return self.builder.load(self.builder.bitcast(address, _SHORTS.as_pointer()), align=2)

    def _cell(self, table: Any, row: Any, width: int, column: int) -> Any:
        at = self.builder.add(self.builder.mul(row, _INDEX(width)), _INDEX(column))
        return self.builder.load(self.builder.gep(table, [at]))

    def _spread(self, value: Any, n_lanes: int = LANES) -> Any:
        empty = ir.VectorType(value.type, n_lanes)(None)
        single = self.builder.insert_element(empty, value, _INDEX(0))
        return self.builder.shuffle_vector(
            single, empty, ir.VectorType(ir.IntType(32), n_lanes)(None)
        )

    def _variable(self, value: Any) -> Any:
        return cgutils.alloca_once_value(self.builder, value)


@intrinsic
def _score_block(typing_context: Any, tables: Any, first: Any, n_cuts: Any, n_classes: Any) -> Any:
    """The best score, over the listed cuts, of `LANES` columns from `first` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
        data = [context.make_array(kind)(context, builder, array).data for kind, array in arrays]
        _BlockWriter(builder, data, values[1]).write(values[2], values[3])
        return context.get_dummy_value()

    return numba.void(tables, numba.int64, numba.int64, numba.int64), generate
