"""Upper bounds on the Gini scores of all a small node's columns, worked out 32 columns at a time.

A candidate that cannot reach the best score draws nothing, so skipping it changes nothing. Counting
the members above each cut takes quadratic time, but needs no order, branch or scattered access.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from pyensemble.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import LANES, Positions, step

# Measured: at this size, bounding a column costs as much as ordering and scanning it.
_BREAK_EVEN_SIZE = 200
_LIGHTEST_CLASS = 1e-6
_MOST_RANKS = 2**16


class Ceilings(NamedTuple):
    """What `fill_ceilings` needs, and its result.

    Attributes
    ----------
    most_members : the largest node for which bounds pay; 0 if they cannot be had.
    keys : ranks that ties share, as 16-bit numbers, with rows padded to whole blocks of lanes.
    members : for each, class by class, where its keys start, and its hits twice over.
    classes : for each one present, the end of its members, its hits and its weight.
    scores : each column's best score, in single precision.
    """

    most_members: int
    keys: NDArray[np.int16]
    class_weights: FloatArray
    members: IntArray
    classes: FloatArray
    scores: NDArray[np.float32]


def narrow_keys(ranks: Positions) -> NDArray[np.int16]:
    """`Ceilings.keys`, without rows if some column has too many distinct values."""
    n, p = ranks.shape
    keys = np.zeros((n if ranks.max() < _MOST_RANKS else 0, -(-p // LANES) * LANES), np.int16)
    keys[:, :p] = ranks[: len(keys)].astype(np.int32) - _MOST_RANKS // 2
    return keys


def new_ceilings(keys: NDArray[np.int16], class_weights: FloatArray, mtry: int) -> Ceilings:
    usable = len(keys) and class_weights.min() > _LIGHTEST_CLASS
    most = _BREAK_EVEN_SIZE * mtry // keys.shape[1] if usable and mtry > 3 else 0
    room = np.zeros((most, 2), np.int64), np.zeros((len(class_weights), 3))
    return Ceilings(most, keys, class_weights, *room, np.zeros(keys.shape[1], np.float32))


@step
def fill_ceilings(
    ceilings: Ceilings, members: Positions, labels: Positions, weights: FloatArray
) -> float:
    """Fill `scores`, and return the factor that covers their rounding errors."""
    width, n_listed, n_classes = ceilings.scores.size, np.int64(0), np.int64(0)
    for k in range(ceilings.class_weights.size):
        hits = 0
        for i in range(members.size):
            if labels[i] == k:
                own = int(weights[i] / ceilings.class_weights[k] + 0.5)
                ceilings.members[n_listed, 0] = members[i] * width
                ceilings.members[n_listed, 1] = own * 0x10001
                n_listed, hits = n_listed + 1, hits + own
        ceilings.classes[n_classes, 0], ceilings.classes[n_classes, 1] = n_listed, hits
        ceilings.classes[n_classes, 2] = ceilings.class_weights[k]
        n_classes += hits > 0
    tables = ceilings.keys, ceilings.members, ceilings.classes, ceilings.scores
    for block in range(width // LANES):
        _score_block(tables, block * LANES, n_listed, n_classes)
    return float(1 + 1e-6 * (n_classes + 8))


_SHORTS, _FLOATS = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(64)


class _BlockWriter:
    """Writes `_score_block` as vector instructions, which the compiler does not find by itself."""

    def __init__(self, builder: Any, tables: list[Any], first_column: Any) -> None:
        self.builder = builder
        keys, self.members, self.classes, scores = tables
        self.keys, self.scores = (builder.gep(table, [first_column]) for table in (keys, scores))

    def write(self, n_members: Any, n_classes: Any) -> None:
        builder = self.builder
        best = self._variable(_FLOATS(None))
        with cgutils.for_range(builder, n_members) as cut:
            score = self._score(self._keys_of(cut.index), n_classes)
            # Where nothing lies to the right, the score is NaN and loses.
            wins = builder.fcmp_ordered(">", score, builder.load(best))
            builder.store(builder.select(wins, score, builder.load(best)), best)
        scores = builder.bitcast(self.scores, _FLOATS.as_pointer())
        builder.store(builder.load(best), scores, align=4)

    def _score(self, cut: Any, n_classes: Any) -> Any:
        builder, start = self.builder, self._variable(_INDEX(0))
        sides = [[self._variable(_FLOATS(None)) for _ in ("weight", "squares")] for _ in "LR"]
        with cgutils.for_range(builder, n_classes) as k:
            end, hits, weight = (self._cell(self.classes, k.index, 3, j) for j in range(3))
            end = builder.fptosi(end, _INDEX)
            hits, weight = (
                self._spread(builder.fptrunc(v, ir.FloatType())) for v in (hits, weight)
            )
            right = self._hits_above(cut, builder.load(start), end)
            builder.store(end, start)
            for count, side in zip((builder.fsub(hits, right), right), sides, strict=True):
                total = builder.fmul(count, weight)
                for variable, term in zip(side, (total, builder.fmul(total, total)), strict=True):
                    builder.store(builder.fadd(builder.load(variable), term), variable)
        (left, left_squares), (right, right_squares) = (map(builder.load, side) for side in sides)
        crossed = builder.fadd(builder.fmul(left_squares, right), builder.fmul(right_squares, left))
        return builder.fdiv(crossed, builder.fmul(left, right))

    def _hits_above(self, cut: Any, start: Any, end: Any) -> Any:
        builder, count = self.builder, self._variable(_SHORTS(None))
        with cgutils.for_range(builder, end, start) as member:
            # Hits are stored twice in 32 bits, a width that can be spread straight from memory.
            pair = builder.trunc(self._cell(self.members, member.index, 2, 1), ir.IntType(32))
            hits = builder.bitcast(self._spread(pair, LANES // 2), _SHORTS)
            above = builder.sext(
                builder.icmp_signed(">", self._keys_of(member.index), cut), _SHORTS
            )
            builder.store(builder.add(builder.load(count), builder.and_(above, hits)), count)
        return builder.uitofp(builder.load(count), _FLOATS)

    def _keys_of(self, member: Any) -> Any:
        address = self.builder.gep(self.keys, [self._cell(self.members, member, 2, 0)])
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
def _score_block(
    typing_context: Any, tables: Any, first: Any, n_members: Any, n_classes: Any
) -> Any:
    """The best score, over a cut at each member, of `LANES` columns from `first` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
        data = [context.make_array(kind)(context, builder, array).data for kind, array in arrays]
        _BlockWriter(builder, data, values[1]).write(values[2], values[3])
        return context.get_dummy_value()

    return numba.void(tables, numba.int64, numba.int64, numba.int64), generate
