"""Python functions as an objective for either method, with R's scaling and differences."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.optimisers import bfgs, nelder_mead
from rlogreg.numerics.optimisers.call import Call, Method
from rlogreg.numerics.optimisers.differences import DifferenceNotFinite, by_differences
from rlogreg.numerics.optimisers.result import Result
from rlogreg.numerics.optimisers.tracing import Tracer


class ScaledObjective:
    """The optimiser sees fn(x * parscale) / fnscale."""

    def __init__(
        self, call: Call, fn: Callable[[Floats], float], gr: Callable[[Floats], Floats] | None
    ) -> None:
        self.call, self.fn, self.gr = call, fn, gr
        self.fnscale, self.parscale, self.ndeps = call.fnscale, call.parscale, call.ndeps
        self._tracer = Tracer(call) if call.report_every else None

    def minimise(self, arithmetic: Arithmetic = REFERENCE) -> Result:
        call, start = self.call, self.call.start / self.parscale
        if call.method is Method.BFGS:
            space = bfgs.new_space(start, arithmetic.is_fused)
            x, ending = space.x, _by_bfgs(self, space, *call.limits)
        else:
            simplex = nelder_mead.new_space(start, arithmetic.is_fused)
            x, ending = simplex.x, _by_nelder_mead(self, simplex, *call.limits, *call.factors)
        found = Result.of(call, x, ending)
        if self._tracer and not found.status.failure:
            self._tracer.end(ending)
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
        if parameter := _differences(self, x, self.ndeps.tolist(), out):
            raise DifferenceNotFinite(parameter)

    def _bfgs_round(self, gradients: int, cost: float) -> bool:
        if self._tracer:
            self._tracer.bfgs_round(gradients, cost)
        return True

    def _simplex_round(self, calls: int, action: int, high: float, low: float) -> bool:
        if self._tracer:
            self._tracer.simplex_round(calls, action, high, low)
        return True


_differences = by_differences(ScaledObjective._cost)
_by_bfgs = bfgs.minimiser(
    ScaledObjective._bounds,
    ScaledObjective._cost,
    ScaledObjective._gradient,
    ScaledObjective._bfgs_round,
    Kernel,
)
_by_nelder_mead = nelder_mead.minimiser(
    ScaledObjective._cost, ScaledObjective._simplex_round, Kernel
)
