"""The minimum of the regularised objective.

Where a Hessian costs little more than a gradient, this is Newton's method. Elsewhere it is
L-BFGS, which takes a new Hessian whenever that promises to be cheaper than going on without.
On wide, well-scaled data it never does.
"""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native.tiles import survey
from rlogreg.numerics.optimisers.result import Result, Status
from rlogreg.numerics.optimum import curvature
from rlogreg.numerics.optimum.surface import HESSIAN, NO_CURVATURE, OUTLINE, Point, Surface

MAX_HESSIAN_SIDE = 10_000
_MAX_PASSES = 5000
_STRETCH = 1.8
_CHEAP_HESSIAN = 8  # passes
_LOST_IN_NOISE = 1e-9  # a decrement that rounding may keep a line search from realising
_TOLERANCE = 1e-13  # on the Newton decrement, relative to the cost
_PROVEN_TOLERANCE = 1e-10  # on the penalty's bound, which overstates the gap many times
_NEGLIGIBLE_COST = 1e-12
_COST_NOISE = 1e-14
_CALL_WORK = 100_000  # Python's share of a pass, in visits to a cell of X


def estimated_fall(surface: Surface, y: Floats, theta: Floats) -> float:
    """Half the squared Newton decrement: an estimate of how far the cost could still fall."""
    point = surface.at(surface.from_theta(theta), surface.padded_target(y), HESSIAN)
    fall = 0.5 * float(point.gradient @ curvature.cholesky_solver(point.curvature)(point.gradient))
    return min(point.cost, fall)


def stable_cost(surface: Surface, y: Floats, theta: Floats) -> float:
    return surface.at(surface.from_theta(theta), surface.padded_target(y), NO_CURVATURE).cost


def minimise(surface: Surface, y: Floats) -> Result:
    target = surface.padded_target(y)
    mean = float(target.sum()) / surface.rows
    b = np.zeros(surface.columns)
    if mean in (0.0, 1.0):  # the intercept is not penalised, so it alone separates
        b[0] = math.copysign(math.log(_NEGLIGIBLE_COST), mean - 0.5)
        return Result(b, surface.at(b, target, NO_CURVATURE).cost, 1, 1, Status.SEPARABLE)
    b[0] = math.log(mean / (1 - mean))

    with np.errstate(over="ignore", invalid="ignore"):  # a line search rejects wild steps
        point, passes, status = _descend(surface, target, b)
    if status is None:
        return _minimise_in_row_space(surface, y, passes)
    if status == Status.SATISFIED and surface.Lambda == 0:
        from rlogreg.numerics.optimum.separation import is_partly_separable

        if is_partly_separable(surface, y, point.b):
            status = Status.PARTLY_SEPARABLE
    return Result(surface.to_theta(point.b), point.cost, passes, passes, status)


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


def _descend(surface: Surface, target: Floats, b: Floats) -> tuple[Point, int, Status | None]:
    """The last point, the passes and the status: None if the row space should take over."""
    price = _hessian_price(surface)
    if price < 3 and not _is_wide(surface):
        return _newton(surface, target, surface.at(b, target, HESSIAN), 1)
    return _quasi_newton(surface, target, surface.at(b, target, OUTLINE), price)


def _is_separated(surface: Surface, point: Point) -> bool:
    return surface.Lambda == 0 and point.cost < _NEGLIGIBLE_COST


def _after_last_step(point: Point, step: Floats, decrement: float) -> Point:
    """So near the minimum the cost is a parabola, and needs no further pass."""
    return point._replace(b=point.b - step, cost=point.cost - decrement / 2)


def _newton(
    surface: Surface, target: Floats, point: Point, passes: int
) -> tuple[Point, int, Status]:
    tolerance, stretch, may_stretch, previous = _tolerance(surface), 1.0, True, 0.0
    while passes < _MAX_PASSES:
        if _is_separated(surface, point):
            return point, passes, Status.SEPARABLE
        step = curvature.cholesky_solver(point.curvature)(point.gradient)
        decrement = float(point.gradient @ step)
        # The step will shrink the decrement at least as much as the one before did.
        if decrement**2 <= tolerance * point.cost * max(previous, decrement):
            return _after_last_step(point, step, decrement), passes, Status.SATISFIED
        reached, tries = _line_search(surface, target, point, stretch * step, HESSIAN)
        if reached is point:
            return (
                point,
                passes + tries,
                Status.SATISFIED if decrement < _LOST_IN_NOISE else Status.AT_CAP,
            )
        # Where rows are being pushed out along the loss's tail, Newton's steps fall short.
        slope_left = float(reached.gradient @ step) / decrement
        may_stretch &= tries == 1 or stretch == 1
        stretch = _STRETCH if may_stretch and slope_left > (0.25 if stretch == 1 else 0.1) else 1.0
        point, passes, previous = reached, passes + tries, min(decrement, 1e-4 * point.cost)
    return point, passes, Status.AT_CAP


