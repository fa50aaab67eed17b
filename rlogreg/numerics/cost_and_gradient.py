"""R's cost and gradient at a single theta, read straight from the caller's X."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Input, InputMatrix, Integers, Layout, Matrix, Record, Tiles
from rlogreg.numerics.arithmetic import long_sum, products, r_arithmetic
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.arithmetic.products import Multiplier, Products
from rlogreg.numerics.native import relay
from rlogreg.numerics.native.compiling import Kernel, inlined, integer, merged
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import block_rows, pack

_STATE = np.dtype([("cost", "f8"), ("y_is_outside", "i8"), ("losses", long_sum.STATE)])
THREADED_ROWS = 30_000
_THREADS = 4
_NO_GRADIENT = np.empty(0)


class TargetOutsideRange(Exception):
    """Some finite y lies outside 0..1."""


class _Job(NamedTuple):
    X: InputMatrix
    y: Input
    theta: Input
    Lambda: float
    gradient: Floats  # empty if the cost is wanted
    state: Any
    long_bits: int
    products: Products
    # Each thread has its own:
    tiles: Tiles
    z: Floats
    h: Floats


@inlined
def _rows_of(job: _Job, block: int) -> tuple[int, int]:
    """The block's first row, and how many it has."""
    start = block * len(job.z)
    return start, min(len(job.z), len(job.y) - start)


@merged
def _prepare(job: _Job, block: int, has_turn: bool) -> bool:
    """Leave the rows' residuals or losses in `h`. Returns whether some y is out of range."""
    start, rows = _rows_of(job, block)
    y = job.y[start:]
    is_outside = False
    for i in range(rows):
        is_outside |= (abs(y[i]) < np.inf) & ((y[i] < 0.0) | (y[i] > 1.0))
    if not job.products.dgemv:
        pack(job.X, start, rows, job.tiles)
    products.scores(job.products, job.tiles, start, rows, job.theta, job.z)
    r_arithmetic.sigmoid(job.z, rows, job.h)
    if len(job.gradient):
        r_arithmetic.to_residuals(job.h, y, rows)
    else:
        r_arithmetic.to_losses(job.h, y, rows)
    return is_outside


@merged
def _add(job: _Job, block: int, is_outside: bool, gap: int) -> None:
    start, rows = _rows_of(job, block)
    state, m = job.state, len(job.y)
    state.y_is_outside |= is_outside
    is_last = start + rows == m
    if len(job.gradient):
        products.add_gradient(job.products, job.tiles, start, rows, job.h, job.gradient, integer(0))
        if is_last:
            products.end(job.products, m, job.gradient)
            r_arithmetic.gradient_from(job.gradient, m, job.theta, job.Lambda, job.gradient)
    else:
        long_sum.add_terms(job.h, rows, state.losses, job.long_bits)
        if is_last:
            penalty = r_arithmetic.penalty(m, job.theta, job.Lambda, job.long_bits)
            state.cost = r_arithmetic.cost_from(long_sum.take(state.losses), m, penalty)


_take_blocks = relay.ordered_pass(_prepare, _add)


@Kernel
def _take_part(
    X: InputMatrix,
    y: Input,
    theta: Input,
    Lambda: float,
    gradient: Floats,
    states: Annotated[Record, Layout(_STATE)],
    turns: Integers,
    long_bits: int,
    how: Products,
    tiles: Tiles,
    scratch: Matrix,
) -> tuple[float, bool]:
    """Fill `gradient` or, if it is empty, find the cost. Also says if a y is out of range."""
    state, z, h = states[0], scratch[0], scratch[1]
    blocks = (len(y) + len(z) - 1) // len(z)
    products.begin(how, len(y), theta)
    relay.offer_only_pass(turns, blocks)
    _take_blocks(
        _Job(X, y, theta, Lambda, gradient, state, long_bits, how, tiles, z, h), turns, blocks
    )
    relay.await_pass(turns)
    return state.cost, state.y_is_outside != 0


def _evaluate(
    X: Floats, y: Floats, theta: Floats, Lambda: float, gradient: Floats, arithmetic: Arithmetic
) -> float:
    rows, columns = X.shape
    block, how = block_rows(rows, columns), products.IN_ORDER[arithmetic.is_fused]
    if arithmetic.blas and np.isfinite(X).all():  # R keeps other values from its BLAS
        how = Multiplier(arithmetic, X, columns, is_for_gradient=len(gradient) > 0).new_products()
    shared = (X, y, theta, Lambda, gradient, np.zeros(1, _STATE), relay.new_relay())

    def take_part(_: int = 0) -> tuple[float, bool]:
        own = np.empty((block // LANES, columns, LANES)), np.empty((2, block))
        return _take_part(*shared, arithmetic.long_bits, how, *own)  # type: ignore[no-any-return]

    if rows < THREADED_ROWS or arithmetic.blas:
        value, y_is_outside = take_part()
    else:
        workers = Workers()
        copies = range(min(workers.count, _THREADS))
        value, y_is_outside = workers.map(take_part, copies, np.inf)[0]
    if y_is_outside:
        raise TargetOutsideRange
    return value


def cost(
    X: Floats, y: Floats, theta: Floats, Lambda: float, arithmetic: Arithmetic = REFERENCE
) -> float:
    return _evaluate(X, y, theta, Lambda, _NO_GRADIENT, arithmetic)


def gradient(
    X: Floats, y: Floats, theta: Floats, Lambda: float, arithmetic: Arithmetic = REFERENCE
) -> Floats:
    result = np.zeros(len(theta))
    _evaluate(X, y, theta, Lambda, result, arithmetic)
    return result
