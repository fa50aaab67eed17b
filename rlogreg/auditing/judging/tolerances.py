"""Every tolerance that the tests and the audit use, and the scales they apply on.

They matter only off the reference build, or for a script that rounds differently.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.r_fit.cost_bounds import LOWER_WALL, UPPER_WALL

ARITHMETIC = 1e-12
"""For the cost, the gradient and the probabilities at one theta, each on its scale below."""
THETA = 1e-6
"""Of the class's largest coefficient."""
FITTED = 1e-6
"""Absolute, for the costs and probabilities that two fits end on."""
INCONCLUSIVE_SHARE = 0.2


class Tolerances(NamedTuple):
    arithmetic: float = ARITHMETIC
    theta: float = THETA
    fitted: float = FITTED
    minimum: float = 1e-6
    """How far above the minimum of R's objective another optimiser's cost may end."""


# Rounding h costs 1e-16 of the odds, not 1e-12; this allows about ten such roundings.
_ODDS_WEIGHT = 1e-3


def _score_scales(design: Floats, points: Floats) -> Floats:
    """Points by rows: the size of the terms that each score is summed from."""
    scales: Floats = np.maximum(1.0, np.abs(points) @ np.abs(design).T)
    return scales


def for_costs(design: Floats, y: Floats, points: Floats, costs: Floats) -> Floats:
    odds = np.exp(np.minimum(points @ design.T, UPPER_WALL))
    rows = _score_scales(design, points) + _ODDS_WEIGHT * (1 - y) * odds
    scale: Floats = np.where(np.isfinite(costs), np.abs(costs), 0.0) + rows.mean(axis=1)
    return ARITHMETIC * scale


def is_on_wall(design: Floats, points: Floats) -> Any:
    """Whether rounding alone decides if some h is exactly 0 or 1, and so if the cost is finite."""
    z = points @ design.T
    gaps = np.minimum(np.abs(z - UPPER_WALL), np.abs(z - LOWER_WALL))
    return (gaps <= ARITHMETIC * _score_scales(design, points)).any(axis=1)


def for_gradients(design: Floats, points: Floats, Lambda: float) -> Floats:
    """Near a minimum the gradient is all cancellation, so its own size is no guide."""
    largest = _score_scales(design, points).max(axis=1, keepdims=True)
    scale: Floats = np.abs(design).mean(axis=0) * largest + Lambda / len(design) * np.abs(points)
    return ARITHMETIC * scale


def for_probabilities(design: Floats, theta: Floats) -> Floats:
    """Rows by classes."""
    return ARITHMETIC * _score_scales(design, theta).T


def for_theta(theta: Floats) -> Floats:
    largest: Floats = np.abs(theta).max(axis=1, keepdims=True)
    return THETA * largest
