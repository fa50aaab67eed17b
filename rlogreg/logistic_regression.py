"""Logistic regression by plain gradient descent, with no intercept and no penalty."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError
from rlogreg.model import alignment, inputs
from rlogreg.numerics import elementwise, prediction
from rlogreg.numerics.descent import Descent
from rlogreg.numerics.native.threads import Workers

__all__ = ["cost_function", "iris", "log_likelihood", "logistic_reg", "sigmoid_function"]

_REPORT_EVERY = 100


def sigmoid_function(z: Any) -> Any:
    """1 / (1 + exp(-z)).

    Parameters
    ----------
    z : float or array
        Scores.

    Returns
    -------
    float or array
        Probabilities, in the shape of z.
    """
    scores = inputs.as_doubles(z, "z")
    return elementwise.sigmoid(scores.ravel()).reshape(scores.shape)[()]


def cost_function(h: Any, y: Any) -> float:
    """The mean log loss.

    Parameters
    ----------
    h : float or array of shape (m,)
        Probabilities. A single one serves for every y.
    y : array of shape (m,)
        Numbers from 0 to 1, usually just 0 and 1.

    Returns
    -------
    float
        The mean of -y log(h) - (1 - y) log(1 - h).
    """
    probabilities, target = inputs.as_vector(h, "h"), inputs.as_vector(y, "y")
    if len(probabilities) == 1:
        probabilities = np.repeat(probabilities, len(target))
    target = inputs.as_target(target, len(probabilities), "h")
    alignment.check_row_order(h, y, "h")
    outside = (probabilities < 0) | (probabilities > 1)
    if outside.any():
        row = int(outside.argmax())
        raise InputError(
            f"h must lie between 0 and 1, but is {probabilities[row]:g} at row {row + 1}"
        )
    return elementwise.loss_sum(probabilities, target) / len(target)


def log_likelihood(x: Any, y: Any, weights: Any) -> float:
    """The log likelihood of some weights, which stays finite for large scores.

    Parameters
    ----------
    x : array of shape (m, n)
        The features. No column of ones is added.
    y : array of shape (m,)
        Numbers from 0 to 1, usually just 0 and 1.
    weights : array of shape (n,)
        A coefficient for each column of x.

    Returns
    -------
    float
        The sum over rows of y z - log(1 + exp(z)), with z = x weights.
    """
    matrix, theta = inputs.as_matrix(x, "x"), inputs.as_vector(weights, "weights")
    target = inputs.as_target(y, len(matrix), "x")
    alignment.check_row_order(x, y, "x")
    alignment.check_coefficient_order(x, weights, "x", "weights")
    if matrix.shape[1] != len(theta) or not len(theta):
        raise InputError(f"x has {matrix.shape[1]} columns, but weights has {len(theta)} values")
    return -elementwise.stable_loss_sum(prediction.scores(matrix, theta, Workers()), target)


def logistic_reg(
    alpha: float, x: Any, y: Any, max_iterations: int = 70000, *, verbose: bool = True
) -> Floats:
    """Fit by gradient descent from zeros, using every row in every step.

    Parameters
    ----------
    alpha : float
        The learning rate, 0 or more.
    x : array of shape (m, n)
        The features. No column of ones is added.
    y : array of shape (m,)
        Numbers from 0 to 1, usually just 0 and 1.
    max_iterations : int, default=70000
        The number of steps. All of them are taken.
    verbose : bool, default=True
        Print the loss after steps 1, 101, 201 and so on.

    Returns
    -------
    array of shape (n,)
        Theta.
    """
    matrix, rate = inputs.as_matrix(x, "x"), inputs.as_number(alpha, "alpha")
    target = inputs.as_target(y, len(matrix), "x")
    alignment.check_row_order(x, y, "x")
    inputs.check_finite(matrix, "x", alignment.column_names(x))
    steps = inputs.as_number(max_iterations, "max_iterations")
    if not (steps >= 0 and steps.is_integer()):
        raise InputError(f"max_iterations must be a whole number, 0 or more, not {max_iterations}")
    if not (math.isfinite(rate) and rate >= 0):
        raise InputError(f"alpha must be a finite number, 0 or more, not {alpha}")
    if not matrix.shape[1]:
        raise InputError("x has no columns")

    descent, done = Descent(matrix, target, rate), 0
    if verbose:
        for step in range(1, int(steps) + 1, _REPORT_EVERY):
            descent.advance(step - done)
            done = step
            print(f"loss: {descent.loss()}")
    descent.advance(int(steps) - done)
    return descent.theta


@dataclass(frozen=True, eq=False)
class Iris:
    data: Floats
    """150 flowers by four measurements."""
    target: Integers
    """0, 1 and 2, for `target_names`."""
    feature_names: list[str]
    target_names: list[str]


iris: Iris

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Iris:
        """`iris` is read at first use, to spare other users the import of pandas."""
        if name != "iris":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from rlogreg.files.tables.opening import load_iris

        features = load_iris()
        target, species = features.pop("Species").factorize()
        globals()[name] = Iris(features.to_numpy().copy(), target, list(features), list(species))
        return globals()[name]
