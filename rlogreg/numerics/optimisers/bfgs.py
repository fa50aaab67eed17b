"""The variable-metric method behind R's optim(method = "BFGS"), with R's roundings.

Nash, Compact Numerical Methods for Computers, algorithm 21. The one loop here serves the
fits and `optim`.

The loop only ever compares costs, so an objective may answer with an interval that holds the
cost. Whenever the intervals leave a comparison open, the loop asks for the exact costs.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Tiles
from rlogreg.numerics.native.compiling import inlined, routine
from rlogreg.numerics.native.instructions.intrinsics import product_plus
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.optimisers import metric
from rlogreg.numerics.optimisers.call import Limits
from rlogreg.numerics.optimisers.result import Ending, Status

_SUFFICIENT_FALL = 1e-4
_STEP_SHRINK = 0.2

MOVED, STUCK, OVERFLOWED = range(3)

Interval = tuple[float, float]
LOW, HIGH = 0, 1
"""The ends of an Interval."""


class Space(NamedTuple):
    """The loop's arrays. `x` holds the start, and in the end the answer."""

    x: Floats
    trial: Floats
    direction: Floats
    gradient: Floats
    next_gradient: Floats
    scratch: Floats
    best_point: Floats  # where the best cost was taken, should its exact value be needed
    last_point: Floats  # and the latest cost
    s: Floats  # as in metric.Update
    u: Floats
    B: Tiles  # the inverse Hessian's estimate
    is_fused: bool


def new_space(start: Floats, is_fused: bool) -> Space:
    n = len(start)
    vectors = np.zeros((10, n + LANES))[:, :n]
    vectors[0] = start
    return Space._make((*vectors, metric.new_metric(n), is_fused))