def _quasi_newton(
    surface: Surface, target: Floats, point: Point, price: float
) -> tuple[Point, int, Status | None]:
    """L-BFGS on top of the latest Hessian, or at first its outline."""
    tolerance, means = _tolerance(surface), point.curvature[0] / point.curvature[0, 0]
    secants = curvature.Secants(curvature.outline_solver(point.curvature), rescale=True)
    decrements: list[float] = []  # since the latest Hessian
    passes, has_hessian = 1, False
    while passes < _MAX_PASSES:
        if _is_separated(surface, point):
            return point, passes, Status.SEPARABLE
        step = secants.solve(point.gradient)
        decrement, goal = float(point.gradient @ step), tolerance * point.cost
        decrements.append(max(decrement, 1e-300))
        if decrement > goal:
            is_due = len(decrements) > price / 3
            renew = is_due and _passes_needed(decrements, decrement / goal) > price + 4
        else:
            # An old or partial Hessian can miss a flat direction, so this needs backing up.
            gap, goal = _proven_gap(surface, point, means), _PROVEN_TOLERANCE * point.cost
            is_recent = has_hessian and decrements[0] < 1e-5 * point.cost
            if is_recent or gap <= goal or (price == math.inf and decrement < 1e-9 * goal):
                return _after_last_step(point, step, decrement), passes, Status.SATISFIED
            renew = _passes_needed(decrements, gap / goal) > price
        if renew and _is_wide(surface):
            return point, passes, None

        level = HESSIAN if renew else NO_CURVATURE
        reached, tries = _line_search(surface, target, point, step, level)
        passes += tries
        is_stuck = reached is point
        if is_stuck and price == math.inf:
            return point, passes, Status.SATISFIED if decrement < _LOST_IN_NOISE else Status.AT_CAP
        if is_stuck or (has_hessian and tries > 1 and price < _CHEAP_HESSIAN):
            if _is_wide(surface):
                return point, passes, None
            return _newton(surface, target, surface.at(reached.b, target, HESSIAN), passes + 1)
        if renew:
            secants = curvature.Secants(curvature.cholesky_solver(reached.curvature), rescale=False)
            decrements, has_hessian = [], True
        else:
            secants.learn(reached.b - point.b, reached.gradient - point.gradient)
        point = reached
    return point, passes, Status.AT_CAP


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
    """Back off until the cost falls enough. Returns `point` itself if no step helps."""
    slope, length = float(point.gradient @ step), 1.0
    noise = _COST_NOISE * point.cost
    for tries in range(1, 400):
        trial = surface.at(point.b - length * step, target, level if tries == 1 else NO_CURVATURE)
        rise = trial.cost - point.cost
        if rise <= noise - 1e-4 * length * slope:
            if tries > 1 and level:
                return surface.at(trial.b, target, level), tries + 1
            return trial, tries
        if not length * slope > noise:
            break
        lowest = 0.5 * length * slope / (rise + length * slope)  # of the parabola through both
        length *= min(lowest, 0.5) if lowest > 0.1 else 0.1
    return point, tries


def _minimise_in_row_space(surface: Surface, y: Floats, passes: int) -> Result:
    """With far more columns than rows, the best slopes lie in the span of the centred rows."""
    from scipy.linalg import qr

    # The penalty is round only in the features' own units; without it any units serve.
    units = np.ones(surface.columns - 1) if surface.Lambda else surface.scale[1:]
    centred = (surface.X - surface.centre[1:]) * units
    # Householder's method keeps small features accurate if the large ones come first.
    order = np.argsort(-np.abs(centred).max(axis=0), kind="stable")
    basis, triangle, pivots = qr(centred.T[order], mode="economic", pivoting=True, overwrite_a=True)
    reduced = triangle.T[np.argsort(pivots)]
    largest = survey(reduced, surface.workers).largest
    inner = minimise(Surface(reduced, largest, surface.Lambda, surface.workers), y)
    theta = np.zeros(surface.columns)
    theta[1 + order] = basis @ inner.par[1:] * units[order]
    theta[0] = inner.par[0] - theta @ surface.centre
    passes += inner.cost_calls
    return Result(theta, inner.value, passes, passes, inner.status)
