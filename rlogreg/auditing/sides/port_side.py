"""The Python side that is rlogreg itself, called by its public names as any user would."""

from __future__ import annotations

import contextlib
import io
import sys
import threading
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import rlogreg
from rlogreg.arrays import Floats
from rlogreg.auditing.cases import calls
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides import optim_failures
from rlogreg.auditing.sides.observation import Observation, Path, j_lines
from rlogreg.errors import ConvergenceWarning, InputError, RlogregError
from rlogreg.faces.optim import saturation_expected
from rlogreg.faces.watching import watching_fits
from rlogreg.model import labels
from rlogreg.model.outcome import Outcome

_one_at_a_time = threading.Lock()  # standard output and the warning filters are the process's


class _Failure(Exception):
    """A public function crashed, or gave what is no result."""


class _Fit(NamedTuple):
    result: Any
    printed: list[str]
    outcomes: list[Outcome]


class _OwnPrinting(io.StringIO):
    """Keeps what this thread prints, and lets the others' through."""

    def __init__(self) -> None:
        super().__init__()
        self._thread, self._outlet = threading.get_ident(), sys.stdout

    def write(self, text: str) -> int:
        is_own = threading.get_ident() == self._thread
        return super().write(text) if is_own else self._outlet.write(text)


class PortSide:
    def cost(self, case: Case, y: Floats, theta: Floats) -> float:
        with saturation_expected():
            cost = _call("CostFunction", X=case.design, y=y, Theta=theta, Lambda=case.Lambda)
        return float(_shaped(cost, (), "CostFunction's result"))

    def gradient(self, case: Case, y: Floats, theta: Floats) -> Floats:
        gradient = _call("GradFunction", X=case.design, y=y, Theta=theta, Lambda=case.Lambda)
        return _shaped(gradient, theta.shape, "GradFunction's result")

    def observe(self, case: Case) -> Observation:
        values: dict[str, Any] = {}
        try:
            y = case.target(0)
            values["cost"] = np.array([self.cost(case, y, case.probe)])
            values["gradient"] = self.gradient(case, y, case.probe)
            fitted, fit = _one_vs_all(case) if case.is_one_vs_all else _single(case)
        except InputError as refusal:
            reason = optim_failures.of_port(refusal)
            return Observation(values, str(refusal), type(refusal), optim_failure=reason)
        except (_Failure, AttributeError, LookupError, TypeError, ValueError) as failure:
            is_named = isinstance(failure, _Failure)
            return Observation(
                values, str(failure) if is_named else f"a result is amiss: {failure}"
            )
        outcomes = fit.outcomes
        values.update(
            fitted,
            value=np.array([each.cost for each in outcomes]),
            counts=np.array([(each.cost_calls, each.gradient_calls) for each in outcomes], float),
            code=np.array([each.code for each in outcomes], float),
        )
        values["J line"] = j_lines(fit.printed)
        return Observation(values, stops=tuple(str(each.stop) for each in outcomes))

    def trace(self, case: Case, k: int) -> Path:
        """The path is taken again, one exact cost and gradient at a time."""
        y, n = case.target(k), len(case.probe)
        kinds: list[bool] = []
        points: list[Floats] = []
        costs: list[float] = []
        gradients: list[Floats] = []

        def cost(theta: Floats) -> float:
            kinds.append(False)
            points.append(theta)
            costs.append(self.cost(case, y, theta))
            return costs[-1]

        def gradient(theta: Floats) -> Floats:
            kinds.append(True)
            points.append(theta)
            gradients.append(self.gradient(case, y, theta))
            return gradients[-1]

        ending: tuple[Floats, float, tuple[float, float], float, str]
        try:
            found = calls.minimise(case.call, n, cost, gradient)
            ending = found.par, found.value, calls.counts_of(found), found.convergence, ""
        except InputError as error:
            reason = optim_failures.of_port(error)
            ending = np.full(n, np.nan), np.nan, (np.nan, np.nan), np.nan, reason
        by_row = np.array(gradients).reshape(-1, n)
        return Path(np.array(kinds), np.array(points), np.array(costs), by_row, *ending)


