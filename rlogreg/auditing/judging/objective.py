"""How far each side's fit is from the minimum of R's objective.

Every cost here is rlogreg's stable one, so that a port has no say in its own standing.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.numerics.cost_and_gradient import gradient
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import survey
from rlogreg.numerics.optimisers.result import Result, Status
from rlogreg.numerics.optimum import converged
from rlogreg.numerics.optimum.surface import Surface

WITHOUT_MINIMUM = 10
"""So many tolerances are allowed where the cost only approaches its lowest value. There the gap
falls no faster than the gradient does, whereas near a minimum it falls as its square."""

# Within these, SciPy's BFGS and L-BFGS-B reach the minimum under their default stopping rules.
LARGEST_SCORE = 30.0  # R's formula for the cost is not finite beyond 36.7
LEAST_CURVATURE = 1e-4
WORST_CONDITION = 1e4

_SHARE_LEFT, _AS_GOOD_AS_FLAT = 0.5, 1e-2
_PASSES_PER_FIT = 8


class Standing(NamedTuple):
    ours: Floats
    """For each fit, the port's cost above the minimum or infimum. NaN if that is not proved."""
    theirs: Floats
    """R's, and NaN also where R has no fit."""
    is_at_minimum: bool
    """Whether all of the port's fits are."""
    is_too_hard: bool
    """Whether it is a generated case on which a sound optimiser may stop short."""


def stand(case: Case, ours: Floats, theirs: Floats | None, limits: Tolerances) -> Standing:
    X, workers = np.ascontiguousarray(case.X), Workers()
    surface = Surface(X, survey(X, workers).largest, case.Lambda, workers)
    optima = surface.for_each(
        lambda own, k: converged.minimise(own, case.target(k)), case.fit_count, _PASSES_PER_FIT
    )
    gaps = _gaps(surface, case, optima, ours)
    r_gaps = (
        np.full(len(optima), np.nan) if theirs is None else _gaps(surface, case, optima, theirs)
    )
    allowed = [_allowed(optimum, limits) for optimum in optima]
    is_too_hard = bool(case.kinds) and _is_too_hard(case, optima) and not _has_idled(case, ours)
    return Standing(gaps, r_gaps, bool((gaps <= allowed).all()), is_too_hard)


def _gaps(surface: Surface, case: Case, optima: list[Result], theta: Floats) -> Floats:
    """What has no cost, for its shape or for a coefficient that is not finite, is far above."""
    gaps = np.full(len(optima), np.inf)
    if theta.shape != (len(optima), surface.columns):
        return gaps
    for k in np.flatnonzero(np.isfinite(theta).all(axis=1)).tolist():
        with np.errstate(all="ignore"):
            cost = converged.stable_cost(surface, case.target(k), theta[k])
        if optima[k].status is Status.UNPROVEN:
            gaps[k] = np.nan
        elif np.isfinite(cost):
            gaps[k] = max(cost - optima[k].value, 0.0)
    return gaps


def _allowed(optimum: Result, limits: Tolerances) -> float:
    """A tiny penalty gives separable classes a minimum, but one that is as good as none."""
    has_minimum = optimum.status is Status.SATISFIED and optimum.value > limits.minimum
    return limits.minimum * (1 if has_minimum else WITHOUT_MINIMUM)


def _is_too_hard(case: Case, optima: list[Result]) -> bool:
    if any(optimum.status is not Status.SATISFIED for optimum in optima):
        return True
    # An optimiser's first step has a length of about 1, and can move a score by its row's length.
    with np.errstate(over="ignore"):
        if np.linalg.norm(case.design, axis=1).max() > LARGEST_SCORE:
            return True
    return any(_is_hard_to_reach(case, optimum.par) for optimum in optima)


def _has_idled(case: Case, theta: Floats) -> bool:
    """Features of a modest size let any optimiser lose most of its first gradient."""
    design = case.design
    with np.errstate(over="ignore"):
        if np.linalg.norm(design, axis=1).max() > LARGEST_SCORE:
            return False
    if theta.shape != (case.fit_count, design.shape[1]):
        return True
    for k, end in enumerate(theta):
        first, last = (
            np.abs(gradient(design, case.target(k), point, case.Lambda)).max()
            for point in (np.zeros(len(end)), end)
        )
        if not last <= max(first * _SHARE_LEFT, _AS_GOOD_AS_FLAT):
            return True
    return False


def _is_hard_to_reach(case: Case, theta: Floats) -> bool:
    """By the scores and the curvature at that minimum, in the features' own units."""
    design = case.design
    scores = design @ theta
    if not np.abs(scores).max() <= LARGEST_SCORE:
        return True
    weighted = design / (2 * np.cosh(scores / 2))[:, np.newaxis]  # by the root of h (1 - h)
    penalty = np.diag([0.0] + [case.Lambda] * case.X.shape[1])
    curvatures = np.linalg.eigvalsh((weighted.T @ weighted + penalty) / len(design))
    return bool(curvatures[0] < max(LEAST_CURVATURE, curvatures[-1] / WORST_CONDITION))
