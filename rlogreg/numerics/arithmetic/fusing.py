"""A fused multiply-add for every processor, where the C library's would be far too slow.

Boldo and Melquiond, Emulation of FMA and correctly rounded sums, IEEE Transactions on Computers 57
(2008), 462-471.
"""

from __future__ import annotations

from rlogreg.numerics.native.compiling import inlined
from rlogreg.numerics.native.instructions.simd import (
    FUSES,
    Lanes,
    multiply_add,
    rounded_to_odd,
    spread,
)

_SPLITTER = 2.0**27 + 1


@inlined
def _halves(a: Lanes) -> tuple[Lanes, Lanes]:
    scaled = a * _SPLITTER
    high = scaled - (scaled - a)
    return high, a - high


@inlined
def _sum_and_error(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    total = a + b
    of_b = total - a
    return total, (a - (total - of_b)) + (b - of_b)


@inlined
def emulated(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """a * b + c, rounded once, as long as no part of the product overflows or underflows."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    lost = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    total, error = _sum_and_error(product, c)
    rest, rest_error = _sum_and_error(error, lost)
    return total + rounded_to_odd(rest, rest_error)


@inlined
def fused(a: Lanes, b: Lanes | float, c: Lanes | float) -> Lanes:
    return multiply_add(a, b, c) if FUSES else emulated(a, spread(b), spread(c))
