"""R's logistic cost for the calls of optim that bounds on it cannot serve.

Differences need the cost's very bits. Nelder-Mead and scaled problems have no line of trials
whose scores could be blended.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native import relay
from rlogreg.numerics.native.compiling import Kernel, inlined, merged, routine
from rlogreg.numerics.optimisers import bfgs, nelder_mead
from rlogreg.numerics.optimisers.call import Call
from rlogreg.numerics.optimisers.differences import by_differences
from rlogreg.numerics.optimisers.result import Ending
from rlogreg.numerics.r_fit import objective
from rlogreg.numerics.r_fit.workspace import Workspace


class Scaled(NamedTuple):
    fit: Workspace
    has_gradient: bool
    fnscale: float
    parscale: Floats
    ndeps: Floats
    theta: Floats  # room for x * parscale


def new_scaled(fit: Workspace, call: Call) -> Scaled:
    vectors = np.array([call.parscale, call.ndeps, call.start])
    return Scaled(fit, call.has_gradient, call.fnscale, *vectors)


@inlined
def _set_theta(scaled: Scaled, x: Floats) -> None:
    for j in range(len(x)):
        scaled.theta[j] = x[j] * scaled.parscale[j]


@routine
def _cost(scaled: Scaled, x: Floats) -> float:
    if scaled.fit.state[0].cancelled:  # one round can take thousands of costs
        return math.nan
    _set_theta(scaled, x)
    return objective.exact_cost(scaled.fit, scaled.theta) / scaled.fnscale


@inlined
def _bounds(
    scaled: Scaled, origin: Floats, trial: Floats, step: float, ceiling: float
) -> bfgs.Interval:
    cost = _cost(scaled, trial)
    return cost, cost


_differences = merged(by_differences(_cost))


@routine
def _gradient(scaled: Scaled, x: Floats, out: Floats) -> None:
    if scaled.has_gradient:
        _set_theta(scaled, x)
        objective.gradient(scaled.fit, scaled.theta, out)
        for j in range(len(x)):
            out[j] = out[j] * scaled.parscale[j] / scaled.fnscale
        return
    state = scaled.fit.state[0]
    state.failed_difference = _differences(scaled, x, scaled.ndeps, out)
    if state.failed_difference:
        out[0], state.cancelled = math.nan, True  # so that no further step is tried


@inlined
def _bfgs_round(scaled: Scaled, gradients: int, cost: float) -> bool:
    return objective.proceed(scaled.fit, gradients, cost)


@inlined
def _simplex_round(scaled: Scaled, calls: int, action: int, high: float, low: float) -> bool:
    return objective.proceed(scaled.fit, calls, low)


_by_bfgs = merged(bfgs.minimiser(_bounds, _cost, _gradient, _bfgs_round))
_by_nelder_mead = merged(nelder_mead.minimiser(_cost, _simplex_round))


@Kernel
def run_bfgs(scaled: Scaled, space: bfgs.Space, maxit: int, reltol: float, abstol: float) -> Ending:
    relay.set_open(scaled.fit.relay, True)
    ending = _by_bfgs(scaled, space, maxit, reltol, abstol)
    relay.set_open(scaled.fit.relay, False)
    return ending


@Kernel
def run_nelder_mead(
    scaled: Scaled,
    space: nelder_mead.Space,
    maxit: int,
    reltol: float,
    abstol: float,
    alpha: float,
    beta: float,
    gamma: float,
) -> Ending:
    relay.set_open(scaled.fit.relay, True)
    ending = _by_nelder_mead(scaled, space, maxit, reltol, abstol, alpha, beta, gamma)
    relay.set_open(scaled.fit.relay, False)
    return ending
