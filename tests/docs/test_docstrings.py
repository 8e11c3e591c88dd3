import doctest
import importlib
import pkgutil

import matplotlib
import numpy as np
import pandas as pd
import pytest

import pyensemble as pe

pytestmark = pytest.mark.slow


def examples():
    finder, scope = doctest.DocTestFinder(), {"pe": pe, "np": np, "pd": pd}
    for info in pkgutil.walk_packages(pe.__path__, "pyensemble."):
        found = finder.find(importlib.import_module(info.name), globs=scope)
        yield from (pytest.param(test, id=test.name) for test in found if test.examples)


@pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning")
@pytest.mark.parametrize("example", list(examples()))
def test_docstring_example(example, tmp_path, monkeypatch):
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    assert not runner.run(example, out=report.append).failed, "".join(report)
