"""From a user's arguments to a fitted model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.model import alignment, inputs, labels, limits
from rlogreg.model.fitted import Model, Training
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.model.outcome import WITHOUT_MINIMUM, Outcome
from rlogreg.model.rounding import Rounding
from rlogreg.model.solvers.table import Solver, solver_named
from rlogreg.model.solvers.task import Progress, Solution, Task
from rlogreg.numerics import prediction
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import survey
from rlogreg.numerics.optimum import uncertainty
from rlogreg.numerics.optimum.converged import MAX_CAREFUL_COLUMNS
from rlogreg.numerics.optimum.surface import Surface


def train_one(
    X: Any,
    y: Any,
    Lambda: Any,
    solver: str,
    call: OptimCall = ORIGINAL,
    arithmetic: Arithmetic = REFERENCE,
) -> tuple[Floats, Outcome]:
    matrix = inputs.as_matrix(X)
    target = inputs.as_target(y, len(matrix))
    alignment.check_row_order(X, y)
    task = Task(
        matrix,
        alignment.column_names(X),
        lambda _: target,
        1,
        inputs.as_lambda(Lambda),
        call,
        arithmetic=arithmetic,
    )
    solution = solver_named(solver).solve(task, Workers(), _unwatched)
    return solution.theta[0], solution.outcomes[0]


def train_one_vs_all(
    X: Any,
    y: Any,
    Lambda: Any,
    solver: str,
    progress: Progress | None = None,
    *,
    call: OptimCall = ORIGINAL,
    positive: Any = None,
    weights: Floats | None = None,
    keep_training: bool = True,
    arithmetic: Arithmetic = REFERENCE,
) -> Model:
    """With a `positive` label, only that class is fitted."""
    matrix, features, Lambda = (
        inputs.as_matrix(X),
        alignment.column_names(X),
        inputs.as_lambda(Lambda),
    )
    classes, codes = labels.encode(y)
    inputs.check_rows(len(matrix), len(codes))
    alignment.check_row_order(X, y)
    labels.check_not_continuous(classes, len(codes), "y")
    is_binary = positive is not None
    rest: tuple[str, ...] = ()
    if is_binary:
        classes, codes, rest = labels.against_the_rest(classes, codes, positive)
    if keep_training:
        limits.check_prediction_size(len(codes), len(classes))
    training, errors = None, None
    chosen, workers = solver_named(solver), Workers()
    task = class_task(matrix, features, codes, 1 if is_binary else len(classes), Lambda)
    task = task._replace(call=call, weights=weights, arithmetic=arithmetic)
    rounding = Rounding.of(arithmetic)
    theta, outcomes, tiles = solve_classes(task, chosen, workers, progress)
    if keep_training:
        fitted = prediction.predict(
            matrix,
            theta,
            workers,
            rank_by_score=chosen.ranks_by_score,
            is_binary=is_binary,
            arithmetic=arithmetic,
        )
        kept_codes = None if tiles is None else codes
        training = Training(fitted.values, fitted.winners, inputs.row_index(X), kept_codes, tiles)
        errors = _standard_errors(matrix, theta, outcomes, workers) if Lambda == 0 else None
    name = getattr(y, "name", None)
    return Model(
        classes,
        features,
        theta,
        Lambda,
        solver,
        outcomes,
        training,
        call,
        target=name if isinstance(name, str) and name else None,
        standard_errors=errors,
        rest=rest,
        rounding=rounding,
    )


def _standard_errors(
    X: Floats, theta: Floats, outcomes: Sequence[Outcome], workers: Workers
) -> Floats:
    """Taken now, because a model does not keep X."""
    errors = np.full(theta.shape, np.nan)
    wanted = [k for k, outcome in enumerate(outcomes) if outcome.stop not in WITHOUT_MINIMUM]
    if wanted and theta.shape[1] <= min(len(X), MAX_CAREFUL_COLUMNS):
        surface = Surface(X, survey(X, workers).largest, 0.0, workers)
        errors[wanted] = surface.for_each(
            lambda own, k: uncertainty.standard_errors(own, theta[wanted[k]]), len(wanted), 1
        )
    return errors


def class_task(
    X: Floats, features: tuple[str, ...] | None, codes: Integers, count: int, Lambda: float
) -> Task:
    return Task(X, features, lambda k: codes == k, count, Lambda)


def solve_classes(
    task: Task, solver: Solver, workers: Workers, progress: Progress | None = None
) -> Solution:
    progress = progress or _unwatched
    if task.fits != 2 or not solver.mirrors_two_classes:
        return solver.solve(task, workers, progress)
    theta, outcomes, _ = solver.solve(task._replace(fits=1), workers, progress)
    return Solution(np.concatenate([theta, 0.0 - theta]), outcomes * 2, None)


def _unwatched(share: float) -> None:
    pass
