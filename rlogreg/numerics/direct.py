"""R's cost and gradient at a single theta, read straight from the caller's X."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.numerics import elementwise, r_arithmetic, relay
from rlogreg.numerics.arrays import Floats, Input, Integers, Record
from rlogreg.numerics.compiling import Kernel
from rlogreg.numerics.lanes import LANES
from rlogreg.numerics.threads import Workers
from rlogreg.numerics.tiles import block_rows, pack

_STATE = np.dtype([("result", "f8"), ("y_is_outside", "i8"), *r_arithmetic.LONG_SUM_FIELDS])
_THREADED_ROWS = 30_000
_THREADS = 4
_NO_GRADIENT = np.empty(0)


class TargetOutsideRange(Exception):
    """Some finite y lies outside 0..1."""


@Kernel
def _take_blocks(
    X: Input,
    y: Input,
    theta: Input,
    Lambda: float,
    gradient: Floats,
    states: Record,
    turns: Integers,
    tiles: Floats,
    scratch: Floats,
) -> tuple[float, bool]:
    """Returns the cost or, if `gradient` has room, fills that and returns its sum."""
    state, z, h = states[0], scratch[0], scratch[1]
    relay.offer_only_pass(turns, (len(y) + len(z) - 1) // len(z))
    while True:
        ticket = relay.claim(turns)
        if ticket < 0:
            relay.await_pass(turns)
            return state.result, state.y_is_outside != 0
        start = ticket * len(z)
        rows, targets = min(len(z), len(y) - start), y[start:]
        outside = False
        for i in range(rows):
            outside |= (abs(targets[i]) < np.inf) & ((targets[i] < 0.0) | (targets[i] > 1.0))
        pack(X, start, rows, tiles)
        r_arithmetic.scores(tiles, rows, theta, z)
        r_arithmetic.sigmoid(z, rows, h)
        if len(gradient):
            r_arithmetic.to_residuals(h, targets, rows)
        else:
            r_arithmetic.to_losses(h, targets, rows)

        relay.await_turn(turns, ticket)
        state.y_is_outside |= outside
        is_last = start + rows == len(y)
        if len(gradient):
            r_arithmetic.add_gradient(tiles, rows, h, gradient)
            if is_last:
                r_arithmetic.gradient_from(gradient, len(y), theta, Lambda, gradient)
                for j in range(len(gradient)):
                    state.result += gradient[j]
        else:
            r_arithmetic.add_losses(h, rows, state)
            if is_last:
                loss_sum = r_arithmetic.take_loss_sum(state)
                state.result = r_arithmetic.cost_from(loss_sum, len(y), theta, Lambda)
        relay.end_turn(turns, ticket)


def _evaluate(X: Floats, y: Floats, theta: Floats, Lambda: float, gradient: Floats) -> float:
    rows, columns = X.shape
    block = block_rows(rows, columns)
    shared = (X, y, theta, Lambda, gradient, np.zeros(1, _STATE), relay.new_relay())

    def take_part(_: int = 0) -> tuple[float, bool]:
        own = np.empty((block // LANES, columns, LANES)), np.empty((2, block))
        return _take_blocks(*shared, *own)  # type: ignore[no-any-return]

    if rows < _THREADED_ROWS:
        value, y_is_outside = take_part()
    else:
        with Workers() as workers:
            copies = range(min(workers.count, _THREADS))
            value, y_is_outside = workers.map(take_part, copies, np.inf)[0]
    if y_is_outside:
        raise TargetOutsideRange
    return value


def cost(X: Floats, y: Floats, theta: Floats, Lambda: float) -> float:
    return _evaluate(X, y, theta, Lambda, _NO_GRADIENT)


def gradient(X: Floats, y: Floats, theta: Floats, Lambda: float) -> Floats:
    result = np.zeros(len(theta))
    if not math.isfinite(_evaluate(X, y, theta, Lambda, result)) and np.isinf(X).any():
        return _gradient_past_infinity(X, y, theta, Lambda)
    return result


def _gradient_past_infinity(X: Floats, y: Floats, theta: Floats, Lambda: float) -> Floats:
    """When X is not finite, R multiplies in the platform's long double instead of the BLAS."""

    def product(A: Floats, v: Floats) -> Floats:
        sums = np.cumsum(A.astype(np.longdouble) * v, axis=1)[:, -1]
        return sums.astype(np.float64)

    with np.errstate(all="ignore"):
        totals = product(X.T, elementwise.sigmoid(product(X, theta)) - y)
    _finish(totals, len(y), theta, Lambda)
    return totals


@Kernel
def _finish(totals: Floats, rows: int, theta: Input, Lambda: float) -> None:
    r_arithmetic.gradient_from(totals, rows, theta, Lambda, totals)
