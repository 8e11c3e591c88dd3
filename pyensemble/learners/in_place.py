"""Compiling the tree learners' kernels, which allocate nothing: Python hands them every array.

That lets numba drop its reference counting, which is slow to compile and can cost more than
searching a small node.
"""

from typing import Any

from pyensemble.core.compiled import Function, kernel, step


def in_place_kernel(function: Function) -> Function:
    """As `compiled.kernel`, for a function that allocates nothing."""
    return kernel(function, _nrt=False)


def in_place_step(function: Function, **options: Any) -> Function:
    """As `compiled.step`, for a function that allocates nothing."""
    return step(function, _nrt=False, **options)
