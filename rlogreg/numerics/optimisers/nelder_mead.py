"""The simplex method behind R's optim(method = "Nelder-Mead"), with R's roundings.

Nash, Compact Numerical Methods for Computers, algorithm 19. The one loop here serves the
fits and `optim`.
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

_INSTEAD_OF_INFINITY = 1e35

# What was last done to the simplex.
STARTED, BUILT, REFLECTED, EXTENDED, REDUCED_HIGH, REDUCED_LOW, SHRUNK = range(7)


class Space(NamedTuple):
    """The loop's arrays and factors. `x` holds the start, and in the end the answer."""

    x: Floats
    centre: Floats
    reflected: Floats
    trial: Floats
    vertices: Matrix
    values: Floats
    is_fused: bool
    alpha: float
    beta: float
    gamma: float


def new_space(start: Floats, is_fused: bool, *factors: float) -> Space:
    n = len(start)
    vectors = np.empty((4, n))
    vectors[0] = start
    return Space._make((*vectors, np.empty((n + 1, n)), np.empty(n + 1), is_fused, *factors))


@routine
def build(x: Floats, vertices: Floats) -> tuple[float, float]:
    """Make the first simplex around x. Returns its step and its size."""
    step = size = 0.0
    for i in range(len(x)):
        step = max(step, 0.1 * abs(x[i]))
        for j in range(len(vertices)):
            vertices[j, i] = x[i]
    step = step or 0.1
    for i in range(len(x)):
        stride = step
        while vertices[i + 1, i] == x[i]:
            vertices[i + 1, i] = x[i] + stride
            stride *= 10.0
        size += stride
    return step, size


@routine
def extremes(values: Floats, lowest: int) -> tuple[int, int]:
    """The lowest and the highest vertex. Ties go to the one that was lowest before."""
    highest = lowest
    for j in range(len(values)):
        lowest = j if values[j] < values[lowest] else lowest
        highest = j if values[j] > values[highest] else highest
    return lowest, highest


@routine
def find_centre(vertices: Floats, highest: int, centre: Floats) -> None:
    """The mean of all vertices but the highest."""
    for i in range(len(centre)):
        centre[i] = -vertices[highest, i]
    for j in range(len(vertices)):
        for i in range(len(centre)):
            centre[i] += vertices[j, i]
    for i in range(len(centre)):
        centre[i] /= len(centre)


@routine
def copy_if_finite(source: Floats, target: Floats) -> bool:
    is_finite = True
    for i in range(len(source)):
        target[i] = source[i]
        is_finite &= math.isfinite(source[i])
    return is_finite


@routine
def mix(a: float, u: Floats, b: float, v: Floats, out: Floats, is_fused: bool) -> bool:
    """out = a u + b v. Says whether that is finite."""
    is_finite = True
    for i in range(len(out)):
        out[i] = product_plus(a, u[i], b * v[i], is_fused)
        is_finite &= math.isfinite(out[i])
    return is_finite


@routine
def shrink(vertices: Floats, lowest: int, beta: float, is_fused: bool) -> float:
    """Draw the other vertices towards the lowest. Returns the simplex's new size."""
    best, size = vertices[lowest], 0.0
    for j in range(len(vertices)):
        if j != lowest:
            for i in range(len(best)):
                vertices[j, i] = product_plus(beta, vertices[j, i] - best[i], best[i], is_fused)
                size += abs(vertices[j, i] - best[i])
    return size


def minimiser(
    cost: Callable[[Any, Floats], float],
    proceed: Callable[[Any, int, int, float, float], bool],
) -> Callable[[Any, Space, Limits], Ending]:
    """Build the loop for one kind of objective. Each function takes the objective first.

    proceed(calls, action, high, low) is told of each round and may cancel; when the loop has
    STARTED it gets the first value and the step instead.
    """

    def minimise(objective: Any, space: Space, limits: Limits) -> Ending:
        maxit, reltol, abstol = limits
        x, centre, reflected, trial, vertices, values, is_fused, alpha, beta, gamma = space

        def value_at(point: Floats) -> float:
            value = cost(objective, point)
            return value if math.isfinite(value) else _INSTEAD_OF_INFINITY

        first = cost(objective, x)
        if maxit <= 0:
            return first, 0, 0, Status.SATISFIED.value
        if not math.isfinite(first):
            return first, 1, 0, Status.START_NOT_FINITE.value
        values[0], tolerance = first, reltol * (abs(first) + reltol)
        step, size = build(x, vertices)
        calls, lowest, action, status = 1, 0, BUILT, Status.SATISFIED.value
        proceed(objective, calls, STARTED, first, step)

        while True:
            if action == BUILT or action == SHRUNK:  # noqa: SIM109
                for j in range(len(values)):
                    if j != lowest:
                        if not copy_if_finite(vertices[j], trial):
                            return first, calls, 0, Status.TRIAL_NOT_FINITE.value
                        values[j] = value_at(trial)
                        calls += 1
            lowest, highest = extremes(values, lowest)
            low, high, worst = values[lowest], values[highest], vertices[highest]
            if high <= low + tolerance or low <= abstol:
                break
            if not proceed(objective, calls, action, high, low):
                return first, calls, 0, Status.CANCELLED.value

            find_centre(vertices, highest, centre)
            if not mix(1.0 + alpha, centre, -alpha, worst, reflected, is_fused):
                return first, calls, 0, Status.TRIAL_NOT_FINITE.value
            at_reflected = value_at(reflected)
            if at_reflected < high:
                copy_if_finite(reflected, worst)
                values[highest] = at_reflected
            if at_reflected < low:
                is_finite = mix(gamma, reflected, 1.0 - gamma, centre, trial, is_fused)
            else:
                is_finite = mix(1.0 - beta, worst, beta, centre, trial, is_fused)
            if not is_finite:
                return first, calls, 0, Status.TRIAL_NOT_FINITE.value
            at_trial = value_at(trial)
            calls += 2

            is_better = at_trial < values[highest]
            if is_better:
                copy_if_finite(trial, worst)
                values[highest] = at_trial
            if at_reflected < low:
                action = EXTENDED if is_better else REFLECTED
            elif at_reflected < high:
                action = REDUCED_LOW
            elif is_better:
                action = REDUCED_HIGH
            else:
                action, earlier, size = SHRUNK, size, shrink(vertices, lowest, beta, is_fused)
                if not size < earlier:
                    status = Status.DEGENERATE.value
                    break
            if calls > maxit:
                break

        copy_if_finite(vertices[lowest], x)
        return values[lowest], calls, 0, Status.AT_CAP.value if calls > maxit else status

    return minimise
