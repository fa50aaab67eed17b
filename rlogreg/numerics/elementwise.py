"""exp, the sigmoid and the summed losses of whole vectors, for callers in Python."""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from rlogreg.arrays import Floats, Input, Layout, Record
from rlogreg.numerics.arithmetic import exponential, long_sum, r_arithmetic
from rlogreg.numerics.arithmetic.builds import REFERENCE
from rlogreg.numerics.arithmetic.stable_loss import decay_from_scores, stable_loss
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.native.instructions.simd import LANES, load, store
from rlogreg.numerics.native.tiles import MAX_ROWS, padded


def _padded_copy(values: Floats) -> Floats:
    copy = np.zeros(padded(len(values)))
    copy[: len(values)] = values
    return copy


@Kernel
def _exp(x: Floats) -> None:
    for i in range(0, len(x), LANES):
        store(x, i, exponential.exp(load(x, i)))


def exp(x: Floats) -> Floats:
    """The reference build's exp, but for results so tiny that the C library must give them."""
    out = _padded_copy(x)
    _exp(out)
    tiny = np.flatnonzero(x < exponential.LOWEST_EXACT)
    out[tiny] = [math.exp(value) for value in x[tiny]]
    return out[: len(x)]


@Kernel
def _sigmoid(z: Floats, h: Floats) -> None:
    r_arithmetic.sigmoid(z, len(z), h)


def sigmoid(z: Floats) -> Floats:
    h = np.empty(padded(len(z)))
    _sigmoid(_padded_copy(z), h)
    return h[: len(z)]


@Kernel
def _loss_sum(
    h: Floats, y: Input, states: Annotated[Record, Layout(long_sum.STATE)], bits: int
) -> float:
    r_arithmetic.to_losses(h, y, len(y))
    long_sum.add_terms(h, len(y), states[0], bits)
    return long_sum.take(states[0])


def loss_sum(h: Floats, y: Floats) -> float:
    """R's sum of the row losses, from probabilities."""
    return float(_loss_sum(h.copy(), y, np.zeros(1, long_sum.STATE), REFERENCE.long_bits))


@Kernel
def _stable_loss_sum(z: Floats, y: Floats, rows: int, scratch: Floats) -> float:
    total = 0.0
    for start in range(0, rows, MAX_ROWS):
        count = min(MAX_ROWS, rows - start)
        decay_from_scores(z[start:], count, scratch)
        total += stable_loss(z[start:], y[start:], count, scratch)
    return total


def stable_loss_sum(z: Floats, y: Floats) -> float:
    """The sum of the row losses, from scores."""
    return float(_stable_loss_sum(_padded_copy(z), _padded_copy(y), len(z), np.empty(MAX_ROWS)))
