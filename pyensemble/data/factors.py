"""Labels as R's factors: which levels there are, in which order, and what looks like a slip."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import DataError, listing, warn

# The Unicode collation order of ASCII punctuation, all of which precedes digits and letters.
_PUNCTUATION = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_NUMBER_AS_TEXT = re.compile(r"\s*[-+−]?[$€£]?(\d[\d.,' \u00a0]*|[.,]\d+)([eE][-+]?\d+)?\s*%?\s*")
_NUMERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_TRUTHS = {"true": True, "false": False}
# The cells that pandas' readers take as missing unless told otherwise.
_READ_AS_MISSING = {
    *("", "NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan", "-NaN", "-nan", "<NA>"),
    *("#N/A", "#N/A N/A", "#NA", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
}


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
        advice = stray_text_advice(distinct) or "Make it all numbers with pd.to_numeric."
        raise DataError(
            f"{what} mixes text ({(stray_text(text) or text)[0]!r}) with other values ({other!r}). "
            f"{advice} For labels, convert it with .astype('string')."
        )
    return tuple(np.sort(np.array(distinct, dtype=object)))


def codes_of(values: pd.Series, levels: tuple[Hashable, ...]) -> IntArray:
    """Each value's position among `levels`; -1 where it is missing or not among them."""
    codes, distinct = pd.factorize(values)
    position = {level: i for i, level in enumerate(levels)}
    lookup = np.array([position.get(value, -1) for value in distinct] + [-1], dtype=np.int64)
    found: IntArray = lookup[codes]
    return found


def matched_codes(values: pd.Series, levels: tuple[Hashable, ...]) -> IntArray:
    """`codes_of` for new rows, where a value may also be another spelling of exactly one level.

    A file turns the label "4" into 4 or 4.0, and other programs pad text or decompose its accents.
    """
    codes = codes_of(values, levels)
    strangers = (codes < 0) & values.notna().to_numpy()
    if strangers.any():
        which, distinct = pd.factorize(values[strangers])
        # As an array, float32 values keep their own short spelling.
        candidates = _lookalikes(np.asarray(distinct), levels)
        found = [same[0] if len(same) == 1 else -1 for same in candidates]
        codes[strangers] = np.array(found)[which]
    return codes


def why_unmatched(value: Hashable, levels: tuple[Hashable, ...]) -> str:
    """A sentence (with a leading space) if some level resembles `value`, or an empty string."""
    (same,) = _lookalikes([value], levels)
    if len(same) > 1:
        return f" {listing([value])} could be any of {listing(levels[k] for k in same)}."
    for level in levels:
        if _tidy(str(level)).casefold() == _tidy(str(value)).casefold():
            return f" {listing([value])} differs from {listing([level])} only by case."
        if _meaning(level) == _meaning(value):
            return f" {listing([value])} and {listing([level])} are one number, but different text."
    return ""


def _lookalikes(values: Iterable[Hashable], levels: tuple[Hashable, ...]) -> list[list[int]]:
    """For each value, the positions of the levels that it may stand for."""
    by_meaning: dict[Hashable, list[int]] = {}
    for k, level in enumerate(levels):
        by_meaning.setdefault(_meaning(level), []).append(k)

    def stands_for(value: Hashable, level: Hashable) -> bool:
        # As text, "1.10" and "1.1" may well be different codes.
        both_text = isinstance(value, str) and isinstance(level, str)
        return not both_text or _tidy(str(value)) == _tidy(str(level))

    return [
        [k for k in by_meaning.get(_meaning(v), ()) if stands_for(v, levels[k])] for v in values
    ]


def _meaning(label: Hashable) -> Hashable:
    """The number, truth value or text that a label spells."""
    text = _tidy(str(label))
    return Decimal(text) if _NUMERAL.fullmatch(text) else _TRUTHS.get(text.lower(), text)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def from_codes(
    codes: NDArray[Any], levels: Sequence[Hashable], ordered: bool = False
) -> "pd.Categorical[Any]":
    """The labels at these positions among `levels`; NaN and -1 are missing."""
    positions = np.nan_to_num(codes, nan=-1).astype(np.int64)
    return pd.Categorical.from_codes(positions, dtype=pd.CategoricalDtype(list(levels), ordered))


def warn_of_levels_read_as_missing(
    codes: IntArray, levels: tuple[Hashable, ...], what: str
) -> None:
    """Warn of gaps in a column that has none of its levels such as "None" and "NA"."""
    if not (codes < 0).any():
        return
    fragile = [k for k, level in enumerate(levels) if level in _READ_AS_MISSING]
    if fragile and not np.isin(codes, fragile).any():
        warn(
            f"{what} has missing values but not the level {listing(levels[k] for k in fragile)}, "
            "which pd.read_csv reads as missing. If that happened, read the file with "
            f"keep_default_na=False, or restore the level with .fillna({levels[fragile[0]]!r})."
        )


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
    accented = [level for level in text if not level.isascii()]
    composed = Counter(unicodedata.normalize("NFC", level) for level in accented)
    if doubled := [label for label, count in composed.items() if count > 1]:
        warn(
            f"{what} spells the accents of {listing(doubled, 3)} in two ways, which count as "
            "different levels. Use .str.normalize('NFC') to merge them."
        )


def number_held_as_text(levels: tuple[Hashable, ...]) -> str | None:
    """An example, if most of the levels are numbers that were read as text."""
    numbers = [v for v in levels if isinstance(v, str) and _NUMBER_AS_TEXT.fullmatch(v)]
    return max(numbers, key=lambda v: "," in v) if 2 * len(numbers) > len(levels) else None


def stray_text(values: Iterable[Hashable]) -> list[str]:
    """The text that is no number, such as "#DIV/0!"."""
    return [v for v in _plain(values) if isinstance(v, str) and not _NUMBER_AS_TEXT.fullmatch(v)]


def stray_text_advice(distinct: Collection[Hashable]) -> str:
    """What to do if these values are mostly numbers, but for some text; otherwise empty."""
    strays = stray_text(distinct)
    if not strays or 2 * len(strays) > len(distinct):
        return ""
    return f"Among its numbers it has {listing(strays)}. {missing_marker_advice(strays)}"


def text_found(values: pd.Series) -> str:
    """The end of an error about text where numbers belong, which quotes the cell at fault."""
    distinct = _plain(values.dropna().unique())
    example = listing((stray_text(distinct) or distinct)[:1])
    return f"labels such as {example}. {stray_text_advice(distinct)}".rstrip()


def missing_marker_advice(strays: Sequence[str]) -> str:
    return (
        f"If that marks a missing value, read the file with na_values={list(strays[:8])!r}, or "
        "replace it with NaN and use pd.to_numeric."
    )


def _plain(values: Iterable[Hashable]) -> tuple[Hashable, ...]:
    return tuple(value.item() if isinstance(value, np.generic) else value for value in values)
