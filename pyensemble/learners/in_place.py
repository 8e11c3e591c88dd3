"""Compiling the tree learners' kernels, which allocate nothing: Python hands them every array.

That lets numba drop its reference counting, which is slow to compile and can cost more than
searching a small node.
"""

from typing import Any

from pyensemble.core import compiled
from pyensemble.core.compiled import Function


def kernel(function: Function) -> Function:
    """As `compiled.kernel`, for a function that allocates nothing."""
    return compiled.kernel(function, _nrt=False)


def step(function: Function, **options: Any) -> Function:
    """As `compiled.step`, for a function that allocates nothing."""
    return compiled.step(function, _nrt=False, **options)
