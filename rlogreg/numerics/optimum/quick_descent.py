"""The way to the minimum on ordinary data, by the surface's compiled passes.

Where a Hessian costs little more than a gradient, this is Newton's method. Elsewhere it is
L-BFGS, which takes a new Hessian whenever that promises to be cheaper than going on without.
On wide, well-scaled data it never does. Either ends with a certificate, or gives up.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from rlogreg.arrays import Floats
from rlogreg.numerics.optimisers.result import Status
from rlogreg.numerics.optimum import certificate
from rlogreg.numerics.optimum.certificate import is_proof
from rlogreg.numerics.optimum.cholesky import Cholesky
from rlogreg.numerics.optimum.curvature import Secants, outline_solver
from rlogreg.numerics.optimum.surface import HESSIAN, NO_CURVATURE, OUTLINE, Point, Surface

MAX_HESSIAN_SIDE = 10_000
TOLERANCE = 1e-13
"""On the Newton decrement, relative to the cost."""
NEGLIGIBLE_COST = 1e-12
"""Without a penalty, so low a cost means that the rows are separated."""

_MAX_PASSES = 5000
_MAX_NEWTON_STEPS = 100
_STRETCH = 1.8
_CHEAP_HESSIAN = 8  # passes
_PENALTY_TOLERANCE = 1e-8  # on the penalty's bound, which overstates the gap many times
_COST_NOISE = 1e-14
_CALL_WORK = 100_000  # Python's share of a pass, in visits to a cell of X


class Rest(NamedTuple):
    """Where a descent ended."""

    point: Point
    passes: int
    status: Status


def descend(surface: Surface, target: Floats, b: Floats) -> Rest:
    price = _hessian_price(surface)
    if price < 3 and not is_wide(surface):
        return _newton(surface, target, b, 0)
    return _quasi_newton(surface, target, b, price)


def is_wide(surface: Surface) -> bool:
    """Whether curvature is better taken in the space of the rows."""
    return surface.columns > max(2 * surface.rows, 500) or (
        surface.columns > MAX_HESSIAN_SIDE >= surface.rows + 1
    )


def _hessian_price(surface: Surface) -> float:
    """What a Hessian and its factor cost, in passes."""
    side = min(surface.rows, surface.columns)
    if side > MAX_HESSIAN_SIDE:
        return math.inf
    if is_wide(surface):
        work = 2.0 * surface.columns * side**2
    else:
        work = surface.rows * surface.columns**2 / 12 + surface.columns**3 / 20
    return work / (surface.rows * surface.row_work(NO_CURVATURE) + _CALL_WORK)


def _is_separated(surface: Surface, point: Point) -> bool:
    return surface.Lambda == 0 and point.cost < NEGLIGIBLE_COST


def _after_last_step(point: Point, step: Floats) -> Point:
    """For a step that moves no score far the cost is a parabola, and needs no further pass."""
    return point._replace(b=point.b - step, cost=point.cost - float(point.gradient @ step) / 2)


def _newton(surface: Surface, target: Floats, b: Floats, passes: int) -> Rest:
    point, passes = surface.at(b, target, HESSIAN), passes + 1
    stretch, may_stretch, previous = 1.0, True, 0.0
    for _ in range(_MAX_NEWTON_STEPS):
        if _is_separated(surface, point):
            return Rest(point, passes, Status.SEPARABLE)
        factor = Cholesky(point.curvature)
        step = factor.solve(point.gradient)
        decrement, goal = float(point.gradient @ step), TOLERANCE * point.cost
        # The step will shrink the decrement at least as much as the one before did.
        if decrement**2 <= goal * max(previous, decrement):
            if is_proof(certificate.gap_by_hessian(surface, point, factor, point.b), point.cost):
                return Rest(_after_last_step(point, step), passes, Status.SATISFIED)
            if decrement <= goal:
                break
        reached, tries = _line_search(surface, target, point, stretch * step, HESSIAN)
        passes += tries
        if reached is point:
            break
        # Where rows are being pushed out along the loss's tail, Newton's steps fall short.
        slope_left = float(reached.gradient @ step) / decrement
        may_stretch &= tries == 1 or stretch == 1
        stretch = _STRETCH if may_stretch and slope_left > (0.25 if stretch == 1 else 0.1) else 1.0
        point, previous = reached, min(decrement, 1e-4 * point.cost)
    return Rest(point, passes, Status.UNPROVEN)


def _quasi_newton(surface: Surface, target: Floats, b: Floats, price: float) -> Rest:
    """L-BFGS on top of the latest Hessian, or at first its outline."""
    point, passes = surface.at(b, target, OUTLINE), 1
    secants = Secants(outline_solver(point.curvature), rescale=True)
    hessian: tuple[Cholesky, Floats] | None = None  # and where it was taken
    decrements: list[float] = []  # since then
    while passes < _MAX_PASSES:
        if _is_separated(surface, point):
            return Rest(point, passes, Status.SEPARABLE)
        step = secants.solve(point.gradient)
        decrement, goal = float(point.gradient @ step), TOLERANCE * point.cost
        decrements.append(max(decrement, 1e-300))
        if decrement > goal:
            is_due = len(decrements) > price / 3
            renew = is_due and _passes_needed(decrements, decrement / goal) > price + 4
        else:
            gap, goal = certificate.gap_by_penalty(surface, point), _PENALTY_TOLERANCE * point.cost
            if gap <= goal:
                return Rest(point, passes, Status.SATISFIED)
            if hessian and certificate.gap_by_hessian(surface, point, *hessian) <= goal:
                step = hessian[0].solve(point.gradient)
                return Rest(_after_last_step(point, step), passes, Status.SATISFIED)
            if hessian or (gap == math.inf and price < math.inf):
                break
            if price == math.inf and decrement < _COST_NOISE**2 * point.cost:
                break
            renew = _passes_needed(decrements, gap / goal) > price
        if renew and is_wide(surface):
            break

        level = HESSIAN if renew else NO_CURVATURE
        reached, tries = _line_search(surface, target, point, step, level)
        passes += tries
        if reached is point or (hessian and tries > 1 and price < _CHEAP_HESSIAN):
            point = reached
            break
        if renew:
            factor = Cholesky(reached.curvature)
            hessian, secants = (factor, reached.b), Secants(factor.solve, rescale=False)
            decrements = []
        else:
            secants.learn(reached.b - point.b, reached.gradient - point.gradient)
        point = reached
    if price < math.inf and not is_wide(surface):
        return _newton(surface, target, point.b, passes)
    if is_proof(certificate.gap_by_penalty(surface, point), point.cost):
        return Rest(point, passes, Status.SATISFIED)
    return Rest(point, passes, Status.UNPROVEN)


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
