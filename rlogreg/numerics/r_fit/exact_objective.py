"""R's logistic cost for the calls of optim that bounds on it cannot serve.

Differences need the cost's very bits. Nelder-Mead and scaled problems have no line of trials
whose scores could be blended.
"""

from __future__ import annotations

import math

from rlogreg.arrays import Floats
from rlogreg.numerics.native import relay
from rlogreg.numerics.native.compiling import Kernel, inlined, merged
from rlogreg.numerics.optimisers import bfgs, nelder_mead
from rlogreg.numerics.optimisers.call import Limits
from rlogreg.numerics.optimisers.result import Ending
from rlogreg.numerics.optimisers.scaling import Scaling, scaled_loops
from rlogreg.numerics.r_fit import objective
from rlogreg.numerics.r_fit.workspace import Workspace


@merged
def _cost(fit: Workspace, theta: Floats) -> float:
    if fit.state[0].cancelled:  # one round can take thousands of costs
        return math.nan
    return objective.exact_cost(fit, theta)


@inlined
def _proceed(fit: Workspace, rounds: int, action: int, high: float, low: float) -> bool:
    return objective.proceed(fit, rounds, low)


_by_bfgs, _by_nelder_mead, _ = scaled_loops(_cost, objective.gradient, _proceed)


@Kernel
def run_bfgs(fit: Workspace, scaling: Scaling, space: bfgs.Space, limits: Limits) -> Ending:
    relay.set_open(fit.relay, True)
    ending = _by_bfgs((fit, scaling), space, limits)
    relay.set_open(fit.relay, False)
    return ending


@Kernel
def run_nelder_mead(
    fit: Workspace, scaling: Scaling, space: nelder_mead.Space, limits: Limits
) -> Ending:
    relay.set_open(fit.relay, True)
    ending = _by_nelder_mead((fit, scaling), space, limits)
    relay.set_open(fit.relay, False)
    return ending
