"""A stream of R's random numbers."""

import secrets
from statistics import NormalDist
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from pyensemble.core.arguments import choice, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError
from pyensemble.rng import twister

LARGEST_INTEGER = 2**31 - 1

# Above this population R draws with replacement and discards repeats.
_LARGEST_POOL = 10_000_000
_NORMAL_RESOLUTION = 2**27

# By stream: its state when the unsaved draws began, and where they have got to. Held here, since
# it is no part of a stream that is saved or copied.
_unsaved: "WeakKeyDictionary[RandomStream, tuple[twister.State, RandomStream]]" = (
    WeakKeyDictionary()
)


class RandomStream:
    """R's default generator, with a state of its own.

    Pass one as `rng=` or `random_state=` to leave the global stream alone.

    Parameters
    ----------
    seed : int, optional
        As in `set.seed`. Without it, the operating system supplies one.
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" is how R sampled before version 3.6.

    Examples
    --------
    >>> pe.RandomStream(1).runif(2).round(7)
    array([0.2655087, 0.3721239])
    """

    def __init__(self, seed: int | None = None, *, sample_kind: str = "Rejection") -> None:
        self.sample_kind = choice("sample_kind", sample_kind, ("Rejection", "Rounding"))
        self.state: twister.State = np.empty(twister.WORDS + 1, dtype=np.uint32)
        self.reseed(secrets.randbelow(LARGEST_INTEGER) if seed is None else seed)

    @property
    def rounding(self) -> bool:
        return self.sample_kind == "Rounding"

    def reseed(self, seed: int) -> None:
        """Restart in place, keeping the sample kind."""
        self.seed = whole_number("seed", seed, -LARGEST_INTEGER, LARGEST_INTEGER)
        twister.fill_from_seed(self.state, self.seed)
        _unsaved.pop(self, None)

    def spawn(self, seed: int) -> Self:
        """A separate stream of the same sample kind."""
        return type(self)(seed, sample_kind=self.sample_kind)

    def copy(self) -> Self:
        """A separate stream that will draw what this one would."""
        twin = self.spawn(self.seed)
        twin.state[:] = self.state
        return twin

    def unsaved(self) -> "RandomStream":
        """The stream of R code that draws, but never saves the generator's new state.

        Such draws continue from one another, until this stream is next moved or seeded.
        """
        start, twin = _unsaved.get(self, (None, self))
        if start is None or not np.array_equal(start, self.state):
            start, twin = _unsaved[self] = self.state.copy(), self.copy()
        return twin

    def runif(self, n: int, min: float = 0.0, max: float = 1.0) -> FloatArray:
        """R's `runif`."""
        draws = np.zeros(whole_number("n", n, 0))
        if not min <= max:
            raise ArgumentError(f"min ({min}) must not exceed max ({max}).")
        if min < max:
            twister.fill_uniform(self.state, draws)
        return min + (max - min) * draws

    def rnorm(self, n: int, mean: float = 0.0, sd: float = 1.0) -> FloatArray:
        """R's `rnorm`: inversion of a uniform that is refined by a second draw."""
        n = whole_number("n", n, 0)
        if not sd >= 0:
            raise ArgumentError(f"sd must not be negative, but is {sd}.")
        if sd == 0:
            return np.full(n, float(mean))
        coarse, fine = self.runif(2 * n).reshape(n, 2).T
        shares = (np.floor(_NORMAL_RESOLUTION * coarse) + fine) / _NORMAL_RESOLUTION
        # The standard library uses Wichura's AS 241, as R does; SciPy differs in the last bits.
        return mean + sd * np.fromiter(map(NormalDist().inv_cdf, shares.tolist()), float, n)

    def positions(self, n: int, size: int | None = None, replace: bool = False) -> IntArray:
        """R's `sample.int(n, size, replace) - 1`."""
        n = whole_number("The population size", n, 0, LARGEST_INTEGER)
        size = n if size is None else whole_number("size", size, 0)
        if size > n and not (replace and n):
            raise ArgumentError(
                f"Cannot take {size} values out of {n}. Lower size, or pass replace=True."
            )
        if not replace and n > _LARGEST_POOL and size <= n / 2:
            return self._distinct_positions(n, size)
        out = np.empty(size, dtype=np.int64)
        pool = np.arange(0 if replace or size < 2 else n, dtype=np.int64)
        twister.fill_positions(self.state, n, self.rounding, pool, out)
        return out

    def integer(self, largest: int = LARGEST_INTEGER) -> int:
        """R's `sample.int(largest, 1)`: one integer from 1 to `largest`."""
        return int(self.positions(largest, 1, replace=True)[0]) + 1

    def _distinct_positions(self, n: int, size: int) -> IntArray:
        seen: dict[int, None] = {}
        while len(seen) < size:
            seen.update(dict.fromkeys(self.positions(n, size - len(seen), True).tolist()))
        return np.fromiter(seen, np.int64, size)
