"""Fit as R does, and judge how each fit ended."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import FeaturesTooLargeError, InputError, OptimError, option
from rlogreg.model import limits
from rlogreg.model.optim_call import ORIGINAL
from rlogreg.model.outcome import STOPS, Outcome, Stop
from rlogreg.model.solvers.task import Progress, Solution, Task, is_one_class, surveyed
from rlogreg.numerics import cost_and_gradient, prediction
from rlogreg.numerics.arithmetic.products import Multiplier
from rlogreg.numerics.native import tiles
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.optimisers.call import Call
from rlogreg.numerics.optimisers.result import Result, Status
from rlogreg.numerics.optimisers.scaled_objective import ScaledObjective
from rlogreg.numerics.optimum import standing
from rlogreg.numerics.optimum.surface import Surface
from rlogreg.numerics.r_fit.r_fits import fit_as_r

_ENDINGS = (Status.SATISFIED, Status.AT_CAP, Status.DEGENERATE)
_HUGE_FEATURE = 1e12  # with smaller ones, it is the script's own settings that stop the optimiser


def solve(task: Task, workers: Workers, progress: Progress) -> Solution:
    if task.weights is not None:
        raise InputError(f"R's functions take no weights; use {option('solver', 'converged')}")
    rows, features = task.X.shape
    copies = 3 if task.arithmetic.blas else 1
    limits.check_r_size(rows, features, min(task.fits, workers.count), copies)
    packed = tiles.aligned(tiles.padded(rows) // LANES, features + 1, LANES)
    sizes = surveyed(task, workers, packed)
    call = task.call.in_full(features + 1, "theta, with its intercept,")
    surface = Surface(task.X, sizes.largest, task.Lambda, workers)
    outcomes: dict[int, Outcome] = {}

    def judge_early(k: int, fit: Result) -> None:
        """On the fit's own thread, which would else only wait for the others."""
        has_answer = fit.status in _ENDINGS and math.isfinite(fit.value)
        if has_answer and surface.shares_targets(task.fits):
            outcomes[k] = _judge(surface.for_one_thread(), task.target(k), fit)

    with surface.repeatably():
        if call.report_every:
            fits = _fit_aloud(task, call)
        else:
            multiplier = Multiplier(task.arithmetic, task.X, features + 1)
            problem = packed, sizes, task.target, task.fits, task.Lambda, call
            fits = fit_as_r(*problem, workers, progress, multiplier, judge_early)
        for k, fit in enumerate(fits):
            _check_has_answer(task, fit, sizes.largest[1:])
            outcomes[k] = outcomes.get(k) or _judge(surface, task.target(k), fit)
    theta = np.array([fit.par for fit in fits])
    return Solution(theta, tuple(outcomes[k] for k in range(task.fits)), packed)


def _judge(surface: Surface, y: Floats, fit: Result) -> Outcome:
    stop = _plain_fault(surface, y, fit)
    found = standing.measure(surface, y, fit.par, is_known_poor=stop is not None)
    if stop is None:
        poor = Stop.DEGENERATE if fit.status is Status.DEGENERATE else Stop.SHORT
        stop = poor if found.is_notable else STOPS[found.status]
    return Outcome.of(fit, stop, found.fall)


def _fit_aloud(task: Task, call: Call) -> list[Result]:
    """Class by class, through Python, which prints R's trace."""
    design, fits = np.column_stack([np.ones(len(task.X)), task.X]), []
    settings: dict[str, Any] = {"Lambda": task.Lambda, "arithmetic": task.arithmetic}
    for k in range(task.fits):
        y = np.asarray(task.target(k), np.float64)
        cost = functools.partial(cost_and_gradient.cost, design, y, **settings)
        gradient = functools.partial(cost_and_gradient.gradient, design, y, **settings)
        objective = ScaledObjective(call, cost, gradient if call.has_gradient else None)
        fits.append(objective.minimise(task.arithmetic))
    return fits


def _check_has_answer(task: Task, fit: Result, largest: Floats) -> None:
    if fit.status is Status.START_NOT_FINITE:
        raise OptimError(
            "the cost is not finite at the start, where some probability rounds to 0 or 1, so R's "
            f"optim stops too; choose a {option('start')} nearer to 0, or rescale the features"
        )
    never_left = fit.gradient_calls == 1 and math.isnan(fit.value)
    if not (never_left or fit.status is Status.TRIAL_NOT_FINITE):
        return
    if task.call != ORIGINAL and not largest.max(initial=0.0) > _HUGE_FEATURE:
        if never_left:  # R's own numbers, which the warning will explain
            return
        raise OptimError("a trial point is not finite, so R's optim stops too; check the control")
    j = int(largest.argmax())
    raise FeaturesTooLargeError(
        f"column {repr(task.features[j]) if task.features else j + 1} of X reaches "
        f"{largest[j]:.3g}, too large for R's optimiser to take a step; rescale "
        f"the features, or use {option('solver', 'converged')}"
    )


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
