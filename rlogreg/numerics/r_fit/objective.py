"""R's logistic cost as an objective for the BFGS loop, in as few passes over X as possible."""

from __future__ import annotations

import math

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic import long_sum, products, r_arithmetic
from rlogreg.numerics.native import relay
from rlogreg.numerics.native.compiling import Kernel, inlined, integer, merged, routine
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.call import Limits
from rlogreg.numerics.optimisers.result import Ending
from rlogreg.numerics.r_fit import cost_bounds, passes
from rlogreg.numerics.r_fit.workspace import (
    EXACT_POINT,
    LARGEST,
    MEAN,
    Workspace,
    block_count,
    is_rejected,
)

_DOWN, _UP = -1.0, 1.0
_WELL_UP = 2.0  # so that a sum above it is still too high once it is widened downwards


@routine
def _same(a: Floats, b: Floats) -> bool:
    same = True
    for j in range(len(a)):
        same &= a[j] == b[j]
    return same


@routine
def _run(fit: Workspace, kind: int, theta: Floats, give_up_above: float) -> None:
    """One pass at theta. A fresh one makes theta the far point."""
    state = fit.state[0]
    for j in range(len(theta)):
        if kind == passes.EXACT:
            fit.points[EXACT_POINT, j] = theta[j]
        elif kind == passes.FRESH:
            fit.points[state.far, j] = theta[j]
            fit.totals[j] = 0.0
    if kind != passes.BLENDED:
        products.begin(fit.products, state.rows, theta)
    passes.run(fit, kind, give_up_above)
    if kind == passes.FRESH:
        state.has_gradient = state.wants_gradient and not is_rejected(fit)
        if state.has_gradient:
            products.end(fit.products, state.rows, fit.totals)


@merged
def _move_to(fit: Workspace, theta: Floats, wants_gradient: bool) -> None:
    """Make theta the near point. The last first trial may have done the work already."""
    state = fit.state[0]
    is_ready = state.has_gradient or not wants_gradient
    if not (is_ready and _same(theta, fit.points[state.far])):
        state.wants_bounds, state.wants_gradient = False, wants_gradient
        _run(fit, integer(passes.FRESH), theta, math.inf)
    state.near, state.far, state.has_gradient = state.far, state.near, False


@merged
def _bounds(
    fit: Workspace, origin: Floats, trial: Floats, step: float, ceiling: float
) -> bfgs.Interval:
    state = fit.state[0]
    kind, mean_drift, state.largest_drift = integer(passes.FRESH), 0.0, 0.0
    if step == 1.0:
        if not _same(origin, fit.points[state.near]):
            _move_to(fit, origin, False)
        # A full step tends to be accepted if the one before was.
        state.wants_gradient = state.step == 1.0
    else:
        kind = integer(passes.BLENDED)
        near, far = fit.points[state.near], fit.points[state.far]
        mean_drift = cost_bounds.score_drift(near, far, step, trial, fit.sizes[MEAN])
        state.largest_drift = cost_bounds.score_drift(near, far, step, trial, fit.sizes[LARGEST])
    state.step, state.wants_bounds = step, True

    rows, blocks = state.rows, block_count(fit)
    least, most = cost_bounds.penalty_bounds(rows, trial, state.Lambda)
    allowance = (ceiling - least) * rows
    _run(fit, kind, trial, cost_bounds.widened(allowance, rows, blocks, mean_drift, _WELL_UP))
    if state.low >= cost_bounds.BEYOND_ANY_CEILING:
        return cost_bounds.BEYOND_ANY_CEILING, math.inf
    low = cost_bounds.widened(state.low, rows, blocks, mean_drift, _DOWN)
    high = cost_bounds.widened(state.high, rows, blocks, mean_drift, _UP)
    low = r_arithmetic.cost_from(low, rows, least)
    high = r_arithmetic.cost_from(high, rows, most)
    if not math.isfinite(low) or math.isnan(high):
        return 0.0, math.inf
    return low, math.inf if is_rejected(fit) else high


@routine
def exact_cost(fit: Workspace, theta: Floats) -> float:
    state = fit.state[0]
    state.exact_costs += 1
    state.wants_bounds = False
    _run(fit, integer(passes.EXACT), theta, math.inf)
    penalty = r_arithmetic.penalty(state.rows, theta, state.Lambda, state.long_bits)
    return r_arithmetic.cost_from(long_sum.take(state.losses), state.rows, penalty)


@merged
def gradient(fit: Workspace, theta: Floats, out: Floats) -> None:
    state = fit.state[0]
    _move_to(fit, theta, True)
    r_arithmetic.gradient_from(fit.totals, state.rows, theta, state.Lambda, out)


@inlined
def proceed(fit: Workspace, rounds: int, cost: float) -> bool:
    state = fit.state[0]
    state.rounds = rounds
    return not state.cancelled


_minimise = merged(bfgs.minimiser(_bounds, exact_cost, gradient, proceed))


@Kernel
def run_bfgs(fit: Workspace, space: bfgs.Space, limits: Limits) -> Ending:
    relay.set_open(fit.relay, True)
    ending = _minimise(fit, space, limits)
    relay.set_open(fit.relay, False)
    return ending
