"""Gather an audit's evidence from whichever two sides it is given, and make the report."""

from __future__ import annotations

import datetime
import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rlogreg.auditing import trials
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.public_data import PUBLIC_DATA
from rlogreg.auditing.cases.reach import Reach
from rlogreg.auditing.judging.criteria import Criteria, Waiver
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import LAYERS, PASSING
from rlogreg.auditing.reports import provenance, record, reproducers
from rlogreg.auditing.reports.counting import conclusion, parts, single_cases
from rlogreg.auditing.reports.counting.tally import Reason, Tally, as_causes
from rlogreg.auditing.reports.record import Findings, Record
from rlogreg.auditing.reports.report import Report
from rlogreg.auditing.reports.wording import summary
from rlogreg.auditing.saved_results import SavedResult, try_saved_result
from rlogreg.auditing.sides.interfaces import Code, PythonSide, RSide, Sides
from rlogreg.auditing.sides.observation import QUANTITIES
from rlogreg.auditing.user_data import UserData, try_user_data
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.parity.r_build import match

_SHRUNK_FAILURES = 3


class Plan(NamedTuple):
    """Which evidence to gather."""

    data: UserData | None
    examples: int
    seed: int
    public_data: bool
    command: str
    """That repeats the audit."""
    call: OptimCall = ORIGINAL
    criteria: Criteria = Criteria()
    config: Path | None = None
    """The file that the criteria came from."""
    arithmetic: Arithmetic = REFERENCE
    """For all that rlogreg itself does."""


def audit_sides(
    sides: Sides, plan: Plan, progress: Callable[[float], None] = lambda share: None
) -> Report:
    evidence = _Evidence(sides.python, plan, sides.r.takes_call and plan.call != ORIGINAL)
    evidence.sources.of(sides.r.code)  # as it was loaded
    if plan.data is not None:
        evidence.add_data(plan.data, try_user_data(sides, plan.data, plan.criteria))
    if plan.examples:
        evidence.add_generated(sides, progress)
    if plan.public_data:
        evidence.add_public_data(sides)
    evidence.add_script(sides.r)  # last, when every case has had its chance to reach a line
    return evidence.report()


def audit_saved_result(
    python: PythonSide,
    saved: SavedResult,
    data: UserData,
    command: str,
    criteria: Criteria,
    config: Path | None,
) -> Report:
    plan = Plan(data, 0, 0, False, command, data.case.call, criteria, config, data.arithmetic)
    evidence = _Evidence(python, plan, False)
    evidence.add_data(data, try_saved_result(python, data, saved, criteria))
    evidence.found["saved_result"] = provenance.fingerprint(saved.path)
    return evidence.report()


