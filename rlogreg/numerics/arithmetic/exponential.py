"""exp in lanes, with the bits of the reference build's on every machine.

That is glibc's exp for processors with FMA, which comes from Arm's optimized routines. It writes
x as k log(2) / 128 + r, looks up 2**(k / 128), and takes a short polynomial for exp(r).
"""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic.fusing import fused
from rlogreg.numerics.native.compiling import inlined, integer
from rlogreg.numerics.native.instructions.simd import (
    Lanes,
    add_to_exponent,
    if_greater,
    look_up,
    shifted_right,
    spread,
)

LOWEST_EXACT = -500.0
"""Below it the last bit can be another than R's, but 1 + exp(x) is 1 long before."""

_LOWEST, _HIGHEST = -700.0, 710.0  # the result is still normal; it is infinite already
_STEP_BITS = 7
ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_STEPS_PER_UNIT = float.fromhex("0x1.71547652b82fep7")
_STEP_HIGH = float.fromhex("0x1.62e42fefa0000p-8")
_STEP_LOW = float.fromhex("0x1.cf79abc9e3b39p-47")
_C2 = float.fromhex("0x1.ffffffffffdbdp-2")
_C3 = float.fromhex("0x1.555555555543cp-3")
_C4 = float.fromhex("0x1.55555cf172b91p-5")
_C5 = float.fromhex("0x1.1111167a4d017p-7")


def _powers_of_two() -> Floats:
    """Row j has the double nearest to 2 * 2**(j / 128), and the share by which it falls short."""
    one = 1 << 200
    step = 2 * one
    for _ in range(_STEP_BITS):
        step = math.isqrt(step * one)
    rows, exact = [], 2 * one
    for _ in range(1 << _STEP_BITS):
        nearest = int(float(exact))
        rows.append((nearest / one, (exact - nearest) / nearest))
        exact = exact * step // one
    return np.array(rows)


_POWERS = _powers_of_two()


@inlined
def exp(x: Lanes) -> Lanes:
    """It stays at exp(-700) for any lower x."""
    x = if_greater(x, _HIGHEST, _HIGHEST, if_greater(_LOWEST, x, _LOWEST, x))
    holder = fused(x, _STEPS_PER_UNIT, ROUNDER)
    k = holder - ROUNDER
    r = fused(k, -_STEP_LOW, fused(k, -_STEP_HIGH, x))
    power, shortfall = look_up(_POWERS, holder)
    square = r * r
    growth = fused(square, fused(r, _C3, _C2), shortfall + r)
    growth = fused(square * square, fused(r, _C5, _C4), growth)
    # Half of 2**(k // 128), against the table's factor 2, is finite even at the highest x.
    scale = add_to_exponent(spread(0.5), shifted_right(holder, integer(_STEP_BITS)))
    return fused(power, growth, power) * scale
