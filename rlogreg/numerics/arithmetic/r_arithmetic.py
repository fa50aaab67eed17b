"""The cost and gradient of logistic regression, one rounding at a time as R performs them.

The two products with X are in `products`. The routines work on one block of rows, so that callers
can chain blocks.
"""

from __future__ import annotations

import numpy as np

from rlogreg.arrays import Floats, Input
from rlogreg.numerics.arithmetic import long_sum
from rlogreg.numerics.arithmetic.exponential import exp
from rlogreg.numerics.arithmetic.logarithm import log_with_margin
from rlogreg.numerics.native.compiling import inlined, routine
from rlogreg.numerics.native.instructions.intrinsics import c_log, leading_zeros
from rlogreg.numerics.native.instructions.simd import (
    LANES,
    Lanes,
    if_greater,
    lanes_not_below,
    load,
    magnitude,
    spread,
    store,
)


@routine
def sigmoid(z: Input, rows: int, h: Floats) -> None:
    """h = 1 / (1 + exp(-z)). Both arrays must reach to the end of the last tile."""
    for i in range(0, rows, LANES):
        store(h, i, probability(exp(0.0 - load(z, i))))


@inlined
def probability(exp_of_negated_score: Lanes) -> Lanes:
    return 1.0 / (1.0 + exp_of_negated_score)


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
    """Replace each h by h - y."""
    for i in range(rows):
        h[i] -= y[i]
    clear_padding(h, rows)


@inlined
def clear_padding(h: Floats, rows: int) -> None:
    """Zeros to the end of the last tile, so that rows past the last add nothing to a gradient."""
    for i in range(rows, (rows + LANES - 1) // LANES * LANES):
        h[i] = 0.0


@routine
def penalty(rows: int, theta: Input, Lambda: float, long_bits: int) -> float:
    """(Lambda / (2m)) sum(theta[1:]**2)."""
    return penalty_from(long_sum.of_squares(theta[1:], long_bits), rows, Lambda)


@inlined
def penalty_from(squares: float, rows: int, Lambda: float) -> float:
    return (Lambda / (2.0 * rows)) * squares


@inlined
def cost_from(loss_sum: float, rows: int, penalty: float) -> float:
    return (1.0 / rows) * loss_sum + penalty


@routine
def gradient_from(totals: Floats, rows: int, theta: Input, Lambda: float, out: Floats) -> None:
    """X' (h - y) / m + (Lambda / m) theta, with 0 in place of the intercept."""
    for j in range(len(theta)):
        out[j] = totals[j] / rows + (Lambda / float(rows)) * (theta[j] if j else 0.0)
