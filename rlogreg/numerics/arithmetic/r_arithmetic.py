"""The cost and gradient of logistic regression, one rounding at a time as R performs them.

Every sum runs from zero in ascending order and nothing is fused. SIMD runs across the sums,
never along one. The routines work on one block of rows, so that callers can chain blocks.
"""

from __future__ import annotations

import numpy as np

from rlogreg.arrays import Floats, Input
from rlogreg.numerics.arithmetic import long_sum
from rlogreg.numerics.arithmetic.exponential import exp_of_negated
from rlogreg.numerics.arithmetic.logarithm import log_with_margin
from rlogreg.numerics.native.compiling import inlined, routine
from rlogreg.numerics.native.intrinsics import c_log, leading_zeros
from rlogreg.numerics.native.simd import (
    LANES,
    if_greater,
    lanes_not_below,
    load,
    load_transposed,
    magnitude,
    prefetch,
    spread,
    store,
)
from rlogreg.numerics.native.tiles import STRIP


@routine
def scores(tiles: Floats, rows: int, theta: Input, z: Floats) -> None:
    """z = X theta."""
    for i in range(0, rows, STRIP):
        t = i // LANES
        a = b = c = d = spread(0.0)
        for j in range(tiles.shape[1]):
            coefficient = spread(theta[j])
            for k in range(4):  # the next strip, in the order of memory
                prefetch(tiles, (t + 8, 4 * j + k, 0))
            a = a + load(tiles, (t, j, 0)) * coefficient
            b = b + load(tiles, (t + 1, j, 0)) * coefficient
            c = c + load(tiles, (t + 2, j, 0)) * coefficient
            d = d + load(tiles, (t + 3, j, 0)) * coefficient
        store(z, i, a)
        store(z, i + LANES, b)
        store(z, i + 2 * LANES, c)
        store(z, i + 3 * LANES, d)


@routine
def sigmoid(z: Input, rows: int, h: Floats) -> None:
    """h = 1 / (1 + exp(-z)). Both arrays must reach to the end of the last tile."""
    exp_of_negated(z, rows, h)
    to_probabilities(h, rows)


@inlined
def to_probabilities(h: Floats, rows: int) -> None:
    """Replace each exp(-z) by 1 / (1 + exp(-z))."""
    for i in range(0, rows, LANES):
        store(h, i, 1.0 / (1.0 + load(h, i)))


@inlined
def _loss(h: float, y: float) -> float:
    if (y * (1.0 - y) == 0.0) & (h > 0.0) & (h < 1.0):
        # The other term is zero times a finite number, so its log can be spared.
        return float(-c_log(y * h + (1.0 - y) * (1.0 - h)))
    return float(-y * c_log(h) - (1.0 - y) * c_log(1.0 - h))


@routine
def to_losses(h: Floats, y: Input, rows: int) -> None:
    """Replace each h by its row's loss, -y log(h) - (1 - y) log(1 - h)."""
    in_lanes = rows - rows % LANES
    for start in range(0, in_lanes, 64):
        left_over = np.uint64(0)
        for i in range(start, min(start + 64, in_lanes), LANES):
            p, label = load(h, i), load(y, i)
            log, margin = log_with_margin(label * p + (1.0 - label) * (1.0 - p))
            # As in _loss, one log serves only for a label of 0 or 1 and an h between them.
            margin = if_greater(magnitude(label * (1.0 - label)), 0.0, 0.0, margin)
            margin = if_greater(p, 0.0, if_greater(1.0, p, margin, 0.0), 0.0)
            store(h, i, if_greater(margin, 0.0, 0.0 - log, p))
            left_over |= lanes_not_below(spread(0.0), margin) << np.uint64(i - start)
        while left_over:
            position = np.uint64(63 - leading_zeros(left_over))
            left_over ^= np.uint64(1) << position
            at = np.uint64(start) + position
            h[at] = _loss(h[at], y[at])
    for i in range(in_lanes, rows):
        h[i] = _loss(h[i], y[i])


@routine
def to_residuals(h: Floats, y: Input, rows: int) -> None:
    """Replace each h by h - y, with zeros to the end of the last tile."""
    for i in range(rows):
        h[i] -= y[i]
    for i in range(rows, (rows + LANES - 1) // LANES * LANES):
        h[i] = 0.0


@routine
def add_gradient(tiles: Floats, rows: int, residuals: Floats, totals: Floats, ahead: int) -> None:
    """totals += X' residuals. Meanwhile, some of the tiles from `ahead` on are fetched."""
    fetched = 0
    columns = tiles.shape[1]
    in_lanes = columns - columns % LANES
    for i in range(0, rows, LANES):
        t = i // LANES
        for j in range(0, in_lanes, LANES):
            square = load_transposed(tiles, (t, j, 0), 8 * LANES)
            for _ in range(LANES // 2):
                prefetch(tiles, (ahead, fetched, 0))
                fetched += 1
            total = load(totals, j)
            for k in range(LANES):
                total = total + square[k] * residuals[np.uint64(i + k)]
            store(totals, j, total)
        for j in range(in_lanes, columns):
            single = totals[np.uint64(j)]
            for k in range(LANES):
                single += tiles[np.uint64(t), np.uint64(j), k] * residuals[np.uint64(i + k)]
            totals[np.uint64(j)] = single


@routine
def penalty(rows: int, theta: Input, Lambda: float, long_bits: int) -> float:
    """(Lambda / (2m)) sum(theta[1:]**2)."""
    return (Lambda / (2.0 * rows)) * long_sum.of_squares(theta[1:], long_bits)


@inlined
def cost_from(loss_sum: float, rows: int, penalty: float) -> float:
    return (1.0 / rows) * loss_sum + penalty


@routine
def gradient_from(totals: Floats, rows: int, theta: Input, Lambda: float, out: Floats) -> None:
    """X' (h - y) / m + (Lambda / m) theta, with 0 in place of the intercept."""
    for j in range(len(theta)):
        out[j] = totals[j] / rows + (Lambda / float(rows)) * (theta[j] if j else 0.0)
