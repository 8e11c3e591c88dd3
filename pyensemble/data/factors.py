"""Labels as R's factors: which levels there are, in which order, and what looks like a slip."""

import re
import unicodedata
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import DataError, listing, warn

# The Unicode collation order of ASCII punctuation, all of which precedes digits and letters.
_PUNCTUATION = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_NUMBER_AS_TEXT = re.compile(r"\s*[-+−]?[$€£]?(\d[\d.,' \u00a0]*|[.,]\d+)([eE][-+]?\d+)?\s*%?\s*")


def collation_key(text: str) -> tuple[object, ...]:
    """Sorts text as R does in an English locale (no, Yes), whatever the machine's locale is."""
    decomposed = unicodedata.normalize("NFD", text)
    letters = [c for c in decomposed.casefold() if not unicodedata.combining(c)]
    primary = [_PUNCTUATION.find(c) - 256 if c in _PUNCTUATION else ord(c) for c in letters]
    return primary, decomposed.casefold(), decomposed.swapcase()


def levels_of(values: pd.Series, what: str) -> tuple[Hashable, ...]:
    """A Categorical's own categories; otherwise the distinct values in R's order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _plain(values.cat.categories)
    distinct = _plain(values.dropna().unique())
    text = [value for value in distinct if isinstance(value, str)]
    if len(text) == len(distinct):
        return tuple(sorted(text, key=collation_key))
    if text:
        other = next(value for value in distinct if not isinstance(value, str))
        raise DataError(
            f"{what} mixes text ({text[0]!r}) with other values ({other!r}). Make it all numbers "
            "with pd.to_numeric, or all labels with .astype(str)."
        )
    return tuple(np.sort(np.array(distinct, dtype=object)))


def codes_of(values: pd.Series, levels: tuple[Hashable, ...]) -> IntArray:
    """Each value's position among `levels`; -1 where it is missing or not among them."""
    codes, distinct = pd.factorize(values)
    position = {level: i for i, level in enumerate(levels)}
    lookup = np.array([position.get(value, -1) for value in distinct] + [-1], dtype=np.int64)
    found: IntArray = lookup[codes]
    return found


def warn_of_near_duplicates(levels: Iterable[Hashable], what: str) -> None:
    """Warn of labels that differ only by case, or have spaces around them."""
    text = [level for level in levels if isinstance(level, str)]
    padded = [level for level in text if level != level.strip()]
    if padded:
        warn(
            f"{what} has labels with spaces around them ({listing(padded, 3)}), and each spelling "
            "counts as its own level. Use .str.strip() if that is a slip."
        )
    spellings: dict[str, set[str]] = {}
    for level in text:
        spellings.setdefault(level.strip().casefold(), set()).add(level.strip())
    twins = next((sorted(group) for group in spellings.values() if len(group) > 1), None)
    if twins:
        warn(
            f"{what} has labels that differ only by case ({listing(twins)}), and they count as "
            "different levels. Use .str.lower() if they mean the same."
        )


def number_held_as_text(levels: tuple[Hashable, ...]) -> str | None:
    """An example, if most of the levels are numbers that were read as text."""
    numbers = [v for v in levels if isinstance(v, str) and _NUMBER_AS_TEXT.fullmatch(v)]
    return max(numbers, key=lambda v: "," in v) if 2 * len(numbers) > len(levels) else None


def _plain(values: Iterable[Hashable]) -> tuple[Hashable, ...]:
    return tuple(value.item() if isinstance(value, np.generic) else value for value in values)
