"""Which columns of a matrix earlier ones determine, found as R's `qr` finds them."""

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray


def upper_triangle(x: FloatArray) -> FloatArray:
    """The R of x = QR. `x` may be overwritten."""
    from scipy.linalg import lapack

    packed = lapack.dgeqrf(x, lwork=32 * max(x.shape[1], 1), overwrite_a=True)[0]
    return np.triu(packed[: x.shape[1]])


def independent_columns(triangle: FloatArray, tolerance: float) -> BoolArray:
    """Which columns keep over `tolerance` of their length once earlier kept ones are taken out."""
    n_rows, n_columns = triangle.shape
    least = tolerance * np.linalg.norm(triangle, axis=0)
    if n_rows >= n_columns and (np.abs(np.diagonal(triangle)) > least).all():
        return np.ones(n_columns, dtype=bool)
    kept = np.zeros(n_columns, dtype=bool)
    rest = triangle.copy()
    for j in range(n_columns):
        length = np.linalg.norm(rest[:, j])
        if length > least[j]:
            kept[j] = True
            mirror = rest[:, j].copy()
            mirror[0] += np.copysign(length, mirror[0])
            rest[:, j:] -= np.outer(mirror, 2 * (mirror @ rest[:, j:]) / (mirror @ mirror))
            rest = rest[1:]
    return kept
