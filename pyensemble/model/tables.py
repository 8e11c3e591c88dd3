"""Tables of results as users get them."""

import pandas as pd

from pyensemble.core.display import Table


def with_plain_names(table: pd.DataFrame) -> pd.DataFrame:
    """The table, as a `Table` if a notebook would otherwise typeset some of its text."""
    texts = [table.columns, *(values.unique() for _, values in table.items() if _is_text(values))]
    if _is_text(table.index):
        texts.append(table.index)
    return Table(table) if any("$" in str(text) for each in texts for text in each) else table


def _is_text(values: pd.Series | pd.Index) -> bool:
    return values.dtype.kind in "OU"
