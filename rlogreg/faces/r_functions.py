"""The four R functions, under R's names and with R's numbers."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import ConvergenceWarning, InputError
from rlogreg.faces import watching
from rlogreg.faces.optim import is_saturation_expected
from rlogreg.faces.result import OneVsAllFit
from rlogreg.model import alignment, inputs, training
from rlogreg.model.optim_call import OptimCall
from rlogreg.model.outcome import Outcome
from rlogreg.model.solvers.warning import warning_text
from rlogreg.numerics import cost_and_gradient, elementwise, prediction
from rlogreg.numerics.arithmetic import builds
from rlogreg.numerics.native.threads import Workers
from rlogreg.rlang.spelling import spell_number


def CostFunction(
    X: Any, y: Any, Theta: Any, Lambda: float, *, arithmetic: str = "reference"
) -> float:
    """The regularised cost of logistic regression, with R's bits.

    J = mean(-y log(h) - (1 - y) log(1 - h)) + Lambda / (2m) * sum(Theta[1:]**2),
    where h = 1 / (1 + exp(-X Theta)).

    Parameters
    ----------
    X : array or data frame of shape (m, n)
        The features, after a first column of ones for the intercept.
    y : array of shape (m,)
        Numbers from 0 to 1, usually just 0 and 1.
    Theta : array of shape (n,)
        The coefficients, intercept first.
    Lambda : float
        The penalty, 0 or more. The intercept is not penalised.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R whose bits to give. `rlogreg doctor` names that of yours.

    Returns
    -------
    float
        J. As in R it is NaN or infinite once any h rounds to 0 or 1; a RuntimeWarning then
        names the row.
    """
    arguments = _checked(X, y, Theta, Lambda)
    try:
        cost = cost_and_gradient.cost(*arguments, builds.named(arithmetic))
    except cost_and_gradient.TargetOutsideRange:
        raise inputs.outside_range(arguments[1]) from None
    if not math.isfinite(cost) and not is_saturation_expected.get():
        _warn_if_saturated(arguments[0], arguments[2], cost)
    return cost


def GradFunction(
    X: Any, y: Any, Theta: Any, Lambda: float, *, arithmetic: str = "reference"
) -> Floats:
    """The gradient of CostFunction with respect to Theta, with R's bits.

    Parameters
    ----------
    X : array or data frame of shape (m, n)
        The features, after a first column of ones for the intercept.
    y : array of shape (m,)
        Numbers from 0 to 1, usually just 0 and 1.
    Theta : array of shape (n,)
        The coefficients, intercept first.
    Lambda : float
        The penalty, 0 or more. The intercept is not penalised.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R whose bits to give. `rlogreg doctor` names that of yours.

    Returns
    -------
    array of shape (n,)
        X'(h - y) / m + Lambda / m * Theta, with 0 in place of Theta[0].
    """
    arguments = _checked(X, y, Theta, Lambda)
    try:
        return cost_and_gradient.gradient(*arguments, builds.named(arithmetic))
    except cost_and_gradient.TargetOutsideRange:
        raise inputs.outside_range(arguments[1]) from None


def TrainLogisticReg(
    X: Any,
    y: Any,
    Lambda: float,
    *,
    solver: str = "r",
    verbose: bool = True,
    method: str = "BFGS",
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    gradient: bool = True,
    arithmetic: str = "reference",
) -> Floats:
    """Fit a logistic regression by minimising CostFunction.

    Parameters
    ----------
    X : array or data frame of shape (m, n)
        Numeric features, without a column of ones. A vector is one feature.
    y : array of shape (m,)
        Numbers from 0 to 1, usually just 0 and 1.
    Lambda : float
        The penalty, 0 or more. The intercept is not penalised.
    solver : {"r", "converged"}, default="r"
        "r" gives R's bits, and warns if they are short of the optimum. "converged" gives the
        optimum.
    verbose : bool, default=True
        Print the final cost as R does, in a line such as [1] "J 0.623590308194682".
    method : {"BFGS", "Nelder-Mead"}, default="BFGS"
        The method in your script's call of optim. If that call names none, it is Nelder-Mead.
    control : mapping, optional
        The `control` of that call, such as {"maxit": 400}.
    start : float or array of shape (1 + n,), optional
        Its `par`: one value for all coefficients, or one for each. The default is zeros.
    gradient : bool, default=True
        False if that call passes no gradient, so that BFGS uses central differences.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R whose bits to give. `rlogreg doctor` names that of yours.

    Returns
    -------
    array of shape (1 + n,)
        Theta, intercept first.
    """
    alignment.check_start_order(X, start)
    call, build = OptimCall.of(method, control, start, gradient), builds.named(arithmetic)
    theta, outcome = training.train_one(X, y, Lambda, solver, call, build)
    announce([outcome], None, call, build, verbose)
    return theta


def OneVsAllFunction(
    X: Any,
    y: Any,
    Lambda: float,
    *,
    solver: str = "r",
    verbose: bool = True,
    method: str = "BFGS",
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    gradient: bool = True,
    arithmetic: str = "reference",
) -> OneVsAllFit:
    """Fit each class against the rest, as TrainLogisticReg does.

    Parameters
    ----------
    X : array or data frame of shape (m, n)
        Numeric features, without a column of ones. A vector is one feature.
    y : array of shape (m,)
        A label for each row. The classes are taken in order of first appearance.
    Lambda : float
        The penalty, 0 or more. The intercept is not penalised.
    solver : {"r", "converged"}, default="r"
        "r" gives R's bits, and warns if they are short of the optimum. "converged" gives the
        optimum.
    verbose : bool, default=True
        Print each fit's final cost as R does.
    method : {"BFGS", "Nelder-Mead"}, default="BFGS"
        The method in your script's call of optim. If that call names none, it is Nelder-Mead.
    control : mapping, optional
        The `control` of that call, such as {"maxit": 400}.
    start : float or array of shape (1 + n,), optional
        Its `par`: one value for all coefficients, or one for each. The default is zeros.
    gradient : bool, default=True
        False if that call passes no gradient, so that BFGS uses central differences.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R whose bits to give. `rlogreg doctor` names that of yours.

    Returns
    -------
    OneVsAllFit
        R's `Predict` and `Theta`, with methods to predict, summarise and save.
    """
    alignment.check_start_order(X, start)
    call, build = OptimCall.of(method, control, start, gradient), builds.named(arithmetic)
    model = training.train_one_vs_all(X, y, Lambda, solver, call=call, arithmetic=build)
    announce(model.outcomes or (), model.classes, call, build, verbose)
    return OneVsAllFit(model)


def j_line(cost: float, arithmetic: builds.Arithmetic = builds.REFERENCE) -> str:
    return f'[1] "J {spell_number(cost, arithmetic=arithmetic)}"'


def announce(
    outcomes: Sequence[Outcome],
    classes: Any,
    call: OptimCall,
    arithmetic: builds.Arithmetic,
    verbose: bool,
) -> None:
    watching.note(outcomes)
    if verbose:
        print("\n".join(j_line(outcome.cost, arithmetic) for outcome in outcomes))
    if text := warning_text(outcomes, classes, call):
        warnings.warn(text, ConvergenceWarning, stacklevel=3)


def _checked(X: Any, y: Any, Theta: Any, Lambda: Any) -> tuple[Floats, Floats, Floats, float]:
    matrix, target = inputs.as_matrix(X), inputs.as_vector(y, "y")
    theta = inputs.as_vector(Theta, "Theta")
    rows, columns = matrix.shape
    inputs.check_rows(rows, len(target))
    if columns != len(theta) or columns == 0:
        hint = "; X must hold its column of ones" if len(theta) in (0, columns + 1) else ""
        raise InputError(f"X has {columns} columns, but Theta has {len(theta)} values{hint}")
    if matrix is not X:  # plain arrays have no names, and are spared even the calls
        alignment.check_row_order(X, y)
        alignment.check_coefficient_order(X, Theta, "X", "Theta")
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
