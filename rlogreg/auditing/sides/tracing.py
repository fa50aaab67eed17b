"""Note each call that rlogreg's optim makes of a cost and a gradient."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases import calls
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides import optim_failures
from rlogreg.auditing.sides.observation import Path
from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic.builds import Arithmetic

OfTarget = Callable[[Case, Floats, Floats], Floats | float]
"""Takes the case, the y of one fit, and a theta."""


def trace(case: Case, k: int, cost: OfTarget, gradient: OfTarget, arithmetic: Arithmetic) -> Path:
    """The path of fit k, under the case's call of optim."""
    y, n = case.target(k), len(case.probe)
    kinds: list[bool] = []
    points: list[Floats] = []
    results: dict[bool, list[Floats | float]] = {False: [], True: []}

    def noted(is_gradient: bool, theta: Floats) -> Floats:
        kinds.append(is_gradient)
        points.append(theta)
        result = (gradient if is_gradient else cost)(case, y, theta)
        results[is_gradient].append(result)
        return np.asarray(result)

    ending: tuple[Floats, float, tuple[float, float], float, str]
    try:
        found = calls.minimise(
            case.call, n, lambda x: float(noted(False, x)), lambda x: noted(True, x), arithmetic
        )
        ending = found.par, found.value, calls.counts_of(found), found.convergence, ""
    except InputError as error:
        reason = optim_failures.of_port(error)
        ending = np.full(n, np.nan), np.nan, (np.nan, np.nan), np.nan, reason
    costs, gradients = np.array(results[False]), np.array(results[True]).reshape(-1, n)
    return Path(np.array(kinds), np.array(points), costs, gradients, *ending)
