"""Decide whether rounding is all that separates two fits.

It is, if our cost and gradient agree with R's at every point that R visited, our optimiser
takes R's very path when it is fed R's values, and those same parts made our own fit.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases import calls
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import tolerances
from rlogreg.auditing.sides import optim_failures
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import Call, Observation, Path
from rlogreg.errors import InputError
from rlogreg.parity import doubles

_CELLS_AT_ONCE = 2_000_000
_NOT_ITS_OWN = "the port's fit is not what its own cost, gradient and optimiser give"


class _LeftPath(Exception):
    """Our optimiser asked for something that R's did not."""


def objection(python: PythonSide, case: Case, ours: Observation, theirs: Observation) -> str:
    """Why rounding does not explain the difference; empty if it does."""
    fits = len(ours.values["theta"])
    if len(theirs.paths) != fits or theirs.values["theta"].shape != ours.values["theta"].shape:
        return (
            f"the script made {len(theirs.paths)} optim calls that could be watched, for {fits} "
            "fits"
        )
    for k in range(fits):
        if all(
            _same(ours.values[q][k], theirs.values[q][k])
            for q in ("theta", "value", "counts", "code")
        ):
            continue
        if reason := _objection_to_r(python, case, k, theirs):
            return f"fit {k + 1}: {reason}"
        if not _ends_as(python.trace(case, k), ours, k):
            return f"fit {k + 1}: {_NOT_ITS_OWN}"
    return ""


def objection_to_failure(
    python: PythonSide, case: Case, ours: Observation, theirs: Observation
) -> str:
    """The same, where an optimiser gave up and the other side's did not, or not at that place."""
    made, fits = len(theirs.paths), case.fit_count
    if made > fits or (made < fits and not theirs.optim_failure):
        return f"the script made {made} optim calls that could be watched, for {fits} fits"
    for k in range(made):
        if reason := _objection_to_r(python, case, k, theirs):
            return f"fit {k + 1}: {reason}"
    own = [python.trace(case, k) for k in range(fits)]
    if ours.optim_failure:
        is_own = any(path.failure == ours.optim_failure for path in own)
    else:
        is_own = all(_ends_as(path, ours, k) for k, path in enumerate(own))
    return "" if is_own else _NOT_ITS_OWN


def _objection_to_r(python: PythonSide, case: Case, k: int, theirs: Observation) -> str:
    path, theta = theirs.paths[k], theirs.values.get("theta")
    if theta is not None and not (k < len(theta) and _same(path.par, theta[k])):
        return "the script does not return its optimiser's result"
    if len(path.par) != len(case.probe):
        return "the script's optimiser has another number of coefficients"
    return _arithmetic_objection(python, case, case.target(k), path) or _optimiser_objection(
        case, path
    )


def _ends_as(path: Path, side: Observation, k: int) -> bool:
    ending = {"theta": path.par, "value": path.value, "counts": path.counts, "code": path.code}
    return all(_same(value, side.values[q][k]) for q, value in ending.items())


def _same(a: Any, b: Any) -> bool:
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    return a.shape == b.shape and bool(doubles.same_bits(a, b).all())


def cost_excess(case: Case, y: Floats, points: Floats, ours: Floats, theirs: Floats) -> Floats:
    """Each error over its tolerance."""
    errors = doubles.measure(ours, theirs).absolute
    excess = errors / tolerances.for_costs(case.design, y, points, theirs)
    return np.where(np.isinf(errors) & tolerances.is_on_wall(case.design, points), 1.0, excess)


def gradient_excess(case: Case, points: Floats, ours: Floats, theirs: Floats) -> Floats:
    return excess(ours, theirs, tolerances.for_gradients(case.design, points, case.Lambda))


def excess(ours: Floats, theirs: Floats, allowed: Any) -> Floats:
    errors = doubles.measure(ours, theirs).absolute
    with np.errstate(all="ignore"):
        return np.where(
            errors == 0, 0.0, np.nan_to_num(errors / allowed, nan=np.inf, posinf=np.inf)
        )


def _arithmetic_objection(python: PythonSide, case: Case, y: Floats, path: Path) -> str:
    size = max(1, _CELLS_AT_ONCE // len(y))
    for name, is_gradient, results in (
        ("cost", False, path.costs),
        ("gradient", True, path.gradients),
    ):
        places = np.flatnonzero(path.is_gradient == is_gradient)
        for start in range(0, len(places), size):
            points, theirs = (
                path.points[places[start : start + size]],
                results[start : start + size],
            )
            evaluate = python.gradient if is_gradient else python.cost
            ours = np.array([evaluate(case, y, point) for point in points])
            if is_gradient:
                over = gradient_excess(case, points, ours, theirs).max(axis=1)
            else:
                over = cost_excess(case, y, points, ours, theirs)
            if not (over <= 1).all():
                call = places[start + int((over <= 1).argmin())] + 1
                return f"the {name} at R's call {call} is outside the tolerance"
    return ""


def _optimiser_objection(case: Case, path: Path) -> str:
    r_calls, done = path.calls(), 0

    def recalled(is_gradient: bool, x: Floats) -> Floats:
        nonlocal done
        if done == len(r_calls):
            raise _LeftPath
        kind, point, result = r_calls[done]
        if kind != is_gradient or not np.array_equal(x, point, equal_nan=True):
            raise _LeftPath
        done += 1
        return result

    try:
        found = calls.minimise(
            case.call, len(path.par), lambda x: recalled(False, x), lambda x: recalled(True, x)
        )
        ours = found.par, found.value, calls.counts_of(found), found.convergence
        ends_alike = all(map(_same, ours, (path.par, path.value, path.counts, path.code)))
    except _LeftPath:
        return f"fed R's own values, our optimiser leaves R's path at call {done + 1}"
    except InputError as error:
        ends_alike = bool(path.failure) and optim_failures.of_port(error) == path.failure
    if done < len(r_calls):
        return f"fed R's own values, our optimiser stops after {done} of R's {len(r_calls)} calls"
    return "" if ends_alike else "fed R's own values, our optimiser ends elsewhere than R's"


def first_parting(ours: Path, theirs: Path) -> str:
    """The first optimiser call at which the two paths are not the same bits."""
    our_calls, r_calls = ours.calls(), theirs.calls()
    for number, pair in enumerate(zip(our_calls, r_calls, strict=False), 1):
        if difference := _difference(*pair):
            return f"call {number}: {difference}"
    made, r_made = len(our_calls), len(r_calls)
    if made == r_made:
        return "no call: the paths are the same, and the difference arises outside the optimiser"
    return f"call {min(made, r_made) + 1}: Python makes {made} calls, R {r_made}"


def _difference(ours: Call, theirs: Call) -> str:
    name, r_name = ("gradient" if call.is_gradient else "cost" for call in (ours, theirs))
    if name != r_name:
        return f"Python asks for the {name}, R for the {r_name}"
    for what, a, b in (
        (f"point of the {name}", ours.point, theirs.point),
        (name, ours.result, theirs.result),
    ):
        if a.shape != b.shape:
            return f"the {what} has another length"
        if not _same(a, b):
            j = int(doubles.same_bits(a, b).argmin())
            python, r = doubles.show_apart(a[j], b[j])
            element = f" in element {j + 1}" if len(a) > 1 else ""
            return f"the {what} differs{element} (Python {python}, R {r})"
    return ""
