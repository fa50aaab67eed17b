"""Give a case its verdicts. The tests and the audit both judge by this."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import matching, replay
from rlogreg.auditing.judging.checks import names, other_optimiser
from rlogreg.auditing.judging.criteria import DEFAULT_CRITERIA, Criteria
from rlogreg.auditing.judging.findings import (
    CLASS_NAMED_FINAL,
    NEVER_LEAVES_START,
    NOT_A_MATRIX,
    Finding,
    Judgement,
)
from rlogreg.auditing.judging.pair import Pair
from rlogreg.auditing.judging.tolerances import excess
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import DIFFERENT, IDENTICAL, INCONCLUSIVE, PASSING, worst
from rlogreg.auditing.sides import optim_failures
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import QUANTITIES, Observation
from rlogreg.errors import FeaturesTooLargeError

_OF_THE_FIT = ("theta", "probabilities", "Final")
_LOST_BESIDE_TEN = 1e-15  # R's search gives up on a step that no longer changes 10
_BOTH_REFUSE = "both the script and the port end with an error"


def judge(
    python: PythonSide,
    case: Case,
    ours: Observation,
    theirs: Observation,
    criteria: Criteria = DEFAULT_CRITERIA,
) -> Trial:
    """The trial has both sides' results in the order of the case's classes."""
    findings, ours = {}, matching.with_classes_named(case, ours, theirs)
    if "classes" in ours.values and "classes" in theirs.values:
        findings["classes"] = names.judge_classes(ours.values["classes"], theirs.values["classes"])
    ours, theirs = matching.in_the_cases_order(case, ours, matching.with_a_path_per_fit(theirs))
    pair = Pair(python, case, ours, theirs, criteria.tolerances)
    with np.errstate(all="ignore"):
        judgement = _with_errors(pair, _compared(pair, findings))
    if ours.single_theta is not None and "theta" in theirs.values:
        judgement = _with_single_fit(judgement, case, ours.single_theta, criteria)
    found = dict(judgement.findings)
    if _strays(case, theirs, criteria) and "theta" not in judgement.having(DIFFERENT):
        cause = "the script's TrainLogisticReg and OneVsAllFunction disagree on the first class"
        found["theta"] = Finding(DIFFERENT, note=cause, cause=cause)
    for whose, side in (("script", theirs), ("port", ours)):
        cause = f"the {whose}'s fit alters the data"
        if side.altered_data and "theta" in judgement.having(DIFFERENT):
            found["data"] = Finding(DIFFERENT, note=f"{cause}: {side.altered_data}", cause=cause)
        elif side.altered_data:
            note = f"{cause.capitalize()}: {side.altered_data}."
            judgement = replace(judgement, notes=(*judgement.notes, note))
    return Trial(case, ours, theirs, with_waivers(judgement, found, theirs.error, criteria))


def with_waivers(
    judgement: Judgement, findings: dict[str, Finding], r_error: str, criteria: Criteria
) -> Judgement:
    """With these findings in their usual order, each under the waiver that covers it."""
    waived = {
        name: finding
        if finding.verdict in PASSING
        else replace(finding, waiver=criteria.waiver_of_finding(name, r_error))
        for name in QUANTITIES
        if (finding := findings.get(name))
    }
    return replace(judgement, findings=waived)


def _compared(pair: Pair, findings: dict[str, Finding]) -> Judgement:
    case, ours, theirs = pair.case, pair.ours, pair.theirs
    notes = [*theirs.notes, *ours.notes]
    for name in QUANTITIES:
        if name in ours.values and name in theirs.values and name not in findings:
            findings[name] = pair.finding(name)
    if "theta" in findings:
        findings["names"] = names.judge_names(case, ours, theirs)
        if names.are_misnamed(ours, theirs):
            findings["classes"] = findings["names"] = names.MISNAMED
        notes += names.remarks(case, ours, theirs)
    for name in _OF_THE_FIT:
        if name in theirs.values and name not in ours.values and not ours.error:
            cause = f"the port's result lacks {name}"
            findings[name] = Finding(DIFFERENT, note=cause, cause=cause)
        elif name in pair.own_objections[0] and findings.get(name) == Finding(IDENTICAL):
            notes.append(
                f"Both sides give the same, but each one's {pair.own_objections[0][name]}."
            )
    return _with_other_fit(Judgement(findings, notes=tuple(notes)), pair.other_fit)


def _with_other_fit(judgement: Judgement, other: other_optimiser.Outcome | None) -> Judgement:
    if other is None:
        return judgement
    findings = {**other.findings, **judgement.findings}
    findings.update({name: found for name, found in other.findings.items() if name != "theta"})
    if other.is_too_hard:
        cause = other.findings["theta"].cause
        findings = {name: found for name, found in findings.items() if found.cause != cause}
    return replace(
        judgement,
        findings=findings,
        is_too_hard=other.is_too_hard,
        above_minimum=other.above_minimum,
    )


def _with_single_fit(
    judgement: Judgement, case: Case, theta: Floats, criteria: Criteria
) -> Judgement:
    """A TrainLogisticReg that the whole fit does not vouch for must reach the minimum itself."""
    single = replace(case, y=case.target(0), is_one_vs_all=False)
    other = other_optimiser.by_standing(single, theta[np.newaxis], None, criteria.tolerances)
    found, known = other.findings["theta"], judgement.findings.get("theta", Finding(IDENTICAL))
    if other.is_too_hard:
        return replace(judgement, is_too_hard=True)
    if found.verdict == DIFFERENT:
        cause = "TrainLogisticReg and OneVsAllFunction disagree on the first class"
        found = replace(found, note=f"{cause}: {found.note}", cause=cause)
    if known.verdict == DIFFERENT or worst([known.verdict, found.verdict]) != found.verdict:
        return judgement
    return replace(judgement, findings={**judgement.findings, "theta": found})


def _strays(case: Case, theirs: Observation, criteria: Criteria) -> bool:
    """Whether R's single fit is none of the fits of its whole one."""
    single, theta = theirs.single_theta, theirs.values.get("theta")
    if single is None or theta is None:
        return False
    if not single.shape == theta.shape[1:] == case.probe.shape:
        return True
    allowed = criteria.tolerances.for_theta(case.design, theta)
    return not (excess(np.broadcast_to(single, theta.shape), theta, allowed) <= 1).all(axis=1).any()


