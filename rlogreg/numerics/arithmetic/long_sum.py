"""R's sum(): in order, in a long double, and rounded to a double at the end."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from rlogreg.arrays import Floats, Input
from rlogreg.numerics.arithmetic import long_double
from rlogreg.numerics.arithmetic.long_double import ZERO_EXPONENT, Extended
from rlogreg.numerics.native.compiling import inlined, routine
from rlogreg.numerics.native.instructions.wide import low_word, wide

STATE = np.dtype([("upper", "i8"), ("lower", "i8"), ("exponent", "i8"), ("not_finite", "f8")])
"""A record that holds a sum so far. All zeros are the empty sum."""
_LARGEST = sys.float_info.max


@inlined
def finite_part(state: Any) -> Extended:
    return (wide(state.upper) << 64) + state.lower, state.exponent + ZERO_EXPONENT


@inlined
def _keep(total: Extended, state: Any) -> None:
    state.lower = low_word(total[0])
    state.upper = low_word(total[0] - state.lower >> 64)
    state.exponent = total[1] - ZERO_EXPONENT


@inlined
def _plus(total: Extended, not_finite: float, term: float, bits: int) -> tuple[Extended, float]:
    if math.isfinite(term):
        return long_double.add(total, long_double.from_double(term), bits), not_finite
    return total, not_finite + term


@inlined
def _result(total: Extended, not_finite: float) -> float:
    value = long_double.to_double(total)
    if abs(value) == _LARGEST:  # R overflows even where rounding would give the largest double
        excess = total[0] - long_double.from_double(value)[0]
        value = value if excess == 0 or (excess < 0) != (value < 0) else value * 2
    return value + not_finite


@routine
def add_terms(terms: Floats, count: int, state: Any, bits: int) -> None:
    total, not_finite, i = finite_part(state), state.not_finite, 0
    while i < count:
        total, i = long_double.add_run(total, terms, i, count, bits)
        if i < count:
            total, not_finite = _plus(total, not_finite, terms[i], bits)
            i += 1
    _keep(total, state)
    state.not_finite = not_finite


@routine
def take(state: Any) -> float:
    """The sum in `state`, which starts afresh."""
    total = _result(finite_part(state), state.not_finite)
    state.upper, state.lower, state.exponent, state.not_finite = 0, 0, 0, 0.0
    return total


@routine
def of_squares(values: Input, bits: int) -> float:
    total, not_finite = long_double.from_double(0.0), 0.0
    for value in values:
        total, not_finite = _plus(total, not_finite, value * value, bits)
    return _result(total, not_finite)
