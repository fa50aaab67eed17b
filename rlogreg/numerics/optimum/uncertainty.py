"""Standard errors of an unpenalised fit, from the inverse of its information matrix."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.optimum import directions
from rlogreg.numerics.optimum.cholesky import Cholesky
from rlogreg.numerics.optimum.surface import HESSIAN, Surface

_WELL_CURVED = 1e-6  # so that the Hessian's rounding and damping cost under 1e-8 of an error
_ALIASED = 1e-11  # along a weaker direction, the columns count as collinear
_INVOLVED = 1e-6


def standard_errors(surface: Surface, theta: Floats) -> Floats:
    """NaN for a coefficient that the rows do not determine."""
    with np.errstate(all="ignore"):
        target = surface.padded_target(np.zeros(surface.rows))  # curvature does not depend on it
        factor = Cholesky(surface.at(surface.from_theta(theta), target, HESSIAN).curvature)
        if not factor.is_accurate(_WELL_CURVED):
            return _from_the_rows(surface.X, theta)
        root = factor.inverse_root() * surface.scale[:, np.newaxis]
        root[0] -= surface.centre @ root
        errors: Floats = np.hypot.reduce(root, axis=1, initial=0.0) / math.sqrt(surface.rows)
        return errors


def _from_the_rows(X: Floats, theta: Floats) -> Floats:
    def weighted(rows: Floats) -> Floats:
        roots: Floats = 0.5 / np.cosh(rows @ theta / 2)  # of h (1 - h)
        return rows * roots[:, np.newaxis]

    found = directions.of_rows((weighted(rows) for _, rows in directions.blocks(X)), len(theta))
    is_seen = found.strengths > _ALIASED
    root = found.vectors[is_seen] / found.strengths[is_seen, np.newaxis]
    is_open = np.linalg.norm(found.vectors[~is_seen], axis=0) > _INVOLVED
    return np.where(is_open, math.nan, np.linalg.norm(root, axis=0) / found.lengths)