def _single(case: Case) -> tuple[dict[str, Any], _Fit]:
    y = case.target(0) if case.is_one_vs_all else case.y
    fit = _fit("TrainLogisticReg", case, _features(case), y, 1)
    theta = _shaped(fit.result, case.probe.shape, "TrainLogisticReg's result")
    return {"theta": theta[np.newaxis]}, fit


def _one_vs_all(case: Case) -> tuple[dict[str, Any], _Fit]:
    X = _features(case)
    fit = _fit("OneVsAllFunction", case, X, case.y, None)
    count = case.fit_count
    theta = _shaped(fit.result["Theta"], (count, len(case.probe)), "OneVsAllFunction's Theta")
    table = _shaped(fit.result["Predict"], (len(case.X), count + 1), "OneVsAllFunction's Predict")
    classes = labels.spell_as_dimnames(fit.result["Theta"].index.to_numpy())
    _check_names(fit.result, X)
    _check_predictions(fit.result, X, table[:, :-1])
    # R's OneVsAllFunction calls its TrainLogisticReg, but the port's does not.
    alone, first = _single(case)
    if not (theta == alone["theta"]).all(axis=1).any():
        raise _Failure("TrainLogisticReg and OneVsAllFunction disagree on the first class's theta")
    if j_lines(first.printed) != j_lines(fit.printed)[:1]:
        raise _Failure("TrainLogisticReg and OneVsAllFunction disagree on the first J line")
    values = {"classes": classes, "theta": theta}
    return {**values, "probabilities": table[:, :-1], "Final": table[:, -1]}, fit


def _features(case: Case) -> Any:
    """A data frame for a user's table and for half of the generated cases, or else an array."""
    if case.features is None and not (case.kinds and len(case.X) % 2 == 0):
        return case.X
    names = case.features or [f"feature {j + 1}" for j in range(case.X.shape[1])]
    return pd.DataFrame(case.X, columns=pd.Index(names, object))


def _check_names(result: Any, X: Any) -> None:
    """The numbers are compared with R's by position, so their names must stand in that order."""
    theta, table = result["Theta"], result["Predict"]
    columns = [*labels.beside(labels.as_python(theta.index.to_numpy()), "Final"), "Final"]
    if list(table.columns) != columns or list(table.index) != list(range(len(X))):
        raise _Failure("OneVsAllFunction's Predict has other row or column names than it should")
    if isinstance(X, pd.DataFrame) and list(theta.columns[1:]) != list(X.columns):
        raise _Failure("OneVsAllFunction's Theta does not name the features in their order")


def _check_predictions(result: Any, X: Any, probabilities: Floats) -> None:
    """R has no such methods, but on the training rows they must repeat Predict."""
    winners = result["Theta"].index.get_indexer(result.predict(X))
    are_alike = np.array_equal(result.predict_proba(X), probabilities)
    if not (are_alike and np.array_equal(winners, probabilities.argmax(axis=1))):
        raise _Failure("predict and predict_proba do not repeat OneVsAllFunction's Predict")


def _fit(name: str, case: Case, X: Any, y: Any, fits: int | None) -> _Fit:
    with (
        _one_at_a_time,
        contextlib.redirect_stdout(_OwnPrinting()) as printing,
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        watching_fits() as outcomes,
    ):
        result = _call(name, X=X, y=y, Lambda=case.Lambda, **calls.as_keywords(case.call))
    if len(outcomes) != (fits := fits or case.fit_count):
        raise _Failure(f"{name} ran the optimiser {len(outcomes)} times, for {fits} fits")
    return _Fit(result, printing.getvalue().splitlines(), outcomes)


def _call(name: str, **arguments: Any) -> Any:
    try:
        return getattr(rlogreg, name)(**arguments)
    except (RlogregError, MemoryError, ImportError, OSError, EOFError):  # no fault of the numbers
        raise
    except (Exception, SystemExit) as error:
        raise _Failure(f"{name} ended with {error!r:.200}") from None


def _shaped(value: Any, shape: tuple[int, ...], what: str) -> Floats:
    numbers = np.asarray(value)
    if numbers.dtype != np.float64:
        raise _Failure(f"{what} holds values of type {numbers.dtype}, not doubles")
    if numbers.shape != shape:
        raise _Failure(f"{what} has the shape {numbers.shape}, not {shape}")
    return numbers
