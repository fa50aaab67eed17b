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
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.auditing.sides import optim_failures, tracing
from rlogreg.auditing.sides.interfaces import Code
from rlogreg.auditing.sides.observation import FUNCTIONS, Observation, Path, Reading, j_lines
from rlogreg.errors import ConvergenceWarning, InputError, InputWarning, RlogregError
from rlogreg.faces.optim import saturation_expected
from rlogreg.faces.watching import watching_fits
from rlogreg.model import labels
from rlogreg.model.outcome import Outcome
from rlogreg.numerics import prediction
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native.threads import Workers

_one_at_a_time = threading.Lock()  # standard output and the warning filters are the process's


class _Failure(Exception):
    """A public function crashed, or gave what is no result."""


_AMISS = _Failure, AttributeError, LookupError, TypeError, ValueError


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
    code = Code(None, {name: name for name in FUNCTIONS}, {})

    def __init__(self, arithmetic: Arithmetic = REFERENCE) -> None:
        self.arithmetic = arithmetic

    def prepare(self, raw: RawRows, arithmetic: Arithmetic) -> Reading:
        try:
            with _one_at_a_time, warnings.catch_warnings(action="ignore", category=InputWarning):
                X = _call("model_matrix", arithmetic, formula=raw.formula, data=raw.frame).iloc[
                    :, 1:
                ]
            if raw.scale:
                X = _call("scale", arithmetic, X=X)
            values = _shaped(X, X.shape, "the model matrix")
            return Reading(values, names=tuple(X.columns), rows=X.index.to_numpy())
        except _AMISS:  # its message may quote a cell
            return Reading(np.empty((0, 0)), error="model_matrix or scale fails on these rows")

    def cost(self, case: Case, y: Floats, theta: Floats) -> float:
        with saturation_expected():
            cost = _call(
                "CostFunction", self.arithmetic, X=case.design, y=y, Theta=theta, Lambda=case.Lambda
            )
        return float(_shaped(cost, (), "CostFunction's result"))

    def gradient(self, case: Case, y: Floats, theta: Floats) -> Floats:
        gradient = _call(
            "GradFunction", self.arithmetic, X=case.design, y=y, Theta=theta, Lambda=case.Lambda
        )
        return _shaped(gradient, theta.shape, "GradFunction's result")

    def observe(self, case: Case) -> Observation:
        values: dict[str, Any] = {}
        try:
            y = case.target(0)
            values["cost"] = np.array([self.cost(case, y, case.probe)])
            values["gradient"] = self.gradient(case, y, case.probe)
            if not case.is_fitted:
                return Observation(values)
            fit_of = _whole if case.is_one_vs_all or case.raw else _single
            fitted, fit = fit_of(case, self.arithmetic)
        except InputError as refusal:
            reason = optim_failures.of_port(refusal)
            return Observation(values, str(refusal), type(refusal), optim_failure=reason)
        except _AMISS as failure:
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
        return tracing.trace(case, k, self.cost, self.gradient, self.arithmetic)


def _single(case: Case, arithmetic: Arithmetic) -> tuple[dict[str, Any], _Fit]:
    y = case.target(0) if case.is_one_vs_all else case.y
    fit = _fit("TrainLogisticReg", arithmetic, case, 1, X=_features(case), y=y)
    theta = _shaped(fit.result, case.probe.shape, "TrainLogisticReg's result")
    return {"theta": theta[np.newaxis]}, fit


