"""One comparison, and the ways of measuring a gap."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray

Status = Literal["match", "within spread", "inherited", "departure", "not compared", "fault"]

EXACT = 1e-9
# Our run is one more draw from R's distribution if it lies this close to R's own extremes.
_SPREAD_MARGIN = 1.5


class Check(NamedTuple):
    """A row of the report's table."""

    stage: str
    model: str
    status: Status
    gap: float = math.nan
    allowed: float = math.nan
    detail: str = ""

    @property
    def failed(self) -> bool:
        return self.status == "fault"


def gaps(ours: Any, theirs: Any) -> FloatArray:
    """Absolute differences: 0 where both lack a value, infinite where one does or shapes differ."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    if ours.shape != theirs.shape:
        return np.full(ours.shape if ours.size else 1, np.inf)
    same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    with np.errstate(invalid="ignore"):
        return np.where(same, 0.0, np.nan_to_num(abs(ours - theirs), nan=np.inf, posinf=np.inf))


def close(
    stage: str, model: str, what: str, ours: Any, theirs: Any, allowed: float, scale: Any = 1.0
) -> Check:
    """Whether no value differs by more than `allowed`, in units of `scale`."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    if ours.shape != theirs.shape:
        sizes = " here and ".join("×".join(map(str, side.shape)) for side in (ours, theirs))
        return Check(stage, model, "fault", math.inf, allowed, f"{what}: {sizes} values in R")
    scaled = gaps(ours, theirs) / scale
    gap = float(scaled.max(initial=0))
    if gap <= allowed:
        return Check(stage, model, "match", gap, allowed, what)
    worst = np.unravel_index(scaled.argmax(), scaled.shape)
    place = ", ".join(f"{axis} {at}" for axis, at in zip(("row", "column"), worst, strict=False))
    detail = f"{what}: {ours[worst]:.10g} here, {theirs[worst]:.10g} in R ({place})"
    return Check(stage, model, "fault", gap, allowed, detail)


def equal(stage: str, model: str, what: str, difference: str | None) -> Check:
    if difference is None:
        return Check(stage, model, "match", detail=what)
    return Check(stage, model, "fault", detail=f"{what}: {difference}")


def within_spread(check: Check, ours: Any, reruns: Sequence[Any], scale: Any = 1.0) -> Check:
    """Judge again, by whether we lie as near R's reruns as they lie to each other."""

    def distance(a: Any, b: Any) -> float:
        return float(np.sqrt(np.mean((gaps(a, b) / scale) ** 2)))

    gap = float(np.median([distance(ours, rerun) for rerun in reruns]))
    between = (distance(*pair) for pair in itertools.combinations(reruns, 2))
    allowed = _SPREAD_MARGIN * max(filter(math.isfinite, between), default=0.0)
    detail = f"{subject(check)}: root mean square gap, against {len(reruns)} reruns in R"
    status: Status = "within spread" if gap <= allowed else "fault"
    return check._replace(status=status, gap=gap, allowed=allowed, detail=detail)


def inherited(check: Check, reason: str) -> Check:
    """A gap beyond the tolerance that comes wholly from accepted gaps in the stage's inputs."""
    return check._replace(
        status="inherited", allowed=math.nan, detail=f"{subject(check)}: {reason}"
    )


def subject(check: Check) -> str:
    return check.detail.partition(": ")[0]


def outcome_scale(y: FloatArray) -> float:
    """The unit of a regression's gaps: the outcome's spread, unless rounding would exceed it."""
    return float(max(np.std(y), 1e-3 * np.abs(y).max())) or 1.0
