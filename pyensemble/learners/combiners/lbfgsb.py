"""L-BFGS-B over non-negative weights, as Byrd, Lu, Nocedal and Zhu published it in 1995.

R's `optim` follows that paper. SciPy has the 2011 revision, which takes other steps once a bound
is hit and so stops at other weights. With one weight per member the Hessian can be held whole.
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.learners.combiners.line_search import Trial, search_line

Objective = Callable[[FloatArray], tuple[float, FloatArray]]

_EPSILON = float(np.finfo(np.float64).eps)
_LONGEST_STEP = 1e10
# optim's defaults: lmm, factr and maxit, which it overruns by one.
_MEMORY, _LEAST_GAIN, _MOST_STEPS = 5, 1e7 * _EPSILON, 101


class _Point(NamedTuple):
    x: FloatArray
    value: float
    slope: FloatArray


class _Change(NamedTuple):
    """What one step did to the weights and to the slope."""

    x: FloatArray
    slope: FloatArray


def lbfgsb_minimum(objective: Objective, start: FloatArray) -> FloatArray:
    """A local minimum of `objective`, which returns its value and its slope."""
    here = _Point(start, *objective(start))
    memory: deque[_Change] = deque(maxlen=_MEMORY)
    steps = 0
    while steps < _MOST_STEPS and np.minimum(here.x, here.slope).any():
        checkpoint()
        target = _model_minimum(here, memory)
        there = None if target is None else _advance(objective, here, target, steps == 0)
        if there is None:
            if not memory:
                break
            memory.clear()
            continue
        before, here, steps = here, there, steps + 1
        if before.value - here.value <= _LEAST_GAIN * max(abs(before.value), abs(here.value), 1):
            break
        change = _Change(here.x - before.x, here.slope - before.slope)
        if change.x @ change.slope > -_EPSILON * (change.x @ before.slope):
            memory.append(change)
    return here.x.clip(min=0)


def _hessian(memory: Sequence[_Change]) -> FloatArray:
    last = memory[-1]
    hessian = np.eye(len(last.x)) * (last.slope @ last.slope) / (last.x @ last.slope)
    for x, slope in memory:
        image = hessian @ x
        hessian += np.outer(slope, slope) / (x @ slope) - np.outer(image, image) / (x @ image)
    return np.asarray(hessian)


def _model_minimum(here: _Point, memory: Sequence[_Change]) -> FloatArray | None:
    """The Cauchy point, then Newton's step in its free weights as far as the first bound."""
    if not memory:
        return np.asarray((here.x - here.slope).clip(min=0))
    hessian = _hessian(memory)
    point = _cauchy_point(here, hessian)
    free = np.flatnonzero(point > 0)
    slope = here.slope + hessian @ (point - here.x)
    try:
        newton = np.asarray(np.linalg.solve(hessian[np.ix_(free, free)], -slope[free]), float)
    except np.linalg.LinAlgError:
        return None
    room = _room(point[free], newton)
    share = room.min(initial=1.0)
    point[free] = np.where(room == share, 0, point[free] + share * newton)
    return point


def _cauchy_point(here: _Point, hessian: FloatArray) -> FloatArray:
    """The quadratic model's first minimum along the steepest descent, bent at the bounds."""
    point = here.x.copy()
    direction = np.where((point <= 0) & (here.slope > 0), 0, -here.slope)
    while direction.any():
        fall = -(here.slope + hessian @ (point - here.x)) @ direction
        step, room = max(fall / (direction @ hessian @ direction), 0), _room(point, direction)
        if not step >= room.min():
            return np.asarray(point + step * direction)
        point += room.min() * direction
        point[room.argmin()] = direction[room.argmin()] = 0
    return point


def _room(x: FloatArray, direction: FloatArray) -> FloatArray:
    """The step at which each weight would reach zero."""
    room = np.full(len(x), np.inf)
    return np.divide(x.clip(min=0), -direction, out=room, where=direction < 0)


def _advance(objective: Objective, here: _Point, target: FloatArray, first: bool) -> _Point | None:
    direction = target - here.x
    origin = Trial(0.0, here.value, np.dot(here.slope, direction))
    if not origin.slope < 0:
        return None
    visited = []

    def probe(step: float) -> Trial:
        x = target if step == 1 else here.x + step * direction
        visited.append(_Point(x, *objective(x)))
        return Trial(step, visited[-1].value, np.dot(visited[-1].slope, direction))

    longest = 1.0 if first else _room(here.x, direction).min(initial=_LONGEST_STEP)
    step = min(1 / float(np.linalg.norm(direction)), 1.0) if first else 1.0
    return visited[-1] if search_line(probe, origin, step, longest) else None
