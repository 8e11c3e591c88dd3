"""R's binned Gaussian kernel density estimate, to the last bit.

Far from the data the estimate is the rounding error of its Fourier transforms. Naive Bayes treats
an exact zero there very differently from 1e-17, so no other transform gives R's predictions.
"""

import functools
import math

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import kernel, step

POINTS = 512
_PADDED = 2 * POINTS
_PASSES = 5
_PEAK = 0.398942280401432677939946059934
_STEPS_BETWEEN_RESTARTS = 32


def kernel_densities(x: FloatArray, bandwidths: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each column's grid limits (columns, 2) and density (columns, POINTS); NaN is left out."""
    reach = 3 * bandwidths
    limits = np.column_stack([np.nanmin(x, axis=0) - reach, np.nanmax(x, axis=0) + reach])
    densities = np.empty((x.shape[1], POINTS))
    samples, counts = np.array(x.T, order="C"), (~np.isnan(x)).sum(axis=0)
    space = np.empty((3, 2, _PADDED))
    _estimate(samples, counts, bandwidths, limits, *_transform_tables(), space, densities)
    return limits, densities


@step
def normal_density(distance: float, sd: float) -> float:
    """R's `dnorm`, which splits a far tail's exponent in two to keep its accuracy."""
    z = abs(distance / sd)
    if z < 5:
        return _PEAK * math.exp(-0.5 * z * z) / sd
    if z > 38.5680418:
        return 0.0
    coarse = np.rint(z * 65536) / 65536
    fine = z - coarse
    return _PEAK / sd * (math.exp(-0.5 * coarse * coarse) * math.exp((-0.5 * fine - coarse) * fine))


@step
def density_at(density: FloatArray, low: float, high: float, x: float, nearest: bool) -> float:
    """Read a density off its grid, linearly or at the nearest point; it is flat beyond the ends."""
    if x <= low or x >= high:
        return float(density[0 if x <= low else POINTS - 1])
    share = (x - low) / (high - low)
    i = int(share * (POINTS - 1)) if share < 1 else POINTS - 2
    if x < _grid_point(low, high, i):
        i -= 1
    elif x >= _grid_point(low, high, i + 1):
        i += 1
    below, above = _grid_point(low, high, i), _grid_point(low, high, i + 1)
    if nearest:
        return float(density[i + (above - x < x - below)])
    return float(density[i] + (density[i + 1] - density[i]) * ((x - below) / (above - below)))


@step
def _grid_point(low: float, high: float, i: int) -> float:
    return high if i >= POINTS - 1 else low + i * ((high - low) / (POINTS - 1))


@kernel
def _estimate(
    samples: FloatArray,
    counts: IntArray,
    bandwidths: FloatArray,
    limits: FloatArray,
    twiddles: FloatArray,
    unscrambled: IntArray,
    space: FloatArray,
    densities: FloatArray,
) -> None:
    bins, bell, product = space[0], space[1], space[2]
    for j in range(counts.size):
        low, high = limits[j, 0] - 4 * bandwidths[j], limits[j, 1] + 4 * bandwidths[j]
        spacing = (_PADDED - 1) / (POINTS - 1) * (high - low) / (_PADDED - 1)
        for i in range(_PADDED):
            bins[0, i] = bins[1, i] = bell[1, i] = 0.0
            if i <= POINTS:
                bell[0, i] = bell[0, -i] = normal_density(i * spacing, bandwidths[j])
        _share_between_bins(samples[j], 1 / counts[j], low, high, bins[0])
        _transform(bins, twiddles, -1.0)
        _transform(bell, twiddles, -1.0)
        for i in range(_PADDED):
            k = unscrambled[i]
            product[0, i] = bins[0, k] * bell[0, k] + bins[1, k] * bell[1, k]
            product[1, i] = bins[1, k] * bell[0, k] - bins[0, k] * bell[1, k]
        _transform(product, twiddles, 1.0)
        for i in range(POINTS):
            smoothed = product[0, unscrambled[i]] / _PADDED
            bins[0, i] = smoothed if smoothed > 0 else 0.0
        for i in range(POINTS):
            point = _grid_point(limits[j, 0], limits[j, 1], i)
            densities[j, i] = density_at(bins[0], low, high, point, i < 0)


@step
def _share_between_bins(
    sample: FloatArray, weight: float, low: float, high: float, bins: FloatArray
) -> None:
    width = (high - low) / (POINTS - 1)
    for value in sample:
        position = (value - low) / width
        if 0 <= position < POINTS:
            below = int(position)
            bins[below] += weight * (1 - (position - below))
            bins[below + 1] += weight * (position - below)


@step
def _transform(z: FloatArray, twiddles: FloatArray, sign: float) -> None:
    """Radix-4 decimation in frequency, in place, on real and imaginary rows; ends scrambled."""
    re, im = z[0], z[1]
    for stage in range(_PASSES):
        span = _PADDED >> 2 * (stage + 1)
        for start in range(0, _PADDED, 4 * span):
            for offset in range(span):
                a = start + offset
                b, c, d = a + span, a + 2 * span, a + 3 * span
                even_re, even_im, odd_re, odd_im = (
                    re[a] + re[c], im[a] + im[c], re[b] + re[d], im[b] + im[d],
                )  # fmt: skip
                gap_re, gap_im = re[a] - re[c], im[a] - im[c]
                turn_re, turn_im = -sign * (im[b] - im[d]), sign * (re[b] - re[d])
                re[a], im[a] = even_re + odd_re, even_im + odd_im
                re[b], im[b] = gap_re + turn_re, gap_im + turn_im
                re[c], im[c] = even_re - odd_re, even_im - odd_im
                re[d], im[d] = gap_re - turn_re, gap_im - turn_im
                for power in range(3):
                    k = b + power * span
                    cos = twiddles[stage, offset, power, 0]
                    sin = sign * twiddles[stage, offset, power, 1]
                    re[k], im[k] = re[k] * cos - im[k] * sin, re[k] * sin + im[k] * cos


@functools.cache
def _transform_tables() -> tuple[FloatArray, IntArray]:
    """Twiddle factors by Singleton's (1969) recurrence, and the base-4 digit reversal."""
    twiddles = np.zeros((_PASSES, _PADDED // 4, 3, 2))
    for stage in range(_PASSES):
        span = _PADDED >> 2 * (stage + 1)
        angle = math.pi / (2 * span)
        half_sine = math.sin(angle / 2)
        versine, sine = 2 * half_sine * half_sine, math.sin(angle)
        c, s = 1.0, 0.0
        for offset in range(span):
            if offset % _STEPS_BETWEEN_RESTARTS == 0:
                c, s = math.cos(offset * angle), math.sin(offset * angle)
            c2, s2 = c * c - s * s, 2 * c * s
            twiddles[stage, offset] = (c, s), (c2, s2), (c2 * c - s2 * s, c2 * s + s2 * c)
            c, s = c - (versine * c + sine * s), (sine * c - versine * s) + s
    return twiddles, np.arange(_PADDED).reshape((4,) * _PASSES).T.flatten()
