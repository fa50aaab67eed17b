"""Run both sides on generated cases, on public data, and on inputs that the port refuses."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.departures import odd_cases, plain_case
from rlogreg.auditing.cases.shrinking import shrink
from rlogreg.auditing.judging.checks.refusals import answers, begin_alike, judge_refusal
from rlogreg.auditing.judging.criteria import DEFAULT_CRITERIA, Criteria
from rlogreg.auditing.judging.findings import Finding, Judgement
from rlogreg.auditing.judging.judge import judge, with_waivers
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import DIFFERENT, INCONCLUSIVE
from rlogreg.auditing.reports.provenance import without_folders
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.observation import Observation
from rlogreg.model.optim_call import OptimCall

_FITS = {"TrainLogisticReg": False, "OneVsAllFunction": True}  # whether each is one-vs-all
_MOST_ODD_FITS = 3
_NOT_RECORDED = Finding(
    INCONCLUSIVE,
    note="record again, with this --port",
    cause="R's replies are to the other one of the two fits",
)


class OddTrial(NamedTuple):
    description: str
    trial: Trial
    in_r: str
    in_python: str


def shared_functions(sides: Sides) -> set[str]:
    return set(sides.python.code.functions) & set(sides.r.code.functions)


def for_functions(shared: set[str], case: Case) -> Case:
    """The case, changed as little as lets those functions take it."""
    direct = {"cost": "CostFunction", "gradient": "GradFunction"}
    case = replace(case, direct_calls=tuple(q for q, name in direct.items() if name in shared))
    usable = {is_one_vs_all for name, is_one_vs_all in _FITS.items() if name in shared}
    if case.is_one_vs_all in usable or not usable:
        return replace(case, is_fitted=bool(usable))
    y = case.target(0) if case.is_one_vs_all else case.target(0).round()
    return replace(case, y=y, is_one_vs_all=not case.is_one_vs_all)


def try_case(sides: Sides, case: Case, criteria: Criteria = DEFAULT_CRITERIA) -> Trial:
    adapted = for_functions(shared_functions(sides), case)
    if sides.r.can_observe(adapted):
        return _tried(sides, adapted, criteria)
    # R's replies are to the other kind of fit.
    trial = _tried(
        sides, replace(case, direct_calls=adapted.direct_calls, is_fitted=False), criteria
    )
    findings = {**trial.judgement.findings, "theta": _NOT_RECORDED}
    return trial._replace(judgement=with_waivers(trial.judgement, findings, "", criteria))


def _tried(sides: Sides, case: Case, criteria: Criteria) -> Trial:
    return judge(sides.python, case, sides.python.observe(case), sides.r.observe(case), criteria)


def shrunk(sides: Sides, trial: Trial, quantity: str, criteria: Criteria) -> Trial:
    smallest, cause = trial, trial.judgement.findings[quantity].cause

    def still_fails(case: Case) -> bool:
        nonlocal smallest
        if not sides.r.can_observe(case):
            return False
        attempt = try_case(sides, case, criteria)
        found = attempt.judgement.findings.get(quantity)
        if fails := found is not None and (found.verdict, found.cause) == (DIFFERENT, cause):
            smallest = attempt
        return fails

    shrink(trial.case, still_fails)
    return smallest


def try_refused_inputs(sides: Sides, call: OptimCall, criteria: Criteria) -> list[OddTrial]:
    found, limits = [], criteria.tolerances
    for name in sorted(shared_functions(sides) & set(_FITS), reverse=True):
        plain = plain_case(call, is_one_vs_all=_FITS[name])
        # A script that is unlike the original anyway is to blame in another layer.
        is_usual = begin_alike(sides.r.observe(plain), sides.r.observe_original(plain), limits)
        for description, case in odd_cases(plain):
            ours, theirs = sides.python.observe(case), sides.r.observe(case, _MOST_ODD_FITS)
            original = sides.r.observe_original(case, _MOST_ODD_FITS)
            # What a recycled y gives depends on such trifles as whether m counts X or y.
            is_telling = not answers(original) or (is_usual and len(case.y) == len(case.X))
            finding = judge_refusal(
                case,
                ours,
                theirs,
                original if is_telling else None,
                limits,
                must_refuse=sides.python.code.path is None,
            )
            description = f"{description}, in {name}"
            finding = replace(finding, note=finding.note and f"{description}: {finding.note}")
            judgement = with_waivers(Judgement({}), {"refusals": finding}, theirs.error, criteria)
            trial = Trial(case, ours, theirs, judgement)
            found.append(OddTrial(description, trial, _in_words(theirs), _in_words(ours)))
    return found


def _in_words(side: Observation) -> str:
    if side.error:
        return without_folders(f"{'refuses' if side.refusal else 'fails'}: {side.error}")
    return "gives a fit" if answers(side) else "gives no finite theta"
