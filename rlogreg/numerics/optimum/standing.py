"""How far another optimiser's theta stands above the minimum."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.optimisers.result import Status
from rlogreg.numerics.optimum import certificate, converged
from rlogreg.numerics.optimum.cholesky import Cholesky, Factor
from rlogreg.numerics.optimum.quick_descent import is_wide
from rlogreg.numerics.optimum.row_space import RowSpace
from rlogreg.numerics.optimum.surface import HESSIAN, NO_CURVATURE, Point, Surface

NOTABLE_FALL = 1e-4
NOTABLE_SHARE = 1e-3
"""Of the cost. With a rare class the whole cost can be below NOTABLE_FALL."""
_FAR_SHARE = 0.1  # one step that takes this much off the cost has shown a poor fit, and its scale


class Standing(NamedTuple):
    fall: float
    """How far the cost could still fall: by Newton's estimate, or to the optimum that was found."""
    is_notable: bool
    status: Status
    """What is known of the minimum: UNPROVEN if there was no need to look for it."""


def measure(surface: Surface, y: Floats, theta: Floats, *, is_known_poor: bool) -> Standing:
    """A fall counts as not notable only on a certificate, at theta or else at the optimum.

    For a theta that `is_known_poor` already, a notable estimate is taken as it is.
    """
    with np.errstate(all="ignore"):
        target = surface.padded_target(y)
        point, factor = _with_curvature(surface, surface.from_theta(theta), target)
        notable = min(NOTABLE_FALL, NOTABLE_SHARE * point.cost)
        step = factor.solve(point.gradient)
        estimate = min(point.cost, 0.5 * float(point.gradient @ step))
        if estimate > notable and is_known_poor:
            return Standing(estimate, True, Status.UNPROVEN)
        is_far = estimate > _FAR_SHARE * point.cost
        if is_far:
            fall = point.cost - surface.at(point.b - step, target, NO_CURVATURE).cost
            if fall > _FAR_SHARE * point.cost:
                return Standing(fall, True, Status.UNPROVEN)
        # With a certificate, the true fall lies between half the estimate and `gap`.
        gap = certificate.gap_by_hessian(surface, point, factor, point.b)
        if gap <= notable:
            return Standing(estimate, False, Status.SATISFIED)
        if estimate > 2 * notable and gap < 3 * estimate:
            return Standing(estimate, True, Status.UNPROVEN)
    best = converged.minimise(surface, y, None if is_far else theta)
    fall = max(point.cost - best.value, 0.0)
    return Standing(fall, not fall <= notable, best.status)


def _with_curvature(surface: Surface, b: Floats, target: Floats) -> tuple[Point, Factor]:
    if surface.Lambda and is_wide(surface) and (by_rows := RowSpace(surface, b)).is_accurate():
        return surface.at(b, target, NO_CURVATURE), by_rows
    point = surface.at(b, target, HESSIAN)
    return point, Cholesky(point.curvature)
