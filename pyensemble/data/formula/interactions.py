"""R's `interaction`: one factor with a level for each combination of others' levels."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from pyensemble.core.errors import ArgumentError
from pyensemble.data.contrasts import level_text
from pyensemble.data.formula.values import Value
from pyensemble.data.schema import MOST_LEVELS


def combined(factors: Sequence[Value], separator: str) -> Value:
    """Every combination is a level, and the first factor varies fastest."""
    count = math.prod(len(factor.levels) for factor in factors)
    if count > MOST_LEVELS:
        raise ArgumentError(f"it has {count:,} combinations; the limit is {MOST_LEVELS:,}.")
    codes = np.zeros(())
    for factor in reversed(factors):
        codes = codes * len(factor.levels) + factor.data
    combinations = product(*(map(level_text, factor.levels) for factor in reversed(factors)))
    names = tuple(separator.join(reversed(levels)) for levels in combinations)
    if len(set(names)) < count:
        raise ArgumentError(f"two combinations get one name. Pass another sep than {separator!r}.")
    return Value("factor", codes, names)