class _Evidence:
    def __init__(self, python: PythonSide, plan: Plan, is_imposed: bool) -> None:
        self._python, self._plan, self._is_imposed = python, plan, is_imposed
        self.sources = provenance.Sources()
        self._scripts: dict[str, str] = {}
        self._reasons: Counter[Reason] = Counter()
        self._waivers: Counter[Waiver] = Counter()
        self.found: Findings = {
            "script": None,
            "saved_result": None,
            "recording": None,
            "port": self.sources.of(python.code),
            "config": provenance.fingerprint(plan.config) if plan.config else None,
            "data": None,
            "r": None,
            "arithmetic": str(plan.arithmetic),
            "settings": provenance.settings(plan.call, None, is_imposed),
            "generated": None,
            "data_sets": [],
            "refusals": None,
            "refused_inputs": [],
            "failures": [],
            "unrun": [],
            "doubts": [],
            "notes": [],
        }

    def add_data(self, data: UserData, trial: Trial) -> None:
        file = provenance.fingerprint(data.table.path)
        raw, features = trial.case.raw, data.features
        self.found["data"] = {
            **file,
            "target": data.target,
            "features": features,
            "formula": raw.design.r_formula() if raw and raw.design else None,
            "scale": raw is not None and raw.scale,
            "positive": raw.positive_name if raw else None,
            "rows_dropped": len(data.table.frame) - len(data.case.X),
        }
        counted = self._add_data_set(file["name"], parts.needing_a_fit(trial), features)
        self._require_evidence(counted, file["name"])

    def add_public_data(self, sides: Sides) -> None:
        for name in PUBLIC_DATA:
            X, y = sides.r.public_data(name)
            for Lambda in (0, 1):
                case = Case.of_data(X, y, Lambda, self._plan.call)
                self._add_data_set(name, trials.try_case(sides, case, self._plan.criteria), None)

    def _add_data_set(self, name: str, trial: Trial, features: list[str] | None) -> Tally:
        data_sets, title = self.found["data_sets"], f"{name} at Lambda {trial.case.Lambda:g}"
        counted = Tally()
        counted.add(title, trial)
        plotted = not data_sets or trial.judgement.verdict not in PASSING
        example = single_cases.example(self._python, title, trial, features, plotted=plotted)
        data_sets.append(parts.data_part(counted, trial, example))
        self._take_over(counted)
        self._note_settings(trial)
        return counted

    def add_generated(self, sides: Sides, progress: Callable[[float], None]) -> None:
        plan, counted = self._plan, Tally(is_generated=True)
        reach, digest = Reach(), hashlib.sha256()
        for done, case in enumerate(sides.r.cases(plan.examples, plan.seed)):
            progress(done / plan.examples)
            trial = trials.try_case(sides, replace(case, call=plan.call), plan.criteria)
            counted.add(f"case {done + 1}", trial)
            self._note_settings(trial)
            reach.add(trial.case)
            digest.update(case.fingerprint())
        self.found["generated"] = parts.generated_part(
            self._python, counted, reach, plan.seed, digest.hexdigest()
        )
        self._take_over(counted)
        self._require_evidence(counted, "the generated cases")
        self._add_refused_inputs(sides)
        for quantity, failure in list(counted.failures.items())[:_SHRUNK_FAILURES]:
            smallest = trials.shrunk(sides, failure, quantity, plan.criteria)
            self._add_failure(quantity, smallest, sides)

    def _add_refused_inputs(self, sides: Sides) -> None:
        counted = Tally()
        for odd in trials.try_refused_inputs(sides, self._plan.call, self._plan.criteria):
            counted.add("a bad input", odd.trial)
            self.found["refused_inputs"].append(
                {
                    "input": odd.description,
                    "r": odd.in_r,
                    "port": odd.in_python,
                    "verdict": odd.trial.judgement.verdict,
                }
            )
        if counted.outcomes:
            self.found["refusals"] = counted.as_part("bad inputs")
        self._take_over(counted)
        for quantity, failure in counted.failures.items():  # shrinking would mend the input
            self._add_failure(quantity, failure, sides)

    def _add_failure(self, quantity: str, trial: Trial, sides: Sides) -> None:
        scripts = reproducers.write(
            trial,
            quantity,
            sides.r.code,
            sides.python.code,
            self._is_imposed,
            sides.python.arithmetic,
        )
        self._scripts.update(scripts)
        rows, columns = trial.case.X.shape
        self.found["failures"].append(
            {
                "quantity": quantity,
                "rows": rows,
                "feature_count": columns,
                "note": single_cases.note_on(trial.judgement.findings[quantity]),
                "scripts": list(scripts),
            }
        )

    def add_script(self, r: RSide) -> None:
        source, build = self.sources.of(r.code), r.build
        assert source is not None
        self.found["script"] = {**source, "is_bundled": r.takes_call}
        if r.origin:
            name, sha256, created = r.origin
            self.found["recording"] = {"name": name, "sha256": sha256, "created": created}
        fitting = match(build, self._plan.arithmetic)
        self.found["r"] = {
            "version": build.version,
            "platform": build.platform,
            "blas": build.blas,
            "long_double_bits": build.long_double_bits,
            "probes": build.probes,
            "is_reference": build.is_reference,
            "exp": build.exp,
            "has_other_log": build.has_other_log,
            "arithmetic": fitting.arithmetic and str(fitting.arithmetic),
            "kernels": fitting.kernels,
            "why_no_arithmetic": provenance.without_folders(fitting.why_none),
        }
        self._add_remarks(r.code)
        for lines in r.unrun():
            waiver = self._plan.criteria.waiver_of_lines(lines)
            if waiver and self._plan.examples:
                self._waivers[waiver] += 1
            self.found["unrun"].append(
                {
                    "file": lines.file,
                    "first_line": lines.first_line,
                    "last_line": lines.last_line,
                    "function": lines.function,
                    "text": provenance.as_written(lines.text),
                    "is_waived": waiver is not None,
                }
            )

    def _add_remarks(self, code: Code) -> None:
        self.found["notes"][:0] = code.notes
        self.found["doubts"] += map(provenance.without_folders, code.doubts)

    def _take_over(self, counted: Tally) -> None:
        self._reasons += counted.reasons
        self._waivers += counted.waivers
        self.found["notes"] += counted.notes

    def _require_evidence(self, counted: Tally, name: str) -> None:
        if counted.fits_due and not counted.fits_compared:
            self.found["doubts"].append(f"There is no fit to compare on {name}.")
        elif not counted.has_compared:
            self.found["doubts"].append(f"No function could be compared on {name}.")

    def _note_settings(self, trial: Trial) -> None:
        """A script may choose them by its input, so the first that differ are kept."""
        seen = trial.theirs.settings
        if seen and not self.found["settings"]["differ"]:
            self.found["settings"] = provenance.settings(self._plan.call, seen, self._is_imposed)

    def report(self) -> Report:
        found, criteria = self.found, self._plan.criteria
        found["port"] = self.sources.of(self._python.code)  # it may have imported more
        self._add_remarks(self._python.code)
        found["notes"] = list(dict.fromkeys(map(provenance.without_folders, found["notes"])))
        judged = record.parts_of(found)
        verdict, waived = (conclusion.verdict(found, with_waivers=w) for w in (False, True))
        causes = as_causes(self._reasons)
        by_quantity = ({q: e["counts"] for q, e in part["quantities"].items()} for part in judged)
        whole: Record = {
            "verdict": verdict,
            "accepted": any(
                conclusion.is_accepted(v, criteria.accepted) for v in (verdict, waived)
            ),
            "summary": "",
            "verdict_with_waivers": waived,
            "cause": causes[0] if causes and causes[0]["verdict"] == verdict else None,
            "causes": causes,
            "layers": conclusion.worst_of_each((part["layers"] for part in judged), LAYERS),
            "quantities": conclusion.worst_of_each(by_quantity, QUANTITIES),
            "format_version": record.FORMAT_VERSION,
            "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "r_source": "live" if found["r"] and not found["recording"] else "recorded",
            "replay_command": self._plan.command,
            "criteria": conclusion.as_stated(criteria, self._waivers),
            "environment": provenance.environment(),
            "baseline": None,
            **found,
        }
        whole["summary"] = summary.of(whole)
        return Report(record.as_json(whole), self._scripts)
