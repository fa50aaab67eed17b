"""From a user's arguments to a fitted model."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.model import alignment, inputs, labels, limits
from rlogreg.model.fitted import Model, Training
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.model.outcome import Outcome
from rlogreg.model.solvers.table import Solver, solver_named
from rlogreg.model.solvers.task import Progress, Solution, Task
from rlogreg.numerics import prediction
from rlogreg.numerics.native.threads import Workers


def train_one(
    X: Any, y: Any, Lambda: Any, solver: str, call: OptimCall = ORIGINAL
) -> tuple[Floats, Outcome]:
    matrix = inputs.as_matrix(X)
    target = inputs.as_target(y, len(matrix))
    alignment.check_row_order(X, y)
    task = Task(matrix, inputs.column_names(X), lambda _: target, 1, inputs.as_lambda(Lambda), call)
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
    keep_training: bool = True,
) -> Model:
    matrix, features, Lambda = inputs.as_matrix(X), inputs.column_names(X), inputs.as_lambda(Lambda)
    classes, codes = labels.encode(y)
    inputs.check_rows(len(matrix), len(codes))
    alignment.check_row_order(X, y)
    labels.check_not_continuous(classes, len(codes), "y")
    if keep_training:
        limits.check_prediction_size(len(codes), len(classes))
    training, chosen, workers = None, solver_named(solver), Workers()
    task = class_task(matrix, features, codes, len(classes), Lambda)._replace(call=call)
    theta, outcomes, tiles = solve_classes(task, chosen, workers, progress)
    if keep_training:
        fitted = prediction.predict(matrix, theta, workers, rank_by_score=chosen.ranks_by_score)
        kept_codes = None if tiles is None else codes
        training = Training(fitted.values, fitted.winners, inputs.row_index(X), kept_codes, tiles)
    return Model(classes, features, theta, Lambda, solver, outcomes, training, call)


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