@routine
def copy(source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@routine
def aim(space: Space, update: metric.Update) -> None:
    """direction = -B g, after the update."""
    for i in range(len(space.x)):
        space.scratch[i] = -space.gradient[i]
    metric.multiply(space.B, update, space.scratch, space.direction, space.is_fused)


@inlined
def dot(a: Floats, b: Floats, is_fused: bool) -> float:
    total = 0.0
    for i in range(len(a)):
        total = product_plus(a[i], b[i], total, is_fused)
    return total


@routine
def place(x: Floats, step: float, direction: Floats, trial: Floats, is_fused: bool) -> int:
    """trial = x + step * direction. Says whether that is a move at all."""
    outcome = STUCK
    for i in range(len(x)):
        trial[i] = product_plus(step, direction[i], x[i], is_fused)
        if not math.isfinite(trial[i]):
            return OVERFLOWED
        if 10.0 + trial[i] != 10.0 + x[i]:
            outcome = MOVED
    return outcome


@routine
def highest_accepted(best: float, fall: float, is_fused: bool) -> float:
    """The cost that a trial must reach, where the slope promises a change of `fall`."""
    cost: float = product_plus(fall, _SUFFICIENT_FALL, best, is_fused)
    return cost


@routine
def learn(space: Space, step: float) -> bool:
    """Go on to the next gradient, update B and aim anew. False if B must be reset instead."""
    s, u, c, is_fused = space.s, space.u, space.scratch, space.is_fused
    for i in range(len(s)):
        s[i] = space.direction[i] * step
        c[i] = space.next_gradient[i] - space.gradient[i]
        space.gradient[i] = space.next_gradient[i]
    D = dot(s, c, is_fused)
    if D > 0.0:
        metric.multiply(space.B, metric.Update(s, u, 0.0, 0.0), c, u, is_fused)
        aim(space, metric.Update(s, u, 1.0 + dot(u, c, is_fused) / D, D))
    return D > 0.0


@routine
def judge_change(last: Interval, best: Interval, reltol: float, abstol: float) -> tuple[bool, bool]:
    """Whether the change of cost is surely large, and whether it is surely small."""
    least = max(best[LOW] - last[HIGH], last[LOW] - best[HIGH])
    most = max(best[HIGH] - last[LOW], last[HIGH] - best[LOW])
    # Intervals come only from costs that are not negative, where abs() keeps their order.
    large = last[LOW] > abstol and least > reltol * (abs(best[HIGH]) + reltol)
    return large, most <= reltol * (abs(best[LOW]) + reltol)


def minimiser(
    bounds: Callable[[Any, Floats, Floats, float, float], Interval],
    exact: Callable[[Any, Floats], float],
    gradient: Callable[[Any, Floats, Floats], None],
    proceed: Callable[[Any, int, float], bool],
) -> Callable[[Any, Space, Limits], Ending]:
    """Build the loop for one kind of objective. Each function takes the objective first.

    bounds(origin, trial, step, ceiling) brackets the cost at a trial of a line search; it may
    stop refining once the cost is known to exceed `ceiling`. exact(x) is the cost.
    gradient(x, out) fills `out`. proceed(gradients, cost) is told of each round and may cancel.
    """

    def minimise(objective: Any, space: Space, limits: Limits) -> Ending:
        maxit, reltol, abstol = limits
        x, trial, direction, is_fused = space.x, space.trial, space.direction, space.is_fused
        best_point, last_point = space.best_point, space.last_point

        def settled(cost: Interval, point: Floats) -> Interval:
            known = exact(objective, point) if cost[LOW] < cost[HIGH] else cost[LOW]
            return known, known

        best = last = bounds(objective, x, x, 1.0, math.inf)
        copy(x, best_point)
        copy(x, last_point)
        if maxit <= 0 or not math.isfinite(best[HIGH]):
            best = last = settled(best, x)
        value = best[HIGH]
        if maxit <= 0:
            return value, 0, 0, Status.SATISFIED.value
        if not math.isfinite(value):
            return value, 1, 0, Status.START_NOT_FINITE.value
        gradient(objective, x, space.gradient)
        costs = gradients = 1
        age = 0  # gradients since B was reset
        proceed(objective, gradients, value)

        while True:
            if age == 0:
                metric.reset(space.B, len(x))
                aim(space, metric.Update(space.s, space.u, 0.0, 0.0))
            slope = dot(direction, space.gradient, is_fused)
            progressed = False
            if slope < 0.0:
                step = 1.0
                while True:
                    placed = place(x, step, direction, trial, is_fused)
                    if placed != MOVED:
                        break
                    ceiling = floor = highest_accepted(best[HIGH], slope * step, is_fused)
                    if best[LOW] < best[HIGH]:
                        floor = highest_accepted(best[LOW], slope * step, is_fused)
                    last = bounds(objective, x, trial, step, ceiling)
                    costs += 1
                    if last[LOW] < last[HIGH]:
                        copy(trial, last_point)
                    if last[LOW] <= ceiling and last[HIGH] > floor:  # a close call
                        best, last = settled(best, best_point), settled(last, last_point)
                        floor = highest_accepted(best[LOW], slope * step, is_fused)
                    if math.isfinite(last[HIGH]) and last[HIGH] <= floor:
                        break
                    step *= _STEP_SHRINK
                if placed == OVERFLOWED:
                    return value, costs, gradients, Status.TRIAL_NOT_FINITE.value
                copy(trial, x)

                large, small = judge_change(last, best, reltol, abstol)
                if placed == STUCK or not (large or small):
                    best, last = settled(best, best_point), settled(last, last_point)
                    large, small = judge_change(last, best, reltol, abstol)
                if placed == MOVED or not large:
                    best = last
                    copy(last_point, best_point)
                progressed = placed == MOVED and large

            if progressed:
                gradient(objective, x, space.next_gradient)
                gradients += 1
                age = age + 1 if learn(space, step) else 0
            if not proceed(objective, gradients, last[LOW]):
                return value, costs, gradients, Status.CANCELLED.value
            if gradients >= maxit or not (progressed or age):
                break
            if not progressed or age > 2 * len(x):
                age = 0

        value = settled(best, best_point)[LOW]
        status = Status.AT_CAP.value if gradients >= maxit else Status.SATISFIED.value
        return value, costs, gradients, status

    return minimise
