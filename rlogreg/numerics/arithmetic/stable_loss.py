"""The log loss as mathematics has it: finite for every score, and computed in lanes.

loss(z, y) = log(1 + exp(-|z|)) + z * (1 - y if z > 0 else -y)
"""

from __future__ import annotations

import math

from rlogreg.arrays import Floats, Input
from rlogreg.numerics.arithmetic.rough_exponential import nearly_exp
from rlogreg.numerics.native.compiling import inlined, routine
from rlogreg.numerics.native.instructions.simd import (
    LANES,
    Lanes,
    if_greater,
    lane,
    load,
    magnitude,
    multiply_add,
    spread,
    store,
)

_FAR = 600.0  # exp(-600) is nothing beside any cost, yet far from the slow subnormal range
_FAINT = math.exp(-_FAR)


@routine
def decay_from_scores(z: Floats, rows: int, decay: Floats) -> None:
    """decay = exp(-|z|)."""
    for i in range(0, rows, LANES):
        size = magnitude(load(z, i))
        store(decay, i, nearly_exp(0.0 - if_greater(size, _FAR, _FAR, size)))


@inlined
def decay_from_exp(e: Lanes) -> Lanes:
    """The same, when e = exp(-z) is at hand."""
    smaller = if_greater(e, 1.0, 1.0 / e, e)
    return if_greater(_FAINT, smaller, _FAINT, smaller)


@inlined
def _make_padding_lossless(z: Floats, rows: int, decay: Floats) -> None:
    for i in range(rows, (rows + LANES - 1) // LANES * LANES):
        z[i], decay[i] = -_FAR, _FAINT


@routine
def weighted_loss(z: Floats, y: Input, weights: Floats, rows: int, decay: Floats) -> float:
    """As `stable_loss`, but with a weight and so with a log for each row."""
    _make_padding_lossless(z, rows, decay)
    total = 0.0
    for i in range(rows):
        total += weights[i] * (math.log1p(decay[i]) + z[i] * ((z[i] > 0.0) - y[i]))
    return total


@routine
def stable_loss(z: Floats, y: Input, rows: int, decay: Floats) -> float:
    """The summed loss of a block of rows, given their decay.

    Past tiles.MAX_ROWS rows, a lane's product of factors up to 2 could overflow.
    y must be zero from `rows` to the end of the last tile, where the rows are made lossless.
    """
    _make_padding_lossless(z, rows, decay)
    # One log serves a whole lane: `excess` is the product of its (1 + e), less one.
    linear = excess = spread(0.0)
    for i in range(0, rows, LANES):
        score, e = load(z, i), load(decay, i)
        excess = multiply_add(excess, 1.0 + e, e)
        linear = multiply_add(score, if_greater(score, 0.0, 1.0, 0.0) - load(y, i), linear)
    total = 0.0
    for k in range(LANES):
        total += lane(linear, k) + math.log1p(lane(excess, k))
    return total
