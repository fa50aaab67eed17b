"""The interfaces that promise R's bits, beside R."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import rlogreg
from benchmarks.measuring import Row, Timing, agreement, beside_r, data, measured, r, timed
from rlogreg import logistic_regression
from rlogreg.model.training import train_one

SMALL = ("iris", "Pima", "Sonar", "Vehicle")
LARGE = ("spam", "Satellite", "LetterRecognition", "Shuttle")
UNTUNED = ("mtcars", "30,000 x 33 x 5", "200,000 x 3 x 2", "300 x 800 x 3")


def one_vs_all() -> Iterator[Row]:
    def fit(X: Any, y: Any) -> dict[str, Any]:
        result = rlogreg.OneVsAllFunction(X, y, 1)
        return {"Predict": result.Predict, "Theta": result.Theta}

    for name in (*SMALL, *LARGE, *UNTUNED):
        X, y = data(name)
        work = partial(fit, X, y)
        yield beside_r("OneVsAllFunction", name, work, "OneVsAllFunction(X, y, 1)", X=X, y=y)


def train() -> Iterator[Row]:
    for name in ("100 x 5", "100,000 x 20", "1,000,000 x 20", "5,000 x 300"):
        X, y = data(name)
        work = partial(rlogreg.TrainLogisticReg, X, y, 1)
        yield beside_r("TrainLogisticReg", name, work, "TrainLogisticReg(X, y, 1)", X=X, y=y)


def optim_calls() -> Iterator[Row]:
    """The script as a user has edited it: its own functions, with another call of optim."""
    r().eval("""with_call <- function(method, has_gradient) {
        edited <- new.env()
        edited$optim <- function(par, fn, gr, ..., method)
          stats::optim(par, fn, if (has_gradient) gr, ..., method = edited$method)
        edited$method <- method
        for (name in c("TrainLogisticReg", "OneVsAllFunction"))
          edited[[name]] <- `environment<-`(get(name), edited)
        edited
    }""")
    calls = {"Nelder-Mead": ("Nelder-Mead", True), "no gradient": ("BFGS", False)}
    for title, (method, gradient) in calls.items():
        r().eval(f'edited <- with_call("{method}", {str(gradient).upper()}); NULL')
        for name in ("iris", "Pima", "spam", "20,000 x 12"):
            X, y = data(name)
            one = (y == y[0]) * 1.0
            call = {"method": method, "gradient": gradient}
            if name == "spam" and not gradient:  # as it is, R's differences are not finite
                X, name = np.log1p(X), "log1p of spam"
            work = partial(rlogreg.TrainLogisticReg, X, one, 1, **call)
            code = "edited$TrainLogisticReg(X, y, 1)"
            yield beside_r(f"TrainLogisticReg, {title}", name, work, code, X=X, y=one)
            if name.endswith(("Pima", "spam")):
                work = partial(_theta_of, X, y, call)
                code = "edited$OneVsAllFunction(X, y, 1)$Theta"
                yield beside_r(f"OneVsAllFunction, {title}", name, work, code, X=X, y=y)


def _theta_of(X: Any, y: Any, call: dict[str, Any]) -> Any:
    return rlogreg.OneVsAllFunction(X, y, 1, **call).Theta


def scaling() -> Iterator[Row]:
    for name in ("10,000 x 20", "100,000 x 20", "1,000,000 x 20", "10,000,000 x 20"):
        X, y = data(name)
        timing, _ = measured(partial(rlogreg.TrainLogisticReg, X, y, 1))
        count = train_one(X, y, 1, "r")[1].gradient_calls
        earlier = timing.baseline_seconds and timing.baseline_seconds / count
        yield Row(
            "TrainLogisticReg, per iteration", name, Timing(timing.seconds / count, None, earlier)
        )


def direct() -> Iterator[Row]:
    for name in ("100 x 5", "100,000 x 20", "2,000 x 1,000"):
        X, y = data(name)
        theta = np.cos(np.arange(X.shape[1])) / np.sqrt(X.shape[1])
        for function in (rlogreg.CostFunction, rlogreg.GradFunction):
            code = f"drop({function.__name__}(X, y, theta, 1))"
            work = partial(function, X, y, theta, 1)
            yield beside_r(function.__name__, name, work, code, X=X, y=y, theta=theta, m=len(X))


def predict() -> Iterator[Row]:
    code = 'classes[max.col(1 / (1 + exp(-cbind(1, X) %*% t(theta))), "first")]'
    for name in ("iris", "LetterRecognition", "1,000,000 x 20 x 3"):
        X, y = data(name)
        fit = rlogreg.OneVsAllFunction(X[:20_000], y[:20_000], 1, verbose=False)
        variables = {"X": X, "theta": fit.Theta.to_numpy(), "classes": fit.classes}
        yield beside_r("predict", name, partial(fit.predict, X), code, **variables)


def optim() -> Iterator[Row]:
    def banana(x: Any) -> float:
        a, b = x.tolist()
        return 100 * ((b - a * a) * (b - a * a)) + (1 - a) * (1 - a)

    code = 'optim(c(-1.2, 1), banana, method = "BFGS")$par'
    r().eval("banana <- function(x) 100 * (x[2] - x[1] * x[1])^2 + (1 - x[1])^2")
    yield beside_r(
        "optim",
        "Rosenbrock, no gradient",
        lambda: rlogreg.optim([-1.2, 1], banana, method="BFGS").par,
        code,
    )

    simplex = partial(rlogreg.optim, [-1.2, 1], banana, method="Nelder-Mead")
    code = "optim(c(-1.2, 1), banana)$par"
    yield beside_r("optim", "Rosenbrock, Nelder-Mead", lambda: simplex().par, code)

    starts = np.random.default_rng(1).uniform(-2, 2, (200, 2))
    yield beside_r(
        "optim",
        "Rosenbrock from 200 starts",
        lambda: [rlogreg.optim(start, banana).value for start in starts],
        "apply(starts, 1, function(start) optim(start, banana)$value)",
        starts=starts,
    )

    def ripple(x: Any) -> float:
        return x[0] * x[1] + (x[2] - x[39]) * (x[2] - x[39]) + x[20] * x[20] * x[20] * x[20]

    r().eval("ripple <- function(x) x[1]*x[2] + (x[3] - x[40])^2 + x[21]*x[21]*x[21]*x[21]")
    start, control = np.arange(40.0), {"maxit": 20_000, "reltol": 0}
    yield beside_r(
        "optim",
        "40 parameters, 20,000 values",
        lambda: rlogreg.optim(start, ripple, control=control).par,
        "optim(start, ripple, control = list(maxit = 20000, reltol = 0))$par",
        start=start,
    )

    X, y = data("20,000 x 30")
    functions = rlogreg.CostFunction, rlogreg.GradFunction
    code = """optim(numeric(30), CostFunction, GradFunction,
        X = X, y = y, Lambda = 1, method = "BFGS")$par"""
    work = partial(rlogreg.optim, np.zeros(30), *functions, method="BFGS", X=X, y=y, Lambda=1)
    yield beside_r("optim", "logistic, 20,000 x 30", lambda: work().par, code, X=X, y=y, m=len(X))


def descent() -> Iterator[Row]:
    def plain(X: Any, y: Any, steps: int) -> Any:
        theta = np.zeros(X.shape[1])
        for _ in range(steps):
            theta -= 0.1 * (X.T @ (1 / (1 + np.exp(-(X @ theta))) - y) / len(y))
        return theta

    iris = logistic_regression.iris
    jobs = {
        "iris": (iris.data[:, :2], iris.target != 0, 70_000),
        "50,000 x 10": (*data("50,000 x 10"), 500),
    }
    for name, (X, y, steps) in jobs.items():
        peer_seconds, theirs = timed(partial(plain, X, y * 1.0, steps))
        timing, ours = measured(partial(logistic_regression.logistic_reg, 0.1, X, y, steps))
        yield Row("logistic_reg", name, timing, "NumPy loop", peer_seconds, agreement(ours, theirs))
