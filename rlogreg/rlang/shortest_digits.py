"""Probabilities in the fewest digits that single out their doubles.

The method is Giulietti's Schubfach. Scaled by the right power of ten, the interval that rounds to
a double is from 1 to 10 long. So it holds a whole number, and at most one multiple of ten.
"""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Bytes, Floats, Input, Integers
from rlogreg.numerics.native.compiling import Kernel, inlined, integer
from rlogreg.numerics.native.instructions.intrinsics import bits_of
from rlogreg.numerics.native.instructions.wide import low_word, wide
from rlogreg.rlang.texts import Texts

_ZERO, _POINT, _E, _MINUS, _N, _A = b"0.e-NA"
_LONGEST = 24  # 0.00000 and 17 digits
_MOST_ZEROS = 5  # after the point; a smaller number gets an exponent
_LOG_OF_2, _LOG_OF_3_QUARTERS = math.log10(2), math.log10(0.75)


def _leading_bits(power: int) -> tuple[int, int, int]:
    """The first 126 bits, plus one, in two halves; and the power of two that the first has."""
    leading = (power << 126 >> power.bit_length()) + 1
    return *divmod(leading, 1 << 63), power.bit_length() - 1


_POWERS_OF_TEN = np.array([_leading_bits(10**places) for places in range(325)])


def spell_probabilities(values: Floats) -> Texts:
    """Such as 1, 0.25, 0.000001 and 1.5e-7. NaN is NA."""
    if ((values < 0) | (values > 1)).any():
        raise ValueError("probabilities lie between 0 and 1")
    content, offsets = np.empty(_LONGEST * len(values), np.uint8), np.zeros(len(values) + 1, int)
    _spell(values, content, offsets)
    return Texts(content[: offsets[-1]].tobytes(), offsets)


@inlined
def _scaled(m: int, e: int, places: int) -> int:
    """m * 2**e * 10**places, cut to a whole number that is odd if anything was cut off."""
    high, low, exponent = _POWERS_OF_TEN[places]
    m <<= e + exponent + 2
    product = wide(high) * m + (wide(low) * m >> 63)
    return integer(low_word(product >> 64) | integer(low_word(product) >> 1 != 0))


@inlined
def _shortest(x: float) -> tuple[int, int]:
    """The digits of an x above 0, and how many places the last is after the point."""
    biased, fraction = bits_of(x) >> 52, bits_of(x) & (1 << 52) - 1
    m, e = fraction | min(biased, 1) << 52, max(biased, 1) - 1075
    is_lopsided = fraction == 0 and biased > 1  # the double below a power of two is nearer
    places = -math.floor(e * _LOG_OF_2 + is_lopsided * _LOG_OF_3_QUARTERS)
    # These three count quarters. A tie rounds to an even m, so only that owns its interval's ends.
    middle = _scaled(4 * m, e, places)
    least = _scaled(4 * m - 2 + is_lopsided, e, places) + (m & 1)
    most = _scaled(4 * m + 2, e, places) - (m & 1)
    digits, tens = middle >> 2, middle // 40
    if least <= 40 * tens or 40 * tens + 40 <= most:
        digits = 10 * (tens + (least > 40 * tens))
    elif least > 4 * digits or (4 * digits + 4 <= most and (middle & 3) + (digits & 1) > 2):
        digits += 1
    while digits % 10 == 0:
        digits, places = digits // 10, places - 1
    return digits, places


@inlined
def _count_digits(number: int) -> int:
    count, limit = 1, 10
    while number >= limit:
        count, limit = count + 1, limit * 10
    return count


@inlined
def _write(number: int, count: int, content: Bytes, at: int) -> int:
    """In `count` digits. Returns where they end."""
    left, ten = np.uint64(number), np.uint64(10)
    for i in range(at + count - 1, at - 1, -1):
        content[np.uint64(i)] = np.uint64(_ZERO) + left % ten
        left //= ten
    return at + count


@Kernel
def _spell(values: Input, content: Bytes, offsets: Integers) -> None:
    for i in range(len(values)):
        x, at = values[i], offsets[i]
        if math.isnan(x):
            content[at], content[at + 1], end = _N, _A, at + 2
        elif x == 0 or x == 1:
            content[at], end = _ZERO + (x == 1), at + 1
        else:
            digits, places = _shortest(x)
            count = _count_digits(digits)
            if places - count <= _MOST_ZEROS:
                content[at], content[at + 1] = _ZERO, _POINT
                end = _write(digits, places, content, at + 2)
            else:
                end = _write(digits, count, content, at + 1) - (count == 1)
                content[at], content[at + 1] = content[at + 1], _POINT
                content[end], content[end + 1] = _E, _MINUS
                exponent = places - count + 1
                end = _write(exponent, _count_digits(exponent), content, end + 2)
        offsets[i + 1] = end
