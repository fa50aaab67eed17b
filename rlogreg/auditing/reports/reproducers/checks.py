"""What each script of a reproducer must check, so that it fails until its side is mended."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import tolerances
from rlogreg.auditing.judging.checks.names import MISNAMED
from rlogreg.auditing.judging.checks.refusals import answers
from rlogreg.auditing.judging.criteria import DEFAULT_CRITERIA
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.sides.observation import Observation
from rlogreg.model import labels
from rlogreg.numerics import cost_and_gradient
from rlogreg.parity import doubles

DIRECT = ("cost", "gradient")
TEXTS = ("classes", "names", "J line")
_LIMITS = DEFAULT_CRITERIA.tolerances
_SHARE_OF_ARITHMETIC = 1e-10


class Check(NamedTuple):
    kind: str
    """What the side must do:

    "equal": give `expected`, to within `allowed`;
    "fail": give no answer, as the other side gives none;
    "fail otherwise": not end with the error in `expected`, which is not the other side's;
    "as the original": give no answer, or else the one that the original gives;
    "minimum": reach the costs in `expected`, to within `allowed`.
    """
    subject: str
    """The quantity that is looked at."""
    expected: Any = ()
    allowed: Any = 0.0
    points: tuple[tuple[int, Floats], ...] = ()
    """For the cost or the gradient: each is a fit, whose y it takes, and a Theta."""


def for_r(trial: Trial, quantity: str) -> Check:
    if quantity == "refusals" and answers(trial.theirs) and not answers(trial.ours):
        return Check("as the original", "theta")
    subject = "theta" if _is_beyond_the_probe(trial, quantity) else _subject(quantity)
    return _against(trial, subject, trial.theirs, trial.ours)


def for_python(trial: Trial, quantity: str, *, is_rlogreg: bool) -> Check:
    case, ours, gaps = trial.case, trial.ours, trial.judgement.above_minimum
    if quantity == "refusals" and not ours.refusal and (is_rlogreg or not answers(trial.theirs)):
        return Check("fail", "theta")
    if _is_beyond_the_probe(trial, quantity):
        return _along_the_fits(trial, quantity)
    if quantity == "names" and trial.judgement.findings[quantity].cause == MISNAMED.cause:
        quantity = "classes"
    if quantity == "names" and ours.names.is_by_column:
        return _against(trial, "theta", ours, trial.theirs)
    subject = _subject(quantity)
    if subject == "theta" and gaps and np.isfinite(above := np.array(gaps)[:, 0]).all():
        reached = [_stable_cost(case, k, theta) for k, theta in enumerate(ours.values["theta"])]
        return Check("minimum", subject, reached - above, _LIMITS.minimum)
    return _against(trial, subject, ours, trial.theirs)


def classes_of(case: Case) -> list[str]:
    """As R spells them."""
    if not case.is_one_vs_all:
        return []
    return labels.spell_as_dimnames(labels.encode(case.y, allow_missing=True)[0])


def _subject(quantity: str) -> str:
    return "theta" if quantity in ("data", "refusals") else quantity


def _against(trial: Trial, subject: str, own: Observation, other: Observation) -> Check:
    points = ((0, trial.case.probe),) if subject in DIRECT else ()
    found, expected = (_value(trial.case, side, subject) for side in (own, other))
    if expected is None and other.error:
        if found is None:
            return Check("fail otherwise", subject, own.error, points=points)
        return Check("fail", subject, points=points)
    expected = [] if expected is None else expected
    if subject in TEXTS:
        return Check("equal", subject, expected)
    return Check("equal", subject, expected, _allowed(trial, subject, found, expected), points)


def _value(case: Case, side: Observation, subject: str) -> Any:
    if subject == "names":
        return _names(case, side) if "theta" in side.values else None
    if subject not in side.values:
        return None
    value, classes = side.values[subject], side.values.get("classes", ())
    if subject == "classes":
        return list(side.own_classes or value)
    if subject == "probabilities" and np.shape(value)[1:] == (len(classes),):
        return np.asarray(value)[:, [name != "Final" for name in classes]]  # R overwrites it
    return value


def _names(case: Case, side: Observation) -> list[str]:
    """Those that stand where they should not, as both scripts list them."""
    names, classes = side.names, side.values.get("classes", ())
    columns = [
        column
        for column, name in zip(names.columns or (), _with_a_column(side), strict=False)
        if column != name and name not in ("", "Final")
    ]
    features = ("(Intercept)", *(case.features or ()))
    misplaced = [
        name
        for j, name in enumerate(names.coefficients or ())
        if name and name in features and features[j : j + 1] != (name,)
    ]
    return [
        *(f"column {name}" for name in columns if len(classes)),
        *(f"row {name}" for name in names.rows or ()),
        *(f"coefficient {name}" for name in misplaced),
    ]


def _with_a_column(side: Observation) -> list[str]:
    classes = list(side.values.get("classes", ()))
    is_complete = len(side.names.columns or ()) == len(classes)
    return [name for name in classes if is_complete or name != "Final"]


def _allowed(trial: Trial, subject: str, found: Any, expected: Any) -> Any:
    """Room for rounding, but at most half of the difference that was seen."""
    expected, finding = np.asarray(expected, float), trial.judgement.findings.get(subject)
    is_comparable = np.shape(found) == expected.shape
    errors = doubles.measure(np.asarray(found), expected).absolute if is_comparable else np.inf
    allowed: Any = _LIMITS.fitted if subject in ("theta", "value", "probabilities") else 0.0
    if subject == "theta" and expected.shape[1:] == trial.case.probe.shape:
        allowed = _LIMITS.for_theta(trial.case.design, expected)
    elif subject in DIRECT:
        allowed = _room_for_arithmetic(expected)
        if finding and finding.excess and np.isfinite(finding.excess):
            allowed = np.max(errors) / finding.excess
    with np.errstate(all="ignore"):
        allowed = np.where(np.isfinite(allowed), allowed, 0.0)
        worst = np.max(errors / allowed, initial=0.0, where=allowed > 0)
    return allowed * min(worst / 2, 1.0) if worst else allowed


def _room_for_arithmetic(values: Any) -> float:
    return _SHARE_OF_ARITHMETIC * float(np.abs(values[np.isfinite(values)]).max(initial=1.0))


def _is_beyond_the_probe(trial: Trial, quantity: str) -> bool:
    """Whether a cost or a gradient was right at the probe, and wrong on the way of a fit."""
    findings = trial.judgement.findings
    is_on_path = quantity in findings and findings[quantity].excess is None
    have_fits = answers(trial.ours) and bool(trial.theirs.paths)
    return quantity in DIRECT and have_fits and is_on_path


def _along_the_fits(trial: Trial, quantity: str) -> Check:
    """The audit has seen that R's formula holds there, so rlogreg can supply R's values."""
    case, points, expected = trial.case, [], []
    usual = getattr(cost_and_gradient, quantity)
    for k, (path, theta) in enumerate(
        zip(trial.theirs.paths, trial.ours.values["theta"], strict=False)
    ):
        visited = path.points[path.is_gradient == (quantity == "gradient")]
        candidates = np.vstack([visited, theta])
        for point in candidates[~tolerances.is_saturated(case.design, candidates)]:
            points.append((k, point))
            expected.append(np.atleast_1d(usual(case.design, case.target(k), point, case.Lambda)))
    values = np.array(expected)
    allowed = [[_room_for_arithmetic(row)] * len(row) for row in values]
    return Check("equal", quantity, values, allowed, tuple(points))


def _stable_cost(case: Case, k: int, theta: Floats) -> float:
    z, y = case.design @ theta, case.target(k)
    losses = y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)
    return float(losses.mean() + case.Lambda / (2 * len(y)) * (theta[1:] @ theta[1:]))
