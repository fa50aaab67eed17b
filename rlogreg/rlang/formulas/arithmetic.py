"""R's operators and mathematical functions on numbers.

log and pow are the C library's, which Numba calls. NumPy has its own, with other bits.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from rlogreg.arrays import Floats, Input
from rlogreg.errors import InputError
from rlogreg.numerics import elementwise
from rlogreg.numerics.native.compiling import Kernel, inlined
from rlogreg.rlang.formulas.vectors import LARGEST_INTEGER, Numbers

_IN_C = ("log", "log2", "log10", "log1p")
_LOG, _LOG2, _LOG10, _LOG1P = range(4)
FUNCTIONS = ("exp", *_IN_C, "sqrt", "abs", "as.numeric")
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


@Kernel
def _apply(function: int, x: Input, out: Floats) -> None:
    for i in range(len(x)):
        if function == _LOG:
            out[i] = math.log(x[i])
        elif function == _LOG2:
            out[i] = math.log2(x[i])
        elif function == _LOG10:
            out[i] = math.log10(x[i])
        else:
            out[i] = math.log1p(x[i])


@inlined
def _power_of(x: float, y: float) -> float:
    """Unlike C, R drops the sign of a zero, and gives a negative number few infinite powers."""
    if y == 2:
        return x * x
    if x < 0 and (math.isinf(y) or (math.isinf(x) and y != np.floor(y))):
        return math.nan
    if x == -math.inf and y < 0:
        return 0.0
    return math.pow(0.0 if x == 0 else x, y)


@Kernel
def _powers(x: Input, y: Input, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = _power_of(x[i], y[i])


def power(x: Floats, y: Any) -> Floats:
    if np.ndim(y) == 0 and y in (1, 2):
        return x * x if y == 2 else x + 0.0
    out = np.empty(np.broadcast_shapes(np.shape(x), np.shape(y)))
    _powers(*(np.broadcast_to(each, out.shape).ravel() for each in (x, y)), out.reshape(-1))
    return out


def _whole_division(operation: Callable[..., Any]) -> Callable[..., Any]:
    def divide(x: Floats, y: Floats) -> Any:
        for each in (x, y):
            if ((np.floor(each) < each) | (np.abs(each) > LARGEST_INTEGER)).any():
                raise InputError(
                    "%% and %/% are ported for whole numbers below 2^31 only; compute this as a "
                    "column of the data"
                )
        return operation(x, y) + 0.0

    return divide


_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": power,
    "%%": _whole_division(np.mod),
    "%/%": _whole_division(np.floor_divide),
}


def computed(values: Any, *operands: Numbers) -> Numbers:
    """Doubles, which remember if a NaN arose on the way to them."""
    made = np.isnan(values)
    for operand in operands if made.any() else ():
        made = made & ~operand.missing
    return Numbers(values, "double", bool(made.any()) or any(x.has_made_nan for x in operands))


def logical(truth: Any, missing: Any) -> Numbers:
    return Numbers(np.where(missing, np.nan, truth), "logical")


def infix(operator: str, left: Numbers, right: Numbers) -> Numbers:
    x, y = left.values, right.values
    if operator in _COMPARISONS:
        return logical(_COMPARISONS[operator](x, y), left.missing | right.missing)
    if operator in ("&", "|"):
        decides = operator == "|"  # one such operand settles it, even if the other is missing
        is_decided = np.logical_or(*((np.abs(v) > 0) if decides else (v == 0) for v in (x, y)))
        return logical(is_decided == decides, (left.missing | right.missing) & ~is_decided)
    values = _OPERATORS[operator](x, y)
    if operator in ("/", "^") or "double" in (left.kind, right.kind):
        return computed(values, left, right)
    is_too_large = np.abs(values) > LARGEST_INTEGER
    if (is_too_large & np.isfinite(values)).any():
        warnings.warn(
            f"{operator} on integers passed {LARGEST_INTEGER:,}, so as in R those rows count as "
            "incomplete. To keep them, put a column in as.numeric()",
            stacklevel=2,
        )
    return Numbers(np.where(is_too_large, np.nan, values + 0.0), "integer")


def prefix(operator: str, x: Numbers) -> Numbers:
    if operator == "!":
        return logical(x.values == 0, x.missing)
    return _of_same_type(-x.values if operator == "-" else x.values, x)


def _of_same_type(values: Floats, x: Numbers) -> Numbers:
    """An integer has no negative zero."""
    return computed(values, x) if x.kind == "double" else Numbers(values + 0.0, "integer")


def function(name: str, x: Numbers) -> Numbers:
    if name == "abs":
        return _of_same_type(np.abs(x.values), x)
    if name == "exp":
        return computed(elementwise.exp(np.ravel(x.values)).reshape(np.shape(x.values)), x)
    if name not in _IN_C:
        return computed(np.sqrt(x.values) if name == "sqrt" else x.values, x)
    out = np.empty(np.shape(x.values))
    _apply(_IN_C.index(name), np.ravel(x.values), out.reshape(-1))
    return computed(out, x)


def logarithm(x: Numbers, base: float) -> Numbers:
    if base in (2, 10):
        return function(f"log{base:.0f}", x)
    return infix("/", function("log", x), function("log", Numbers(np.array(base))))
