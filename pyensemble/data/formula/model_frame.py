"""R's model frame, which trees are grown on: a formula's variables, each factor as one column."""

from collections.abc import Sequence

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Column
from pyensemble.data.formula.evaluation import Variable
from pyensemble.data.formula.syntax import deparse
from pyensemble.data.formula.terms import TermBlock, Terms


class WholeBlock(TermBlock):
    """A variable without contrasts: a factor gives its levels' positions."""

    __slots__ = ()

    def values(self, x: FloatArray) -> FloatArray:
        value = self.variable.evaluate(x)
        return value.data if value.kind == "matrix" else value.data[:, None]


def fit_frame(variables: Sequence[Variable], x: FloatArray) -> Terms:
    """Lay out the variables of encoded rows side by side."""
    columns: list[Column] = []
    for variable in variables:
        value, name = variable.evaluate(x), deparse(variable.node)
        if value.is_labels:
            columns.append(Column(name, value.levels, value.kind == "ordered"))
        else:
            suffixes = value.levels if value.kind == "matrix" else ("",)
            columns += [Column(name + suffix) for suffix in suffixes]
    blocks = tuple(WholeBlock(variable, all_levels=False) for variable in variables)
    return Terms(tuple(columns), blocks, (x.shape[1] + np.arange(len(columns)),))
