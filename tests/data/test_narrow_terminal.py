import numpy as np
import pandas as pd
import pytest

from pyensemble.core.display import Displayed, Table

WIDE = pd.DataFrame(np.full((2, 32), 1 / 3), columns=[f"score_{j:02}" for j in range(32)])


class Result(Displayed):
    def _blocks(self):
        return ["Scores", WIDE]


@pytest.mark.parametrize("result", [Result(), Table(WIDE)])
def test_a_wide_table_continues_below_instead_of_hiding_columns(monkeypatch, result):
    monkeypatch.setenv("COLUMNS", "80")
    with pd.option_context("display.max_columns", 0):
        text = repr(result)
    assert [name for name in WIDE if name not in text] == []
    assert max(map(len, text.splitlines())) <= 80
