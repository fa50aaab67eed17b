"""exp in lanes: a quick one for bounds, and one with the very bits of the C library's.

glibc's exp errs by at most 0.511 units in the last place, so it returns the correctly rounded
value unless the true one lies within 0.011 units of a tie. `exp_of_negated` works to about 60
bits, and calls the C library for the one value in twenty that comes near a tie.
"""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native.compiling import inlined, routine
from rlogreg.numerics.native.intrinsics import c_exp, leading_zeros
from rlogreg.numerics.native.simd import (
    FUSES,
    LANES,
    Lanes,
    add_to_exponent,
    if_greater,
    lanes_not_below,
    load,
    magnitude,
    multiply_add,
    spread,
    store,
)

_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_LOG2_E = 1 / math.log(2)
LN2_HIGH = float.fromhex("0x1.62e42fefp-1")  # short, so that its multiples are exact
LN2_LOW = float.fromhex("0x1.473de6af278edp-34")
_ODD_TERMS = tuple(1 / math.factorial(power) for power in range(13, 2, -2))
_EVEN_TERMS = tuple(1 / math.factorial(power) for power in range(14, 3, -2))
_NORMAL_RANGE = 700.0
_TAIL_ERROR = 6 * 2.0**-53  # relative to the series from its cubic term on
_CLEAR_OF_TIE = 0.5 - 0.016  # in units of the last place: glibc's 0.011, and 0.005 for the rest


@inlined
def _reduced(x: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """x = k log(2) + r + r_low, with |r| < 0.35 and k in the low bits of the first result."""
    holder = multiply_add(x, _LOG2_E, _ROUNDER)
    k = holder - _ROUNDER
    exact = multiply_add(k, -LN2_HIGH, x)
    r = multiply_add(k, -LN2_LOW, exact)
    return holder, r, multiply_add(k, -LN2_LOW, exact - r)


@inlined
def _series(r: Lanes, square: Lanes) -> Lanes:
    """(exp(r) - 1 - r - r**2 / 2) / r**3."""
    odd, even = spread(_ODD_TERMS[0]), spread(_EVEN_TERMS[0])
    for term in range(1, len(_ODD_TERMS)):
        odd = multiply_add(odd, square, _ODD_TERMS[term])
        even = multiply_add(even, square, _EVEN_TERMS[term])
    return multiply_add(even, r, odd)


@inlined
def nearly_exp(x: Lanes) -> Lanes:
    """exp(x) for |x| <= 700, to a relative error below 8 * 2**-53."""
    holder, r, _ = _reduced(x)
    square = r * r
    return add_to_exponent(
        multiply_add(multiply_add(_series(r, square), r, 0.5), square, 1.0 + r), holder
    )


@routine
def exp_of_negated(z: Floats, rows: int, out: Floats) -> None:
    """out = exp(-z), as the C library gives it, to the end of the last tile."""
    for start in range(0, rows, 64):
        doubtful = np.uint64(0)
        for i in range(start, min(start + 64, rows), LANES):
            x = 0.0 - load(z, i)
            holder, r, r_low = _reduced(x)
            square = r * r
            # 1 + r + r**2 / 2, with every rounding error caught in `lost`
            linear = 1.0 + r
            head = multiply_add(square, 0.5, linear)
            lost = multiply_add(square, 0.5, linear - head) + ((1.0 - linear) + r)
            lost = multiply_add(multiply_add(r, r, 0.0 - square), 0.5, lost)
            tail = multiply_add(r * square, _series(r, square), multiply_add(r_low, head, lost))
            value = head + tail
            store(out, i, add_to_exponent(value, holder))

            off = multiply_add(magnitude(tail), _TAIL_ERROR, magnitude((head - value) + tail))
            room = if_greater(value, 1.0, _CLEAR_OF_TIE * 2.0**-52, _CLEAR_OF_TIE * 2.0**-53)
            room = if_greater(_NORMAL_RANGE if FUSES else 0.0, magnitude(x), room, 0.0)
            doubtful |= lanes_not_below(off, room) << np.uint64(i - start)
        while doubtful:
            position = np.uint64(63 - leading_zeros(doubtful))
            doubtful ^= np.uint64(1) << position
            at = np.uint64(start) + position
            out[at] = c_exp(-z[at])
