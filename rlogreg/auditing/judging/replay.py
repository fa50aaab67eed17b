"""Decide whether rounding is all that separates two fits.

It is, if our cost and gradient agree with R's at every point that R visited, our optimiser
takes R's very path when it is fed R's values and rounds as that R's does, and those same parts,
with their own roundings, made our own fit.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases import calls
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.sides import optim_failures
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import Call, Observation, Path
from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.parity import doubles
from rlogreg.parity.doubles import are_same

_CELLS_AT_ONCE = 2_000_000
_ENDING = ("theta", "value", "counts", "code")
NOT_ITS_OWN = "the port's fit is not what its own cost, gradient and optimiser give"
UNKNOWN_ROUNDING = "this R's optim rounds in an unknown way, so its path cannot be replayed"
"""The one objection that shows no fault. It is made only where there is no other."""


class _LeftPath(Exception):
    """Our optimiser asked for something that R's did not."""


def objection(
    python: PythonSide, case: Case, ours: Observation, theirs: Observation, limits: Tolerances
) -> str:
    """Why rounding does not explain the difference; empty if it does."""
    fits = len(ours.values["theta"])
    if theirs.values["theta"].shape != ours.values["theta"].shape or fits != case.fit_count:
        return "the two sides have other numbers of fits or of coefficients"
    if len(theirs.paths) != fits:
        return (
            "the script's optimiser could not be watched, so rounding cannot be told from a fault"
        )
    shared = [q for q in _ENDING if q in ours.values and q in theirs.values]
    apart = [
        k
        for k in range(fits)
        if not all(are_same(ours.values[q][k], theirs.values[q][k]) for q in shared)
    ]
    for k in apart:
        if reason := objection_to_result(case, k, theirs):
            return reason
        # The quicker half first, because for another optimiser than R's it settles the matter.
        if not _ends_as(python.trace(case, k), ours, k):
            return NOT_ITS_OWN
        if reason := _objection_to_path(python, case, k, theirs, limits):
            return f"fit {k + 1}: {reason}"
    return _doubt(case, theirs, apart)


def objection_to_failure(
    python: PythonSide, case: Case, ours: Observation, theirs: Observation, limits: Tolerances
) -> str:
    """The same, where an optimiser gave up and the other side's did not, or not at that place."""
    made, fits = len(theirs.paths), case.fit_count
    if made > fits or (made < fits and not theirs.optim_failure):
        return f"the script made {made} optim calls that could be watched, for {fits} fits"
    for k in range(made):
        reason = objection_to_result(case, k, theirs)
        if reason := reason or _objection_to_path(python, case, k, theirs, limits):
            return f"fit {k + 1}: {reason}"
    own = [python.trace(case, k) for k in range(fits)]
    if ours.optim_failure:
        is_own = any(path.failure == ours.optim_failure for path in own)
    else:
        is_own = all(_ends_as(path, ours, k) for k, path in enumerate(own))
    return _doubt(case, theirs, range(made)) if is_own else NOT_ITS_OWN


def as_cause(objection: str) -> str:
    """Without the numbers of the fit and the call, which differ from case to case."""
    if "is outside the tolerance" in objection:
        return "R's optimiser sees other costs or gradients than the port's"
    if "fed R's own values" in objection:
        return "the optimiser takes another path"
    return objection.split(": ", 1)[-1]


def objection_to_result(case: Case, k: int, theirs: Observation) -> str:
    path, theta = theirs.paths[k], theirs.values.get("theta")
    if len(path.par) != len(case.probe):
        return "the script's optimiser has another number of coefficients"
    if theta is not None and not (k < len(theta) and are_same(path.par, theta[k])):
        return "the script does not return its optimiser's result"
    return ""


def _objection_to_path(
    python: PythonSide, case: Case, k: int, theirs: Observation, limits: Tolerances
) -> str:
    path, arithmetic = theirs.paths[k], theirs.optim_arithmetic
    everywhere = np.arange(len(path.points))
    if found := first_disagreement(python, case, k, path, everywhere, limits):
        return "the {} at R's call {} is outside the tolerance".format(*found)
    return "" if arithmetic is None else _optimiser_objection(case, path, arithmetic)


def _doubt(case: Case, theirs: Observation, fits: Iterable[int]) -> str:
    """An optim with unknown roundings may still have taken our optimiser's path."""
    is_open = theirs.optim_arithmetic is None and any(
        _optimiser_objection(case, theirs.paths[k], REFERENCE) for k in fits
    )
    return UNKNOWN_ROUNDING if is_open else ""


def _ends_as(path: Path, side: Observation, k: int) -> bool:
    ending = zip(_ENDING, (path.par, path.value, path.counts, path.code), strict=True)
    return all(are_same(value, side.values[q][k]) for q, value in ending if q in side.values)


def first_disagreement(
    python: PythonSide, case: Case, k: int, path: Path, places: Any, limits: Tolerances
) -> tuple[str, int] | None:
    """The quantity and the number of the first of those calls of R's where the port is outside."""
    y, design = case.target(k), case.design
    size = max(1, _CELLS_AT_ONCE // len(y))
    for name, is_gradient, results in (
        ("cost", False, path.costs),
        ("gradient", True, path.gradients),
    ):
        of_kind = np.flatnonzero(path.is_gradient == is_gradient)
        chosen = np.flatnonzero(np.isin(of_kind, places))
        for start in range(0, len(chosen), size):
            batch = chosen[start : start + size]
            points, theirs = path.points[of_kind[batch]], results[batch]
            evaluate = python.gradient if is_gradient else python.cost
            ours = np.array([evaluate(case, y, point) for point in points])
            if is_gradient:
                over = limits.gradient_excess(design, case.Lambda, points, ours, theirs)
            else:
                over = limits.cost_excess(design, y, points, ours, theirs)
            if not (over <= 1).all():
                return name, int(of_kind[batch[(over <= 1).argmin()]]) + 1
    return None


def _optimiser_objection(case: Case, path: Path, arithmetic: Arithmetic) -> str:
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
            case.call,
            len(path.par),
            lambda x: recalled(False, x),
            lambda x: recalled(True, x),
            arithmetic,
        )
        ours = found.par, found.value, calls.counts_of(found), found.convergence
        ends_alike = all(map(are_same, ours, (path.par, path.value, path.counts, path.code)))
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
        if not are_same(a, b):
            j = int(doubles.same_bits(a, b).argmin())
            python, r = doubles.show_apart(a[j], b[j])
            element = f" in element {j + 1}" if len(a) > 1 else ""
            return f"the {what} differs{element} (Python {python}, R {r})"
    return ""
