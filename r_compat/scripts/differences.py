"""How two recorded values differ, in words that name the column and the row."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.errors import listing
from r_compat.scripts.values import Value, kind_of_column, label
from r_compat.validation.checks import gaps

Aspect = Literal["lost label", "levels", "size", "values", "type", "unused levels", "names"]

# These may leave every result as it was: R's factor can be text or 0/1 here.
OF_FORM = ("type", "unused levels", "names")
_ORDER = ("lost label", "levels", "size", "values", *OF_FORM)
# Labels that pandas.read_csv takes for missing values, and R's read.csv does not.
_MISSING_TO_PANDAS = {"", "None", "NA", "N/A", "n/a", "null", "NULL", "NaN", "nan", "#N/A", "<NA>"}


class Difference(NamedTuple):
    """`columns` are the names in Python and in R of the column concerned."""

    aspect: Aspect
    text: str
    columns: tuple[str, str] = ("", "")


@dataclass
class Contrast:
    """What was found. `gap` is the largest in any column, relative to the size of its numbers."""

    differences: list[Difference] = field(default_factory=list)
    gap: float = 0.0
    n_columns: int = 0

    @property
    def of_substance(self) -> Difference | None:
        """The difference that is most likely the cause of the others."""
        found = [one for one in self.differences if one.aspect not in OF_FORM]
        return min(found, key=lambda one: _ORDER.index(one.aspect), default=None)

    @property
    def of_form(self) -> list[Difference]:
        return [one for one in self.differences if one.aspect in OF_FORM]

    @property
    def agrees(self) -> bool:
        return self.n_columns > 0 and self.of_substance is None


def name_key(name: object) -> str:
    """What `Sale.Price`, `Sale Price` and `sale_price` have in common."""
    return re.sub(r"[\W_]", "", str(name)).lower()


def paired_names(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of the names that are the same, or else the same but for their spelling."""
    pairs: dict[int, int] = {}
    for spelling in (str, name_key):
        free: dict[str, list[int]] = {}
        for at in sorted(set(range(len(theirs))) - set(pairs.values())):
            free.setdefault(spelling(theirs[at]), []).append(at)
        for at, name in enumerate(ours):
            if at not in pairs and free.get(spelling(name)):
                pairs[at] = free[spelling(name)].pop(0)
    return sorted(pairs.items())


def contrast(ours: Value, theirs: Value, what: str, tolerance: float) -> Contrast:
    """Compare two values, which the user knows as `what`."""
    found = Contrast()
    _compare(ours, theirs, what, tolerance, found)
    return found


def _compare(ours: Value, theirs: Value, what: str, tolerance: float, found: Contrast) -> None:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        here, there = list(ours), list(theirs)
        pairs = paired_names(here, there)
        if not pairs and len(here) == len(there):
            pairs = [(at, at) for at in range(len(here))]
        found.differences += _unpaired(here, there, pairs, what, "parts")
        for i, j in pairs:
            _compare(ours[here[i]], theirs[there[j]], f"{there[j]} of {what}", tolerance, found)
    elif ours is not None and theirs is not None:
        table, r_table = _as_table(ours), _as_table(theirs)
        if table is not None and r_table is not None:
            _compare_tables(*_lined_up(table, r_table), what, tolerance, found)


def _as_table(value: "pd.DataFrame | dict[str, Value]") -> pd.DataFrame | None:
    """Parts that are all single values make a named vector, and one part stands for the whole."""
    if isinstance(value, pd.DataFrame):
        return value
    tables = [part for part in value.values() if isinstance(part, pd.DataFrame)]
    if len(tables) < len(value):
        return None
    if all(table.shape == (1, 1) for table in tables):
        return pd.DataFrame({"": [table.iat[0, 0] for table in tables]}, index=list(value))
    return tables[0] if len(tables) == 1 else None


