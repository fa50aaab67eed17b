"""R's logistic cost as an objective for the BFGS loop, in as few passes over X as possible.

Scores are linear in theta, so after a line search's first trial the later ones blend two
stored score vectors and do not read X. A first trial that is likely to be accepted gathers
its gradient in the same pass. Other threads may join any pass through the relay.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Integers, Record
from rlogreg.numerics.arithmetic import r_arithmetic, stable_loss
from rlogreg.numerics.arithmetic.exponential import exp_of_negated
from rlogreg.numerics.native import relay
from rlogreg.numerics.native.compiling import Kernel, inlined, integer, merged, routine
from rlogreg.numerics.native.intrinsics import acquire, yield_processor
from rlogreg.numerics.native.simd import LANES, load, store
from rlogreg.numerics.native.tiles import aligned, block_rows, padded
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.result import Ending, Status
from rlogreg.numerics.r_fit import cost_bounds

# What a pass does, as bits. Without SCORES it blends the stored ones.
_SCORES, _BOUNDS, _GRADIENT, _EXACT = 1, 2, 4, 8
_SLICE = 64  # rows; the next ones arrive from memory while exp works on these

_STATE = np.dtype(
    [
        ("Lambda", "f8"),
        ("rows", "i8"),
        ("job", "i8"),
        ("near", "i8"),  # which of the two stored points a search starts from
        ("step", "f8"),
        ("largest_drift", "f8"),
        ("give_up_above", "f8"),
        ("low", "f8"),
        ("high", "f8"),
        ("has_gradient", "i8"),  # whether `totals` belongs to the far point
        ("gradients", "i8"),
        ("exact_costs", "i8"),
        ("cancelled", "i8"),
        *r_arithmetic.LONG_SUM_FIELDS,
    ],
    align=True,
)


class Objective(NamedTuple):
    tiles: Floats
    sizes: Floats  # mean and largest magnitude of each column
    y: Floats
    points: Floats  # near, far, and the point of an exact cost
    scores: Floats  # at the near and the far point
    totals: Floats
    state: Record
    relay: Integers
    scratch: Floats  # a block's z, h and exp(-|z|); each thread has its own


def new_objective(tiles: Floats, sizes: Floats, y: Floats, Lambda: float) -> Objective:
    rows, columns = len(y), tiles.shape[1]
    vectors = aligned(3, padded(rows))
    vectors[0, :rows] = y
    vectors[0, rows:] = vectors[1] = 0.0  # the near point starts at zeros, and so do its scores
    points = np.full((3, columns), math.nan)
    points[0] = 0.0
    state = np.zeros(1, _STATE)
    state["Lambda"], state["rows"], state["step"] = Lambda, rows, 1.0
    return Objective(
        tiles,
        sizes,
        vectors[0],
        points,
        vectors[1:],
        aligned(columns),
        state,
        relay.new_relay(),
        aligned(3, block_rows(rows, columns)),
    )


@inlined
def _block_count(objective: Objective) -> int:
    block: int = objective.scratch.shape[1]
    return (len(objective.y) + block - 1) // block


@inlined
def _from_scores(job: int, z: Floats, y: Floats, rows: int, h: Floats, decay: Floats) -> None:
    """What the job needs of each row: its residual or loss in `h`, and its decay."""
    if job & (_GRADIENT | _EXACT):
        exp_of_negated(z, rows, h)
        if job & _BOUNDS:
            stable_loss.decay_from_exp(h, rows, decay)
        r_arithmetic.to_probabilities(h, rows)
        if job & _GRADIENT:
            r_arithmetic.to_residuals(h, y, rows)
        else:
            r_arithmetic.to_losses(h, y, rows)
    elif job & _BOUNDS:
        stable_loss.decay_from_scores(z, rows, decay)


@routine
def _work_on_blocks(objective: Objective) -> None:
    state, block = objective.state[0], objective.scratch.shape[1]
    ticket = relay.claim(objective.relay)
    while ticket >= 0:
        job, near = state.job, state.near
        z, h, decay = objective.scratch[0], objective.scratch[1], objective.scratch[2]
        start = ticket % _block_count(objective) * block
        rows = min(block, state.rows - start)
        tiles, y = objective.tiles[start // LANES :], objective.y[start:]
        # No loss is negative, so a part of the sum can reject a trial. Reading `low` before
        # this block's turn is safe: it only rises, and the turn looks again.
        if state.low > state.give_up_above:
            job &= _SCORES

        if job & _SCORES:
            z = objective.scores[1 - near][start:]
        for i in range(0, rows if job else 0, _SLICE):
            count = min(_SLICE, rows - i)
            if job & (_SCORES | _EXACT):
                theta = objective.points[2 if job & _EXACT else 1 - near]
                r_arithmetic.scores(tiles[i // LANES :], count, theta, z[i:])
            else:
                for k in range(i, i + count, LANES):
                    origin = load(objective.scores, (near, start + k))
                    end = load(objective.scores, (1 - near, start + k))
                    store(z, k, origin + state.step * (end - origin))
            _from_scores(job, z[i:], y[i:], count, h[i:], decay[i:])
        low = high = 0.0
        if job & _BOUNDS:
            low, high = cost_bounds.loss_bounds(z, y, rows, state.largest_drift, decay)

        following = relay.claim(objective.relay)
        relay.await_turn(objective.relay, ticket)
        if not state.low > state.give_up_above:
            state.low += low
            state.high += high
            if job & _GRADIENT:
                ahead = max(following - ticket, 0) * block // LANES
                r_arithmetic.add_gradient(tiles, rows, h, objective.totals, ahead)
            elif job & _EXACT:
                r_arithmetic.add_losses(h, rows, state)
        relay.end_turn(objective.relay, ticket)
        ticket = following


@routine
def _run_pass(objective: Objective, job: int, theta: Floats, give_up_above: float) -> None:
    state = objective.state[0]
    state.job, state.give_up_above, state.low, state.high = job, give_up_above, 0.0, 0.0
    for j in range(len(theta)):
        if job & (_SCORES | _EXACT):
            objective.points[2 if job & _EXACT else 1 - state.near, j] = theta[j]
        if job & _GRADIENT:
            objective.totals[j] = 0.0
    relay.offer(objective.relay, _block_count(objective))
    _work_on_blocks(objective)
    relay.await_pass(objective.relay)
    if job & _SCORES:
        state.has_gradient = job & _GRADIENT and not state.low > give_up_above


@routine
def _same(a: Floats, b: Floats) -> bool:
    same = True
    for j in range(len(a)):
        same &= a[j] == b[j]
    return same


@merged
def _move_to(objective: Objective, theta: Floats, job: int) -> None:
    """Make theta the near point."""
    state = objective.state[0]
    is_ready = state.has_gradient or not job & _GRADIENT
    if not (is_ready and _same(theta, objective.points[1 - state.near])):
        _run_pass(objective, job, theta, math.inf)
    state.near, state.has_gradient = 1 - state.near, False


@merged
def _bounds(
    objective: Objective, origin: Floats, trial: Floats, step: float, ceiling: float
) -> tuple[float, float]:
    state = objective.state[0]
    job, mean_drift, state.largest_drift = integer(_BOUNDS), 0.0, 0.0
    if step == 1.0:
        if not _same(origin, objective.points[state.near]):
            _move_to(objective, origin, integer(_SCORES))
        # A full step tends to be accepted if the one before was.
        job |= _SCORES | _GRADIENT if state.step == 1.0 else _SCORES
    else:
        points, sizes = objective.points, objective.sizes
        mean_drift = cost_bounds.score_drift(points, state.near, step, trial, sizes[0])
        state.largest_drift = cost_bounds.score_drift(points, state.near, step, trial, sizes[1])
    state.step = step

    rows, blocks = state.rows, _block_count(objective)
    allowance = (ceiling - r_arithmetic.cost_from(0.0, rows, trial, state.Lambda)) * rows
    give_up_above = cost_bounds.widened(allowance, rows, blocks, mean_drift, 2.0)
    _run_pass(objective, job, trial, give_up_above)
    if state.low >= cost_bounds.BEYOND_ANY_CEILING:
        return cost_bounds.BEYOND_ANY_CEILING, math.inf
    low = cost_bounds.widened(state.low, rows, blocks, mean_drift, -1.0)
    high = cost_bounds.widened(state.high, rows, blocks, mean_drift, 1.0)
    low = r_arithmetic.cost_from(low, rows, trial, state.Lambda)
    high = r_arithmetic.cost_from(high, rows, trial, state.Lambda)
    if not math.isfinite(low):
        return 0.0, math.inf
    return low, math.inf if state.low > give_up_above else high


@routine
def _exact(objective: Objective, theta: Floats) -> float:
    state = objective.state[0]
    state.exact_costs += 1
    _run_pass(objective, integer(_EXACT), theta, math.inf)
    loss_sum = r_arithmetic.take_loss_sum(state)
    return r_arithmetic.cost_from(loss_sum, state.rows, theta, state.Lambda)


@merged
def _gradient(objective: Objective, theta: Floats, out: Floats) -> None:
    state = objective.state[0]
    _move_to(objective, theta, integer(_SCORES | _GRADIENT))
    r_arithmetic.gradient_from(objective.totals, state.rows, theta, state.Lambda, out)


@inlined
def _proceed(objective: Objective, gradients: int, cost: float) -> bool:
    state = objective.state[0]
    state.gradients = gradients
    return not state.cancelled


_minimise = merged(bfgs.minimiser(_bounds, _exact, _gradient, _proceed))


@Kernel
def work(objective: Objective, space: bfgs.Space, leads: bool) -> Ending:
    """Run the fit, or else help with its passes until its relay is closed."""
    if leads:
        return _minimise(objective, space, integer(bfgs.MAXIT), bfgs.RELTOL, -math.inf)
    while not acquire(objective.relay, relay.CLOSED):
        _work_on_blocks(objective)
        yield_processor()
    return math.nan, 0, 0, Status.CANCELLED.value
