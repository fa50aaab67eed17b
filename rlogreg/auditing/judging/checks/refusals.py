"""Judge an input that rlogreg refuses on purpose, where the original fails or gives nonsense."""

from __future__ import annotations

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.tolerances import Tolerances, excess
from rlogreg.auditing.judging.verdicts import DIFFERENT, IDENTICAL
from rlogreg.auditing.sides.observation import Observation, Path

# Nonsense fits run far and magnify rounding, but a mended input shows in the first calls.
_FIRST_CALLS = 3
_BARELY = 1e-9


def judge_refusal(
    case: Case,
    ours: Observation,
    theirs: Observation,
    original: Observation | None,
    limits: Tolerances,
    *,
    must_refuse: bool,
) -> Finding:
    """`original` is None where another answer than its own would tell nothing."""
    if must_refuse and not ours.refusal:
        return _different("the port does not refuse an input that it should")
    if _is_new_answer(theirs, original, limits) and not (
        answers(ours) and _end_alike(ours, theirs, limits)
    ):
        what = "refuses" if ours.error else "fits otherwise"
        return _different(f"the script gives an answer of its own to an input that the port {what}")
    has_moved = answers(ours) and ours.values["theta"].any()
    if has_moved and not answers(theirs) and not np.isfinite(case.X).all():
        return _different("the port fits data with missing values, on which the script fails")
    return Finding(IDENTICAL)


def answers(side: Observation) -> bool:
    theta = side.values.get("theta")
    return theta is not None and theta.size > 0 and bool(np.isfinite(theta).all())


def begin_alike(one: Observation, other: Observation, limits: Tolerances) -> bool:
    """By their optimisers' first calls or, if those were not watched, by their results."""
    if not (answers(one) and answers(other)):
        return False
    if len(one.paths) == len(other.paths) > 0:
        return all(map(_have_first_calls_alike, one.paths, other.paths))
    return _end_alike(one, other, limits)


def _is_new_answer(theirs: Observation, original: Observation | None, limits: Tolerances) -> bool:
    if original is None or not answers(theirs):
        return False
    is_alike = answers(original) and _end_alike(theirs, original, limits)
    return not (is_alike or begin_alike(theirs, original, limits))


def _end_alike(one: Observation, other: Observation, limits: Tolerances) -> bool:
    a, b = one.values["theta"], other.values["theta"]
    allowed = limits.theta * np.abs(b).max(axis=1, keepdims=True)
    return a.shape == b.shape and bool((excess(a, b, allowed) <= 1).all())


def _have_first_calls_alike(one: Path, other: Path) -> bool:
    a, b = (
        np.concatenate([call.result for call in path.calls()[:_FIRST_CALLS]])
        for path in (one, other)
    )
    allowed = _BARELY * np.abs(b[np.isfinite(b)]).max(initial=0.0)
    return a.shape == b.shape and bool((excess(a, b, allowed) <= 1).all())


def _different(cause: str) -> Finding:
    return Finding(DIFFERENT, note=cause, cause=cause)
