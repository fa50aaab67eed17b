"""What the port does with a case."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.observation import Observation, Path
from rlogreg.errors import InputError
from rlogreg.faces import r_functions
from rlogreg.faces.optim import optim, saturation_expected
from rlogreg.faces.result import OneVsAllFit
from rlogreg.model import labels, training


def cost(case: Case, y: Floats, theta: Floats) -> float:
    with saturation_expected():
        return r_functions.CostFunction(case.design, y, theta, case.Lambda)


def gradient(case: Case, y: Floats, theta: Floats) -> Floats:
    return r_functions.GradFunction(case.design, y, theta, case.Lambda)


def observe(case: Case) -> Observation:
    """The fits are those behind the public functions, without their printing and warning."""
    values: dict[str, Any] = {}
    try:
        y = case.target(0)
        values["cost"] = np.array([cost(case, y, case.probe)])
        values["gradient"] = gradient(case, y, case.probe)
        if case.is_one_vs_all:
            fit = OneVsAllFit(training.train_one_vs_all(case.X, case.y, case.Lambda, "r"))
            outcomes, table = fit.model.outcomes or (), fit.Predict.to_numpy(np.float64)
            values.update(classes=labels.spell_as_dimnames(fit.classes), theta=fit.Theta.to_numpy())
            values.update(probabilities=table[:, :-1], Final=table[:, -1])
        else:
            theta, outcome = training.train_one(case.X, case.y, case.Lambda, "r")
            values["theta"], outcomes = theta[np.newaxis], (outcome,)
    except InputError as refusal:
        return Observation(values, str(refusal))
    values["value"] = np.array([each.cost for each in outcomes])
    values["counts"] = np.array(
        [(each.cost_calls, each.gradient_calls) for each in outcomes], float
    )
    values["code"] = np.array([each.code for each in outcomes], float)
    values["J line"] = [r_functions.j_line(each.cost) for each in outcomes]
    return Observation(values, stops=tuple(str(each.stop) for each in outcomes))


def trace(case: Case, k: int) -> Path:
    """The path of fit k, taken again one exact cost and gradient at a time."""
    y, n = case.target(k), len(case.probe)
    kinds: list[bool] = []
    points: list[Floats] = []
    results: tuple[list[Any], list[Any]] = [], []

    def noted(is_gradient: bool, theta: Floats) -> Any:
        kinds.append(is_gradient)
        points.append(theta)
        results[is_gradient].append((gradient if is_gradient else cost)(case, y, theta))
        return results[is_gradient][-1]

    try:
        found = optim(np.zeros(n), lambda x: noted(False, x), lambda x: noted(True, x))
        par, value = found.par, found.value
    except InputError:
        par, value = np.full(n, np.nan), np.nan
    gradients = np.array(results[1]).reshape(-1, n)
    return Path(np.array(kinds), np.array(points), np.array(results[0]), gradients, par, value)
