"""R's fnscale, parscale and central differences, around any compiled objective."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import OptimError
from rlogreg.numerics.native.compiling import inlined, integer, merged, routine
from rlogreg.numerics.optimisers import bfgs, nelder_mead
from rlogreg.numerics.optimisers.call import Call, Method
from rlogreg.numerics.optimisers.result import Ending


class DifferenceNotFinite(OptimError):
    """Its argument is the parameter, counted from 1."""

    def __str__(self) -> str:
        return (
            f"the finite difference for parameter {self.args[0]} is not finite, so R's optim "
            "stops too; give the gradient, rescale the data, or use a smaller ndeps"
        )


class Scaling(NamedTuple):
    """The optimiser sees fn(x * parscale) / fnscale."""

    has_gradient: bool
    fnscale: float
    parscale: Floats
    ndeps: Floats
    point: Floats  # room for x * parscale
    failed_difference: Integers  # one number: 0, or the parameter, counted from 1

    @classmethod
    def of(cls, call: Call) -> Scaling:
        parscale, ndeps, point = np.array([call.parscale, call.ndeps, call.start])
        return cls(call.has_gradient, call.fnscale, parscale, ndeps, point, np.zeros(1, np.int64))

    def check_differences(self) -> None:
        if parameter := int(self.failed_difference[0]):
            raise DifferenceNotFinite(parameter)


def new_space(call: Call, is_fused: bool) -> bfgs.Space | nelder_mead.Space:
    """For the call's method, with the scaled start in it."""
    start = call.start / call.parscale
    if call.method is Method.BFGS:
        return bfgs.new_space(start, is_fused)
    return nelder_mead.new_space(start, is_fused, *call.factors)


Scaled = tuple[Any, Scaling]
"""An objective, and how it is scaled."""


class Loops(NamedTuple):
    """Routines whose first argument is a Scaled."""

    by_bfgs: Callable[..., Ending]
    by_nelder_mead: Callable[..., Ending]
    gradient: Callable[[Scaled, Floats, Floats], None]


@inlined
def _set_point(scaling: Scaling, x: Floats) -> None:
    for j in range(len(x)):
        scaling.point[j] = x[j] * scaling.parscale[j]


def scaled_loops(
    cost: Callable[[Any, Floats], float],
    gradient: Callable[[Any, Floats, Floats], None],
    proceed: Callable[[Any, int, int, float, float], bool],
) -> Loops:
    """Each routine takes the objective first. `proceed` is as in `nelder_mead.minimiser`; BFGS
    gives it the count of gradients, and its cost as both the high and the low one."""

    @routine
    def scaled_cost(scaled: Scaled, x: Floats) -> float:
        objective, scaling = scaled
        _set_point(scaling, x)
        return cost(objective, scaling.point) / scaling.fnscale

    @inlined
    def bounds(
        scaled: Scaled, origin: Floats, trial: Floats, step: float, ceiling: float
    ) -> bfgs.Interval:
        value = scaled_cost(scaled, trial)
        return value, value

    @routine
    def scaled_gradient(scaled: Scaled, x: Floats, out: Floats) -> None:
        objective, scaling = scaled
        if scaling.has_gradient:
            _set_point(scaling, x)
            gradient(objective, scaling.point, out)
            for j in range(len(x)):
                out[j] = out[j] * scaling.parscale[j] / scaling.fnscale
            return
        for j in range(len(x)):
            middle, step = x[j], scaling.ndeps[j]
            x[j] = middle + step
            above = scaled_cost(scaled, x)
            x[j] = middle - step
            out[j] = (above - scaled_cost(scaled, x)) / (2.0 * step)
            x[j] = middle
            if not math.isfinite(out[j]):
                scaling.failed_difference[0] = j + 1
                out[0] = math.nan  # so that no further step is tried
                return

    @inlined
    def simplex_round(scaled: Scaled, calls: int, action: int, high: float, low: float) -> bool:
        objective, scaling = scaled
        return not scaling.failed_difference[0] and proceed(objective, calls, action, high, low)

    @inlined
    def bfgs_round(scaled: Scaled, gradients: int, value: float) -> bool:
        return simplex_round(scaled, gradients, integer(0), value, value)

    return Loops(
        merged(bfgs.minimiser(bounds, scaled_cost, scaled_gradient, bfgs_round)),
        merged(nelder_mead.minimiser(scaled_cost, simplex_round)),
        scaled_gradient,
    )
