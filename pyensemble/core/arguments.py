"""Checks of single arguments, worded alike throughout the package."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np

from pyensemble.core.errors import ArgumentError, did_you_mean, listing


def whole_number(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    """`value` as an int. Whole floats pass, since R's scripts and grids hold counts as doubles."""
    if not (is_finite_number(value) and value == int(value) and least <= value <= most):
        bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise ArgumentError(f"{name} must be a whole number {bounds}, not {value!r}.")
    return int(value)


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """`value` as a finite float within the closed bounds."""
    if not (is_finite_number(value) and least <= value <= most):
        bounds = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ArgumentError(f"{name} must be a finite number {bounds}, not {value!r}.")
    return float(value)


def positive(name: str, value: Any) -> float:
    """`value` as a finite float above 0."""
    if not (is_finite_number(value) and value > 0):
        raise ArgumentError(f"{name} must be greater than 0 and finite, not {value!r}.")
    return float(value)


def fraction(name: str, value: Any) -> float:
    """`value` as a float strictly between 0 and 1."""
    if not (is_finite_number(value) and 0 < value < 1):
        raise ArgumentError(f"{name} must lie strictly between 0 and 1, not {value!r}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    """`value` as a bool; text such as "FALSE" is refused because Python takes it as true.

    0 and 1 pass, since R's scripts often say `linout = 1`.
    """
    if not (isinstance(value, bool | np.bool_) or (is_finite_number(value) and value in (0, 1))):
        raise ArgumentError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """`value`, provided that it is one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise ArgumentError(
            f"{name} must be one of {listing(options, 30)}, not {value!r}."
            f"{did_you_mean(value, options)}"
        )
    return value


def is_finite_number(value: Any) -> bool:
    """True and False do not count as numbers."""
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
