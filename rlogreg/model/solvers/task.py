"""What a solver is given and what it gives: several targets on one X."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from rlogreg.arrays import Floats
from rlogreg.model import inputs
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.model.outcome import Outcome
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native import tiles
from rlogreg.numerics.native.threads import Workers

Progress = Callable[[float], None]
"""Told the finished share of the work now and then, perhaps from another thread."""


class Task(NamedTuple):
    X: Floats
    features: tuple[str, ...] | None
    target: Callable[[int], Floats]
    fits: int
    Lambda: float
    call: OptimCall = ORIGINAL
    weights: Floats | None = None  # of the rows, all above 0
    arithmetic: Arithmetic = REFERENCE


class Solution(NamedTuple):
    theta: Floats  # a row per target
    outcomes: tuple[Outcome, ...]
    tiles: Floats | None  # the copy of X that R's optimiser worked on


def surveyed(task: Task, workers: Workers, packed: Floats | None = None) -> tiles.ColumnSizes:
    sizes = tiles.survey(task.X, workers, packed)
    if not math.isfinite(sizes.mean.max()):
        inputs.check_finite(task.X, "X", task.features)
    return sizes


def is_one_class(y: Floats) -> bool:
    return bool(y[0] in (0, 1) and (y == y[0]).all())
