"""The four functions as a team might port them, with SciPy's optimiser in place of R's.

Audit it with: rlogreg audit --port examples/scipy_port.py
"""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit


def cost_function(theta, X, y, lam):
    scores = X @ theta
    losses = np.logaddexp(0, scores) - y * scores
    return losses.mean() + lam / (2 * len(y)) * np.sum(theta[1:] ** 2)


def grad_function(theta, X, y, lam):
    penalised = np.r_[0, theta[1:]]
    return (X.T @ (expit(X @ theta) - y) + lam * penalised) / len(y)


def with_intercept(X):
    return np.column_stack([np.ones(len(X)), X])


def train_logistic_reg(X, y, lam):
    design = with_intercept(X)
    start = np.zeros(design.shape[1])
    found = minimize(cost_function, start, (design, y, lam), "BFGS", grad_function, tol=1e-8)
    return found.x


def one_vs_all_function(X, y, lam):
    classes = pd.unique(y)
    theta = np.array([train_logistic_reg(X, (y == label) * 1.0, lam) for label in classes])
    probabilities = expit(with_intercept(X) @ theta.T)
    predict = pd.DataFrame(probabilities, columns=classes)
    predict["Final"] = probabilities.argmax(axis=1) + 1
    return {"Predict": predict, "Theta": pd.DataFrame(theta, index=classes)}
