"""Bounds on R's cost that need no C library call per row.

R's optimiser only compares costs, so an interval that holds R's cost settles most of its
decisions. docs/numerics.md proves the bounds; U is the unit roundoff.
"""

from __future__ import annotations

import math
import sys

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic.r_arithmetic import penalty_from
from rlogreg.numerics.arithmetic.stable_loss import stable_loss
from rlogreg.numerics.native.compiling import routine
from rlogreg.numerics.native.instructions.simd import (
    LANES,
    if_greater,
    lane,
    lane_sum,
    load,
    multiply_add,
    rough_reciprocal,
    spread,
)

U = 2.0**-53
UPPER_WALL = 53 * math.log(2)  # above it h rounds to 1, and R's cost is not finite
LOWER_WALL = -math.log(sys.float_info.max)  # below it exp overflows and h is 0
_WALL_DOUBT = 1e-12  # covers the rounding of exp and of the two constants
_MAX_DRIFT = 0.1
BEYOND_ANY_CEILING = sys.float_info.max


@routine
def score_drift(
    origin: Floats, reached: Floats, step: float, theta: Floats, sizes: Floats
) -> float:
    """How far R's score at theta can be from the blend of its scores at `origin` and `reached`.

    `sizes` holds each column's magnitude: the mean for the mean drift, or the largest for
    the largest.
    """
    rounding = (2 * len(theta) + 16) * U
    drift = 0.0
    for j in range(len(theta)):
        start, end = origin[j], reached[j]
        off_line = abs(theta[j] - (start + step * (end - start)))
        reach = abs(start) + step * abs(end) + abs(theta[j])
        drift += sizes[j] * (off_line + rounding * reach)
    return 2.0 * drift


@routine
def loss_bounds(
    z: Floats, y: Floats, rows: int, largest_drift: float, decay: Floats
) -> tuple[float, float]:
    """Bounds on the sum of R's losses over a block, apart from what `widened` allows for.

    The upper bound is infinite unless R's sum is surely finite.
    """
    loss = stable_loss(z, y, rows, decay)
    highest = lowest = odds = spread(0.0)
    for i in range(0, rows, LANES):
        score = load(z, i)
        highest = if_greater(score, highest, score, highest)
        lowest = if_greater(lowest, score, score, lowest)
        # R's 1 - h loses digits in proportion to the odds, exp(z).
        odds = multiply_add(
            if_greater(score, 0.0, 1.0 - load(y, i), 0.0), rough_reciprocal(load(decay, i)), odds
        )
    past_wall = -math.inf
    for k in range(LANES):
        past_wall = max(past_wall, lane(highest, k) - UPPER_WALL)
        past_wall = max(past_wall, LOWER_WALL - lane(lowest, k))
    doubt = largest_drift + _WALL_DOUBT
    if doubt < past_wall < math.inf:  # a blend of scores that overflowed proves nothing
        return BEYOND_ANY_CEILING, math.inf
    if not (largest_drift < _MAX_DRIFT and math.isfinite(loss)):
        return 0.0, math.inf
    slack = 40 * U * lane_sum(odds)
    return max(loss - slack, 0.0), loss + slack if past_wall < -doubt else math.inf


@routine
def penalty_bounds(rows: int, theta: Floats, Lambda: float) -> tuple[float, float]:
    """From a sum of the squares in doubles, which is far quicker than R's long one."""
    squares, doubt = 0.0, (2 * len(theta) + 4) * U
    for value in theta[1:]:
        squares += value * value
    low, high = squares * (1.0 - doubt), squares * (1.0 + doubt)
    return penalty_from(low, rows, Lambda), penalty_from(high, rows, Lambda)


@routine
def widened(loss_sum: float, rows: int, blocks: int, mean_drift: float, side: float) -> float:
    """Move a sum of block bounds outwards (side -1 or 1) past all remaining rounding."""
    relative = (1024 + blocks + rows / 1024) * U
    absolute = rows * (96 * U + mean_drift)
    return loss_sum * (1.0 + side * relative) + side * absolute
