"""R's operators and mathematical functions on numbers."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError
from rlogreg.numerics import elementwise
from rlogreg.numerics.c_functions import LOGARITHMS, logarithms, power
from rlogreg.rlang.formulas.vectors import LARGEST_INTEGER, Numbers

FUNCTIONS = ("exp", *LOGARITHMS, "sqrt", "abs", "as.numeric")
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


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
    if name in LOGARITHMS:
        return computed(logarithms(name, x.values), x)
    return computed(np.sqrt(x.values) if name == "sqrt" else x.values, x)


def logarithm(x: Numbers, base: float) -> Numbers:
    if base in (2, 10):
        return function(f"log{base:.0f}", x)
    return infix("/", function("log", x), function("log", Numbers(np.array(base))))
