"""How far a fit is from the optimum, in cost and in labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.model.fitted import Model
from rlogreg.model.outcome import WITHOUT_MINIMUM, Outcome, Stop
from rlogreg.model.solvers.table import CONVERGED
from rlogreg.model.solvers.task import Progress
from rlogreg.model.training import class_task, solve_classes
from rlogreg.numerics import prediction
from rlogreg.numerics.native import tiles
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.optimum import converged
from rlogreg.numerics.optimum.surface import Surface


class Distance(NamedTuple):
    """An entry per class."""

    optimum_cost: Floats  # the infimum, where no minimum exists; NaN if it is not proved
    cost_above_optimum: Floats
    labels_changed: Integers  # rows given this class that the optimum gives another; all, if binary
    minimum_exists: list[bool]


def measure(
    X: Floats,
    codes: Integers,
    theta: Floats,
    Lambda: float,
    progress: Progress | None = None,
    *,
    is_binary: bool = False,
) -> Distance:
    """For a theta that predicts as R does."""
    workers = Workers()
    task = class_task(X, None, codes, len(theta), Lambda)
    best = solve_classes(task, CONVERGED, workers, progress)
    surface = Surface(X, tiles.survey(X, workers).largest, Lambda, workers)
    costs = [converged.stable_cost(surface, task.target(k), row) for k, row in enumerate(theta)]
    given = prediction.predict(X, theta, workers, is_binary=is_binary).winners
    ideal = prediction.predict(
        X, best.theta, workers, want_scores=True, is_binary=is_binary
    ).winners
    lowest = _proved_costs(best.outcomes)
    changed = np.bincount(np.minimum(given[given != ideal], len(theta) - 1), minlength=len(theta))
    return Distance(lowest, np.maximum(costs - lowest, 0.0), changed, _have_minima(best.outcomes))


def of_model(model: Model, progress: Progress | None = None) -> Distance | None:
    """None if the model no longer has its training rows."""
    if model.fitted_by.seeks_optimum and model.outcomes is not None:
        costs = _proved_costs(model.outcomes)
        falls = np.array([outcome.estimated_fall for outcome in model.outcomes])
        return Distance(costs, falls, np.zeros(len(costs), np.int64), _have_minima(model.outcomes))
    training = model.training
    if training is None or training.tiles is None or training.codes is None or model.Lambda is None:
        return None
    X = tiles.unpack(training.tiles, len(training.codes))
    return measure(
        X, training.codes, model.theta, model.Lambda, progress, is_binary=model.is_binary
    )


def _proved_costs(optima: Sequence[Outcome]) -> Floats:
    return np.array([np.nan if each.stop is Stop.UNPROVEN else each.cost for each in optima])


def _have_minima(optima: Sequence[Outcome]) -> list[bool]:
    return [outcome.stop not in WITHOUT_MINIMUM for outcome in optima]


def in_words(
    converged: int, gaps: Sequence[float], changed: int, rows: int, has_minima: bool
) -> str:
    count = f"{converged} of R's {len(gaps)} fits converged."
    if np.isnan(gaps).any():
        return f"{count} Their distance from the optimum is unknown, because it cannot be proved."
    return (
        f"{count} The cost is up to {max(gaps):.2g} above "
        f"the optimum, at which {changed:,} of {rows:,} labels ({changed / rows:.1%}) change."
        + (
            ""
            if has_minima
            else " A separable class has no minimum, only a lowest cost to approach."
        )
    )
