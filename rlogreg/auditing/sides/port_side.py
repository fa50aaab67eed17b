"""The Python side that is rlogreg itself, called by its public names as any user would."""

from __future__ import annotations

import contextlib
import io
import sys
import threading
import warnings
from typing import Any, NamedTuple

import numpy as np

import rlogreg
from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.observation import Observation, Path, j_lines
from rlogreg.errors import ConvergenceWarning, InputError, RlogregError
from rlogreg.faces.optim import saturation_expected
from rlogreg.faces.watching import watching_fits
from rlogreg.model import labels
from rlogreg.model.outcome import Outcome
from rlogreg.numerics.optimisers import bfgs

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
    settings = (
        f'method = "BFGS", maxit = {bfgs.MAXIT}, reltol = {bfgs.RELTOL:.15g}, '
        "gradient given, start at zeros"
    )

    def cost(self, case: Case, y: Floats, theta: Floats) -> float:
        with saturation_expected():
            return float(_call("CostFunction", case.design, y, theta, case.Lambda))

    def gradient(self, case: Case, y: Floats, theta: Floats) -> Floats:
        gradient = _call("GradFunction", case.design, y, theta, case.Lambda)
        return _shaped(gradient, theta.shape, "GradFunction's result")

    def observe(self, case: Case) -> Observation:
        values: dict[str, Any] = {}
        try:
            y = case.target(0)
            values["cost"] = np.array([self.cost(case, y, case.probe)])
            values["gradient"] = self.gradient(case, y, case.probe)
            fitted, fit = _one_vs_all(case) if case.is_one_vs_all else _single(case)
        except InputError as refusal:
            return Observation(values, str(refusal), type(refusal))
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

        try:
            found = rlogreg.optim(np.zeros(n), cost, gradient, method="BFGS")
            par, value = found.par, found.value
        except InputError:
            par, value = np.full(n, np.nan), np.nan
        by_row = np.array(gradients).reshape(-1, n)
        return Path(np.array(kinds), np.array(points), np.array(costs), by_row, par, value)


def _single(case: Case) -> tuple[dict[str, Any], _Fit]:
    fit = _fit("TrainLogisticReg", case, case.target(0) if case.is_one_vs_all else case.y, 1)
    theta = _shaped(fit.result, case.probe.shape, "TrainLogisticReg's result")
    return {"theta": theta[np.newaxis]}, fit


def _one_vs_all(case: Case) -> tuple[dict[str, Any], _Fit]:
    fit = _fit("OneVsAllFunction", case, case.y, None)
    count = case.fit_count
    theta = _shaped(fit.result["Theta"], (count, len(case.probe)), "OneVsAllFunction's Theta")
    table = _shaped(fit.result["Predict"], (len(case.X), count + 1), "OneVsAllFunction's Predict")
    classes = labels.spell_as_dimnames(fit.result["Theta"].index.to_numpy())
    # R's OneVsAllFunction calls its TrainLogisticReg, but the port's does not.
    alone, first = _single(case)
    if not (theta == alone["theta"]).all(axis=1).any():
        raise _Failure("TrainLogisticReg and OneVsAllFunction disagree on the first class's theta")
    if j_lines(first.printed) != j_lines(fit.printed)[:1]:
        raise _Failure("TrainLogisticReg and OneVsAllFunction disagree on the first J line")
    values = {"classes": classes, "theta": theta}
    return {**values, "probabilities": table[:, :-1], "Final": table[:, -1]}, fit


def _fit(name: str, case: Case, y: Any, fits: int | None) -> _Fit:
    with (
        _one_at_a_time,
        contextlib.redirect_stdout(_OwnPrinting()) as printing,
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        watching_fits() as outcomes,
    ):
        result = _call(name, case.X, y, case.Lambda)
    if len(outcomes) != (fits := fits or case.fit_count):
        raise _Failure(f"{name} ran the optimiser {len(outcomes)} times, for {fits} fits")
    return _Fit(result, printing.getvalue().splitlines(), outcomes)


def _call(name: str, *arguments: Any) -> Any:
    try:
        return getattr(rlogreg, name)(*arguments)
    except (RlogregError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise _Failure(f"{name} ended with {error!r:.200}") from None


def _shaped(value: Any, shape: tuple[int, ...], what: str) -> Floats:
    numbers = np.asarray(value, np.float64)
    if numbers.shape != shape:
        raise _Failure(f"{what} has the shape {numbers.shape}, not {shape}")
    return numbers
