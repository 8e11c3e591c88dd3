"""ranger's random numbers, and the rows that they choose for each tree.

Every tree owns a 64-bit Mersenne Twister (Nishimura 2000). The standard fixes its words, but not
how they become uniforms, integers and shuffles: these are as in R's builds for Linux.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import Positions, inlined_step, positions, runtime_int
from pyensemble.learners.in_place import in_place_kernel, in_place_step

Generator = NDArray[np.uint64]
"""The twister's words, and after them the position of the next one."""

_WORDS, _LAG = 312, 156
_SEEDING = np.uint64(6364136223846793005)
_TWIST = np.uint64(0xB5026F5AA96619E9)
_LOW_BITS = np.uint64(2**31 - 1)
_MASKS = np.uint64(0x5555555555555555), np.uint64(0x71D67FFFEDA60000), np.uint64(0xFFF7EEE000000000)
_BELOW_ONE = 1 - 2.0**-53


class Sampling(NamedTuple):
    """How many rows a tree gets, and their cumulative chances, which are empty if all are equal."""

    size: int
    replace: bool
    cumulative: FloatArray


class Bags(NamedTuple):
    """The rows of a batch of trees, a line for each tree.

    Attributes
    ----------
    drawn : the rows that it is grown on, in the order drawn.
    hits : by row, how often it was drawn.
    left_out, n_left_out : the other rows, and their number.
    """

    generators: Generator
    drawn: Positions
    hits: Positions
    left_out: Positions
    n_left_out: IntArray


def draw_bags(seed: int, trees: range, n_rows: int, sampling: Sampling) -> Bags:
    """The rows of these trees, counted from 0, and their generators as growth finds them."""
    n = len(trees)
    rows = positions(n, sampling.size), positions(n, n_rows), positions(n, n_rows)
    bags = Bags(np.empty((n, _WORDS + 1), np.uint64), *rows, np.zeros(n, np.int64))
    _fill_bags(bags, (np.array(trees) + 1) * seed % 2**32, sampling)
    return bags


def first_word(seed: int) -> int:
    """The first word of a generator with this seed."""
    return int(_first_word(np.empty(_WORDS + 1, np.uint64), seed))


@in_place_kernel
def _first_word(generator: Generator, seed: int) -> np.uint64:
    _restart(generator, seed)
    return _word(generator)


@in_place_kernel
def _fill_bags(bags: Bags, seeds: IntArray, sampling: Sampling) -> None:
    for tree in range(seeds.size):
        generator, drawn = bags.generators[tree], bags.drawn[tree]
        hits, left_out = bags.hits[tree], bags.left_out[tree]
        _restart(generator, seeds[tree])
        if sampling.replace or sampling.cumulative.size:
            _draw_rows(generator, sampling, drawn, hits)
            n_left_out = 0
            for row in range(hits.size):
                left_out[np.uint64(n_left_out)] = row
                n_left_out += hits[row] == 0
            bags.n_left_out[tree] = n_left_out
        else:
            _deal_rows(generator, drawn, hits, left_out)
            bags.n_left_out[tree] = hits.size - drawn.size
            _restart(generator, seeds[tree])  # ranger shuffles with a copy of the generator.


@inlined_step
def _draw_rows(generator: Generator, sampling: Sampling, drawn: Positions, hits: Positions) -> None:
    n_drawn = 0
    while n_drawn < drawn.size:
        if sampling.cumulative.size:
            row = _first_reaching(sampling.cumulative, draw_share(generator))
        else:
            row = draw_below(generator, hits.size)
        if sampling.replace or not hits[row]:
            drawn[n_drawn] = row
            hits[row] += 1
            n_drawn += 1


@inlined_step
def _first_reaching(ascending: FloatArray, value: float) -> int:
    low, size = 0, ascending.size
    while size > 1:
        half = size >> 1
        low += half if ascending[np.uint64(low + half - 1)] < value else 0
        size -= half
    return low


