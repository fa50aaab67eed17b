"""Text to doubles as R reads it: by way of long double, and so not always correctly rounded."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats, InputBytes, Integers
from rlogreg.numerics.arithmetic import long_double
from rlogreg.numerics.native.compiling import Kernel, inlined, integer, routine
from rlogreg.numerics.native.instructions.wide import wide

# Ordered, so that a column's kind is the largest of its cells'.
BLANK, INTEGER, DOUBLE, TEXT = range(4)

_SPACE, _TAB, _RETURN, _PLUS, _MINUS, _ZERO, _A, _E, _P, _X = b" \t\r+-0aepx"
_LOWER_CASE = 0x20
_ROOM_FOR_A_DIGIT = 2**63 // 16 - 1
_POWERS_OF_FIVE = np.array([5**k for k in range(28)])
_LARGEST_EXPONENT = 99_999
_STEPWISE_BELOW, _RECIPROCAL_BELOW = -300, -307  # exponents of ten
_ZERO_BELOW = -1023  # an exponent of two, whatever the digits


def _packed(word: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(word))


_NA, _NAN, _INF, _INFINITY = map(_packed, (b"NA", b"nan", b"inf", b"infinity"))


@inlined
def _digit(byte: int, base: int) -> int:
    if 0 <= byte - _ZERO < 10:
        return byte - _ZERO
    letter = (byte | _LOWER_CASE) - _A
    return 10 + letter if base == 16 and 0 <= letter < 6 else -1


@inlined
def is_space(byte: int) -> bool:
    return byte == _SPACE or _TAB <= byte <= _RETURN


@inlined
def _word(text: InputBytes, at: int, end: int, case_bit: int) -> np.uint64:
    word = np.uint64(0)
    if end - at <= 8:
        for i in range(at, end):
            word = word << np.uint64(8) | np.uint64(text[i] | case_bit)
    return word


@routine
def _power_of_ten(exponent: int, bits: int) -> long_double.Extended:
    """By repeated squaring, which rounds nothing while the power is small."""
    if 0 <= exponent < len(_POWERS_OF_FIVE):
        return long_double.exactly(wide(_POWERS_OF_FIVE[exponent]), exponent)
    square, power = long_double.from_double(10.0), long_double.from_double(1.0)
    left = abs(exponent)
    while left:
        if left & 1 and exponent < 0:
            power = long_double.divide(power, square, bits)
        elif left & 1:
            power = long_double.multiply(power, square, bits)
        left >>= 1
        square = long_double.multiply(square, square, bits)
    return power


@inlined
def _scaled(value: long_double.Extended, digits: int, exponent: int, bits: int) -> float:
    """value * 10**exponent, for a value that was written with so many digits."""
    if exponent + digits < _STEPWISE_BELOW:
        for _ in range(digits):
            value = long_double.divide(value, long_double.from_double(10.0), bits)
        exponent += digits
    is_divided = _RECIPROCAL_BELOW <= exponent < 0
    power = _power_of_ten(-exponent if is_divided else exponent, bits)
    if is_divided:
        return long_double.to_double(long_double.divide(value, power, bits))
    return long_double.to_double(long_double.multiply(value, power, bits))


@routine
def _unsigned(text: InputBytes, at: int, end: int, mark: int, bits: int) -> tuple[float, int]:
    is_hex = end - at > 2 and text[at] == _ZERO and text[at + 1] | _LOWER_CASE == _X
    base, i = (16, at + 2) if is_hex else (10, at)
    word, value = 0, long_double.from_double(0.0)
    digits, decimals, has_mark, is_long = 0, 0, False, False
    while i < end:
        digit = _digit(integer(text[i]), base)
        if digit >= 0:
            digits += 1
            decimals += has_mark
            if word <= _ROOM_FOR_A_DIGIT:  # nothing is rounded yet
                word = word * base + digit
            else:
                if not is_long:
                    value, is_long = long_double.exactly(wide(word), integer(0)), True
                value = long_double.multiply(value, long_double.from_double(float(base)), bits)
                value = long_double.add(value, long_double.from_double(float(digit)), bits)
        elif text[i] == mark and not has_mark:
            has_mark = True
        else:
            break
        i += 1
    if digits == 0:
        name = _word(text, at, end, integer(_LOWER_CASE))
        if name == _NAN:
            return math.nan, DOUBLE
        return math.inf, DOUBLE if name == _INF or name == _INFINITY else TEXT  # noqa: SIM109
    if i == end and not (has_mark or is_hex) and word < 2**31:
        return float(word), INTEGER

    exponent = 0
    if i < end:
        if text[i] | _LOWER_CASE != (_P if is_hex else _E) or i + 1 == end:
            return 0.0, TEXT
        sign = text[i + 1]
        i += 2 if sign == _PLUS or sign == _MINUS else 1  # noqa: SIM109
        if i == end:
            return 0.0, TEXT
        for position in range(i, end):
            if not 0 <= text[position] - _ZERO < 10:
                return 0.0, TEXT
            exponent = min(10 * exponent + text[position] - _ZERO, _LARGEST_EXPONENT)
        exponent = -exponent if sign == _MINUS else exponent
    if not is_long:
        value = long_double.exactly(wide(word), integer(0))
    if is_hex and exponent < _ZERO_BELOW:
        return 0.0, DOUBLE
    if is_hex:
        return long_double.to_double((value[0], value[1] + exponent - 4 * decimals)), DOUBLE
    return _scaled(value, digits, exponent - decimals, bits), DOUBLE


@inlined
def _cell(text: InputBytes, at: int, stop: int, mark: int, bits: int) -> tuple[float, int]:
    end = stop
    while at < end and is_space(text[at]):
        at += 1
    while at < end and is_space(text[end - 1]):
        end -= 1
    if at == end or (end - at == 2 and _word(text, at, end, integer(0)) == _NA):
        return math.nan, BLANK
    is_negative = text[at] == _MINUS
    value, kind = _unsigned(text, at + (is_negative or text[at] == _PLUS), end, mark, bits)
    if is_negative and value == 0 and end < stop:
        kind = max(kind, DOUBLE)  # so R has it, and the zero keeps its sign
    return -value if is_negative else value, kind


@Kernel
def read_numbers(
    text: InputBytes, offsets: Integers, mark: int, long_bits: int, kinds: Integers, out: Floats
) -> int:
    """Read the cells text[offsets[i]:offsets[i + 1]], whose decimal mark is the byte `mark`.

    They come row after row, and go to `out` column after column. Blank cells and NA give NaN. Each
    column's entry in `kinds` rises to that of its cells, and its reading stops once that is TEXT.
    Returns the row at which that last happened, or -1.
    """
    rows, stopped = (len(offsets) - 1) // len(kinds), -1
    for j in range(len(kinds)):
        for row in range(0 if kinds[j] == TEXT else rows):
            i = row * len(kinds) + j
            out[j * rows + row], kind = _cell(text, offsets[i], offsets[i + 1], mark, long_bits)
            kinds[j] = max(kinds[j], kind)
            if kind == TEXT:
                stopped = row
                break
    return stopped
