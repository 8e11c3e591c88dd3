"""The line search of Moré and Thuente (1994), with the constants that L-BFGS-B gives it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_DECREASE, _CURVATURE, _NARROW = 1e-3, 0.9, 0.1
_SHRINK = 0.66
_MOST_TRIALS = 20


class Trial(NamedTuple):
    """A step along the line, with the objective's value and slope there."""

    step: float
    value: float
    slope: float

    def tilted(self, by: float) -> "Trial":
        return Trial(self.step, self.value - self.step * by, self.slope - by)


def search_line(
    probe: Callable[[float], Trial], origin: Trial, step: float, longest: float
) -> Trial | None:
    """The last trial made, once it is acceptable or cannot be bettered; None if none gets there."""
    least_fall = _DECREASE * origin.slope
    best = other = origin
    bracketed, tilting = False, True
    low, high, widths = 0.0, 5 * step, (2 * longest, longest)
    for _ in range(_MOST_TRIALS):
        trial = probe(step)
        fell = trial.value <= origin.value + step * least_fall
        steep = fell and trial.slope <= least_fall
        if (fell and abs(trial.slope) <= -_CURVATURE * origin.slope) or (step == longest and steep):
            return trial
        if (bracketed and _exhausted(step, low, high)) or (step == 0 and not steep):
            return trial
        tilting = tilting and not (fell and trial.slope >= 0)
        tilt = least_fall if tilting and not fell and trial.value <= best.value else 0.0
        best, other, trial = (point.tilted(tilt) for point in (best, other, trial))
        with np.errstate(all="ignore"):
            step = _next_step(best, other, trial, bracketed, low, high)
        if trial.value > best.value:
            other, bracketed = trial, True
        elif trial.slope * best.slope < 0:
            best, other, bracketed = trial, best, True
        else:
            best = trial
        best, other = best.tilted(-tilt), other.tilted(-tilt)
        if bracketed:
            low, high = sorted((best.step, other.step))
            if high - low >= _SHRINK * widths[0]:
                step = best.step + (other.step - best.step) / 2
            widths = (widths[1], high - low)
        else:
            low, high = step + 1.1 * (step - best.step), step + 4 * (step - best.step)
        step = min(max(step, 0.0), longest)
        if np.isnan(step) or (bracketed and _exhausted(step, low, high)):
            step = best.step
    return None


def _exhausted(step: float, low: float, high: float) -> bool:
    return not low < step < high or high - low <= _NARROW * high


def _next_step(
    best: Trial, other: Trial, trial: Trial, bracketed: bool, low: float, high: float
) -> float:
    """The paper's four cases: a higher value, a turned slope, a flatter slope, a steeper one."""
    span: float = np.float64(trial.step - best.step)  # Dividing by zero then gives NaN.
    if trial.value > best.value:
        cubic = best.step + _cubic_share(best, trial) * span
        chord = (best.value - trial.value) / span
        quadratic = best.step + best.slope / (chord + best.slope) / 2 * span
        is_nearer = abs(cubic - best.step) < abs(quadratic - best.step)
        return cubic if is_nearer else cubic + (quadratic - cubic) / 2
    limit = high if span > 0 else low
    turned = trial.slope * best.slope < 0
    if not turned and abs(trial.slope) >= abs(best.slope):
        if not bracketed:
            return limit
        return trial.step + _cubic_share(trial, other) * (other.step - trial.step)
    share = _cubic_share(trial, best)
    secant = trial.step - trial.slope / (trial.slope - best.slope) * span
    cubic = trial.step - share * span if turned or share < 0 else limit
    cubic_gap, secant_gap = abs(cubic - trial.step), abs(secant - trial.step)
    if turned or not bracketed:
        farther = cubic if cubic_gap > secant_gap else secant
        return farther if turned else min(max(farther, low), high)
    nearer = cubic if cubic_gap < secant_gap else secant
    guard = trial.step + _SHRINK * (other.step - trial.step)
    return min(guard, nearer) if span > 0 else max(guard, nearer)


def _cubic_share(start: Trial, end: Trial) -> float:
    """How far from `start` to `end` their interpolating cubic has its minimum; NaN without one."""
    bend = 3 * (start.value - end.value) / np.float64(end.step - start.step)
    bend = bend + start.slope + end.slope
    scale = max(abs(bend), abs(start.slope), abs(end.slope))
    root = scale * np.sqrt((bend / scale) ** 2 - (start.slope / scale) * (end.slope / scale))
    root = root if end.step > start.step else -root
    return float((root - start.slope + bend) / (root - start.slope + root + end.slope))
