"""What a column of text holds, decided as R's `type.convert` decides it."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray

_TRUTHS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
# R takes a whole number with a space after it as a double.
_INTEGER = re.compile(r"\s*[-+]?[0-9]+", re.ASCII)
_NUMBER = re.compile(
    r"\s*[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|0x[0-9a-f]{1,255}|inf|infinity|nan)\s*",
    re.ASCII | re.IGNORECASE,
)
_DECIMAL = re.compile(r"([-+]?)([0-9]*)\.?([0-9]*)(?:e([-+]?[0-9]{1,3}))?")
_LARGEST_INTEGER = 2**31 - 1
# Extended precision holds any whole number of this many digits.
_EXACT_DIGITS = 19
_MOST_DIGITS = 1_000


def is_number(text: str, dec: str) -> bool:
    return _NUMBER.fullmatch(_with_points([text], dec)[0]) is not None


def converted(cells: pd.Series, na_strings: Collection[str], dec: str) -> pd.Series | None:
    """True and False, integers or doubles, whichever first fits every cell; None for text."""
    codes, distinct = pd.factorize(cells)
    spellings: list[str] = distinct.tolist()
    known = np.array([text not in na_strings and bool(text.strip()) for text in spellings], bool)
    values = _values([text for text, kept in zip(spellings, known, strict=True) if kept], dec)
    if values is None:
        return None
    if known.all():
        return pd.Series(values[codes], cells.index)
    positions = np.where(known, known.cumsum() - 1, -1)[codes]
    gapped = {"b": "boolean", "i": "Int64", "f": "float64"}[values.dtype.kind]
    return pd.Series(pd.array(values, gapped).take(positions, allow_fill=True), cells.index, gapped)


def _values(texts: list[str], dec: str) -> Any:
    if all(text in _TRUTHS for text in texts):
        return np.array([_TRUTHS[text] for text in texts], dtype=bool)
    texts = _with_points(texts, dec)
    if not all(map(_NUMBER.fullmatch, texts)):
        return None
    numbers = _doubles([text.strip().lower() for text in texts])
    is_whole = all(map(_INTEGER.fullmatch, texts)) and np.abs(numbers).max() <= _LARGEST_INTEGER
    return numbers.astype(np.int64) if is_whole else numbers


def _with_points(texts: list[str], dec: str) -> list[str]:
    """Beside decimal commas a point makes no number, so the two change places."""
    swap = str.maketrans(",.", ".,")
    return texts if dec == "." else [text.translate(swap) for text in texts]


def _doubles(texts: list[str]) -> FloatArray:
    """R rounds to extended precision and then again, so it can miss the nearest double by a bit."""
    is_short = [
        len(text) <= _EXACT_DIGITS and "e" not in text and "x" not in text for text in texts
    ]
    short = np.array([text if kept else "0" for text, kept in zip(texts, is_short, strict=True)])
    numbers = short.astype(np.longdouble)
    with np.errstate(over="ignore", under="ignore"):
        for k in np.flatnonzero(np.logical_not(is_short)):
            numbers[k] = _extended(texts[k])
        return numbers.astype(np.float64)


def _extended(text: str) -> Any:
    """The digits as a whole number, scaled by a power of ten that is built by squaring."""
    if "x" in text:
        return float.fromhex(text)
    parts = _DECIMAL.fullmatch(text)
    # Where there is no extended precision, the power of ten could overflow.
    if not parts or len(text) > _MOST_DIGITS or np.finfo(np.longdouble).max == np.finfo(float).max:
        return float(text)
    sign, whole, decimals, exponent = parts.groups()
    digits = (whole + decimals).lstrip("0") or "0"
    value = np.longdouble(digits[:_EXACT_DIGITS])
    for digit in digits[_EXACT_DIGITS:]:
        value = 10 * value + int(digit)
    power = int(exponent or 0) - len(decimals)
    scale, square = np.longdouble(1), np.longdouble(10)
    for bit in reversed(f"{abs(power):b}"):
        if bit == "1":
            scale *= square
        square *= square
    value = value / scale if power < 0 else value * scale
    return -value if sign == "-" else value
