"""R's gradient by central differences, for the fits and for `optim` alike."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rlogreg.arrays import Floats
from rlogreg.errors import OptimError


class DifferenceNotFinite(OptimError):
    """Its argument is the parameter, counted from 1."""

    def __str__(self) -> str:
        return (
            f"the finite difference for parameter {self.args[0]} is not finite, so R's optim "
            "stops too; give the gradient, rescale the data, or use a smaller ndeps"
        )


def by_differences(
    cost: Callable[[Any, Floats], float],
) -> Callable[[Any, Floats, Any, Floats], int]:
    """Build gradient(objective, x, steps, out). It moves x, but puts it back.

    It returns 0, or else the parameter whose difference is not finite, counted from 1.
    """

    def gradient(objective: Any, x: Floats, steps: Any, out: Floats) -> int:
        for i in range(len(x)):
            middle, step = x[i], steps[i]
            x[i] = middle + step
            above = cost(objective, x)
            x[i] = middle - step
            out[i] = slope = (above - cost(objective, x)) / (2.0 * step)
            x[i] = middle
            if not math.isfinite(slope):
                return i + 1
        return 0

    return gradient
