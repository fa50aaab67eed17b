"""A Newton step that outliers, settled rows and nearly collinear columns cannot mislead.

A *settled* row lies so far on its own side that it has next to no loss. Its curvature can still
be vast, and would let its score move by only about 1 a step. So the step takes no curvature
from it, and treats it as a wall instead: the row may go further out, but not far back in.
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls
from scipy.special import expit

from rlogreg.arrays import Floats
from rlogreg.numerics.optimum import directions

_FAINTEST = 8 * directions.ROUNDING  # a step along a weaker direction would be mostly rounding
_SETTLED_SHARE = 1e-11  # of the cost, for all settled rows together
_LEEWAY = 5.0  # how far past the point of settling a row may come back in one step
_CLEARANCE = 1e-14  # from a wall, relative to the step, so that rounding does not cross it
_MAX_ROUNDS = 30


class Problem(NamedTuple):
    X: Floats
    y: Floats
    shares: Floats  # of each row in the mean: 1 / m, unless the rows have weights
    penalty: Floats  # Lambda / m, or 0 for the intercept

    def scores(self, theta: Floats) -> Floats:
        scores = np.concatenate([block @ theta for _, block in directions.blocks(self.X)])
        return np.nan_to_num(scores, nan=math.nan)  # only an overflow is made finite

    def residuals(self, z: Floats) -> Floats:
        """Each row's share of h - y, without the cancellation where h is near 1."""
        residuals: Floats = np.where(z > 0, 1 - self.y - expit(-z), expit(z) - self.y)
        return residuals * self.shares


def _rounding_of(theta: Floats) -> Floats:
    """How much of each coefficient a sum of their products can lose, in any order."""
    lost: Floats = np.abs(theta) * (math.ulp(1.0) * len(theta))
    return lost


class Position(NamedTuple):
    theta: Floats
    cost: float
    scores: Floats
    settled_loss: float  # the most that the settled rows can add to it, however scores are rounded
    is_settled: NDArray[np.bool_]
    least_margin: float  # that a settled row may be brought back to

    @classmethod
    def at(cls, problem: Problem, theta: Floats) -> Position:
        z, y = problem.scores(theta), problem.y
        losses = (np.log1p(np.exp(-np.abs(z))) + z * ((z > 0) - y)) * problem.shares
        cost = float(losses.sum()) + 0.5 * float((problem.penalty * theta) @ theta)
        margin = -math.log(max(_SETTLED_SHARE * cost, 1e-300)) if cost < 1 else math.inf
        is_settled = (y == (z > 0)) & (np.abs(z) > margin)
        doubts = [np.abs(block) @ _rounding_of(theta) for _, block in directions.blocks(problem.X)]
        sure_margins = (np.abs(z) - np.nan_to_num(np.concatenate(doubts)))[is_settled]
        settled_loss = float(np.logaddexp(0.0, -sure_margins) @ problem.shares[is_settled])
        return cls(theta, cost, z, settled_loss, is_settled, margin - _LEEWAY)


class Step(NamedTuple):
    change: Floats  # to take from theta
    moves: Floats  # and so from the scores; 0 for a settled row
    longest: float  # multiple of the step that crosses no wall
    decrement: float
    pressure: float  # what the cost would gain if the walls gave way as far as they can
    noise: float  # what rounding theta and the scores adds to the cost
    overshoot: float  # the dual point is feasible if this is at most 1
    unseen: int  # how many directions were too faint to follow


