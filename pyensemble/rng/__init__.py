"""R's random numbers, and the global stream that `set_seed` seeds."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyensemble.core.arguments import flag, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError
from pyensemble.rng.stream import LARGEST_INTEGER, RandomStream
from pyensemble.rng.weighted import weighted_positions

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["RandomStream", "as_stream", "rnorm", "runif", "sample", "set_seed"]

Seed = RandomStream | int | None
_Labelled = TypeVar("_Labelled", "pd.DataFrame", "pd.Series", "pd.Index", "pd.Categorical")

_global: RandomStream | None = None


def set_seed(
    seed: int,
    kind: Literal["Mersenne-Twister", "default"] | None = None,
    normal_kind: Literal["Inversion", "default"] | None = None,
    *,
    sample_kind: Literal["Rejection", "Rounding"] = "Rejection",
) -> None:
    """Seed the global stream, as R's `set.seed` does. NumPy's generator is untouched.

    Parameters
    ----------
    seed : int
    kind, normal_kind : str, optional
        Only R's default generators are built in. Any other, such as "L'Ecuyer-CMRG", is refused.
    sample_kind : {"Rejection", "Rounding"}
        Use "Rounding" to replay a script that ran before R 3.6.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> pe.runif(2).round(7)
    array([0.2655087, 0.3721239])
    """
    global _global
    _require_default("kind", kind, "Mersenne-Twister")
    _require_default("normal_kind", normal_kind, "Inversion")
    _global = RandomStream(seed, sample_kind=sample_kind)


def _require_default(name: str, given: object, usual: str) -> None:
    """As in R, the generator's first letters are enough."""
    is_usual = isinstance(given, str) and (given == "default" or usual.startswith(given or "?"))
    if not (given is None or is_usual):
        raise ArgumentError(
            f"{name}={given!r} is not available: pyensemble has only R's default, {usual!r}, so it "
            f"cannot replay that generator's numbers. Leave {name} out, here and in R."
        )


def as_stream(rng: Seed | np.random.RandomState = None) -> RandomStream:
    """The stream that an `rng=` or `random_state=` argument stands for; None is the global one."""
    global _global
    if rng is None:
        _global = _global or RandomStream()
        return _global
    if isinstance(rng, RandomStream):
        return rng
    if isinstance(rng, np.random.RandomState):
        return RandomStream(int(rng.randint(LARGEST_INTEGER)))
    if isinstance(rng, Integral):
        return RandomStream(int(rng))
    raise ArgumentError(f"A seed must be an integer, a RandomStream or None, not {rng!r}.")


def runif(n: int, min: float = 0.0, max: float = 1.0, *, rng: Seed = None) -> FloatArray:
    """Draw `n` uniform numbers, equal to R's `runif`."""
    return as_stream(rng).runif(n, min, max)


def rnorm(n: int, mean: float = 0.0, sd: float = 1.0, *, rng: Seed = None) -> FloatArray:
    """Draw `n` normal numbers, equal to R's `rnorm`."""
    return as_stream(rng).rnorm(n, mean, sd)


@overload
def sample(
    x: _Labelled,
    size: int | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    rng: Seed = None,
) -> _Labelled: ...
@overload
def sample(
    x: "ArrayLike | Sequence[object]",
    size: int | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    rng: Seed = None,
) -> NDArray[Any]: ...
def sample(
    x: "ArrayLike | Sequence[object] | pd.DataFrame",
    size: int | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    rng: Seed = None,
) -> "NDArray[Any] | pd.DataFrame | pd.Series | pd.Index | pd.Categorical":
    """Sample as R's `sample` does.

    Parameters
    ----------
    x : int, sequence, Series or DataFrame
        The values (or rows) to draw from. An integer n stands for the row positions 0 to n - 1,
        so each result is one less than R's.
    size : int, optional
        How many to draw; all of them by default.
    replace : bool
    prob : array-like, optional
        A weight for each value.
    rng : RandomStream or int, optional

    Examples
    --------
    >>> pe.set_seed(1)
    >>> pe.sample(range(1, 11), 3)
    array([9, 4, 7])
    """
    values: Any = x
    if np.ndim(values) == 0:
        return _positions(as_stream(rng), values, size, replace, prob)
    values = values if hasattr(values, "take") else np.asarray(values)
    positions = _positions(as_stream(rng), len(values), size, replace, prob)
    return cast("NDArray[Any]", values.take(positions, axis=0))


def _positions(stream: RandomStream, n: int, size: Any, replace: bool, prob: Any) -> IntArray:
    if prob is None:
        return stream.positions(n, size, flag("replace", replace))
    n = whole_number("The population size", n)
    size = n if size is None else whole_number("size", size, 0)
    return weighted_positions(stream, n, size, flag("replace", replace), prob)
