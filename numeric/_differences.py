"""Partial derivatives by central differences, each with an estimate of its error.

No one step suits every cost, so steps are tried from tiny to large, and the one of least estimated error is kept. A
larger step counts only while it agrees with the smaller ones, since it may pass over a narrow feature of the cost.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from numeric._arrays import EPS, Floats

Cost = Callable[[Floats], float]

_RATIO = 4.0  # of each step to the one before
_FIRST_STEP = 2.0**-36
_LAST_STEP = 0.25
_SAFETY = 8.0
_PAST_THE_BEST = 100.0  # an error this many times the least one will only grow
_PROBES = 32
_PROBE_ORDER = 6


class Slope(NamedTuple):
    value: float
    error: float
    curvature: float  # the size of the second derivative, where it shows above rounding
    has_corner: bool  # the slopes on the left and on the right differ


class _Difference(NamedTuple):
    central: float
    jump: float  # the slope on the right, less that on the left
    rounding: float
    step: float


def slopes(cost: Cost, point: Floats) -> list[Slope]:
    """One for each entry, for about 30 calls of `cost` each. The value is NaN where no step gives a finite cost."""
    with np.errstate(all="ignore"):
        level, noise = cost(point.copy()), _noise(cost, point)
        return [_best_slope(_differences(cost, point, index, level, noise)) for index in range(len(point))]


def _noise(cost: Cost, point: Floats) -> float:
    """The scatter of the cost along a short line, seen in differences of high order (Moré and Wild).

    It exceeds EPS times the cost when terms cancel, or the cost is computed in float32.
    """
    direction = np.random.default_rng(0).uniform(0.5, 1.0, point.shape)
    own, at_least_one = np.where(point == 0, 1e-5, point), np.copysign(np.maximum(np.abs(point), 1.0), point)
    for spacing in (1e-6 * own, 1e-4 * own, 1e-6 * at_least_one, 1e-3 * at_least_one):
        values = np.array([_defined(cost, point + count * spacing * direction) for count in range(1, _PROBES + 1)])
        if len(np.unique(values)) > _PROBES // 2:
            break
    scatter = np.diff(values, _PROBE_ORDER) / math.sqrt(math.comb(2 * _PROBE_ORDER, _PROBE_ORDER))
    return 3 * float(np.median(np.nan_to_num(np.abs(scatter), posinf=0.0)))  # a median passes over a corner


def _defined(cost: Cost, point: Floats) -> float:
    """NaN outside the domain of the cost, where `math` and `numpy.linalg` raise."""
    try:
        return cost(point)
    except (ArithmeticError, ValueError):
        return math.nan


def _differences(cost: Cost, point: Floats, index: int, level: float, noise: float) -> Iterator[_Difference]:
    size = abs(float(point[index]))
    smallest = max(_FIRST_STEP * min(size or 1.0, 1.0), 4 * math.ulp(size))
    step = math.ldexp(1.0, math.frexp(smallest)[1])  # a power of two, so that adding it seldom rounds
    while step <= _LAST_STEP * max(size, 1.0):
        above, below = point.copy(), point.copy()
        above[index] += step
        below[index] -= step
        width = float(above[index] - below[index])
        high, low = _defined(cost, above), _defined(cost, below)
        if not math.isfinite(high - low):
            return
        rounding = _SAFETY * (noise + EPS * max(abs(high), abs(low))) / step
        yield _Difference((high - low) / width, (high - 2 * level + low) / step, rounding, step)
        step *= _RATIO


def _best_slope(differences: Iterator[_Difference]) -> Slope:
    best = Slope(math.nan, math.inf, 0.0, False)
    recent: deque[_Difference] = deque(maxlen=3)
    for difference in differences:
        recent.append(difference)
        if len(recent) < 3:
            continue
        slope = _extrapolated(*recent)
        if slope.error > _PAST_THE_BEST * best.error or abs(slope.value - best.value) > slope.error + best.error:
            break
        if slope.error < best.error:
            best = slope
    return best


def _extrapolated(fine: _Difference, middle: _Difference, coarse: _Difference) -> Slope:
    """Richardson's extrapolation to a step of zero, from the two finer steps. The two coarser ones give its error."""

    def limit(first: float, second: float, order: int) -> float:
        return first + (first - second) / (_RATIO**order - 1)

    value, jump = limit(fine.central, middle.central, 2), limit(fine.jump, middle.jump, 1)
    error = abs(value - limit(middle.central, coarse.central, 2)) + fine.rounding
    jump_error = abs(jump - limit(middle.jump, coarse.jump, 1)) + fine.rounding
    curvature = max(abs(fine.jump) - fine.rounding, 0.0) / fine.step
    has_corner = abs(jump) > max(_SAFETY * jump_error, abs(fine.jump) / 2)
    # A corner nearby spoils the jump more than it does the central difference, so it counts as error too.
    return Slope(value, max(error, jump_error / _SAFETY), curvature, has_corner)
