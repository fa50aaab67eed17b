"""reference_r/logistic.R in plain NumPy, line for line and with R's bits.

This is the specification of the fast port. It checks no input, and makes no effort to be quick.
"""

import math

import numpy as np
import pandas as pd

from rlogreg import optim
from rlogreg.rlang.spelling import spell_number


# R calls the C library's exp and log, and so does math. NumPy's own round differently.
@np.vectorize
def exp(x):
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


@np.vectorize
def log(x):
    return -math.inf if x == 0 else math.log(x)


def product(matrix, vector):
    """R's %*%, which adds from 0 and in order. So does cumsum, but neither np.sum nor @ does."""
    return 0.0 + np.cumsum(np.multiply(matrix, vector), axis=1)[:, -1]


def long_sum(values):
    """R's sum(), which adds in order in long double and rounds once, at the end."""
    return float(np.cumsum([0.0, *values], dtype=np.longdouble)[-1])


@np.errstate(all="ignore")  # as in R, Inf and NaN arise in silence
def probability(design, coefficients):
    negated_scores = product(-design, coefficients)
    return 1 / (1 + exp(negated_scores))


@np.errstate(all="ignore")
def CostFunction(X, y, Theta, Lambda):
    X, y, Lambda, m = np.asarray(X, float), np.asarray(y, float), float(Lambda), len(X)
    p = probability(X, Theta)
    losses = (-y) * log(p) - (1 - y) * log(1 - p)
    slopes = np.asarray(Theta, float)[1:]
    return (1 / m) * long_sum(losses) + (Lambda / (2 * m)) * long_sum(slopes * slopes)


@np.errstate(all="ignore")
def GradFunction(X, y, Theta, Lambda):
    X, y, Lambda, m = np.asarray(X, float), np.asarray(y, float), float(Lambda), len(X)
    residuals = probability(X, Theta) - y
    penalised = np.array([0.0, *Theta[1:]])
    return product(X.T, residuals) / m + (Lambda / m) * penalised


def TrainLogisticReg(X, y, Lambda):
    design = np.column_stack([np.ones(len(X)), X])
    start = np.zeros(design.shape[1])
    found = optim(start, CostFunction, GradFunction, X=design, y=y, Lambda=Lambda, method="BFGS")
    print(f'[1] "J {spell_number(found.value)}"')
    return found.par


def OneVsAllFunction(X, y, Lambda):
    classes = list(dict.fromkeys(y))
    fits = [TrainLogisticReg(X, [label == k for label in y], Lambda) for k in classes]

    coefficients = pd.DataFrame(fits, index=classes)

    design = np.column_stack([np.ones(len(X)), X])
    probabilities = np.column_stack([probability(design, theta) for theta in fits])
    predictions = pd.DataFrame(probabilities, columns=classes)
    predictions["Final"] = probabilities.argmax(axis=1) + 1

    return {"Predict": predictions, "Theta": coefficients}
