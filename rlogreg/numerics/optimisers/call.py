"""The settings of one call of R's optim, checked and with R's defaults filled in."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from rlogreg.arrays import Floats

RELTOL = 2.0**-26


class Method(StrEnum):
    NELDER_MEAD = "Nelder-Mead"
    BFGS = "BFGS"

    @property
    def maxit(self) -> int:
        """R's default cap: on values for Nelder-Mead, and on gradients for BFGS."""
        return 500 if self is Method.NELDER_MEAD else 100


class Limits(NamedTuple):
    maxit: int
    reltol: float
    abstol: float


class Call(NamedTuple):
    """The method sees fn(x * parscale) / fnscale, and starts at x = start / parscale."""

    method: Method
    start: Floats
    has_gradient: bool
    maxit: int
    reltol: float
    abstol: float
    fnscale: float
    parscale: Floats
    ndeps: Floats
    alpha: float
    beta: float
    gamma: float
    report_every: int
    """How often BFGS prints its progress. With 0, neither method prints."""

    @property
    def limits(self) -> Limits:
        return Limits(self.maxit, self.reltol, self.abstol)

    @property
    def factors(self) -> tuple[float, float, float]:
        """Of Nelder-Mead's reflection, contraction and expansion."""
        return self.alpha, self.beta, self.gamma
