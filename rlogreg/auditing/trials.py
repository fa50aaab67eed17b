"""Run both sides on generated cases or on public data."""

from __future__ import annotations

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.departures import odd_cases
from rlogreg.auditing.cases.shrinking import shrink
from rlogreg.auditing.judging.findings import judge
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import DIFFERENT
from rlogreg.auditing.reports.provenance import without_folders
from rlogreg.auditing.reports.record import RefusedInput
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.model.optim_call import OptimCall


def try_case(sides: Sides, case: Case) -> Trial:
    ours, theirs = sides.python.observe(case), sides.r.observe(case)
    return Trial(case, ours, theirs, judge(sides.python, case, ours, theirs))


def shrunk(sides: Sides, trial: Trial, quantity: str) -> Trial:
    smallest = trial

    def still_fails(case: Case) -> bool:
        nonlocal smallest
        attempt = try_case(sides, case)
        if fails := quantity in attempt.judgement.having(DIFFERENT):
            smallest = attempt
        return fails

    shrink(trial.case, still_fails)
    return smallest


def try_refused_inputs(sides: Sides, call: OptimCall) -> list[RefusedInput]:
    rows: list[RefusedInput] = []
    for description, case in odd_cases(call):
        ours, theirs = sides.python.observe(case), sides.r.observe(case, fits=3)
        in_r = (
            f"fails: {theirs.error}"
            if theirs.error
            else "prints " + " ".join(theirs.values["J line"])
        )
        refusal = ours.error if ours.refusal else "NOT REFUSED"
        rows.append({"input": description, "r": without_folders(in_r), "port": refusal})
    return rows
