"""R's `read.csv`."""

import io
import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import IO, Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from pyensemble.core.arguments import choice, flag, whole_number
from pyensemble.core.config import get_config
from pyensemble.core.departures import depart
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.factors import number_held_as_text, stray_text
from pyensemble.data.files.cells import converted, is_number
from pyensemble.data.files.shape import Source, checked_width, find_separator
from pyensemble.data.names import make_names
from pyensemble.data.outcome import factor

ColumnClass: TypeAlias = Literal["character", "factor", "numeric", "integer", "logical", "NULL"]
Readable: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]

_KINDS = {"numeric": "if", "integer": "i", "logical": "b"}


def read_csv(
    path: Readable,
    *,
    header: bool = True,
    sep: str | None = None,
    dec: str = ".",
    na_strings: str | Collection[str] = ("NA",),
    strings_as_factors: bool = False,
    check_names: bool = True,
    row_names: int | str | None = None,
    col_names: Sequence[str] | None = None,
    col_classes: ColumnClass
    | Sequence[ColumnClass | None]
    | Mapping[str, ColumnClass]
    | None = None,
    skip: int = 0,
    nrows: int | None = None,
    strip_white: bool = False,
    quote: str = '"',
    file_encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read a table as R's `read.csv` does: the same names, types, gaps and doubles.

    Only `na_strings` are missing in a column of text, so "", "None" and "N/A" are labels; among
    numbers an empty cell is missing too. T, F, TRUE and FALSE are True and False. Whole numbers are
    integers, of type `Int64` if there are gaps. Rows with nothing in them, and such columns if they
    have no name, are left out, except under `as_r`.

    Parameters
    ----------
    path : path, URL or open file
    header : bool
        Whether the first row has the names. Otherwise they are V1, V2 and so on.
    sep : str, optional
        By default whichever of comma, semicolon, tab and bar splits the first lines alike.
        As in R, "" means any run of spaces and tabs.
    dec : str
        The decimal mark.
    na_strings : str or list of str
    strings_as_factors : bool
        Pass each column of text through `factor`.
    check_names : bool
        Pass the names through `make_names`, so that "Sale Price" becomes `Sale.Price`.
    row_names : int or str, optional
        The column that becomes the index: its name, or its number from 1 as in R. The first one
        does by itself if the header is one name short.
    col_names : list of str, optional
    col_classes : str, list or dict, optional
        "character", "factor", "numeric", "integer", "logical", or "NULL" to leave a column out:
        for all columns, for each in turn, or by name.
    skip, nrows : int
        How many lines to pass over first, and the most rows to read.
    strip_white : bool
        Remove the spaces around text.
    quote : str
        The quotation mark, or "" for none.
    file_encoding : str
        By default UTF-8, with or without a byte-order mark.

    Examples
    --------
    >>> import io
    >>> pe.read_csv(io.StringIO("Garage Type,rooms\\nNone,3\\nNA,"))
      Garage.Type  rooms
    0        None      3
    1         NaN   <NA>
    """
    header, skip = flag("header", header), whole_number("skip", skip, 0)
    nrows = None if nrows is None else whole_number("nrows", nrows)
    _check_marks(sep, dec, quote)
    markers = _markers(na_strings)
    text = "".join(_decoded(path, file_encoding).split("\n", skip)[skip:])
    source = Source(text, skip, quote, flag("strip_white", strip_white))
    if sep == "":
        spaced = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
        source, sep = source._replace(text=spaced, strip_white=True), " "
    sep = sep or find_separator(source)
    cells, index = _named_cells(source, sep, header, nrows, get_config()["as_r"])
    names = list(cells.columns) if col_names is None else _given_names(col_names, cells.shape[1])
    names = make_names(names, unique=True) if flag("check_names", check_names) else names
    text_as = "factor" if flag("strings_as_factors", strings_as_factors) else "character"
    columns = {
        k: _column(cells.iloc[:, k], names[k], wanted, text_as, markers, dec, sep)
        for k, wanted in enumerate(_classes(col_classes, names))
        if wanted != "NULL"
    }
    table = pd.DataFrame(columns, cells.index).set_axis([names[k] for k in columns], axis=1)
    return _with_row_names(table, index, row_names)


def _check_marks(sep: Any, dec: Any, quote: Any) -> None:
    choice("dec", dec, (".", ","))
    for name, mark in (("sep", "" if sep is None else sep), ("quote", quote)):
        if not isinstance(mark, str) or len(mark) > 1 or mark in ("\n", "\r"):
            raise ArgumentError(f'{name} must be one character, or "", not {mark!r}.')


def _markers(na_strings: Any) -> frozenset[str]:
    given = na_strings if pd.api.types.is_list_like(na_strings) else [na_strings]
    return frozenset(map(str, given))


def _decoded(path: Readable, encoding: str) -> str:
    if not (isinstance(path, str | os.PathLike) or hasattr(path, "read")):
        raise ArgumentError(f"path must be a path or an open file, not a {type(path).__name__}.")
    advice = (
        'Pass the file\'s encoding, such as file_encoding="cp1252" or "utf-16", or save it as '
        '"CSV UTF-8". A workbook must be saved as CSV first.'
    )
    try:
        with get_handle(path, "r", encoding=encoding, compression="infer") as opened:
            text: str = opened.handle.read()
    except (UnicodeError, LookupError) as error:
        raise DataError(f"The file cannot be read as {encoding} ({error}). {advice}") from error
    if "\0" in text:
        raise DataError(f"The file holds NUL characters when read as {encoding}. {advice}")
    return io.StringIO(text, newline=None).read().removeprefix("\ufeff")


def _named_cells(
    source: Source, sep: str, header: bool, nrows: int | None, as_r: bool
) -> tuple[pd.DataFrame, pd.Series | None]:
    """The cells as text under the header's own names, and the row names if it has none for them."""
    cells = _cells(source, sep, checked_width(source, sep, header, nrows))
    first = [name.strip() for name in next(source.lines(sep)).fields]
    filled = np.column_stack([np.fromiter(map(str.strip, cells[k].tolist()), bool) for k in cells])
    rows = np.arange(filled.any(axis=1).argmax() + header, len(cells))[:nrows]
    used = np.asarray(filled[rows].any(axis=0))
    offset = int(header and used[len(first) :].any())
    names = first if header else [f"V{k + 1}" for k in range(cells.shape[1])]
    # In a single column, an empty row is a missing value.
    full_rows = rows if as_r or len(names) == 1 else rows[filled[rows].any(axis=1)]
    # Without a header a column's place is its name, so only those at the end can go.
    is_named = [bool(name) if header else used[k:].any() for k, name in enumerate(names)]
    kept = [k for k in range(len(names)) if as_r or is_named[k] or used[k + offset]]
    if len(full_rows) < len(rows) or len(kept) < len(names):
        counts = f"{len(rows) - len(full_rows)}; columns: {len(names) - len(kept)}"
        depart("empty_rows", f"Rows left out: {counts}.")
    cells = cells.iloc[full_rows].reset_index(drop=True)
    named = cells[[k + offset for k in kept]].set_axis([names[k] for k in kept], axis=1)
    return named, cells[0] if offset else None


def _cells(source: Source, sep: str, width: int) -> pd.DataFrame:
    # A first line of the full width settles it for pandas, which fills shorter lines.
    ruler = sep.join("x" * width)
    try:
        cells: pd.DataFrame = pd.read_csv(
            io.StringIO(f"{ruler}\n{source.text}"),
            usecols=range(width),
            index_col=False,
            dtype=object,
            na_filter=False,
            **source.dialect(sep),
        )
    except pd.errors.ParserError as error:
        raise DataError(
            f'A quote in the file never ends ({str(error).strip()}). Mend it, or pass quote="".'
        ) from error
    cells = cells.set_axis(range(width), axis=1)
    return cells.map(str.strip).astype(object) if source.strip_white else cells


def _given_names(col_names: Sequence[str], count: int) -> list[str]:
    if isinstance(col_names, str) or len(col_names) != count:
        raise ArgumentError(f"col_names must name each of the {count} columns, not {col_names!r}.")
    return list(col_names)


def _classes(given: Any, names: list[str]) -> list[str | None]:
    if isinstance(given, Mapping):
        for name in given:
            choice("Each name in col_classes", name, names)
        given = [given.get(name) for name in names]
    elif given is None or isinstance(given, str):
        given = [given] * len(names)
    if len(given) != len(names):
        raise ArgumentError(f"col_classes has {len(given)} entries for {len(names)} columns.")
    return [entry and choice("col_classes", entry, get_args(ColumnClass)) for entry in given]


def _column(
    cells: pd.Series,
    name: str,
    wanted: str | None,
    text_as: str,
    markers: Collection[str],
    dec: str,
    sep: str,
) -> pd.Series:
    values = None if wanted in ("character", "factor") else converted(cells, markers, dec)
    if wanted in _KINDS:
        return _as_declared(values, cells, name, str(wanted))
    if values is not None:
        return values
    text = pd.Series(cells.mask(cells.isin(markers)).to_numpy())
    if wanted is None:
        _report_numbers_as_text(cells, name, markers, dec, sep)
    return factor(text) if (wanted or text_as) == "factor" else text


def _as_declared(values: pd.Series | None, cells: pd.Series, name: str, wanted: str) -> pd.Series:
    if values is None or (values.dtype.kind not in _KINDS[wanted] and values.notna().any()):
        found = stray_text(text for text in cells.unique() if text) or cells.unique()
        raise DataError(
            f"Column {name!r} is not {wanted}: it has {listing(found, 3)}. Add any marks of a "
            "missing value to na_strings, or change col_classes."
        )
    if wanted == "numeric":
        return values.astype("float64")
    return values.astype("Int64") if wanted == "integer" and values.hasnans else values


def _report_numbers_as_text(
    cells: pd.Series, name: str, markers: Collection[str], dec: str, sep: str
) -> None:
    """R reads these as text without a word, and a model then takes each number for a level."""
    distinct = tuple(text for text in cells.unique() if text.strip() and text not in markers)
    if all(text.startswith(" ") for text in distinct):
        warn(
            f"Every value of column {name!r} starts with a space. Pass strip_white=True to drop it."
        )
    if number_held_as_text(distinct) is None:
        return
    example = next(text for text in distinct if not is_number(text, dec))
    other = "," if dec == "." else "."
    keep = f"If it is text, pass col_classes={{{name!r}: 'character'}}."
    if strays := stray_text(distinct):
        row = int(cells.isin(strays).argmax()) + 1
        warn(
            f"Column {name!r} was read as text, because among its numbers it has "
            f"{listing(strays, 3)}, first in row {row}. If that marks a missing value, add it to "
            f"na_strings; if the row holds units or totals, delete it. {keep}"
        )
    elif sep != "," and converted(cells, markers, other) is not None:
        raise DataError(
            f"Column {name!r} has numbers such as {example!r}. If {other!r} is the decimal mark, "
            f"pass dec={other!r}; if it groups thousands, remove it. {keep}"
        )
    else:
        warn(
            f"Column {name!r} was read as text, because it has values such as {example!r}. If they "
            f"are numbers, remove any units and marks of thousands, and check dec=. {keep}"
        )


def _with_row_names(table: pd.DataFrame, unnamed: pd.Series | None, chosen: Any) -> pd.DataFrame:
    labels = unnamed
    if chosen is not None and not (unnamed is not None and chosen == 1):
        names = list(table.columns)
        if isinstance(chosen, str):
            k = names.index(choice("row_names", chosen, names))
        else:
            shift = int(unnamed is not None)
            k = whole_number("row_names", chosen, 1, len(names) + shift) - 1 - shift
        labels, table = table.iloc[:, k], table.iloc[:, [j for j in range(len(names)) if j != k]]
    if labels is None:
        return table
    if len(faults := labels[labels.duplicated() | labels.isna()]):
        cause = "Leave row_names out."
        if labels is unnamed:
            cause = "The header is one name short, which makes the first column the row names."
        raise DataError(
            f"Row names must be present and distinct, but there is {listing(faults.unique(), 3)}. "
            f"{cause}"
        )
    return table.set_axis(pd.Index(labels.tolist()))
