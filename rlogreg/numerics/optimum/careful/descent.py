"""The way to the minimum where the quick descent finds no certificate.

That happens with outliers, huge stand-ins for missing values, nearly collinear columns and
rows that can be split off. This is Newton's method on theta itself, in NumPy and by blocks.
"""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.optimisers.result import Result, Status
from rlogreg.numerics.optimum import directions
from rlogreg.numerics.optimum.careful import separation
from rlogreg.numerics.optimum.careful.step import Position, Problem, Step, newton_step
from rlogreg.numerics.optimum.certificate import SAFE_MOVE, is_proof
from rlogreg.numerics.optimum.quick_descent import NEGLIGIBLE_COST, TOLERANCE
from rlogreg.numerics.optimum.surface import Surface

_MAX_STEPS = 150
_PRESSURE_TOLERANCE = 1e-10  # relative to the cost
_LONGEST_STEP = 64.0  # enough to take a row from anywhere to where it is settled


def descend(surface: Surface, y: Floats, starts: list[Floats]) -> Result:
    """From the best of some values of theta."""
    X, Lambda = surface.X, surface.Lambda
    shares = (np.ones(len(X)) if surface.weights is None else surface.weights) / len(X)
    penalty = np.append(0.0, np.full(X.shape[1], Lambda / len(X)))
    problem = Problem(X, np.asarray(y, np.float64), shares, penalty)
    positions = (Position.at(problem, theta) for theta in starts)
    here = min(positions, key=lambda each: np.nan_to_num(each.cost, nan=math.inf))
    steps = 0
    while not (Lambda == 0 and here.cost < NEGLIGIBLE_COST):
        step, steps = newton_step(problem, here), steps + 1
        is_last = steps == _MAX_STEPS or _is_small(step, here.cost)
        reached = here if is_last else Position.at(problem, _line_search(problem, here, step))
        is_stuck = np.array_equal(reached.theta, here.theta) or not reached.cost < 2 * here.cost
        if is_stuck or (reached.cost > here.cost and _has_proof(here, step)):
            return Result(here.theta, here.cost, steps, steps, _verdict(problem, here, step))
        here = reached
    return Result(here.theta, here.cost, steps, steps, Status.SEPARABLE)


def _is_small(step: Step, cost: float) -> bool:
    return (
        step.decrement <= TOLERANCE * cost + step.noise
        and step.pressure <= _PRESSURE_TOLERANCE * cost + step.noise
        and step.overshoot <= SAFE_MOVE
    )


def _line_search(problem: Problem, here: Position, step: Step) -> Floats:
    """Follows the slope, which still tells where changes of the cost are lost in rounding."""

    def fall(length: float) -> float:
        residuals = problem.residuals(here.scores - length * step.moves)
        pull = problem.penalty * (here.theta - length * step.change)
        return float(residuals @ step.moves) + float(pull @ step.change)

    flat, longest = 0.1 * fall(0.0), min(step.longest, _LONGEST_STEP)
    short, long, length = 0.0, math.inf, min(1.0, longest)
    while flat > 0 and short < length < long:
        left = fall(length)
        # Past the lowest point the cost can rise very steeply, so only a full step may pass it.
        if (-0.1 * flat if length == 1 else 0.0) <= left <= flat:
            return here.theta - length * step.change
        short, long = (length, long) if left > 0 else (short, length)
        if long == math.inf:
            length = min(2 * length, longest)
        elif short == 0:
            length = max(length * min(length, 0.5), math.ulp(0.0))
        else:
            length = math.sqrt(short) * math.sqrt(long)
    return here.theta - short * step.change


def _has_proof(here: Position, step: Step) -> bool:
    gap = step.decrement + step.pressure + step.noise + here.settled_loss
    return step.overshoot <= SAFE_MOVE and is_proof(gap, here.cost)


def _verdict(problem: Problem, here: Position, step: Step) -> Status:
    if not _has_proof(here, step):
        return Status.UNPROVEN
    if not step.unseen:
        return Status.SATISFIED
    # What the step left out must be directions along which the rows are truly collinear,
    # whether the large rows or the small ones have the greater say.
    unseen = directions.unseen_by(problem.X, ~here.is_settled)
    if min(unseen.shape[1], directions.count_collinear(problem.X, ~here.is_settled)) < step.unseen:
        return Status.UNPROVEN
    moves = separation.margin_moves(problem.X, problem.y, here.is_settled, unseen)
    if not problem.penalty.any() and separation.can_all_gain(moves):
        return Status.PARTLY_SEPARABLE
    # If such a direction moves settled rows, it might take a wall out of the way.
    return Status.UNPROVEN if len(moves) and step.pressure else Status.SATISFIED
