"""Decide whether rounding is all that separates two fits.

It is, if our cost and gradient agree with R's at every point that R visited, our optimiser
takes R's very path when it is fed R's values, and those same parts made our own fit.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import tolerances
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import Call, Observation, Path
from rlogreg.errors import InputError
from rlogreg.faces.optim import optim
from rlogreg.parity import doubles

_CELLS_AT_ONCE = 2_000_000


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
    for k, path in enumerate(theirs.paths):
        if all(
            _same(ours.values[q][k], theirs.values[q][k])
            for q in ("theta", "value", "counts", "code")
        ):
            continue
        if reason := _objection_to_fit(python, case, k, path, ours, theirs):
            return f"fit {k + 1}: {reason}"
    return ""


def _objection_to_fit(
    python: PythonSide, case: Case, k: int, path: Path, ours: Observation, theirs: Observation
) -> str:
    if not _same(path.par, theirs.values["theta"][k]):
        return "the script does not return its optimiser's result"
    if reason := _arithmetic_objection(python, case, case.target(k), path):
        return reason
    if reason := _optimiser_objection(path, theirs.values["code"][k]):
        return reason
    own = python.trace(case, k)
    retraced = own.par, own.value, (len(own.costs), len(own.gradients))
    if not all(
        _same(a, ours.values[q][k])
        for a, q in zip(retraced, ("theta", "value", "counts"), strict=True)
    ):
        return "the port's fit is not what its own cost, gradient and optimiser give"
    return ""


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
        calls = np.flatnonzero(path.is_gradient == is_gradient)
        for start in range(0, len(calls), size):
            points, theirs = path.points[calls[start : start + size]], results[start : start + size]
            evaluate = python.gradient if is_gradient else python.cost
            ours = np.array([evaluate(case, y, point) for point in points])
            if is_gradient:
                over = gradient_excess(case, points, ours, theirs).max(axis=1)
            else:
                over = cost_excess(case, y, points, ours, theirs)
            if not (over <= 1).all():
                call = calls[start + int((over <= 1).argmin())] + 1
                return f"the {name} at R's call {call} is outside the tolerance"
    return ""


def _optimiser_objection(path: Path, code: float) -> str:
    calls, done = path.calls(), 0

    def recalled(is_gradient: bool, x: Floats) -> Floats:
        nonlocal done
        if done == len(calls):
            raise _LeftPath
        kind, point, result = calls[done]
        if kind != is_gradient or not np.array_equal(x, point):
            raise _LeftPath
        done += 1
        return result

    try:
        found = optim(
            np.zeros(len(path.par)),
            lambda x: recalled(False, x),
            lambda x: recalled(True, x),
            method="BFGS",
        )
    except (_LeftPath, InputError):
        return f"fed R's own values, our optimiser leaves R's path at call {done + 1}"
    if done < len(path.points):
        return (
            f"fed R's own values, our optimiser stops after {done} of R's {len(path.points)} calls"
        )
    if not (
        _same(found.par, path.par) and _same(found.value, path.value) and found.convergence == code
    ):
        return "fed R's own values, our optimiser ends elsewhere than R's"
    return ""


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
