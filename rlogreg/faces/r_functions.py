"""The four R functions, under R's names and with R's numbers."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import ConvergenceWarning, InputError
from rlogreg.faces.optim import is_saturation_expected
from rlogreg.faces.result import OneVsAllFit
from rlogreg.model import inputs, training
from rlogreg.model.outcome import Outcome
from rlogreg.model.solvers.table import solver_named
from rlogreg.model.warning import warning_text
from rlogreg.numerics import cost_and_gradient, elementwise, prediction
from rlogreg.numerics.native.threads import Workers
from rlogreg.rlang.spelling import spell_number


def CostFunction(X: Any, y: Any, Theta: Any, Lambda: float) -> float:
    """J = mean(-y log(h) - (1 - y) log(1 - h)) + Lambda / (2m) * sum(Theta[1:]**2).

    h = 1 / (1 + exp(-X Theta)). X is m by n and holds its column of ones; y has m values from
    0 to 1; Theta has n. As in R, the cost is NaN or infinite once any h rounds to 0 or 1.
    """
    arguments = _checked(X, y, Theta, Lambda)
    try:
        cost = cost_and_gradient.cost(*arguments)
    except cost_and_gradient.TargetOutsideRange:
        raise inputs.outside_range(arguments[1]) from None
    if not math.isfinite(cost) and not is_saturation_expected.get():
        _warn_if_saturated(arguments[0], arguments[2], cost)
    return cost


def GradFunction(X: Any, y: Any, Theta: Any, Lambda: float) -> Floats:
    """X'(h - y) / m + Lambda / m * Theta, with 0 for Theta[0]. Arguments as for CostFunction."""
    arguments = _checked(X, y, Theta, Lambda)
    try:
        return cost_and_gradient.gradient(*arguments)
    except cost_and_gradient.TargetOutsideRange:
        raise inputs.outside_range(arguments[1]) from None


def TrainLogisticReg(
    X: Any, y: Any, Lambda: float, *, solver: str = "r", verbose: bool = True
) -> Floats:
    """Minimise CostFunction from zeros. Returns theta, with the intercept first.

    X is m by n, without a column of ones; y has m values from 0 to 1. solver="r" gives R's
    bits, and solver="converged" the true optimum. `verbose` prints R's J line.
    """
    theta, outcome = training.train_one(X, y, Lambda, solver)
    _announce([outcome], None, solver, verbose)
    return theta


def OneVsAllFunction(
    X: Any, y: Any, Lambda: float, *, solver: str = "r", verbose: bool = True
) -> OneVsAllFit:
    """TrainLogisticReg for each class of y against the rest, in order of first appearance."""
    model = training.train_one_vs_all(X, y, Lambda, solver)
    _announce(model.outcomes or (), model.classes, solver, verbose)
    return OneVsAllFit(model)


def j_line(cost: float) -> str:
    return f'[1] "J {spell_number(cost)}"'


def _announce(outcomes: Sequence[Outcome], classes: Any, solver: str, verbose: bool) -> None:
    if verbose:
        print("\n".join(j_line(outcome.cost) for outcome in outcomes))
    if text := warning_text(outcomes, classes, solver_named(solver)):
        warnings.warn(text, ConvergenceWarning, stacklevel=3)


def _checked(X: Any, y: Any, Theta: Any, Lambda: Any) -> tuple[Floats, Floats, Floats, float]:
    matrix, target = inputs.as_matrix(X), inputs.as_vector(y, "y")
    theta = inputs.as_vector(Theta, "Theta")
    rows, columns = matrix.shape
    inputs.check_rows(rows, len(target))
    if columns != len(theta) or columns == 0:
        hint = "; X must hold its column of ones" if len(theta) in (0, columns + 1) else ""
        raise InputError(f"X has {columns} columns, but Theta has {len(theta)} values{hint}")
    return matrix, target, theta, inputs.as_lambda(Lambda, must_be_finite=False)


def _warn_if_saturated(X: Floats, theta: Floats, cost: float) -> None:
    z = prediction.scores(X, theta, Workers())
    h = elementwise.sigmoid(z)
    saturated = ((h == 0) | (h == 1)) & np.isfinite(z)
    if saturated.any():
        row = int(saturated.argmax())
        warnings.warn(
            f"the cost is {spell_number(cost)}, as in R: row {row + 1} is saturated. Its score "
            f"{z[row]:.6g} makes h exactly {h[row]:.0f}, and the formula takes log(0). Rescale "
            "the features, or use a smaller Theta",
            RuntimeWarning,
            stacklevel=3,
        )
