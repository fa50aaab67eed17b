"""Proofs that a point's cost is near the minimum. docs/optimum.md gives the mathematics.

A small step proves nothing, for one row's curvature can hide the fall that the others offer.
Each proof here builds a feasible point of the dual problem, whose value no cost can undercut,
and returns the gap to it: infinite if it finds no such point.
"""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.optimum.cholesky import Factor
from rlogreg.numerics.optimum.surface import LARGEST_CELL, Point, Surface

PROVEN_SHARE = 1e-6
"""A fit has converged if its gap is proved to be at most this share of its cost."""
SAFE_MOVE = 0.5
"""Of a score. The dual point is feasible up to 1; the rest is room for a step's rounding."""
_BLOCK_CELLS = 100_000
_SATURATED = 500.0  # a row with such a score has no curvature, before or after a move


def largest_move(surface: Surface, b: Floats, step: Floats) -> float:
    """A bound on how far the step from b moves the score of a row that is not saturated."""
    bound = LARGEST_CELL * float(np.abs(step).sum())
    if not bound > SAFE_MOVE:
        return bound
    theta, change = surface.to_theta(b), surface.to_theta(step)
    largest, size = 0.0, max(1, _BLOCK_CELLS // surface.columns)
    for start in range(0, surface.rows, size):
        rows = surface.X[start : start + size]
        moves = np.abs(rows @ change[1:] + change[0])
        if not moves.max() <= SAFE_MOVE:
            moves[np.abs(rows @ theta[1:] + theta[0]) - moves > _SATURATED] = 0.0
        largest = np.maximum(largest, moves.max())
    return float(largest)


def gap_by_hessian(surface: Surface, point: Point, factor: Factor, taken_at: Floats) -> float:
    """The Newton decrement, if Newton's step is accurate and moves no score far.

    A Hessian that was taken elsewhere serves too, as far as the rows' weights are still alike.
    """
    if not factor.is_accurate():
        return math.inf
    step = factor.solve(point.gradient)
    drift = 0.0 if taken_at is point.b else largest_move(surface, point.b, point.b - taken_at)
    if not drift <= 1:
        return math.inf
    growth = math.exp(drift)  # of a row's weight, at most
    if not growth * largest_move(surface, point.b, step) <= SAFE_MOVE:
        return math.inf
    return growth * float(point.gradient @ step) + _rounding(surface, point)


def gap_by_penalty(surface: Surface, point: Point) -> float:
    """The penalty curves the cost along every slope, so only the intercept needs a step."""
    pull = abs(point.gradient[0])
    if not (surface.Lambda and pull < SAFE_MOVE * point.mean_weight):
        return math.inf
    slopes = np.abs(point.gradient[1:]) + LARGEST_CELL * pull  # once that step is taken
    with np.errstate(divide="ignore", invalid="ignore"):
        gap = 0.5 * float(slopes @ (slopes / surface.penalty[1:]))
    return gap + pull**2 / point.mean_weight + _rounding(surface, point) if gap >= 0 else math.inf


def is_proof(gap: float, cost: float) -> bool:
    return gap <= PROVEN_SHARE * cost


def _rounding(surface: Surface, point: Point) -> float:
    """What the cost can lose when theta is rounded, and applied to features that have offsets."""
    error = math.ulp(1.0) * float(np.abs(point.b * surface.scale) @ np.abs(surface.centre))
    return point.mean_weight * error * error