def _lined_up(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A single row is as good as a vector, and rows that have the same names pair by those."""
    if ours.shape != theirs.shape and ours.shape == theirs.shape[::-1] and 1 in ours.shape:
        ours, theirs = (side.T if len(side) == 1 else side for side in (ours, theirs))
    if all("Resample" in side and side["Resample"].is_unique for side in (ours, theirs)):
        # R lists a model's resamples in no particular order.
        ours, theirs = (
            side.iloc[np.argsort(_labels(side["Resample"]).astype(str))] for side in (ours, theirs)
        )
    elif {"row_index", "Resample"} <= set(ours) and {"rowIndex", "Resample"} <= set(theirs):
        ours, theirs = _by_held_out_row(ours, theirs)
    names = [list(map(str, side.index)) for side in (ours, theirs)]
    if len(ours) == len(theirs) and _are_words(names[1]):
        pairs = paired_names(names[1], names[0])
        if len(pairs) == len(ours):
            ours = ours.iloc[[at for _, at in pairs]]
    return ours, theirs


def _by_held_out_row(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """R lists held-out predictions in no particular order either. Ours end with the parameters."""
    here, there = list(map(str, ours.columns)), list(map(str, theirs.columns))
    keys = [(i, j) for i, j in paired_names(here, there) if i >= here.index("row_index")]

    def ordered(table: pd.DataFrame, side: int) -> pd.DataFrame:
        columns = [_labels(table.iloc[:, key[side]]).astype(str) for key in keys[1:]]
        return table.iloc[np.lexsort([table.iloc[:, keys[0][side]].to_numpy(), *columns])]

    return ordered(ours, 0), ordered(theirs, 1)


def _are_words(names: Sequence[str]) -> bool:
    return not all(name.replace(".", "").isdigit() for name in names)


def _unpaired(
    ours: Sequence[str], theirs: Sequence[str], pairs: list[tuple[int, int]], what: str, noun: str
) -> Iterator[Difference]:
    for side, names, where in ((1, theirs, "in R"), (0, ours, "here")):
        paired = {pair[side] for pair in pairs}
        if alone := [name for at, name in enumerate(names) if at not in paired]:
            yield Difference("names", f"{what} has the {noun} {listing(alone)} only {where}")


def _compare_tables(
    ours: pd.DataFrame, theirs: pd.DataFrame, what: str, tolerance: float, found: Contrast
) -> None:
    here, there = list(map(str, ours.columns)), list(map(str, theirs.columns))
    pairs = paired_names(here, there) if any(here) and any(there) else []
    if not pairs and len(here) == len(there):
        pairs = [(at, at) for at in range(len(here))]
    if len(ours) != len(theirs):
        noun = "values" if len(there) == 1 else "rows"
        text = f"{what} has {len(ours)} {noun} here and {len(theirs)} in R"
        found.differences.append(Difference("size", text))
    elif not pairs:
        text = f"{what} has {len(here)} columns here and {len(there)} in R"
        found.differences.append(Difference("size", text))
    found.differences += _unpaired(here, there, pairs, what, "columns")
    # Numbers count relative to their column's size, but not to less than 1 unless all are tiny.
    floor = float(np.clip(1e3 * _peak(theirs.select_dtypes("number").to_numpy()), 1e-5, 1))
    for i, j in pairs:
        column, r_column = ours.iloc[:, i], theirs.iloc[:, j]
        if (here[i], there[j]) == ("row_index", "rowIndex") and kind_of_column(column) == "number":
            column = column + 1  # A model's held-out rows count from 0 here.
        subject = what if len(there) == 1 or not there[j] else f"`{there[j]}` in {what}"
        texts = list(_label_differences(column, r_column, subject))
        if len(ours) == len(theirs):
            texts += _value_differences(column, r_column, subject, tolerance, floor, found)
        found.differences += [Difference(*text, (here[i], there[j])) for text in texts]
        found.n_columns += 1


def _peak(numbers: np.ndarray) -> float:
    sizes = np.abs(np.asarray(numbers, float))
    return float(sizes[sizes < sys.float_info.max].max(initial=0))


def _words(labels: Iterable[str]) -> str:
    shown = [name or '""' for name in labels]
    return ", ".join(shown[:12]) + (f" and {len(shown) - 12} more" if len(shown) > 12 else "")


def _label_differences(
    ours: pd.Series, theirs: pd.Series, subject: str
) -> Iterator[tuple[Aspect, str]]:
    kind, r_kind = kind_of_column(ours), kind_of_column(theirs)
    if r_kind != "number":
        for lost in sorted(_MISSING_TO_PANDAS & set(theirs.dropna()) - set(ours.dropna())):
            # A few rows may lack a label by chance, and a renamed one leaves no gaps.
            count = int((theirs == lost).sum())
            if ours.isna().sum() >= count or len(theirs) - len(ours) >= count:
                text = f'{subject} is "{lost}" in {count} rows in R, and here in none'
                yield "lost label", text
    if kind == r_kind == "factor":
        levels, r_levels = ours.cat.categories.tolist(), theirs.cat.categories.tolist()
        text = f"{subject} has the levels {_words(levels)} here and {_words(r_levels)} in R"
        shared = set(levels) & set(r_levels)
        if [one for one in levels if one in shared] != [one for one in r_levels if one in shared]:
            yield "levels", text
        elif levels != r_levels:
            yield "unused levels", text
    elif kind != r_kind and "number" in (kind, r_kind):
        nouns = {"number": "numeric", "factor": "a factor", "text": "text"}
        yield "type", f"{subject} is {nouns[kind]} here and {nouns[r_kind]} in R"


def _value_differences(
    ours: pd.Series,
    theirs: pd.Series,
    subject: str,
    tolerance: float,
    floor: float,
    found: Contrast,
) -> Iterator[tuple[Aspect, str]]:
    if kind_of_column(ours) == kind_of_column(theirs) == "number":
        with np.errstate(over="ignore"):
            scaled = gaps(ours, theirs) / max(_peak(theirs.to_numpy()), floor)
        found.gap = max(found.gap, float(scaled.max(initial=0)))
        wrong = scaled > tolerance
    else:
        wrong = _labels(ours) != _labels(theirs)
    if wrong.any():
        at = int(wrong.argmax())
        values = f"{_shown(ours.iloc[at])} here and {_shown(theirs.iloc[at])} in R"
        name = str(theirs.index[at])
        row = repr(name) if _are_words([name]) else f"position {at}"
        count = f"differs in {wrong.sum()} of {len(wrong)} rows, first at {row}:"
        yield "values", f"{subject} {'is' if len(wrong) == 1 else count} {values}"


def _labels(column: pd.Series) -> np.ndarray:
    # Logical values were recorded as numbers, and R makes "TRUE" of them in a factor.
    logical = {"TRUE": "1", "FALSE": "0"}
    codes, distinct = pd.factorize(column)
    # R quotes the odd names of a model's terms in backticks.
    texts = [logical.get(text, text).replace("`", "") for text in map(label, distinct)]
    return np.array([*texts, None], dtype=object)[codes]


def _shown(value: object) -> str:
    if isinstance(value, str):
        return repr(value)
    return "missing" if value is None or value != value else f"{value:.12g}"
