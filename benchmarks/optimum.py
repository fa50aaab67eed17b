"""The converged solver beside its peers.

Each peer gets the loosest tolerance of its ladder that brings every class's cost within 1e-8
of the best, and does not count if none does. Two classes are fitted once.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

import rlogreg
from benchmarks.measuring import Row, agreement, data, measured, r, timed, timed_in_r

SETS = ("iris", "spam", "Satellite", "Shuttle", "500,000 x 50", "20,000 x 500")
UNTUNED = ("Vehicle", "30,000 x 33 x 5", "500 x 3,000")
CLOSE_ENOUGH = 1e-8
LADDER = [10.0**-power for power in range(3, 13)]


def costs(X: Any, targets: list[Any], theta: Any) -> Any:
    z = theta[:, :1] + theta[:, 1:] @ X.T
    losses = np.logaddexp(0, z) - np.array(targets) * z
    return losses.mean(axis=1) + (theta[:, 1:] ** 2).sum(axis=1) / (2 * len(X))


def python_peer(make: Callable[[int, float], Any]) -> Callable[..., Any]:
    def fit(X: Any, targets: list[Any], tolerance: float) -> Any:
        fits = [make(len(X), tolerance).fit(X, y) for y in targets]
        return np.array([np.append(each.intercept_, each.coef_) for each in fits])

    return fit


GLMNET = """t(apply(targets, 1, function(y) as.numeric(coef(glmnet::glmnet(
    X, y, "binomial", alpha = 0, lambda = 1 / nrow(X),
    standardize = FALSE, thresh = tolerance)))))"""


def glmnet(X: Any, targets: list[Any], tolerance: float) -> Any:
    r().assign("tolerance", tolerance * 1e-2)
    return r().eval(GLMNET)


PEERS = {
    "newton-cholesky": python_peer(
        lambda m, tol: LogisticRegression(solver="newton-cholesky", tol=tol)
    ),
    "lbfgs": python_peer(lambda m, tol: LogisticRegression(tol=tol, max_iter=2000)),
    "glum": python_peer(
        lambda m, tol: GeneralizedLinearRegressor(
            family="binomial", alpha=1 / m, l1_ratio=0, gradient_tol=tol
        )
    ),
    "glmnet": glmnet,
}


def fastest_peer(X: Any, targets: list[Any], best: Any) -> tuple[str, float]:
    r().assign("X", X)
    r().assign("targets", np.array(targets))
    found: dict[str, float] = {}
    for name, fit in PEERS.items():
        for tolerance in LADDER:
            start = time.perf_counter()
            gaps = costs(X, targets, fit(X, targets, tolerance)) - best
            if gaps.min() < -1e-9:
                raise SystemExit(f"{name} found a cost {-gaps.min():.2g} below ours")
            if gaps.max() <= CLOSE_ENOUGH:
                work = partial(fit, X, targets, tolerance)
                found[name] = (timed_in_r(GLMNET) if name == "glmnet" else timed(work))[0]
                break
            if time.perf_counter() - start > 1 + 3 * min(found.values(), default=np.inf):
                break  # already far slower than another peer
    return min(found.items(), key=lambda entry: entry[1])


def converged() -> Iterator[Row]:
    for name in (*SETS, *UNTUNED):
        X, y = data(name)
        timing, fit = measured(partial(rlogreg.OneVsAllFunction, X, y, 1, solver="converged"))
        count = len(fit.classes) if len(fit.classes) > 2 else 1
        targets = [(y == label) * 1.0 for label in fit.classes[:count]]
        peer = fastest_peer(X, targets, costs(X, targets, fit.Theta.to_numpy()[:count]))
        yield Row('solver="converged"', name, timing, *peer, "cost within 1e-8")
    X, y = data("2,000,000 x 50")
    timing, _ = measured(partial(rlogreg.OneVsAllFunction, X, y, 1, solver="converged"))
    yield Row('solver="converged"', "2,000,000 x 50", timing)


def estimator() -> Iterator[Row]:
    def fit_and_predict(make: Any, X: Any, y: Any) -> Any:
        return make().fit(X, y).predict_proba(X)

    peer = partial(OneVsRestClassifier, LogisticRegression(solver="newton-cholesky", tol=1e-8))
    for name in ("iris", "Satellite", "200,000 x 30"):
        X, y = data(name)
        peer_seconds, theirs = timed(partial(fit_and_predict, peer, X, y))
        timing, ours = measured(partial(fit_and_predict, rlogreg.OneVsAllClassifier, X, y))
        yield Row(
            "OneVsAllClassifier",
            name,
            timing,
            "newton-cholesky",
            peer_seconds,
            agreement(ours, theirs),
        )
