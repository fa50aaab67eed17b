"""The minimum of the regularised objective.

One loop spans Newton's method and quasi-Newton: L-BFGS on top of the latest Hessian, which
is renewed whenever that promises to be cheaper than going on without. On narrow data that is
every step; on wide, well-scaled data it is never.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlogreg.numerics import curvature
from rlogreg.numerics.arrays import Floats
from rlogreg.numerics.surface import HESSIAN, NO_CURVATURE, OUTLINE, Point, Surface
from rlogreg.numerics.tiles import survey

MINIMUM, SEPARABLE, PARTLY_SEPARABLE, UNFINISHED = range(4)

MAX_HESSIAN_SIDE = 10_000
_MAX_STEPS = 5000
_TOLERANCE = 1e-13  # on the Newton decrement, relative to the cost
_PROVEN_TOLERANCE = 1e-10  # on the penalty's bound, which overstates the gap many times
_NEGLIGIBLE_COST = 1e-12
_COST_NOISE = 1e-14
_CALL_WORK = 100_000  # Python's share of a pass, in visits to a cell of X


class Optimum(NamedTuple):
    theta: Floats
    cost: float
    passes: int
    status: int


def estimated_fall(surface: Surface, y: Floats, theta: Floats) -> float:
    """Half the squared Newton decrement: an estimate of how far the cost could still fall."""
    point = surface.at(surface.from_theta(theta), surface.padded_target(y), HESSIAN)
    fall = 0.5 * float(point.gradient @ curvature.cholesky_solver(point.curvature)(point.gradient))
    return min(point.cost, fall)


def stable_cost(surface: Surface, y: Floats, theta: Floats) -> float:
    return surface.at(surface.from_theta(theta), surface.padded_target(y), NO_CURVATURE).cost


def minimise(surface: Surface, y: Floats) -> Optimum:
    target = surface.padded_target(y)
    mean = float(target.sum()) / surface.rows
    b = np.zeros(surface.columns)
    if mean in (0.0, 1.0):  # the intercept is not penalised, so it alone separates
        b[0] = math.copysign(math.log(_NEGLIGIBLE_COST), mean - 0.5)
        return Optimum(b, surface.at(b, target, NO_CURVATURE).cost, 1, SEPARABLE)
    b[0] = math.log(mean / (1 - mean))

    with np.errstate(over="ignore", invalid="ignore"):  # a line search rejects wild steps
        point, passes, status = _descend(surface, target, b)
    if status is None:
        return _minimise_in_row_space(surface, y, passes)
    if status == MINIMUM and surface.Lambda == 0:
        from rlogreg.numerics.separation import is_partly_separable

        if is_partly_separable(surface, y, point.b):
            status = PARTLY_SEPARABLE
    return Optimum(surface.to_theta(point.b), point.cost, passes, status)


def _hessian_price(surface: Surface) -> float:
    """What a Hessian and its factor cost, in passes."""
    side = min(surface.rows, surface.columns)
    if side > MAX_HESSIAN_SIDE:
        return math.inf
    if _is_wide(surface):
        work = 2.0 * surface.columns * side**2
    else:
        work = surface.rows * surface.columns**2 / 12 + surface.columns**3 / 20
    return work / (surface.rows * surface.row_work(NO_CURVATURE) + _CALL_WORK)


def _is_wide(surface: Surface) -> bool:
    return surface.columns > max(2 * surface.rows, 500) or (
        surface.columns > MAX_HESSIAN_SIDE >= surface.rows + 1
    )


def _tolerance(surface: Surface) -> float:
    """Tighter where an outlier dwarfs its column: until the fit has pushed that row far
    away, its curvature hides the fall that the other rows have to offer."""
    gaps = surface.quartile_gaps
    narrowest = float(gaps[gaps > 0].min(initial=1.0))
    return min(max(1e-5 * narrowest, 1e-26), _TOLERANCE)


def _proven_gap(surface: Surface, point: Point, means: Floats) -> float:
    """The penalty alone curves the cost enough to bound its distance from the minimum."""
    slopes = (point.gradient - point.gradient[0] * means)[1:]
    return 0.5 * float(slopes @ (slopes / np.maximum(surface.penalty[1:], 1e-300)))


def _descend(surface: Surface, target: Floats, b: Floats) -> tuple[Point, int, int | None]:
    """The last point, the passes and the status: None if the row space should take over."""
    price, tolerance = _hessian_price(surface), _tolerance(surface)
    always_newton = price < 1 and not _is_wide(surface)
    point = surface.at(b, target, HESSIAN if always_newton else OUTLINE)
    passes, age, is_trusted = 1, 0, False
    if not always_newton:
        means = point.curvature[0] / point.curvature[0, 0]
        secants = curvature.Secants(curvature.outline_solver(point.curvature), rescale=True)
    history: list[float] = []

    for _ in range(_MAX_STEPS):
        if surface.Lambda == 0 and point.cost < _NEGLIGIBLE_COST:
            return point, passes, SEPARABLE
        is_fresh = always_newton or point.curvature.shape[0] == surface.columns > 2
        if is_fresh:
            secants = curvature.Secants(curvature.cholesky_solver(point.curvature), rescale=False)
            age, history = 0, []
        step = secants.solve(point.gradient)
        decrement = float(point.gradient @ step)
        if is_fresh:
            is_trusted = decrement < 1e-5 * point.cost
        history.append(max(decrement, 1e-300))

        goal = tolerance * point.cost
        is_close = decrement <= goal
        if is_close and is_trusted:
            return point._replace(b=point.b - step), passes, MINIMUM
        renew = always_newton
        if not renew:
            if is_close:
                gap, goal = _proven_gap(surface, point, means), _PROVEN_TOLERANCE * point.cost
                if gap <= goal or (price == math.inf and decrement < 1e-9 * goal):
                    return point._replace(b=point.b - step), passes, MINIMUM
                renew = _passes_needed(history, gap / goal) > price
            elif age >= price / 3:
                renew = _passes_needed(history, decrement / goal) > price + 4
        if renew and _is_wide(surface):
            return point, passes, None

        reached, tries = _line_search(
            surface, target, point, step, HESSIAN if renew else NO_CURVATURE
        )
        passes += tries
        if reached is point:  # no step helps
            if is_fresh or price == math.inf:
                return point, passes, MINIMUM if decrement < 1e-9 else UNFINISHED
            if _is_wide(surface):
                return point, passes, None
            renew = True
        if renew and (tries > 1 or reached is point):
            reached = surface.at(reached.b, target, HESSIAN)
            passes += 1
        elif not renew:
            secants.learn(reached.b - point.b, reached.gradient - point.gradient)
        point, age = reached, age + 1
    return point, passes, UNFINISHED


def _passes_needed(decrements: list[float], factor: float) -> float:
    """How long a fall by `factor` takes at the recent rate."""
    span = min(len(decrements) - 1, max(3, len(decrements) // 3))
    if span == 0:
        return 0.0
    rate = math.log(decrements[-1 - span] / decrements[-1]) / span
    return math.log(factor) / rate if rate > 0 else math.inf


def _line_search(
    surface: Surface, target: Floats, point: Point, step: Floats, level: int
) -> tuple[Point, int]:
    """Back off until the cost falls enough. Only the full step is given `level`."""
    slope, length = float(point.gradient @ step), 1.0
    noise = _COST_NOISE * point.cost
    for tries in range(1, 400):
        trial = surface.at(point.b - length * step, target, level if tries == 1 else NO_CURVATURE)
        rise = trial.cost - point.cost
        if rise <= noise - 1e-4 * length * slope:
            return trial, tries
        if not length * slope > noise:
            break
        lowest = 0.5 * length * slope / (rise + length * slope)  # of the parabola through both
        length *= min(lowest, 0.5) if lowest > 0.1 else 0.1
    return point, tries


def _minimise_in_row_space(surface: Surface, y: Floats, passes: int) -> Optimum:
    """With far more columns than rows, the best slopes lie in the span of the centred rows."""
    from scipy.linalg import qr

    # The penalty is round only in the features' own units; without it any units serve.
    units = np.ones(surface.columns - 1) if surface.Lambda else surface.scale[1:]
    centred = (surface.X - surface.centre[1:]) * units
    # Householder's method keeps small features accurate if the large ones come first.
    order = np.argsort(-np.abs(centred).max(axis=0), kind="stable")
    basis, triangle, pivots = qr(centred.T[order], mode="economic", pivoting=True, overwrite_a=True)
    reduced = triangle.T[np.argsort(pivots)]
    largest = survey(reduced, surface.workers)[1]
    inner = minimise(Surface(reduced, largest, surface.Lambda, surface.workers), y)
    theta = np.zeros(surface.columns)
    theta[1 + order] = basis @ inner.theta[1:] * units[order]
    theta[0] = inner.theta[0] - theta @ surface.centre
    return inner._replace(theta=theta, passes=passes + inner.passes)
