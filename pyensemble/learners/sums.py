"""R's `rowSums`."""

from typing import Any

import numpy as np

from pyensemble.arrays import FloatArray


def long_sum(values: FloatArray) -> Any:
    """Sum along the last axis as R does: in order, in extended precision."""
    if not values.shape[-1]:
        return values.sum(axis=-1)
    return values.cumsum(axis=-1, dtype=np.longdouble)[..., -1].astype(np.float64)