def newton_step(problem: Problem, here: Position) -> Step:
    X, z, is_heeded = problem.X, here.scores, ~here.is_settled
    h, rest = expit(z), expit(-z)
    residuals, roots = (
        problem.residuals(z) * is_heeded,
        np.sqrt(h * rest * is_heeded * problem.shares),
    )
    gradient = problem.penalty * here.theta
    for span, block in directions.blocks(X):
        gradient += residuals[span] @ block
    weighted = (block * roots[span, np.newaxis] for span, block in directions.blocks(X))
    ridge = [np.diag(np.sqrt(problem.penalty))] if problem.penalty.any() else []
    found = directions.of_rows(itertools.chain(weighted, ridge), len(gradient))

    # In the basis `axes` the Hessian is the identity, so the free step is the gradient.
    is_seen = found.strengths > _FAINTEST
    strengths = found.strengths[is_seen]
    axes = (found.vectors[is_seen] / found.lengths).T / strengths
    free = gradient @ axes
    step, longest, pressure = _within_walls(problem, here, axes, free)
    change = axes @ step
    moves = np.where(is_heeded, problem.scores(change), 0.0)

    error = directions.ROUNDING * float(np.linalg.norm(free)) / strengths.min(initial=1.0)
    doubts = [np.linalg.norm(block @ axes, axis=1) * error for _, block in directions.blocks(X)]
    doubt = np.concatenate(doubts)
    overshoots = np.maximum((moves + doubt) * rest, (doubt - moves) * h)
    roundings = math.ulp(0.5) * here.theta * found.lengths
    return Step(
        change,
        moves,
        longest,
        decrement=float(step @ step),
        pressure=pressure,
        noise=float(roundings @ roundings),
        overshoot=float(overshoots.max(where=roots > 0, initial=0.0)),
        unseen=int((~is_seen).sum()),
    )


def _within_walls(
    problem: Problem, here: Position, axes: Floats, free: Floats
) -> tuple[Floats, float, float]:
    """The step nearest to the free one that crosses no wall, its `longest` and its `pressure`.

    Only the walls that a step has crossed are taken up, since most are far away.
    """
    walls = np.empty((0, len(here.theta)))
    rooms = np.empty(0)
    step, pressure, size = free, 0.0, float(np.linalg.norm(free))
    for attempt in range(_MAX_ROUNDS):
        longest, crossed, crossed_rooms = _walls_in_the_way(problem, here, axes @ step)
        if longest >= 1:
            return step, longest, pressure
        walls, rooms = np.vstack([walls, crossed]), np.append(rooms, crossed_rooms)
        normals = walls @ axes
        lengths = np.linalg.norm(normals, axis=1)
        normals /= lengths[:, np.newaxis]
        excess = (normals @ free - rooms / lengths) / size + _CLEARANCE * 3**attempt
        # The least distance to a polyhedron, as non-negative least squares (Lawson and Hanson).
        system = np.vstack([normals.T, excess])
        if not np.isfinite(system).all():
            break
        shares, misfit = nnls(system, np.eye(len(system))[-1], maxiter=30 * len(walls))
        if misfit < 1e-3:  # the walls leave no room
            break
        forces = shares * size / (1 - excess @ shares)
        step, pressure = free - forces @ normals, float((forces / lengths) @ (walls @ here.theta))
    return free, _walls_in_the_way(problem, here, axes @ free)[0], math.inf


def _walls_in_the_way(
    problem: Problem, here: Position, change: Floats
) -> tuple[float, Floats, Floats]:
    """The multiple of a step that reaches a wall, and the first walls that the step crosses.

    A wall is a settled row, turned to its own side and cut down to size. It comes with its room:
    how far wall @ theta may fall.
    """
    most = len(change)
    walls, rooms, reaches = np.empty((0, most)), np.empty(0), np.empty(0)
    for span, block in directions.blocks(problem.X):
        is_settled = here.is_settled[span]
        sizes = np.abs(block[is_settled]).max(axis=1)
        more = block[is_settled] / (sizes * (2 * problem.y[span][is_settled] - 1))[:, np.newaxis]
        room = more @ here.theta - here.least_margin / sizes
        room -= 2 * np.abs(more) @ _rounding_of(np.abs(here.theta) + np.abs(change))
        reach = np.where(more @ change > 0, room / (more @ change), math.inf)
        reach[(room < 0) & (more @ change > room)] = 0.0  # too near already, and not backing off
        walls, rooms = np.vstack([walls, more]), np.append(rooms, room)
        reaches = np.append(reaches, reach)
        first = np.argsort(reaches, kind="stable")[:most]
        walls, rooms, reaches = walls[first], rooms[first], reaches[first]
    return float(reaches.min(initial=math.inf)), walls[reaches < 1], rooms[reaches < 1]
