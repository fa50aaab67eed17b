"""Python functions as an objective for the BFGS loop, with R's scaling and differences."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.result import Result, Status


class NotFinite(Exception):
    """The optimiser cannot go on."""


@dataclass(frozen=True)
class ScaledObjective:
    """The optimiser sees fn(x * parscale) / fnscale."""

    fn: Callable[[Floats], float]
    gr: Callable[[Floats], Floats] | None
    fnscale: float
    parscale: Floats
    ndeps: Floats
    trace: Callable[[int, float], None] | None

    def minimise(self, par: Floats, maxit: int, reltol: float, abstol: float) -> Result:
        """The result's value is the scaled one, which the trace prints."""
        space = bfgs.new_space(par / self.parscale)
        ending = _minimise(self, space, maxit, reltol, abstol)
        found = Result.of(space.x * self.parscale, ending)
        if found.status is Status.START_NOT_FINITE:
            raise NotFinite(f"{found.status.failure}: it gave {found.value}")
        if found.status.failure:
            raise NotFinite(found.status.failure)
        return found

    def hessian(self, par: Floats) -> Floats:
        x, n = par / self.parscale, len(par)
        above, below, rows = np.empty(n), np.empty(n), np.empty((n, n))
        for i, shift in enumerate(self.ndeps / self.parscale):
            x[i] += shift
            self._gradient(x, above)
            x[i] -= 2 * shift
            self._gradient(x, below)
            x[i] += shift  # R keeps the drift of these roundings
            rows[i] = (
                self.fnscale * (above - below) / (2 * shift * self.parscale[i] * self.parscale)
            )
        return 0.5 * (rows + rows.T)

    def _cost(self, x: Floats) -> float:
        return self.fn(x * self.parscale) / self.fnscale

    def _bounds(self, origin: Floats, trial: Floats, step: float, ceiling: float) -> bfgs.Interval:
        cost = self._cost(trial)
        return cost, cost

    def _gradient(self, x: Floats, out: Floats) -> None:
        if self.gr is not None:
            np.multiply(self.gr(x * self.parscale), self.parscale, out)
            if self.fnscale != 1:
                out /= self.fnscale
            return
        moved = x.copy()
        for i, shift in enumerate(self.ndeps.tolist()):
            moved[i] = x[i] + shift
            above = self._cost(moved)
            moved[i] = x[i] - shift
            out[i] = (above - self._cost(moved)) / (2 * shift)
            moved[i] = x[i]
            if not math.isfinite(out[i]):
                raise NotFinite(f"the finite difference for parameter {i + 1} is not finite")

    def _proceed(self, gradients: int, cost: float) -> bool:
        if self.trace is not None:
            self.trace(gradients, cost)
        return True


_minimise = bfgs.minimiser(
    ScaledObjective._bounds,
    ScaledObjective._cost,
    ScaledObjective._gradient,
    ScaledObjective._proceed,
    Kernel,
)
