"""How R's own fits ended, and how far they are from the minimum."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import DIFFERENT
from rlogreg.auditing.reports.record import Convergence
from rlogreg.errors import InputError
from rlogreg.model import distance, labels, training
from rlogreg.model.optim_call import OptimCall
from rlogreg.model.outcome import Stop
from rlogreg.numerics import cost_and_gradient
from rlogreg.parity.doubles import are_same

UNKNOWN = "not diagnosed"
_AT_CAP, _DEGENERATE = 1, 10  # optim's codes
_SAME_COST = 1e-6


def stops(trial: Trial) -> list[str]:
    """One for each row of R's theta."""
    return [_stop(trial, k) for k in range(len(trial.theirs.values.get("theta", ())))]


def _stop(trial: Trial, k: int) -> str:
    """In the order of the port's own diagnosis, so that the two name one ending alike."""
    if _is_the_ports_too(trial, k):
        return trial.ours.stops[k]
    theta, code = trial.theirs.values["theta"][k], _of_optim(trial, "code", k)
    found = _diagnosed(trial.case, k, theta) if _is_of_this_problem(trial, k) else UNKNOWN
    if found != Stop.ONE_CLASS and math.isnan(_of_optim(trial, "value", k) or 0.0):
        return str(Stop.COST_NOT_FINITE)
    if code == _AT_CAP and found not in (Stop.ONE_CLASS, Stop.SEPARABLE):
        return str(Stop.CAP)
    if code == _DEGENERATE and found in (Stop.SHORT, UNKNOWN):
        return str(Stop.DEGENERATE)
    return found


def _of_optim(trial: Trial, quantity: str, k: int) -> float | None:
    values = trial.theirs.values
    is_per_fit = len(values.get(quantity, ())) == len(values["theta"])
    return float(values[quantity][k]) if is_per_fit else None


def _is_the_ports_too(trial: Trial, k: int) -> bool:
    ours, theirs = trial.ours.values, trial.theirs.values
    return len(trial.ours.stops) == len(theirs["theta"]) and all(
        quantity in ours
        and len(theirs[quantity]) > k
        and are_same(ours[quantity][k], theirs[quantity][k])
        for quantity in ("theta", "value", "code")
        if quantity in theirs
    )


def _is_of_this_problem(trial: Trial, k: int) -> bool:
    """Whether R's fit k sought the minimum that we can find: that of this data and objective."""
    case, theta = trial.case, trial.theirs.values["theta"]
    if theta.shape != (case.fit_count, len(case.probe)) or not np.isfinite(theta).all():
        return False
    if _is_the_ports_too(trial, k):
        return True
    different = trial.judgement.having(DIFFERENT)
    if trial.theirs.is_saved:
        return "theta" not in different  # it may be the fit of other data, or at another Lambda
    value = _of_optim(trial, "value", k)
    if value is None or math.isnan(value):
        return not {"data", "cost", "gradient"} & set(different)
    cost = cost_at(case, k, theta[k])
    return math.isclose(value, cost, rel_tol=_SAME_COST, abs_tol=_SAME_COST**2)


def cost_at(case: Case, k: int, theta: Floats) -> float:
    """By the original's formula."""
    design, y, theta = map(np.ascontiguousarray, (case.design, case.target(k), theta))
    return float(cost_and_gradient.cost(design, y, theta, case.Lambda))


def _diagnosed(case: Case, k: int, theta: Floats) -> str:
    """A fit that starts at theta and may take no step is judged where it stands."""
    staying = OptimCall(control={"maxit": 0.0}, start=tuple(theta.tolist()))
    try:
        return str(training.train_one(case.X, case.target(k), case.Lambda, "r", staying)[1].stop)
    except InputError:
        return UNKNOWN


def convergence(trial: Trial) -> list[Convergence]:
    """How far R's own theta is from the minimum; empty if it is no theta for this problem."""
    case, theta = trial.case, trial.theirs.values.get("theta")
    if theta is None or not all(_is_of_this_problem(trial, k) for k in range(case.fit_count)):
        return []
    if case.is_one_vs_all:
        classes, codes = labels.spell_as_dimnames(labels.encode(case.y)[0]), case.codes
    else:
        positive = case.raw.positive_name if case.raw else None
        classes, codes = (
            ["the first class" if positive is None else positive],
            (case.y == 0).astype(np.int64),
        )
    far = distance.measure(case.X, codes, theta, case.Lambda, is_binary=not case.is_one_vs_all)
    return [
        {
            "class": name,
            "stop": stop,
            "cost_above_optimum": float(far.cost_above_optimum[k]),
            "labels_changed": int(far.labels_changed[k]),
            "minimum_exists": far.minimum_exists[k],
        }
        for k, (name, stop) in enumerate(zip(classes, stops(trial), strict=True))
    ]
