"""R's Mersenne Twister, as steps that other kernels can call.

A state is 625 unsigned 32-bit words, laid out like `.Random.seed[-1]`: the position, then the
624 words of Matsumoto and Nishimura's (1998) generator.
"""

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import kernel, step

State = NDArray[np.uint32]

WORDS = 624
_SHIFT = 397
_SCALE = 2.3283064365386963e-10
_IN_PLACE_OF_ZERO = 0.5 * 2.328306437080797e-10


@kernel
def fill_from_seed(state: State, seed: int) -> None:
    """Scramble a seed into a state as `set.seed` does."""
    for i in range(-50, WORDS + 1):
        seed = (69069 * seed + 1) & 0xFFFFFFFF
        if i > 0:
            state[i] = seed
    state[0] = WORDS


@step
def _twisted(high: int, low: int, far: int) -> int:
    mixed = (high & 0x80000000) | (low & 0x7FFFFFFF)
    return far ^ (mixed >> 1) ^ ((mixed & 1) * 0x9908B0DF)


@step
def refill(state: State) -> None:
    """Replace all 624 words and rewind the position."""
    for i in range(1, WORDS - _SHIFT + 1):
        state[i] = _twisted(state[i], state[i + 1], state[i + _SHIFT])
    for i in range(WORDS - _SHIFT + 1, WORDS):
        state[i] = _twisted(state[i], state[i + 1], state[i + _SHIFT - WORDS])
    state[WORDS] = _twisted(state[WORDS], state[1], state[_SHIFT])
    state[0] = 0


@step
def uniform(state: State) -> float:
    """The next draw from the open interval (0, 1)."""
    if state[0] >= WORDS:
        refill(state)
    state[0] += 1
    word = np.int64(state[state[0]])
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    word ^= word >> 18
    return float(word) * _SCALE if word else _IN_PLACE_OF_ZERO


@step
def skip(state: State, count: int) -> None:
    """Pass over draws whose values do not matter."""
    position = np.int64(state[0]) + count
    while position > WORDS:
        refill(state)
        position -= WORDS
    state[0] = position


@step
def index_below(state: State, n: int, rounding: bool) -> int:
    """A position in 0..n-1, drawn as `sample` draws it under either sample kind."""
    if rounding:
        return int(n * uniform(state))
    bits = 0
    while (1 << bits) < n:
        bits += 1
    while True:
        value = 0
        for _ in range(bits // 16 + 1):
            value = 65536 * value + int(65536 * uniform(state))
        value &= (1 << bits) - 1
        if value < n:
            return value


@kernel
def fill_uniform(state: State, out: FloatArray) -> None:
    for i in range(out.size):
        out[i] = uniform(state)


@kernel
def fill_positions(state: State, n: int, rounding: bool, pool: IntArray, out: IntArray) -> None:
    """Draw from `pool` (0..n-1, used up) without replacement, or with it if `pool` is empty."""
    for i in range(out.size):
        out[i] = drawn = index_below(state, n, rounding)
        if pool.size:
            n -= 1
            out[i] = pool[drawn]
            pool[drawn] = pool[n]
