"""Values as R code and as Python code. Numbers keep every bit, and text stays text."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from rlogreg.rlang.conversion import is_na

_PER_LINE = 4
_EXACT_DIGITS = 15


def in_r(value: Any) -> str:
    if np.ndim(value) == 0:
        return _listed(value, _r_scalar)
    return f"c({_listed(value, _r_scalar)})"


def in_python(value: Any) -> str:
    if np.ndim(value) == 0:
        return _listed(value, _python_scalar)
    return f"[{_listed(value, _python_scalar)}]"


def _listed(values: Any, spell: Callable[[Any], str]) -> str:
    """Row by row."""
    items = [spell(item) for item in np.asarray(values, object).ravel().tolist()]
    lines = (", ".join(items[at : at + _PER_LINE]) for at in range(0, len(items), _PER_LINE))
    return ",\n        ".join(lines)


def _python_scalar(item: Any) -> str:
    if not isinstance(item, float):
        return ascii(str(item) if isinstance(item, str) else item)
    if math.isfinite(item):
        return repr(float(item))
    return "NA" if is_na(item) else str(item).replace("nan", "np.nan").replace("inf", "np.inf")


def _r_scalar(item: Any) -> str:
    if item is None:
        return "NA"
    if isinstance(item, str):
        return '"' + "".join(map(_r_character, item)) + '"'
    if isinstance(item, bool):
        return str(item).upper()
    return f"{item}L" if isinstance(item, int) else _r_double(float(item))


def _r_character(character: str) -> str:
    is_plain = character.isascii() and (character.isalnum() or character in " .-_,:()[]")
    return character if is_plain else f"\\U{{{ord(character):x}}}"


def _r_double(item: float) -> str:
    """R may misread a decimal fraction in its last bit, but it divides whole numbers exactly."""
    if math.isnan(item):
        return "NA_real_" if is_na(item) else "NaN"
    if math.isinf(item):
        return "Inf" if item > 0 else "-Inf"
    if item.is_integer() and abs(item) < 10**_EXACT_DIGITS:
        return f"{item:.0f}"
    if abs(item) < 1e-290:  # R's reader underflows on the way to these
        return f"{(item * 2.0**200).hex()} / 2^200"
    shortest = Decimal(repr(item))
    _, digits, exponent = shortest.as_tuple()
    places = -int(exponent)
    if len(digits) <= _EXACT_DIGITS and 0 < places <= _EXACT_DIGITS:
        return f"{shortest.scaleb(places):f}/{10**places}"
    return item.hex()
