"""R's cost and gradient at a single theta, read straight from the caller's X."""

from __future__ import annotations

import numpy as np

from rlogreg.arrays import Floats, Input, Integers, Record
from rlogreg.numerics.arithmetic import r_arithmetic
from rlogreg.numerics.native import relay
from rlogreg.numerics.native.compiling import Kernel, integer
from rlogreg.numerics.native.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import block_rows, pack

_STATE = np.dtype([("cost", "f8"), ("y_is_outside", "i8"), *r_arithmetic.LONG_SUM_FIELDS])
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
    """Fill `gradient` or, if it is empty, find the cost. Also says if a y is out of range."""
    state, z, h = states[0], scratch[0], scratch[1]
    relay.offer_only_pass(turns, (len(y) + len(z) - 1) // len(z))
    while True:
        ticket = relay.claim(turns)
        if ticket < 0:
            relay.await_pass(turns)
            return state.cost, state.y_is_outside != 0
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
            r_arithmetic.add_gradient(tiles, rows, h, gradient, integer(0))
            if is_last:
                r_arithmetic.gradient_from(gradient, len(y), theta, Lambda, gradient)
        else:
            r_arithmetic.add_losses(h, rows, state)
            if is_last:
                loss_sum = r_arithmetic.take_loss_sum(state)
                state.cost = r_arithmetic.cost_from(loss_sum, len(y), theta, Lambda)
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
        workers = Workers()
        copies = range(min(workers.count, _THREADS))
        value, y_is_outside = workers.map(take_part, copies, np.inf)[0]
    if y_is_outside:
        raise TargetOutsideRange
    return value


def cost(X: Floats, y: Floats, theta: Floats, Lambda: float) -> float:
    return _evaluate(X, y, theta, Lambda, _NO_GRADIENT)


def gradient(X: Floats, y: Floats, theta: Floats, Lambda: float) -> Floats:
    result = np.zeros(len(theta))
    _evaluate(X, y, theta, Lambda, result)
    return result