def _whole(case: Case, arithmetic: Arithmetic) -> tuple[dict[str, Any], _Fit]:
    """A fit that returns Theta and Predict: of X and y, or else of the raw rows."""
    count, raw = case.fit_count, case.raw
    if raw is None:
        name, rows = "OneVsAllFunction", _features(case)
        features = list(rows.columns) if isinstance(rows, pd.DataFrame) else None
        fit = _fit(name, arithmetic, case, count, X=rows, y=case.y)
    else:
        name, rows = "fit", raw.frame.iloc[raw.kept]
        features = list(raw.design.columns if raw.design else raw.frame.columns[:-1])
        steps = {"scale": raw.scale, "positive": raw.positive, "verbose": True}
        fit = _fit(name, arithmetic, case, count, formula=raw.formula, data=raw.frame, **steps)
    theta = _shaped(fit.result["Theta"], (count, len(case.probe)), f"{name}'s Theta")
    table = _shaped(fit.result["Predict"], (len(case.X), count + 1), f"{name}'s Predict")
    probabilities = table[:, :-1]
    _check_names(name, fit.result, raw.kept if raw else np.arange(len(rows)), features)
    _check_predictions(name, fit.result, rows, probabilities, case.is_one_vs_all)
    if raw is not None:  # other rows have other means and levels, which must not be used
        half = slice(len(rows) // 2, None)
        _check_predictions(
            name, fit.result, rows.iloc[half], probabilities[half], case.is_one_vs_all
        )
    # R's OneVsAllFunction calls its TrainLogisticReg, but the port's does not.
    alone, first = _single(case, arithmetic)
    if not (theta == alone["theta"]).all(axis=1).any():
        raise _Failure(f"TrainLogisticReg and {name} disagree on the first class's theta")
    if j_lines(first.printed) != j_lines(fit.printed)[:1]:
        raise _Failure(f"TrainLogisticReg and {name} disagree on the first J line")
    if not case.is_one_vs_all:  # R's TrainLogisticReg gives no probabilities to compare with
        expected = prediction.predict(case.X, theta, Workers(), arithmetic=arithmetic).values.T
        if not np.array_equal(expected, probabilities):
            raise _Failure(f"{name}'s probabilities are not those of its own theta")
        return {"theta": theta}, fit
    classes = labels.spell_as_dimnames(fit.result["Theta"].index.to_numpy())
    values = {"classes": classes, "theta": theta}
    return {**values, "probabilities": probabilities, "Final": table[:, -1]}, fit


def _features(case: Case) -> Any:
    """Only a data frame can carry the names that R's matrix has."""
    if case.form == "vector":
        return case.typed_X[:, 0]
    return case.framed_X if case.features or case.form == "data frame" else case.typed_X


def _check_names(name: str, result: Any, rows: Any, features: list[str] | None) -> None:
    """The numbers are compared with R's by position, so their names must stand in that order."""
    theta, table = result["Theta"], result["Predict"]
    columns = [*labels.beside(labels.as_python(theta.index.to_numpy()), "Final"), "Final"]
    if list(table.columns) != columns or list(table.index) != rows.tolist():
        raise _Failure(f"{name}'s Predict has other row or column names than it should")
    if features is not None and list(theta.columns[1:]) != features:
        raise _Failure(f"{name}'s Theta does not name the features in their order")


def _check_predictions(
    name: str, result: Any, rows: Any, probabilities: Floats, is_one_vs_all: bool
) -> None:
    """R has no such methods, but on the training rows they must repeat Predict."""
    winners = result["Theta"].index.get_indexer(result.predict(rows))
    if is_one_vs_all:
        expected = probabilities.argmax(axis=1)
    else:  # Theta has no row for the rest
        expected = np.where(probabilities[:, 0] >= 0.5, 0, -1)
    are_alike = np.array_equal(result.predict_proba(rows), probabilities)
    if not (are_alike and np.array_equal(winners, expected)):
        raise _Failure(f"predict and predict_proba do not repeat {name}'s Predict")


def _fit(name: str, arithmetic: Arithmetic, case: Case, fits: int, **data: Any) -> _Fit:
    with (
        _one_at_a_time,
        contextlib.redirect_stdout(_OwnPrinting()) as printing,
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        watching_fits() as outcomes,
    ):
        warnings.simplefilter("ignore", InputWarning)  # the user had it when the file was read
        result = _call(name, arithmetic, **data, Lambda=case.Lambda, **calls.as_keywords(case.call))
    if len(outcomes) != fits:
        raise _Failure(f"{name} ran the optimiser {len(outcomes)} times, for {fits} fits")
    return _Fit(result, printing.getvalue().splitlines(), outcomes)


def _call(name: str, arithmetic: Arithmetic, **arguments: Any) -> Any:
    if arithmetic != REFERENCE:  # or else it is the default that is judged
        arguments["arithmetic"] = str(arithmetic)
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
