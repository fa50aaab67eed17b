"""Ways to turn a gradient into a step: by an outline of the Hessian, and by recent steps."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.optimum.cholesky import FIRST_DAMPING, FLAT

Solve = Callable[[Floats], Floats]

_MEMORY = 20


def outline_solver(outline: Floats) -> Solve:
    """Solve as if the features, once centred, were uncorrelated."""
    weight = outline[0, 0]
    means = outline[0] / weight
    variances = np.maximum(outline[1] - weight * means**2, FIRST_DAMPING * outline[1])
    inverse = (variances > FLAT) / (variances + FLAT)
    inverse[0] = 0.0

    def solve(gradient: Floats) -> Floats:
        step: Floats = (gradient - gradient[0] * means) * inverse
        step[0] = gradient[0] / weight - step @ means
        return step

    return solve


class Secants:
    """Limited-memory BFGS: a solver corrected by the steps taken since it was made."""

    def __init__(self, solve: Solve, *, rescale: bool) -> None:
        self._solve, self._rescale = solve, rescale
        self._gain = 1.0
        self._pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)

    def learn(self, step: Floats, change: Floats) -> None:
        bend = float(step @ change)
        if bend > FLAT:
            self._pairs.append((step, change, bend))
            if self._rescale:
                self._gain = bend / max(float(change @ self._solve(change)), FLAT)

    def solve(self, gradient: Floats) -> Floats:
        shares = []
        for step, change, bend in reversed(self._pairs):
            shares.append(step @ gradient / bend)
            gradient = gradient - shares[-1] * change
        result = self._solve(gradient)
        if self._rescale:
            result *= self._gain
        for step, change, bend in self._pairs:
            result += (shares.pop() - change @ result / bend) * step
        return result