def _with_errors(pair: Pair, judgement: Judgement) -> Judgement:
    case, ours, theirs = pair.case, pair.ours, pair.theirs
    is_teams = pair.python.code.path is not None
    if ours.refusal is FeaturesTooLargeError and _never_left_the_start(theirs):
        return replace(judgement, departure=NEVER_LEAVES_START)
    if ours.optim_failure and ours.optim_failure == theirs.optim_failure:
        return replace(judgement, shared_failure=ours.optim_failure)
    if not (ours.error or theirs.error):
        is_kept = matching.has_a_class_overwritten(theirs) > matching.has_a_class_overwritten(ours)
        return replace(judgement, departure=CLASS_NAMED_FINAL if is_kept else "")

    lost = [name for name in ("cost", "gradient") if _is_lost(name, pair)]
    takes_form = case.form == "matrix" or (case.form == "vector" and not case.is_one_vs_all)
    if theirs.error and not (lost or takes_form) and (is_teams or not ours.error):
        return replace(judgement, departure=NOT_A_MATRIX)
    if is_teams and ours.error and theirs.error and not lost:
        return replace(judgement, shared_failure=_BOTH_REFUSE)
    found = _unshared_error(pair)
    if is_teams and theirs.optim_failure and found.verdict == DIFFERENT and not lost:
        other = other_optimiser.judge(pair.python, case, ours, theirs, pair.limits)
        return _with_other_fit(judgement, other)
    findings = {**judgement.findings, lost[0] if lost else "theta": found}
    return replace(judgement, findings=findings)


def _is_lost(name: str, pair: Pair) -> bool:
    """Whether one side has it, and the other failed on the way to it."""
    sides = pair.ours, pair.theirs
    lacking = [side for side in sides if name not in side.values]
    return name in pair.case.direct_calls and len(lacking) == 1 and bool(lacking[0].error)


def _never_left_the_start(theirs: Observation) -> bool:
    if theirs.optim_failure:
        return theirs.optim_failure == optim_failures.AT_TRIAL
    if "value" not in theirs.values:  # unwatched: the last trial step is all that shows
        theta = theirs.values.get("theta")
        return theta is not None and bool((np.abs(theta).max(axis=1) < _LOST_BESIDE_TEN).any())
    return any(
        math.isnan(value) and gradient_calls == 1
        for value, (_, gradient_calls) in zip(
            theirs.values["value"], theirs.values["counts"], strict=True
        )
    )


def _unshared_error(pair: Pair) -> Finding:
    """It is never agreement, but rounding can lead one optimiser alone to where it must give up."""
    ours, theirs = pair.ours, pair.theirs
    notes = [f"R fails: {theirs.error}"] if theirs.error else []
    cause = "the script fails where the port gives an answer"
    if ours.error:
        what = "refuses" if ours.refusal else "fails"
        notes.append(f"the port {what}: {ours.error}")
        cause = (
            f"the port {what} where the script {'fails otherwise' if theirs.error else 'answers'}"
        )
    if not theirs.paths or any(side.error and not side.optim_failure for side in (ours, theirs)):
        return Finding(DIFFERENT, note="; ".join(notes), cause=cause)
    if objection := replay.objection_to_failure(pair.python, pair.case, ours, theirs, pair.limits):
        note = "; ".join([*notes, objection])
        if objection == replay.UNKNOWN_ROUNDING:
            return Finding(INCONCLUSIVE, note=note, cause=objection)
        return Finding(DIFFERENT, note=note, cause=cause)
    cause = "rounding has led the two optimisers apart"
    return Finding(INCONCLUSIVE, note="; ".join([*notes, cause]), cause=cause, is_explained=True)
