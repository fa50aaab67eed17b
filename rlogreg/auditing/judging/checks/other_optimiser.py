"""Judge a port's fit that R's optimiser did not make, by the objective that it minimises."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import objective, replay, tolerances
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.judging.verdicts import DIFFERENT, INCONCLUSIVE, SAME_OBJECTIVE
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import Observation, Path
from rlogreg.numerics import cost_and_gradient

_POINTS_OF_A_KIND = 4


class Outcome(NamedTuple):
    findings: dict[str, Finding]
    """For theta, and for the cost or the gradient if it differs on R's path."""
    is_too_hard: bool = False
    above_minimum: tuple[tuple[float, float], ...] = ()


def judge(
    python: PythonSide, case: Case, ours: Observation, theirs: Observation, limits: Tolerances
) -> Outcome:
    """The minimum is that of the original's objective, so R must be seen to minimise that."""
    for k, path in enumerate(theirs.paths[: case.fit_count]):
        if reason := replay.objection_to_result(case, k, theirs):
            return _ending(DIFFERENT, reason)
        places = _sample(case, path)
        is_usual = _is_the_usual_objective(case, k, path, places, limits)
        if found := replay.first_disagreement(python, case, k, path, places, limits):
            if not is_usual:
                return _ending(DIFFERENT, "R's optimiser sees other costs than the port's")
            cause = f"the {found[0]} at the same theta is another"
            finding = Finding(DIFFERENT, note=f"{cause}: R's call {found[1]}", cause=cause)
            return Outcome({found[0]: finding, "theta": finding})
        if not is_usual:
            return _ending(
                INCONCLUSIVE, "the script's objective is not the one whose minimum rlogreg can find"
            )
    standing = objective.stand(case, ours.values["theta"], theirs.values.get("theta"), limits)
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
