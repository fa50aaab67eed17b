"""R's `long double`, in integer arithmetic, so that every processor gives the same bits.

Its significand has `bits` bits: 64 on x86-64, and 113 on arm64. A number is the pair (m, e) for
m * 2**e, where the magnitude of m is exactly _LENGTH bits long, or is 0. The exponent has no limit.
"""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native.compiling import inlined, integer, routine
from rlogreg.numerics.native.instructions.intrinsics import bits_of, double_of
from rlogreg.numerics.native.instructions.wide import (
    Wide,
    bit_length,
    low_word,
    shifted_product,
    wide,
)

Extended: TypeAlias = tuple[Wide, int]

ZERO_EXPONENT = -(1 << 40)  # below every other, so that `add` needs no case for zero
_LENGTH = 120  # leaves bits to round by below the widest significand, and room for a carry above
_DIGIT = 40  # bits of a quotient that one division of doubles finds
_LONGEST_RUN = 1 << 19


@inlined
def exactly(m: Wide, e: int) -> Extended:
    """m * 2**e, for an m of at most _LENGTH bits."""
    shift = _LENGTH - bit_length(m)
    return m << shift, ZERO_EXPONENT if m == 0 else e - shift


@inlined
def from_double(x: float) -> Extended:
    """For a finite x."""
    biased = bits_of(x) >> 52 & 0x7FF
    size = bits_of(x) & (1 << 52) - 1 | min(biased, 1) << 52
    return exactly(wide(-size if x < 0 else size), max(biased, 1) - 1075)


@inlined
def _two_to(power: int) -> float:
    """For a power from -1022 to 1023."""
    return float(double_of(power + 1023 << 52))


@inlined
def _nearest(m: Wide, shift: int) -> Wide:
    """m / 2**shift, with ties to even, for a shift of 1 or more."""
    return m + (wide(1) << shift - 1) - 1 + (m >> shift & 1) >> shift


@inlined
def to_double(a: Extended) -> float:
    m, e = a
    shift = max(_LENGTH - 53, -1074 - e)  # a subnormal has fewer bits, and is rounded only once
    power = min(e + shift, 1100)
    size = float(low_word(_nearest(m, min(shift, _LENGTH + 2))))
    return math.copysign(
        size * _two_to(power // 2) * _two_to(power - power // 2), low_word(m >> 64)
    )


@inlined
def _rounded(m: Wide, e: int, bits: int) -> Extended:
    excess = bit_length(m) - bits
    return exactly(_nearest(m, excess), e + excess) if excess > 0 else exactly(m, e)


@inlined
def _marked(m: Wide, is_exact: bool) -> Wide:
    """A last bit of 1 stands for all that was cut off, and so is never mistaken for a tie."""
    return m | integer(not is_exact)


@routine
def add(a: Extended, b: Extended, bits: int) -> Extended:
    if a[1] < b[1]:
        a, b = b, a
    shift = min(a[1] - b[1], _LENGTH + 2)
    aligned = b[0] >> shift
    return _rounded(a[0] + _marked(aligned, aligned << shift == b[0]), a[1], bits)


@routine
def multiply(a: Extended, b: Extended, bits: int) -> Extended:
    high, low = shifted_product(a[0], b[0], _LENGTH), a[0] * b[0] << 128 - _LENGTH
    return _rounded(_marked(high, low == 0), a[1] + b[1] + _LENGTH, bits)


@routine
def divide(a: Extended, b: Extended, bits: int) -> Extended:
    """For a b above 0. Each digit may be 1 off, which the next one makes up for."""
    (rest, e), divisor, quotient = a, b[0], wide(0)
    per_unit = 2.0**_DIGIT / low_word(divisor >> 60)
    for _ in range(bits // _DIGIT + 1):
        digit = int(low_word(rest >> 60) * per_unit)
        rest = (rest << _DIGIT) - divisor * digit
        quotient, e = (quotient << _DIGIT) + digit, e - _DIGIT
    for _ in range(2):  # LLVM may turn `while` into a 128-bit division, which it cannot link
        if rest < 0:
            quotient, rest = quotient - 1, rest + divisor
        elif not rest < divisor:
            quotient, rest = quotient + 1, rest - divisor
    return _rounded(_marked(quotient, rest == 0), e - b[1], bits)


@inlined
def add_run(a: Extended, terms: Floats, start: int, stop: int, bits: int) -> tuple[Extended, int]:
    """Add terms from `start` while a's exponent stays. Returns the sum, and the next position.

    That covers nearly all of a long sum, and doubles can do it. Each term is split up. The high
    and middle parts add up exactly. The low parts go to a double whose last place is the sum's, and
    is odd when the sum is, so the processor rounds each addition just as a long double would.
    """
    if not -900 < a[1] < 800:
        return a, start
    spare, high_place, middle_place = _LENGTH - bits, bits - 51, 31
    unit, odd = _two_to(a[1] + spare), low_word(a[0] >> spare) & 1
    high_unit, middle_unit = unit * _two_to(high_place), unit * 2.0**middle_place
    high_splitter, middle_splitter = 1.5 * 2.0**52 * high_unit, 1.5 * 2.0**52 * middle_unit
    # The high parts must leave the sum clear of a power of two, by more than the others can add.
    first = low_word(a[0] >> _LENGTH - 51) * high_unit
    centre = math.copysign(0.75 * 2.0**51 * high_unit, first) - first
    reach = (0.25 * 2.0**51 - 4.0 * _LONGEST_RUN) * high_unit
    least, most = centre - reach, centre + reach

    base = (1.5 * 2.0**52 + odd) * unit
    high, middle, low, i = 0.0, 0.0, base, start
    stop = min(stop, start + _LONGEST_RUN)
    while i < stop and least < high + terms[np.uint64(i)] < most:
        term = terms[np.uint64(i)]
        part = (term + high_splitter) - high_splitter
        high, term = high + part, term - part
        if high_place > middle_place:
            part = (term + middle_splitter) - middle_splitter
            middle, term = middle + part, term - part
        low += term
        i += 1
    change = wide(int(high / high_unit)) << high_place
    change = change + (wide(int(middle / middle_unit)) << middle_place) + int((low - base) / unit)
    return (a[0] + (change << spare), a[1]), i
