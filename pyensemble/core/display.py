"""One description of a result, shown as text in terminals and as HTML in notebooks."""

import html
import re
import shutil
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

Block: TypeAlias = str | pd.DataFrame | pd.Series

_MOST_ROWS = 40
_MOST_COLUMNS = 60
_LINE_WIDTH = 100
_DIGITS = 7
_MOST_DECIMALS = 10
# A terminal would obey these instead of showing them.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Displayed:
    """Gives a result both views from its `_blocks`: a title, then paragraphs and tables."""

    def _blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        text = "\n\n".join(_as_text(block) for block in self._blocks())
        return _CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)

    def _repr_html_(self) -> str:
        title, *rest = self._blocks()
        body = "".join(_as_html(block) for block in rest)
        return f'<div class="pyensemble"><p><b>{html_text(title)}</b></p>{body}</div>'


class Verbatim(str):
    """A block that is laid out already, and is neither wrapped nor cut."""

    __slots__ = ()


class Report(Displayed):
    """Blocks to be shown. The figures in them are also its attributes, as in an R summary."""

    def __init__(self, blocks: Sequence[Block], **figures: object) -> None:
        self.blocks = list(blocks)
        vars(self).update(figures)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def _blocks(self) -> Sequence[Block]:
        return self.blocks


class Table(pd.DataFrame):
    """A DataFrame whose names stay text in a notebook. Operations on it give plain DataFrames."""

    def __repr__(self) -> str:
        # A limit of 0, pandas' default in a terminal, hides the columns that do not fit across it.
        if pd.get_option("display.max_columns") != 0:
            return super().__repr__()
        with pd.option_context("display.max_columns", _MOST_COLUMNS):
            return super().__repr__()

    def _repr_html_(self) -> str | None:
        markup: str | None = super()._repr_html_()  # type: ignore[misc]  # Not in pandas' stubs.
        return markup and _without_maths(markup)


def _as_text(block: Block) -> str:
    if isinstance(block, Verbatim):
        return block
    if isinstance(block, str):
        return "\n".join(_wrapped(line) for line in block.split("\n"))
    # As in R, a table wider than the terminal continues below.
    width = shutil.get_terminal_size((0, 0)).columns or None
    lines = _table(block).to_string(line_width=width, **_layout(block)).split("\n")
    return "\n".join(line.rstrip() for line in lines)


def _wrapped(line: str) -> str:
    if len(line) <= _LINE_WIDTH:
        return line
    return textwrap.fill(line, _LINE_WIDTH, break_long_words=False, break_on_hyphens=False)


def _as_html(block: Block) -> str:
    if isinstance(block, Verbatim):
        return f"<pre>{html_text(block)}</pre>"
    if isinstance(block, str):
        return f"<p>{html_text(block)}</p>"
    return _without_maths(_table(block).to_html(escape=True, border=0, **_layout(block)))


def _table(block: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """The block as a frame, with each column of floats as text that lines up."""
    table = block.to_frame().T if isinstance(block, pd.Series) else pd.DataFrame(block, copy=True)
    for j, (_, values) in enumerate(table.items()):
        if values.dtype.kind == "f":
            table.isetitem(j, values.map(_number_format(values), na_action="ignore").array)
    return table


def _number_format(values: pd.Series) -> Callable[[float], str]:
    """As in R, the fewest decimals that show every value to seven digits."""
    finite = [value for value in values.dropna().unique() if np.isfinite(value)]
    texts = [np.format_float_positional(value, _DIGITS, fractional=False) for value in finite]
    decimals = max((len(text.partition(".")[2].rstrip("0")) for text in texts), default=0)
    is_fixed = decimals <= _MOST_DECIMALS and all(abs(value) < 1e12 for value in finite)
    return (f"{{:.{decimals}f}}" if is_fixed else f"{{:.{_DIGITS}g}}").format


def _layout(block: pd.DataFrame | pd.Series) -> dict[str, Any]:
    numbered = isinstance(block.index, pd.RangeIndex) and block.index.name is None
    return {
        "index": not (isinstance(block, pd.Series) or numbered),
        "max_rows": _MOST_ROWS,
        "max_cols": _MOST_COLUMNS,
        "float_format": f"{{:.{_DIGITS}g}}".format,
        "na_rep": "NA",
    }


def html_text(text: object) -> str:
    """Markup that shows `text` as it is, in a browser or a notebook."""
    return _without_maths(html.escape(str(text))).replace("\n", "<br>")


def _without_maths(markup: str) -> str:
    # Notebooks typeset whatever lies between two dollar signs, unless each has its own element.
    return markup.replace("$", "<span>$</span>")
