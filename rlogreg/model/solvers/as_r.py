"""Fit as R does, and judge how each fit ended."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import FeaturesTooLargeError, option
from rlogreg.model import limits
from rlogreg.model.outcome import STOPS, Outcome, Stop
from rlogreg.model.solvers.task import Progress, Solution, Task, is_one_class, surveyed
from rlogreg.numerics import prediction
from rlogreg.numerics.native import tiles
from rlogreg.numerics.native.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.optimisers.result import Result, Status
from rlogreg.numerics.optimum import standing
from rlogreg.numerics.optimum.surface import Surface
from rlogreg.numerics.r_fit.r_fits import fit_as_r


def solve(task: Task, workers: Workers, progress: Progress) -> Solution:
    rows, features = task.X.shape
    limits.check_r_size(rows, features, min(task.fits, workers.count))
    packed = tiles.aligned(tiles.padded(rows) // LANES, features + 1, LANES)
    sizes = surveyed(task, workers, packed)
    fits = fit_as_r(packed, sizes, task.target, task.fits, task.Lambda, workers, progress)
    for fit in fits:
        never_left = fit.gradient_calls == 1 and math.isnan(fit.value)
        if never_left or fit.status is Status.TRIAL_NOT_FINITE:
            largest = sizes.largest[1:]
            j = int(largest.argmax())
            raise FeaturesTooLargeError(
                f"column {repr(task.features[j]) if task.features else j + 1} of X reaches "
                f"{largest[j]:.3g}, too large for R's optimiser to take a step; rescale "
                f"the features, or use {option('solver', 'converged')}"
            )

    def judge(surface: Surface, k: int) -> Outcome:
        fit, y = fits[k], task.target(k)
        stop = _plain_fault(surface, y, fit)
        found = standing.measure(surface, y, fit.par, is_known_poor=stop is not None)
        if stop is None:
            stop = Stop.SHORT if found.is_notable else STOPS[found.status]
        return Outcome.of(fit, stop, found.fall)

    outcomes = Surface(task.X, sizes.largest, task.Lambda, workers).for_each(judge, task.fits, 1)
    return Solution(np.array([fit.par for fit in fits]), tuple(outcomes), packed)


def _plain_fault(surface: Surface, y: Floats, fit: Result) -> Stop | None:
    """What is wrong with the fit, as far as that shows without a look at the optimum."""
    if is_one_class(y):
        return Stop.ONE_CLASS
    if math.isnan(fit.value):
        return Stop.COST_NOT_FINITE
    if surface.Lambda == 0:
        z = prediction.scores(surface.X, fit.par, surface.workers)
        if np.all(((y == 1) & (z > 0)) | ((y == 0) & (z < 0))):
            return Stop.SEPARABLE
    return Stop.CAP if fit.status is Status.AT_CAP else None
