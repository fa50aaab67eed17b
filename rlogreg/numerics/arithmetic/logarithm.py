"""log in lanes, with the very bits of the C library's wherever it says that it is sure.

glibc's log errs by at most 0.52 units in the last place, so it returns the correctly rounded
value unless the true one lies within 0.02 units of a tie. This one works to about 60 bits, and
leaves the values near a tie to the C library.
"""

from __future__ import annotations

import math

from rlogreg.numerics.native.compiling import inlined
from rlogreg.numerics.native.instructions.simd import (
    FUSES,
    Lanes,
    binade,
    exponent_of,
    if_greater,
    magnitude,
    multiply_add,
    rough_reciprocal,
    spread,
)

LN2_HIGH = float.fromhex("0x1.62e42fefp-1")  # short, so that its multiples are exact
LN2_LOW = float.fromhex("0x1.473de6af278edp-34")
_ROOT_2 = math.sqrt(2)
_TERMS = tuple(2 / power for power in range(25, 2, -2))
_SMALLEST, _LARGEST = 1e-300, 1e300
_TAIL_ERROR = 6 * 2.0**-53  # relative to the series from its cubic term on
_CLEAR_OF_TIE = 0.5 - 0.025  # in units of the last place: glibc's 0.02, and 0.005 for the rest
_JUST_BELOW_1 = 1 - 2.0**-53


@inlined
def log_with_margin(x: Lanes) -> tuple[Lanes, Lanes]:
    """log(x), and a margin that is above 0 where the C library surely gives the same."""
    # x = 2**k (1 + f), and log(1 + f) = 2 (s + s**3 / 3 + ...) for s = f / (2 + f)
    power = binade(x * _ROOT_2)
    k, f = exponent_of(power), x * rough_reciprocal(power) - 1.0
    divisor = 2.0 + f
    inverse = 1.0 / divisor
    s = f * inverse
    s_low = (multiply_add(0.0 - s, divisor, f) - s * (f - (divisor - 2.0))) * inverse
    square = s * s
    series = spread(_TERMS[0])
    for term in range(1, len(_TERMS)):
        series = multiply_add(series, square, _TERMS[term])
    series = series * (s * square)

    whole = k * LN2_HIGH
    head = whole + 2.0 * s
    lost = multiply_add(k, LN2_LOW, (whole - head) + 2.0 * s)
    tail = series + multiply_add(s_low, multiply_add(square, 2.0, 2.0), lost)
    value = head + tail

    off = multiply_add(magnitude(series), _TAIL_ERROR, magnitude((head - value) + tail))
    margin = binade(value * _JUST_BELOW_1) * (_CLEAR_OF_TIE * 2.0**-52 * FUSES) - off
    return value, if_greater(x, _SMALLEST, if_greater(_LARGEST, x, margin, 0.0), 0.0)
