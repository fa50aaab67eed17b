"""Find the true minimum, or say why there is none."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.model.outcome import Outcome, Stop
from rlogreg.model.solvers.task import Progress, Solution, Task, is_one_class, surveyed
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.optimisers.result import Status
from rlogreg.numerics.optimum import converged
from rlogreg.numerics.optimum.surface import Surface

_STOPS = {
    Status.SATISFIED: Stop.CONVERGED,
    Status.SEPARABLE: Stop.SEPARABLE,
    Status.PARTLY_SEPARABLE: Stop.PARTLY_SEPARABLE,
    Status.AT_CAP: Stop.CAP,
}


def solve(task: Task, workers: Workers, progress: Progress) -> Solution:
    finished: list[int] = []

    def fit(surface: Surface, k: int) -> tuple[Floats, Outcome]:
        y = task.target(k)
        optimum = converged.minimise(surface, y)
        stop = _STOPS[optimum.status]
        if stop is Stop.SEPARABLE and is_one_class(y):
            stop = Stop.ONE_CLASS
        finished.append(k)
        progress(len(finished) / task.fits)
        return optimum.par, Outcome.of(optimum, stop, math.nan if stop is Stop.CAP else 0.0)

    surface = Surface(task.X, surveyed(task, workers).largest, task.Lambda, workers)
    thetas, outcomes = zip(*surface.for_each(fit, task.fits, 8), strict=True)
    return Solution(np.array(thetas), outcomes, None)
