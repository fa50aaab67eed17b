"""Ways to turn a gradient into a step: by Cholesky, by an outline, and by recent steps."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from rlogreg.arrays import Floats

Solve = Callable[[Floats], Floats]

_FLAT = 1e-200  # a column with less curvature than this has none
_FIRST_DAMPING = 1e-14
_TRUSTED_CURVATURE = 1e-11
_MEMORY = 20


class Cholesky:
    """Solves with the Hessian whose lower triangle is given.

    Scaled to a unit diagonal and damped by a rounding error's worth, it can be factored
    whatever the features' scales, even when columns are collinear.
    """

    def __init__(self, hessian: Floats) -> None:
        diagonal = hessian.diagonal()
        self._unit = unit = (diagonal > _FLAT) / np.sqrt(diagonal + _FLAT)
        self._damping = _FIRST_DAMPING
        while True:
            scaled = hessian * unit
            scaled *= unit[:, np.newaxis]
            scaled.reshape(-1)[:: len(unit) + 1] = 1.0 + self._damping
            self._factor, failed = lapack.dpotrf(
                scaled.T, lower=False, clean=False, overwrite_a=True
            )
            if not failed or self._damping > 1.0:
                return
            self._damping *= 10

    def solve(self, gradient: Floats) -> Floats:
        step: Floats = lapack.dpotrs(self._factor, gradient * self._unit)[0] * self._unit
        return step

    def is_accurate(self, limit: float = _TRUSTED_CURVATURE) -> bool:
        """Whether every direction has far more curvature than rounding and damping account for."""
        if self._damping > _FIRST_DAMPING or not self._unit.all():
            return False
        least_curvature, _ = lapack.dpocon(self._factor, 1.0)
        return bool(least_curvature > limit)

    def inverse_root(self) -> Floats:
        """A matrix R for which R R' is the inverse of the Hessian."""
        root: Floats = np.triu(lapack.dtrtri(self._factor)[0]) * self._unit[:, np.newaxis]
        return root


def outline_solver(outline: Floats) -> Solve:
    """Solve as if the features, once centred, were uncorrelated."""
    weight = outline[0, 0]
    means = outline[0] / weight
    variances = np.maximum(outline[1] - weight * means**2, _FIRST_DAMPING * outline[1])
    inverse = (variances > _FLAT) / (variances + _FLAT)
    inverse[0] = 0.0

    def solve(gradient: Floats) -> Floats:
        step: Floats = (gradient - gradient[0] * means) * inverse
        step[0] = gradient[0] / weight - step @ means
        return step

    return solve


class Secants:
    """Limited-memory BFGS: a solver corrected by the steps taken since it was made."""

    def __init__(self, solve: Solve, *, rescale: bool) -> None:
        self._solve, self._rescale = solve, rescale
        self._gain = 1.0
        self._pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)

    def learn(self, step: Floats, change: Floats) -> None:
        bend = float(step @ change)
        if bend > _FLAT:
            self._pairs.append((step, change, bend))
            if self._rescale:
                self._gain = bend / max(float(change @ self._solve(change)), _FLAT)

    def solve(self, gradient: Floats) -> Floats:
        shares = []
        for step, change, bend in reversed(self._pairs):
            shares.append(step @ gradient / bend)
            gradient = gradient - shares[-1] * change
        result = self._solve(gradient)
        if self._rescale:
            result *= self._gain
        for step, change, bend in self._pairs:
            result += (shares.pop() - change @ result / bend) * step
        return result
