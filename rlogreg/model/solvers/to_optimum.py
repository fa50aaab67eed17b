"""Find the true minimum, or say why there is none."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, option
from rlogreg.model.optim_call import ORIGINAL
from rlogreg.model.outcome import STOPS, Outcome, Stop
from rlogreg.model.solvers.task import Progress, Solution, Task, is_one_class, surveyed
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.optimum import converged
from rlogreg.numerics.optimum.surface import Surface


def solve(task: Task, workers: Workers, progress: Progress) -> Solution:
    if task.call != ORIGINAL:
        raise InputError(
            f"{option('method')}, {option('control')}, {option('start')} and "
            f"{option('gradient', False)} describe R's optimiser; leave them out, or use "
            f"{option('solver', 'r')}"
        )
    finished: list[int] = []

    def fit(surface: Surface, k: int) -> tuple[Floats, Outcome]:
        y = task.target(k)
        optimum = converged.minimise(surface, y)
        stop = STOPS[optimum.status]
        if stop is Stop.SEPARABLE and is_one_class(y):
            stop = Stop.ONE_CLASS
        finished.append(k)
        progress(len(finished) / task.fits)
        return optimum.par, Outcome.of(optimum, stop, math.nan if stop is Stop.UNPROVEN else 0.0)

    Lambda, weights = task.Lambda, task.weights
    if weights is not None:  # a weight of 2 counts as two rows, against the penalty too
        Lambda, weights = Lambda / weights.mean(), weights / weights.mean()
    surface = Surface(task.X, surveyed(task, workers).largest, Lambda, workers, weights)
    thetas, outcomes = zip(*surface.for_each(fit, task.fits, 8), strict=True)
    return Solution(np.array(thetas), outcomes, None)
