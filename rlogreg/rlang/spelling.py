"""A double as R's paste() spells it."""

from __future__ import annotations

import math
from fractions import Fraction

from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic

_DIGITS = 15
_LAST_TABLED_POWER = 27


def spell_number(x: float, scipen: int = 0, arithmetic: Arithmetic = REFERENCE) -> str:
    """At most 15 significant digits, in fixed notation unless scientific is `scipen` shorter."""
    if not math.isfinite(x):
        return "NaN" if math.isnan(x) else "Inf" if x > 0 else "-Inf"
    if x == 0:
        return "0" if scipen >= -4 else "0e+00"
    digits = _digits_needed(abs(x), arithmetic.long_bits)
    mantissa, exponent = f"{x:.{digits - 1}e}".split("e")
    scientific = f"{_without_zeros(mantissa)}e{exponent}"
    fixed = _without_zeros(f"{x:.{max(0, digits - 1 - int(exponent))}f}")
    return fixed if len(fixed) <= len(scientific) + scipen else scientific


def _without_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


def _digits_needed(x: float, bits: int) -> int:
    """R counts the digits on x scaled in long double, by a power of ten that may be rounded,
    so now and then it drops a 15th digit that is not zero."""
    shift = _DIGITS - 1 - math.floor(math.log10(x))
    if abs(shift) <= _LAST_TABLED_POWER:
        power = Fraction(float(10 ** abs(shift)))
        scaled = _as_long_double(Fraction(x) * power if shift > 0 else Fraction(x) / power, bits)
    else:
        scaled = _as_long_double(Fraction(x) / _as_long_double(Fraction(10) ** -shift, bits), bits)
    if scaled < 10 ** (_DIGITS - 1):
        scaled = _as_long_double(scaled * 10, bits)
    return len(str(round(scaled)).rstrip("0"))


def _as_long_double(x: Fraction, bits: int) -> Fraction:
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - bits)
    if x / unit >= 2**bits:
        unit *= 2
    return round(x / unit) * unit
