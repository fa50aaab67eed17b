"""Fit several targets on one X with either solver, and judge how each fit ended."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import FeaturesTooLargeError, InputError
from rlogreg.model import inputs, limits
from rlogreg.model.outcome import NOTABLE_FALL, Outcome, Stop
from rlogreg.numerics import prediction
from rlogreg.numerics.native import tiles
from rlogreg.numerics.native.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.optimisers.result import Result, Status
from rlogreg.numerics.optimum import converged
from rlogreg.numerics.optimum.surface import Surface
from rlogreg.numerics.r_fit.r_fits import fit_as_r

SOLVERS = ("r", "converged")
Progress = Callable[[float], None]
"""Told the finished share of the work now and then, perhaps from another thread."""

_CONVERGED_STOPS = {
    Status.SATISFIED: Stop.CONVERGED,
    Status.SEPARABLE: Stop.SEPARABLE,
    Status.PARTLY_SEPARABLE: Stop.PARTLY_SEPARABLE,
    Status.AT_CAP: Stop.CAP,
}


class Task(NamedTuple):
    X: Floats
    features: tuple[str, ...] | None
    target: Callable[[int], Floats]
    fits: int
    Lambda: float


class Solution(NamedTuple):
    theta: Floats  # a row per target
    outcomes: tuple[Outcome, ...]
    tiles: Floats | None  # the copy of X that R's optimiser worked on


def solve(task: Task, solver: str, workers: Workers, progress: Progress | None = None) -> Solution:
    if solver not in SOLVERS:
        raise InputError(f'solver must be "r" or "converged", not {solver!r}')
    method = _solve_as_r if solver == "r" else _solve_to_optimum
    return method(task, workers, progress or (lambda share: None))


def _surveyed(task: Task, workers: Workers, packed: Floats | None = None) -> Floats:
    sizes = tiles.survey(task.X, workers, packed)
    if not math.isfinite(sizes[0].max()):
        inputs.check_finite(task.X, "X", task.features)
    return sizes


def _solve_as_r(task: Task, workers: Workers, progress: Progress) -> Solution:
    rows, features = task.X.shape
    limits.check_r_size(rows, features, min(task.fits, workers.count))
    packed = tiles.aligned(tiles.padded(rows) // LANES, features + 1, LANES)
    sizes = _surveyed(task, workers, packed)
    fits = fit_as_r(packed, sizes, task.target, task.fits, task.Lambda, workers, progress)
    for fit in fits:
        never_left = fit.gradient_calls == 1 and math.isnan(fit.value)
        if never_left or fit.status is Status.TRIAL_NOT_FINITE:
            j = int(sizes[1, 1:].argmax())
            raise FeaturesTooLargeError(
                f"column {repr(task.features[j]) if task.features else j + 1} of X reaches "
                f"{sizes[1, 1 + j]:.3g}, too large for R's optimiser to take a step; rescale "
                'the features, or use solver="converged"'
            )

    def judge(surface: Surface, k: int) -> Outcome:
        fit, y = fits[k], task.target(k)
        fall = converged.estimated_fall(surface, y, fit.par)
        stop = _why_r_stopped(surface, y, fit, fall)
        return Outcome.of(fit, stop, fall)

    outcomes = Surface(task.X, sizes[1], task.Lambda, workers).for_each(judge, task.fits, 1)
    return Solution(np.array([fit.par for fit in fits]), tuple(outcomes), packed)


def _is_one_class(y: Floats) -> bool:
    return bool(y[0] in (0, 1) and (y == y[0]).all())


def _why_r_stopped(surface: Surface, y: Floats, fit: Result, fall: float) -> Stop:
    if _is_one_class(y):
        return Stop.ONE_CLASS
    if math.isnan(fit.value):
        return Stop.COST_NOT_FINITE
    if surface.Lambda == 0:
        z = prediction.scores(surface.X, fit.par, surface.workers)
        if np.all(((y == 1) & (z > 0)) | ((y == 0) & (z < 0))):
            return Stop.SEPARABLE
    if fit.status is Status.AT_CAP:
        return Stop.CAP
    return Stop.CONVERGED if fall <= NOTABLE_FALL else Stop.SHORT


def _solve_to_optimum(task: Task, workers: Workers, progress: Progress) -> Solution:
    finished: list[int] = []

    def fit(surface: Surface, k: int) -> tuple[Floats, Outcome]:
        y = task.target(k)
        optimum = converged.minimise(surface, y)
        stop = _CONVERGED_STOPS[optimum.status]
        if stop is Stop.SEPARABLE and _is_one_class(y):
            stop = Stop.ONE_CLASS
        finished.append(k)
        progress(len(finished) / task.fits)
        return optimum.par, Outcome.of(optimum, stop, math.nan if stop is Stop.CAP else 0.0)

    surface = Surface(task.X, _surveyed(task, workers)[1], task.Lambda, workers)
    thetas, outcomes = zip(*surface.for_each(fit, task.fits, 8), strict=True)
    return Solution(np.array(thetas), outcomes, None)
