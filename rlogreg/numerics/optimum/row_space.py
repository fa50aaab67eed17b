"""Solve with the penalised Hessian of a wide X through a matrix with a side of its rows."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.optimum.cholesky import Cholesky
from rlogreg.numerics.optimum.surface import Surface

_TRUSTED_CONDITION = 1e6  # a step can lose twice as many digits


class RowSpace:
    """For an unweighted surface with a penalty.

    About the rows' weighted mean, the intercept stands apart, and the slopes' Hessian is
    Lambda / m (I + A'A). By Woodbury's identity, solving with I + AA' serves for that.
    """

    def __init__(self, surface: Surface, b: Floats) -> None:
        self._scale, self._penalty = surface.scale, surface.Lambda / surface.rows
        self._A = A = surface.X - surface.centre[1:]
        roots = 0.5 / np.cosh((b[0] + A @ (b * self._scale)[1:]) / 2)  # of h (1 - h)
        weights = roots * roots
        self._mean_weight, self._means = weights.mean(), weights @ A / weights.sum()
        A -= self._means
        A *= (roots / math.sqrt(surface.Lambda))[:, np.newaxis]
        gram = A @ A.T
        self._condition = gram.trace()  # at most
        gram.reshape(-1)[:: len(gram) + 1] += 1.0
        self._factor = Cholesky(gram) if self.is_accurate() else None

    def is_accurate(self) -> bool:
        return bool(self._condition < _TRUSTED_CONDITION)

    def solve(self, gradient: Floats) -> Floats:
        assert self._factor is not None
        step: Floats = gradient / self._scale
        slopes = step[1:] - step[0] * self._means
        step[1:] = (slopes - self._factor.solve(self._A @ slopes) @ self._A) / self._penalty
        step[0] = step[0] / self._mean_weight - step[1:] @ self._means
        step /= self._scale
        return step
