"""Whether a file's lines make one table: its separator, its width, and what stands in the way."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from pyensemble.core.errors import DataError, listing, warn

_SEPARATORS = (",", ";", "\t", "|")
_LINES_SAMPLED = 30


class Line(NamedTuple):
    """A row of the file that has something in it, and its number, from 1."""

    number: int
    fields: list[str]


class Source(NamedTuple):
    """A file's text, after `skipped` lines, and how its fields are quoted and padded."""

    text: str
    skipped: int
    quote: str
    strip_white: bool

    def dialect(self, sep: str) -> dict[str, Any]:
        """Keywords that the csv module and pandas both take."""
        quoting = {"quotechar": self.quote} if self.quote else {"quoting": csv.QUOTE_NONE}
        return {"delimiter": sep, "skipinitialspace": self.strip_white, **quoting}

    def lines(self, sep: str) -> Iterator[Line]:
        reader, start = csv.reader(io.StringIO(self.text), **self.dialect(sep)), 1
        try:
            for fields in reader:
                if any(map(str.strip, fields)):
                    yield Line(self.skipped + start, fields)
                start = reader.line_num + 1
        except csv.Error as error:
            raise DataError(
                f"Line {self.skipped + start} cannot be read ({error}). If it opens a quote that "
                'never ends, mend it or pass quote="".'
            ) from error


def find_separator(source: Source) -> str:
    """The one of comma, semicolon, tab and bar that splits the first lines alike."""
    samples = {sep: _sample(source, sep) for sep in _SEPARATORS}
    splitting = [sep for sep, lines in samples.items() if _usual_width(lines) > 1]
    in_header = [sep for sep in splitting if len(samples[sep][0].fields) > 1]
    even = [sep for sep in in_header if len({len(line.fields) for line in samples[sep]}) == 1]
    if len(even) > 1:
        raise DataError(f"The fields could be separated by any of {listing(even)}. Pass sep=.")
    # Decimal commas split rows too, so a comma is the last resort.
    return (even or in_header or splitting[::-1] or [","])[0]


def checked_width(source: Source, sep: str, header: bool, nrows: int | None) -> int:
    """The number of fields in the longest row, provided that the lines make a table."""
    sample = _sample(source, sep)
    if not sample:
        raise DataError("The file has no rows.")
    _refuse_title(sample, header)
    first = sample[0]
    # A header may lack a name for the row names, and rows may end in a separator.
    allowed = max(len(first.fields), _usual_width(sample))
    widest, short = len(first.fields), []
    for number, fields in islice(source.lines(sep), header, nrows and nrows + header):
        if any(map(str.strip, fields[allowed:])):
            raise DataError(
                f"Line {number} has {len(fields)} fields, where the table has {allowed}. Put "
                f"quotes around any text or number that holds {sep!r}."
            )
        if header and fields == first.fields and not any(map(_is_numeral, fields)):
            warn(f"Line {number} repeats the header, and was read as a row. Delete it.")
        if len(fields) < min(len(first.fields), allowed):
            short.append(number)
        widest = max(widest, len(fields))
    if short:
        warn(
            f"These lines have fewer than {len(first.fields)} fields, and were filled with empty "
            f"ones: {listing(short)}. To leave out notes below the table, pass nrows=."
        )
    return widest


def _sample(source: Source, sep: str) -> list[Line]:
    return list(islice(source.lines(sep), _LINES_SAMPLED))


def _usual_width(lines: list[Line]) -> int:
    widths = Counter(len(line.fields) for line in lines[1:] or lines)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _refuse_title(sample: list[Line], header: bool) -> None:
    """A title has far fewer fields than the table, or a spreadsheet has padded it to fit."""
    width, first = _usual_width(sample), sample[0]
    filled = [sum(bool(field.strip()) for field in line.fields) for line in sample]
    fullest = next(line for line, n in zip(sample, filled, strict=True) if 2 * n > max(filled))
    is_narrow = len(first.fields) < max(width - 1, min(width, 2))
    has_names_below = fullest is not first and not any(map(_is_numeral, fullest.fields))
    # R and pandas both write an empty name above the row names.
    is_padded = header and has_names_below and not all(map(str.strip, first.fields[1:]))
    if is_narrow or is_padded:
        advice = f"pass skip={fullest.number - 1}" if fullest is not first else "pass skip="
        raise DataError(
            f"Line {first.number} ({listing(first.fields, 3):.80}) names {filled[0]} of the "
            f"{width} columns below it. If it is a title, {advice}. Otherwise name every column, "
            "or give the file's separator as sep=."
        )


def _is_numeral(field: str) -> bool:
    return field.strip().lstrip("+-.")[:1].isdecimal() and not any(map(str.isalpha, field))
