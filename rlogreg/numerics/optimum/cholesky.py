"""Solve with a Hessian by its Cholesky factor. SciPy would do, but takes long to import."""

from __future__ import annotations

import contextlib
import math
from typing import Protocol

import numpy as np

from rlogreg.arrays import Floats, Matrix
from rlogreg.numerics.native.compiling import Kernel, inlined, routine
from rlogreg.numerics.native.instructions.simd import LANES, lane_sum, load, multiply_add, spread

FLAT = 1e-200  # a column with less curvature than this has none
FIRST_DAMPING = 1e-14
_TRUSTED_CURVATURE = 1e-11
_ROUNDS = 5


class Factor(Protocol):
    """A Hessian in a form that can be solved with."""

    def solve(self, gradient: Floats) -> Floats: ...

    def is_accurate(self) -> bool: ...


class Cholesky:
    """Of the Hessian whose lower triangle is given.

    Scaled to a unit diagonal and damped by a rounding error's worth, it can be factored
    whatever the features' scales, even when columns are collinear.
    """

    def __init__(self, hessian: Floats) -> None:
        diagonal = hessian.diagonal()
        self._unit = unit = (diagonal > FLAT) / np.sqrt(diagonal + FLAT)
        scaled = hessian * unit
        scaled *= unit[:, np.newaxis]
        self._damping = FIRST_DAMPING
        while self._damping < 100:
            scaled.reshape(-1)[:: len(unit) + 1] = 1.0 + self._damping
            with contextlib.suppress(np.linalg.LinAlgError):
                self._lower = np.linalg.cholesky(scaled)
                return
            self._damping *= 10
        self._lower = scaled * math.nan  # only a Hessian that is not finite gets here

    def solve(self, gradient: Floats) -> Floats:
        step: Floats = gradient * self._unit
        _solve(self._lower, step)
        step *= self._unit
        return step

    def is_accurate(self, limit: float = _TRUSTED_CURVATURE) -> bool:
        """Whether every direction has far more curvature than rounding and damping account for."""
        if self._damping > FIRST_DAMPING or not self._unit.all():
            return False
        return bool(_norm_of_inverse(self._lower, np.empty(len(self._unit))) * limit < 1)

    def inverse_root(self) -> Floats:
        """A matrix R for which R R' is the inverse of the Hessian."""
        root: Floats = np.linalg.inv(self._lower.T) * self._unit[:, np.newaxis]
        return root


@routine
def _substitute(lower: Matrix, x: Floats) -> None:
    """Replace x by the solution of L L' s = x."""
    for i in range(len(x)):
        in_lanes, sums = i - i % LANES, spread(0.0)
        for j in range(0, in_lanes, LANES):
            sums = multiply_add(load(lower, (i, j)), load(x, j), sums)
        total = lane_sum(sums)
        for j in range(in_lanes, i):
            total += lower[i, j] * x[j]
        x[i] = (x[i] - total) / lower[i, i]
    for i in range(len(x) - 1, -1, -1):
        row = lower[i]
        x[i] = value = x[i] / row[i]
        for j in range(i):
            x[j] -= value * row[j]


@Kernel
def _solve(lower: Matrix, x: Floats) -> None:
    _substitute(lower, x)


@inlined
def _norm_of_solution(lower: Matrix, x: Floats) -> float:
    _substitute(lower, x)
    norm = 0.0
    for value in x:
        norm += abs(value)
    return norm if norm < math.inf else math.inf


@Kernel
def _norm_of_inverse(lower: Matrix, x: Floats) -> float:
    """An estimate of the 1-norm, by the method of Hager and Higham (ACM TOMS 14, 1988)."""
    n = len(x)
    for j in range(n):
        x[j] = (1 - 2 * (j % 2)) * (1 + j / max(n - 1, 1)) / (1.5 * n)
    alternating, best = _norm_of_solution(lower, x), 0.0
    for j in range(n):
        x[j] = 1 / n
    for _ in range(_ROUNDS):
        norm = _norm_of_solution(lower, x)
        if norm <= best:
            break
        best = norm
        for j in range(n):
            x[j] = math.copysign(1.0, x[j])
        _substitute(lower, x)
        steepest = 0
        for j in range(n):
            steepest = j if abs(x[j]) > abs(x[steepest]) else steepest
        for j in range(n):
            x[j] = j == steepest
    return max(best, alternating)
