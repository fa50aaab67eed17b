"""The minimum of the regularised objective, with a proof or a plain word that there is none."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native import blas
from rlogreg.numerics.native.tiles import survey
from rlogreg.numerics.optimisers.result import Result, Status
from rlogreg.numerics.optimum import certificate, quick_descent
from rlogreg.numerics.optimum.quick_descent import NEGLIGIBLE_COST
from rlogreg.numerics.optimum.surface import NO_CURVATURE, Surface

MAX_CAREFUL_COLUMNS = 4000


def stable_cost(surface: Surface, y: Floats, theta: Floats) -> float:
    return surface.at(surface.from_theta(theta), surface.padded_target(y), NO_CURVATURE).cost


def minimise(surface: Surface, y: Floats, start: Floats | None = None) -> Result:
    """Its status is SATISFIED only with a certificate. `start` is a theta that may be near."""
    target = surface.padded_target(y)
    mean = float(target.sum()) / surface.rows
    flat = np.zeros(surface.columns)
    if mean in (0.0, 1.0):  # the intercept is not penalised, so it alone separates
        flat[0] = math.copysign(math.log(NEGLIGIBLE_COST), mean - 0.5)
        return Result(flat, surface.at(flat, target, NO_CURVATURE).cost, 1, 1, Status.SEPARABLE)
    flat[0] = math.log(mean / (1 - mean))
    if surface.weights is not None:
        labels = target[: surface.rows]
        flat[0] = math.log(surface.weights @ labels) - math.log(surface.weights @ (1 - labels))

    with np.errstate(all="ignore"):  # a line search rejects wild steps
        b = flat if start is None else surface.from_theta(start)
        point, passes, status = quick_descent.descend(surface, target, b)
        found = Result(surface.to_theta(point.b), point.cost, passes, passes, status)
        if found.status is Status.UNPROVEN and quick_descent.is_wide(surface):
            found = _after(found, _minimise_in_row_space(surface, y))
        if found.status is Status.UNPROVEN and surface.columns <= MAX_CAREFUL_COLUMNS:
            from rlogreg.numerics.optimum.careful import descent

            starts = [found.par, flat]
            with blas.on_one_thread():
                found = _after(found, descent.descend(surface, y, starts))
    return found


def _after(first: Result, second: Result) -> Result:
    passes = first.cost_calls + second.cost_calls
    return second._replace(cost_calls=passes, gradient_calls=passes)


def _minimise_in_row_space(surface: Surface, y: Floats) -> Result:
    """With far more columns than rows, the best slopes lie in the span of the centred rows."""
    from scipy.linalg import qr

    # The penalty is round only in the features' own units; without it any units serve.
    units = np.ones(surface.columns - 1) if surface.Lambda else surface.scale[1:]
    centred = (surface.X - surface.centre[1:]) * units
    # Householder's method keeps small features accurate if the large ones come first.
    order = np.argsort(-np.abs(centred).max(axis=0), kind="stable")
    with blas.on_one_thread():
        basis, triangle, pivots = qr(
            centred.T[order], mode="economic", pivoting=True, overwrite_a=True
        )
    reduced = triangle.T[np.argsort(pivots)]
    largest = survey(reduced, surface.workers).largest
    inner = minimise(Surface(reduced, largest, surface.Lambda, surface.workers, surface.weights), y)
    theta = np.zeros(surface.columns)
    theta[1 + order] = basis @ inner.par[1:] * units[order]
    theta[0] = inner.par[0] - theta @ surface.centre

    # The reduced rows were rounded, so what holds for them must be shown again for the real ones.
    point = surface.at(surface.from_theta(theta), surface.padded_target(y), NO_CURVATURE)
    if surface.Lambda:
        is_shown = certificate.is_proof(certificate.gap_by_penalty(surface, point), point.cost)
        status = Status.SATISFIED if is_shown else Status.UNPROVEN
    else:
        status = Status.SEPARABLE if point.cost < NEGLIGIBLE_COST else Status.UNPROVEN
    return inner._replace(par=theta, value=point.cost, status=status)
