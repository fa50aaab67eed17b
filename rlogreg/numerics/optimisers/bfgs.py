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

from rlogreg.arrays import Floats, Matrix
from rlogreg.numerics.native.compiling import routine
from rlogreg.numerics.native.instructions.intrinsics import product_plus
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
    inverse_hessian: Matrix
    is_fused: bool


def new_space(start: Floats, is_fused: bool) -> Space:
    n = len(start)
    vectors = np.empty((8, n))
    vectors[0] = start
    return Space._make((*vectors, np.empty((n, n)), is_fused))


@routine
def copy(source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@routine
def aim(B: Floats, reset: bool, g: Floats, direction: Floats, is_fused: bool) -> float:
    """direction = -B g, after making B the identity if asked. Returns the slope along it."""
    n = len(g)
    for i in range(n):
        direction[i] = 0.0
    for j in range(n):
        if reset:
            for i in range(n):
                B[j, i] = 0.0
            B[j, j] = 1.0
        along = -g[j]
        for i in range(n):  # B is symmetric, so its row serves as its column
            direction[i] = product_plus(B[j, i], along, direction[i], is_fused)
    slope = 0.0
    for i in range(n):
        slope = product_plus(direction[i], g[i], slope, is_fused)
    return slope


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
def learn(
    B: Floats, step: float, s: Floats, g: Floats, next_g: Floats, u: Floats, is_fused: bool
) -> bool:
    """Update B from the step along `s`, and make next_g the gradient. False if B must reset."""
    n = len(s)
    c = g  # the change of gradient, until the end
    D = 0.0
    for i in range(n):
        s[i] *= step
        c[i] = next_g[i] - g[i]
        D = product_plus(s[i], c[i], D, is_fused)
        u[i] = 0.0
    if D > 0.0:
        for j in range(n):
            along = c[j]
            for i in range(n):
                u[i] = product_plus(B[j, i], along, u[i], is_fused)
        k = 0.0
        for i in range(n):
            k = product_plus(u[i], c[i], k, is_fused)
        k = 1.0 + k / D
        for i in range(n):
            row, s_i, u_i = B[i], s[i], u[i]
            for j in range(n):  # above the diagonal, the mirror image's roundings
                below = j <= i
                s_a, s_b = (s_i, s[j]) if below else (s[j], s_i)
                u_a, u_b = (u_i, u[j]) if below else (u[j], u_i)
                change = product_plus(k * s_a, s_b, -(u_a * s_b), is_fused)
                row[j] += product_plus(-s_a, u_b, change, is_fused) / D
    for i in range(n):
        g[i] = next_g[i]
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
        x, trial, direction, g, next_g, scratch, best_point, last_point, B, is_fused = space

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
        gradient(objective, x, g)
        costs = gradients = 1
        age = 0  # gradients since B was reset
        proceed(objective, gradients, value)

        while True:
            slope = aim(B, age == 0, g, direction, is_fused)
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
                gradient(objective, x, next_g)
                gradients += 1
                age = age + 1 if learn(B, step, direction, g, next_g, scratch, is_fused) else 0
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