@inlined_step
def _deal_rows(generator: Generator, drawn: Positions, hits: Positions, rest: Positions) -> None:
    """Shuffle all rows, take the first ones, and leave the others at the front of `rest`."""
    for row in range(rest.size):
        rest[row] = row
    shuffle_rows(generator, rest)
    for i in range(drawn.size):
        drawn[i], hits[rest[i]] = rest[i], 1
    for i in range(drawn.size, rest.size):
        rest[i - drawn.size] = rest[i]


@in_place_step
def shuffle_rows(generator: Generator, rows: Positions) -> None:
    """Swap each position with one that is no later. One draw finds the partners of two."""
    if rows.size and rows.size % 2 == 0:
        other = draw_below(generator, runtime_int(2))
        rows[1], rows[other] = rows[other], rows[1]
    for i in range(2 - rows.size % 2, rows.size, 2):
        both = draw_below(generator, (i + 1) * (i + 2))
        first, second = both // (i + 2), both % (i + 2)
        rows[i], rows[first] = rows[first], rows[i]
        rows[i + 1], rows[second] = rows[second], rows[i + 1]


@inlined_step
def draw_share(generator: Generator) -> float:
    """A uniform number from 0 up to 1."""
    share = float(_word(generator)) * 2.0**-64
    return share if share < 1 else _BELOW_ONE


@in_place_step
def draw_below(generator: Generator, count: int) -> int:
    """A whole number from 0 to `count` - 1, by the method of Lemire (2019)."""
    span = np.uint64(count)
    while True:
        word = _word(generator)
        if word * span >= span or word * span >= (np.uint64(0) - span) % span:
            return int(_high_product(word, span))


@inlined_step
def peek_below(generator: Generator, count: int) -> int:
    """What `draw_below` would give, leaving the word to be drawn again."""
    number = draw_below(generator, count)
    generator[_WORDS] -= np.uint64(1)
    return number


@inlined_step
def skip_words(generator: Generator, count: int) -> None:
    at = np.int64(generator[_WORDS]) + count
    while at > _WORDS:
        _twist(generator)
        at -= _WORDS
    generator[_WORDS] = at


@in_place_step
def _restart(generator: Generator, seed: int) -> None:
    word = np.uint64(seed)
    for i in range(_WORDS):
        generator[i] = word
        word = _SEEDING * (word ^ (word >> np.uint64(62))) + np.uint64(i + 1)
    generator[_WORDS] = _WORDS


@inlined_step
def _word(generator: Generator) -> np.uint64:
    if generator[_WORDS] == np.uint64(_WORDS):
        _twist(generator)
    word = generator[generator[_WORDS]]
    generator[_WORDS] += np.uint64(1)
    word ^= (word >> np.uint64(29)) & _MASKS[0]
    word ^= (word << np.uint64(17)) & _MASKS[1]
    word ^= (word << np.uint64(37)) & _MASKS[2]
    return np.uint64(word ^ (word >> np.uint64(43)))


@in_place_step
def _twist(words: Generator) -> None:
    for i in range(_LAG):
        words[i] = words[i + _LAG] ^ _mixed(words[i], words[i + 1])
    for i in range(_LAG - 1):
        words[i + _LAG] = words[i] ^ _mixed(words[i + _LAG], words[i + _LAG + 1])
    words[_WORDS - 1] = words[_LAG - 1] ^ _mixed(words[_WORDS - 1], words[0])
    words[_WORDS] = 0


@inlined_step
def _mixed(word: np.uint64, following: np.uint64) -> np.uint64:
    joined = (word & ~_LOW_BITS) | (following & _LOW_BITS)
    return (joined >> np.uint64(1)) ^ (_TWIST * (joined & np.uint64(1)))


@intrinsic
def _high_product(typing_context: Any, first: Any, second: Any) -> Any:
    """The upper 64 bits of the product of two words."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return numba.int64(numba.uint64, numba.uint64), generate
