"""One description of a result, shown as text in terminals and as HTML in notebooks."""

import html
from collections.abc import Sequence

import pandas as pd

Block = str | pd.DataFrame | pd.Series

_MOST_ROWS = 40
_MOST_COLUMNS = 24


class Displayed:
    """Gives a result both views from its `_blocks`: a title, then paragraphs and tables."""

    def _blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(_as_text(block) for block in self._blocks())

    def _repr_html_(self) -> str:
        title, *rest = self._blocks()
        body = "".join(_as_html(block) for block in rest)
        return f'<div class="pyensemble"><p><b>{_escaped(str(title))}</b></p>{body}</div>'


def _as_text(block: Block) -> str:
    if isinstance(block, str):
        return block
    return str(_table(block).to_string(**_layout(block)))


def _as_html(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{_escaped(block)}</p>"
    return _without_maths(_table(block).to_html(escape=True, border=0, **_layout(block)))


def _table(block: pd.DataFrame | pd.Series) -> pd.DataFrame:
    return block.to_frame().T if isinstance(block, pd.Series) else block


def _layout(block: pd.DataFrame | pd.Series) -> dict[str, object]:
    numbered = isinstance(block.index, pd.RangeIndex) and block.index.name is None
    return {
        "index": not (isinstance(block, pd.Series) or numbered),
        "max_rows": _MOST_ROWS,
        "max_cols": _MOST_COLUMNS,
        "float_format": "{:.7g}".format,
        "na_rep": "NA",
    }


def _escaped(text: str) -> str:
    return _without_maths(html.escape(text)).replace("\n", "<br>")


def _without_maths(markup: str) -> str:
    # Notebooks typeset whatever lies between two dollar signs, unless each has its own element.
    return markup.replace("$", "<span>$</span>")
