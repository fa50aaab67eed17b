"""A quicker exp for the stable loss, which needs no particular bits."""

from __future__ import annotations

import math

from rlogreg.numerics.arithmetic.exponential import ROUNDER
from rlogreg.numerics.arithmetic.logarithm import LN2_HIGH, LN2_LOW
from rlogreg.numerics.native.compiling import inlined
from rlogreg.numerics.native.instructions.simd import Lanes, add_to_exponent, multiply_add, spread

_LOG2_E = 1 / math.log(2)
_ODD_TERMS = tuple(1 / math.factorial(power) for power in range(13, 2, -2))
_EVEN_TERMS = tuple(1 / math.factorial(power) for power in range(14, 3, -2))


@inlined
def nearly_exp(x: Lanes) -> Lanes:
    """exp(x) for |x| <= 700, to a relative error below 8 * 2**-53."""
    holder = multiply_add(x, _LOG2_E, ROUNDER)
    k = holder - ROUNDER
    r = multiply_add(k, -LN2_LOW, multiply_add(k, -LN2_HIGH, x))  # x = k log(2) + r
    square = r * r
    odd, even = spread(_ODD_TERMS[0]), spread(_EVEN_TERMS[0])
    for term in range(1, len(_ODD_TERMS)):
        odd = multiply_add(odd, square, _ODD_TERMS[term])
        even = multiply_add(even, square, _EVEN_TERMS[term])
    from_square_on = multiply_add(multiply_add(even, r, odd), r, 0.5)
    return add_to_exponent(multiply_add(from_square_on, square, 1.0 + r), holder)
