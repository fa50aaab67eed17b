"""Judge a port's fit that R's optimiser did not make, by the objective that it minimises."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import objective, replay, tolerances
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.judging.verdicts import DIFFERENT, INCONCLUSIVE, SAME_OBJECTIVE
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import Observation, Path
from rlogreg.numerics import cost_and_gradient

_POINTS_OF_A_KIND = 4
_DIRECT_CALLS = "cost", "gradient"


class Outcome(NamedTuple):
    findings: dict[str, Finding]
    """For theta, and for the cost or the gradient if it differs on R's path."""
    is_too_hard: bool = False
    above_minimum: tuple[tuple[float, float], ...] = ()


def judge(
    python: PythonSide, case: Case, ours: Observation, theirs: Observation, limits: Tolerances
) -> Outcome:
    """The minimum is that of the original's objective, so R must be seen to minimise that."""
    if theirs.settings and theirs.settings.is_bounded:
        return _ending(INCONCLUSIVE, "the script's optimiser has bounds, and so another minimum")
    for k, path in enumerate(theirs.paths[: case.fit_count]):
        if reason := replay.objection_to_result(case, k, theirs):
            return _ending(DIFFERENT, reason)
        places = _sample(case, path)
        is_usual = _is_the_usual_objective(case, k, path, places, limits)
        shared = [i for i in places if _DIRECT_CALLS[int(path.is_gradient[i])] in case.direct_calls]
        if found := replay.first_disagreement(python, case, k, path, shared, limits):
            if not is_usual:
                return _ending(DIFFERENT, "R's optimiser sees other costs than the port's")
            cause = f"the {found[0]} at the same theta is another"
            finding = Finding(DIFFERENT, note=f"{cause}: R's call {found[1]}", cause=cause)
            return Outcome({found[0]: finding, "theta": finding})
        if not is_usual:
            return _ending(
                INCONCLUSIVE, "the script's objective is not the one whose minimum rlogreg can find"
            )
    theta = ours.values["theta"]
    if name := _amiss_at_its_own_theta(python, case, theta, limits):
        cause = f"the {name} at the same theta is another"
        finding = Finding(DIFFERENT, note=f"{cause}: the port's own theta", cause=cause)
        return Outcome({name: finding, "theta": finding})
    return by_standing(case, theta, theirs.values.get("theta"), limits)


def by_standing(case: Case, ours: Floats, theirs: Floats | None, limits: Tolerances) -> Outcome:
    standing = objective.stand(case, ours, theirs, limits)
    gaps = tuple(zip(standing.ours.tolist(), standing.theirs.tolist(), strict=True))
    if standing.is_at_minimum:
        finding = Finding(
            SAME_OBJECTIVE, cause="another optimiser reaches the minimum of R's objective"
        )
        return Outcome({"theta": finding}, above_minimum=gaps)
    note = f"the port's cost is up to {np.max(standing.ours):.2g} above the minimum"
    finding = Finding(
        DIFFERENT, note=note, cause="the port's fit is not at the minimum of R's objective"
    )
    if np.isnan(standing.ours).any():
        finding = Finding(INCONCLUSIVE, cause="the minimum of R's objective cannot be proved")
    is_generated = bool(case.kinds)
    return Outcome({"theta": finding}, is_generated and standing.is_too_hard, gaps)


def _ending(verdict: str, cause: str) -> Outcome:
    return Outcome({"theta": Finding(verdict, note=cause, cause=cause)})


def _sample(case: Case, path: Path) -> list[int]:
    """Calls from the start to the end of R's path, where its formula is not saturated."""
    chosen: list[int] = []
    for is_gradient in (False, True):
        places = np.flatnonzero(path.is_gradient == is_gradient)
        steps = np.linspace(0, len(places) - 1, min(len(places), _POINTS_OF_A_KIND))
        places = places[steps.astype(np.int64)]
        chosen += places[~tolerances.is_saturated(case.design, path.points[places])].tolist()
    return chosen


def _amiss_at_its_own_theta(
    python: PythonSide, case: Case, theta: Floats, limits: Tolerances
) -> str:
    """The cost or the gradient, if it is not that of R's formula where the port's fits end."""
    design, Lambda = case.design, case.Lambda
    if theta.shape != (case.fit_count, design.shape[1]):
        return ""
    is_usable = np.isfinite(theta).all(axis=1) & ~tolerances.is_saturated(design, theta)
    for k in np.flatnonzero(is_usable).tolist():
        y, point, points = case.target(k), theta[k], theta[k : k + 1]
        if "cost" in case.direct_calls:
            costs = python.cost(case, y, point), cost_and_gradient.cost(design, y, point, Lambda)
            if not limits.cost_excess(design, y, points, *np.array(costs)[:, np.newaxis])[0] <= 1:
                return "cost"
        if "gradient" in case.direct_calls:
            ours = python.gradient(case, y, point)
            usual = cost_and_gradient.gradient(design, y, point, Lambda)
            if not limits.gradient_excess(design, Lambda, points, ours, usual)[0] <= 1:
                return "gradient"
    return ""


def _is_the_usual_objective(
    case: Case, k: int, path: Path, places: list[int], limits: Tolerances
) -> bool:
    of_cost = np.flatnonzero(~path.is_gradient)
    is_chosen = np.isin(of_cost, places)
    points, y = path.points[of_cost[is_chosen]], case.target(k)
    usual = np.array([cost_and_gradient.cost(case.design, y, x, case.Lambda) for x in points])
    return bool(
        (limits.cost_excess(case.design, y, points, usual, path.costs[is_chosen]) <= 1).all()
    )
