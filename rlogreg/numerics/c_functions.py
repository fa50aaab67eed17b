"""R's logarithms and powers, which are the C library's. NumPy has its own, with other bits."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlogreg.arrays import Floats, Input
from rlogreg.numerics.native.compiling import Kernel, inlined

LOGARITHMS = ("log", "log2", "log10", "log1p")
_LOG, _LOG2, _LOG10, _LOG1P = range(4)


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


def logarithms(name: str, x: Floats) -> Floats:
    out = np.empty(np.shape(x))
    _apply(LOGARITHMS.index(name), np.ravel(x), out.reshape(-1))
    return out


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
