"""Every tolerance that the tests and the audit use, and the scales they apply on.

They matter only off the reference build, or for code that rounds differently.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.r_fit.cost_bounds import LOWER_WALL, UPPER_WALL
from rlogreg.parity import doubles

ARITHMETIC = 1e-12
THETA = 1e-6
FITTED = 1e-6

# Rounding h costs 1e-16 of the odds, not 1e-12; this allows about ten such roundings.
_ODDS_WEIGHT = 1e-3


class Tolerances(NamedTuple):
    arithmetic: float = ARITHMETIC
    """For the cost, the gradient and the probabilities at one theta, each on its scale below."""
    theta: float = THETA
    """Both of the class's largest coefficient, and for what a coefficient adds to any score."""
    fitted: float = FITTED
    """Absolute, for the costs and probabilities that two fits end on."""
    minimum: float = 5e-6
    """How far above the minimum of R's objective another optimiser's cost may end."""

    def cost_excess(
        self, design: Floats, y: Floats, points: Floats, ours: Floats, theirs: Floats
    ) -> Floats:
        """Each error over its tolerance."""
        odds = np.exp(np.minimum(points @ design.T, UPPER_WALL))
        rows = _score_scales(design, points) + _ODDS_WEIGHT * (1 - y) * odds
        scale = np.where(np.isfinite(theirs), np.abs(theirs), 0.0) + rows.mean(axis=1)
        over = excess(ours, theirs, self.arithmetic * scale)
        return np.where(np.isinf(over) & _is_on_wall(design, points), 1.0, over)

    def gradient_excess(
        self, design: Floats, Lambda: float, points: Floats, ours: Floats, theirs: Floats
    ) -> Floats:
        """Near a minimum the gradient is all cancellation, so its own size is no guide."""
        largest = _score_scales(design, points).max(axis=1, keepdims=True)
        scale = np.abs(design).mean(axis=0) * largest + Lambda / len(design) * np.abs(points)
        worst: Floats = excess(ours, theirs, self.arithmetic * scale).max(axis=1)
        return worst

    def for_probabilities(self, design: Floats, theta: Floats) -> Floats:
        """Rows by classes."""
        return self.arithmetic * _score_scales(design, theta).T

    def for_theta(self, design: Floats, theta: Floats) -> Floats:
        """A tiny coefficient of a huge feature can decide every label."""
        with np.errstate(divide="ignore", over="ignore"):
            by_effect = 1 / np.abs(design).max(axis=0)
        allowed: Floats = self.theta * np.minimum(np.abs(theta).max(axis=1)[:, None], by_effect)
        return allowed


def excess(ours: Floats, theirs: Floats, allowed: Any) -> Floats:
    """Each error over what is allowed."""
    errors = doubles.measure(ours, theirs).absolute
    with np.errstate(all="ignore"):
        return np.where(
            errors == 0, 0.0, np.nan_to_num(errors / allowed, nan=np.inf, posinf=np.inf)
        )


def is_saturated(design: Floats, points: Floats) -> Any:
    """Whether some h is exactly 0 or 1, so that R's cost is not finite."""
    z = points @ design.T
    return ((z > UPPER_WALL) | (z < LOWER_WALL)).any(axis=1)


def _score_scales(design: Floats, points: Floats) -> Floats:
    """Points by rows: the size of the terms that each score is summed from."""
    scales: Floats = np.maximum(1.0, np.abs(points) @ np.abs(design).T)
    return scales


def _is_on_wall(design: Floats, points: Floats) -> Any:
    """Whether rounding alone decides if some h is exactly 0 or 1, and so if the cost is finite."""
    z = points @ design.T
    gaps = np.minimum(np.abs(z - UPPER_WALL), np.abs(z - LOWER_WALL))
    return (gaps <= ARITHMETIC * _score_scales(design, points)).any(axis=1)
