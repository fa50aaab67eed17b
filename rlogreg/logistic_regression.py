"""Logistic regression by plain gradient descent, with no intercept and no penalty."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError
from rlogreg.model import inputs
from rlogreg.numerics import elementwise, prediction
from rlogreg.numerics.descent import Descent
from rlogreg.numerics.native.threads import Workers

__all__ = ["cost_function", "iris", "log_likelihood", "logistic_reg", "sigmoid_function"]

_REPORT_EVERY = 100


def sigmoid_function(z: Any) -> Any:
    """1 / (1 + exp(-z)): a float for a number, else an array of z's shape."""
    scores = inputs.as_doubles(z, "z")
    return elementwise.sigmoid(scores.ravel()).reshape(scores.shape)[()]


def cost_function(h: Any, y: Any) -> float:
    """The mean of -y log(h) - (1 - y) log(1 - h). A single h serves for every y."""
    probabilities, target = inputs.as_vector(h, "h"), inputs.as_vector(y, "y")
    if len(probabilities) == 1:
        probabilities = np.repeat(probabilities, len(target))
    target = inputs.as_target(target, len(probabilities), "h")
    outside = (probabilities < 0) | (probabilities > 1)
    if outside.any():
        row = int(outside.argmax())
        raise InputError(
            f"h must lie between 0 and 1, but is {probabilities[row]:g} at row {row + 1}"
        )
    return elementwise.loss_sum(probabilities, target) / len(target)


def log_likelihood(x: Any, y: Any, weights: Any) -> float:
    """The sum over rows of y z - log(1 + exp(z)), with z = x weights. Finite for large z."""
    matrix, theta = inputs.as_matrix(x, "x"), inputs.as_vector(weights, "weights")
    target = inputs.as_target(y, len(matrix), "x")
    if matrix.shape[1] != len(theta) or not len(theta):
        raise InputError(f"x has {matrix.shape[1]} columns, but weights has {len(theta)} values")
    return -elementwise.stable_loss_sum(prediction.scores(matrix, theta, Workers()), target)


def logistic_reg(
    alpha: float, x: Any, y: Any, max_iterations: int = 70000, *, verbose: bool = True
) -> Floats:
    """Take `max_iterations` full-batch steps of size `alpha` from zeros, and return theta.

    Prints the loss after the first step and after every 100th from there.
    """
    matrix, rate = inputs.as_matrix(x, "x"), inputs.as_number(alpha, "alpha")
    target = inputs.as_target(y, len(matrix), "x")
    inputs.check_finite(matrix, "x", inputs.column_names(x))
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
