"""The 80-bit `long double` of x86, in integer arithmetic.

R sums and reads numbers in this format. Emulating it gives the same bits on every processor.
A number is the pair (m, e) for m * 2**e, where m has exactly 64 bits, or is 0.
It has no sign: the few sums that need one keep it apart, and use `add_signed`.
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.native.compiling import inlined, routine
from rlogreg.numerics.native.intrinsics import bits_of, leading_zeros, wide_product

Extended: TypeAlias = tuple[Any, Any]

# Numba turns a mix of signed and unsigned integers into floats, hence the typed constants.
_U = np.uint64
_NONE, _ONE, _TOP = _U(0), _U(1), _U(1 << 63)
_HALF_WORD, _LOW_HALF = _U(32), _U((1 << 32) - 1)
_FRACTION_BITS = _U((1 << 52) - 1)
ZERO_EXPONENT = -(1 << 40)  # below every other, so that `add` needs no case for zero


@inlined
def from_integer(word: Any, exponent: int) -> Extended:
    """word * 2**exponent, for an unsigned 64-bit word."""
    if word == _NONE:
        return _NONE, ZERO_EXPONENT
    shift = leading_zeros(word)
    return word << _U(shift), exponent - shift


@inlined
def from_double(x: float) -> Extended:
    bits = bits_of(x)
    biased = np.int64(bits >> _U(52)) & 0x7FF
    if biased == 0:
        return from_integer(bits & _FRACTION_BITS, -1074)
    return (bits << _U(11)) | _TOP, biased - 1086


@inlined
def to_double(a: Extended) -> float:
    if a[1] < -1138:
        return 0.0
    if a[1] < -1085:  # a subnormal double has fewer bits, and must not be rounded twice
        kept = (a[0] >> _ONE) >> _U(-1075 - a[1])
        rest = a[0] << _U(1138 + a[1])
        return math.ldexp(float(kept + _U((rest | (kept & _ONE)) > _TOP)), -1074)
    return math.inf if a[1] > 1200 else math.ldexp(float(a[0]), a[1])


@inlined
def _rounded(word: Any, rest: Any, exponent: int) -> Extended:
    """Round word + rest / 2**64 to the nearest word, ties to even."""
    word += _U((rest | (word & _ONE)) > _TOP)
    if word == _NONE:
        return _TOP, exponent + 1
    return word, exponent


@inlined
def add(a: Extended, b: Extended) -> Extended:
    if a[1] < b[1]:
        a, b = b, a
    shift = a[1] - b[1]
    if shift > 64 or b[0] == _NONE:
        return a
    word = a[0] + (b[0] >> _U(shift) if shift < 64 else _NONE)
    rest = b[0] << _U(64 - shift) if shift > 0 else _NONE
    if word < a[0]:  # a carry out of the top bit
        rest = (word << _U(63)) | (rest >> _ONE) | (rest & _ONE)
        return _rounded(_TOP | (word >> _ONE), rest, a[1] + 1)
    return _rounded(word, rest, a[1])


@inlined
def add_run(a: Extended, terms: Floats, start: int, stop: int) -> tuple[Any, int]:
    """Add terms from `start` while a's exponent stays. Returns the word, and the next position.

    That covers nearly all of a long sum, and doubles can do it. Each term is split in two. The
    high parts add up exactly. The low parts go to a double whose last place is the word's, and
    is odd when the word is, so the processor rounds each addition just as the x87 would.
    """
    if not -900 < a[1] < 900:
        return a[0], start
    unit, odd = math.ldexp(1.0, a[1]), a[0] & _ONE
    splitter, base = 1.5 * 2.0**72 * unit, 1.5 * 2.0**52 * unit
    room = (float(~a[0]) - 2.0**50) * unit  # less the most that the low parts can add
    high, low, i = 0.0, base + float(odd) * unit, start
    while i < stop and terms[_U(i)] >= 0.0 and high + terms[_U(i)] < room:
        part = (terms[_U(i)] + splitter) - splitter
        high += part
        low += terms[_U(i)] - part
        i += 1
    return a[0] - odd + _U(high / unit) + _U(np.int64((low - base) / unit)), i


@inlined
def is_less(a: Extended, b: Extended) -> bool:
    return bool((a[1] < b[1]) | ((a[1] == b[1]) & (a[0] < b[0])))


@inlined
def subtract(a: Extended, b: Extended) -> Extended:
    """a - b, where b is not the larger."""
    shift = a[1] - b[1]
    if shift > 65 or b[0] == _NONE:
        return a
    if shift == 65:  # this still counts just below a power of two
        high, low = _NONE, (b[0] >> _ONE) | (b[0] & _ONE)
    else:
        high = b[0] >> _U(shift) if shift < 64 else _NONE
        low = b[0] << _U(64 - shift) if shift > 0 else _NONE
    word, rest = a[0] - high - _U(low != _NONE), _NONE - low
    if word == _NONE:
        return from_integer(rest, a[1] - 64)
    lost = leading_zeros(word)
    word = (word << _U(lost)) | ((rest >> _ONE) >> _U(63 - lost))
    return _rounded(word, rest << _U(lost), a[1] - lost)


@inlined
def add_signed(total: Extended, is_negative: bool, term: float) -> tuple[Extended, bool]:
    """Add a finite double to the number with this size and sign. Returns the new size and sign."""
    size = from_double(term)
    if is_negative == (term < 0):
        return add(total, size), is_negative
    if is_less(total, size):
        total, size, is_negative = size, total, not is_negative
    total = subtract(total, size)
    return total, is_negative and total[0] != _NONE


@routine
def multiply(a: Extended, b: Extended) -> Extended:
    high, low = wide_product(a[0], b[0])
    if high == _NONE:
        return _NONE, ZERO_EXPONENT
    if high < _TOP:
        return _rounded((high << _ONE) | (low >> _U(63)), low << _ONE, a[1] + b[1] + 63)
    return _rounded(high, low, a[1] + b[1] + 64)


@inlined
def _next_half_word(remainder: Any, divisor: Any) -> tuple[Any, Any]:
    """One step of long division in base 2**32: the digit and the new remainder."""
    digit = min(remainder // (divisor >> _HALF_WORD), _LOW_HALF)  # at most 2 too large
    high, low = remainder >> _HALF_WORD, remainder << _HALF_WORD
    while True:
        taken_high, taken_low = wide_product(digit, divisor)
        if taken_high < high or (taken_high == high and taken_low <= low):
            return digit, low - taken_low
        digit -= _ONE


@routine
def divide(a: Extended, b: Extended) -> Extended:
    if a[0] == _NONE:
        return a
    has_units = a[0] >= b[0]
    upper, remainder = _next_half_word(a[0] - b[0] if has_units else a[0], b[0])
    lower, remainder = _next_half_word(remainder, b[0])
    fraction = (upper << _HALF_WORD) | lower
    if has_units:
        rest = (fraction << _U(63)) | _U(remainder != _NONE)
        return _rounded(_TOP | (fraction >> _ONE), rest, a[1] - b[1] - 63)
    # A quotient of two words never lies exactly halfway between two others.
    rest = _TOP | _ONE if remainder > b[0] - remainder else _NONE
    return _rounded(fraction, rest, a[1] - b[1] - 64)
