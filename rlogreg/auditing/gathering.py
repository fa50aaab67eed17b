"""Gather an audit's evidence from whichever two sides it is given, and make the report."""

from __future__ import annotations

import datetime
import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rlogreg.auditing import trials
from rlogreg.auditing.cases import seeded
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.public_data import PUBLIC_DATA
from rlogreg.auditing.judging import verdicts
from rlogreg.auditing.judging.criteria import Criteria
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.reports import provenance, record, reproducers, sentences
from rlogreg.auditing.reports.counting import parts
from rlogreg.auditing.reports.counting.tally import Tally
from rlogreg.auditing.reports.record import Findings, Record
from rlogreg.auditing.reports.report import Report
from rlogreg.auditing.saved_results import SavedResult, try_saved_result
from rlogreg.auditing.sides.interfaces import PythonSide, Sides
from rlogreg.auditing.sides.scripts import bundled_script
from rlogreg.auditing.user_data import UserData, try_user_data
from rlogreg.model.optim_call import ORIGINAL, OptimCall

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


def audit_sides(
    sides: Sides, plan: Plan, progress: Callable[[float], None] = lambda share: None
) -> Report:
    evidence = _Evidence(
        sides.python, plan.call, sides.r.takes_call and plan.call != ORIGINAL, plan.criteria
    )
    script, build = sides.r.script, sides.r.build
    is_bundled = script.samefile(bundled_script())
    evidence.found["script"] = {**provenance.fingerprint(script), "is_bundled": is_bundled}
    evidence.found["r"] = {
        "version": build.version,
        "platform": build.platform,
        "blas": build.blas,
        "long_double_bits": build.long_double_bits,
        "probes": build.probes,
        "is_reference": build.is_reference,
    }
    if plan.data is not None:
        evidence.add_data(plan.data, try_user_data(sides, plan.data, plan.criteria))
    if plan.examples:
        evidence.add_generated(sides, plan.examples, plan.seed, progress)
    if plan.public_data:
        evidence.add_public_data(sides)
    return evidence.report(plan.command)


def audit_saved_result(
    python: PythonSide,
    saved: SavedResult,
    data: UserData,
    command: str,
    criteria: Criteria,
    config: Path | None,
) -> Report:
    evidence = _Evidence(python, data.case.call, False, criteria)
    evidence.add_data(data, try_saved_result(python, data, saved, criteria))
    evidence.found["saved_result"] = provenance.fingerprint(saved.path)
    return evidence.report(command)


class _Evidence:
    def __init__(
        self, python: PythonSide, call: OptimCall, is_imposed: bool, criteria: Criteria
    ) -> None:
        self._criteria = criteria
        self._python, self._call, self._is_imposed = python, call, is_imposed
        self._scripts: dict[str, str] = {}
        self.found: Findings = {
            "script": None,
            "saved_result": None,
            "data": None,
            "r": None,
            "settings": provenance.settings(call, None, is_imposed),
            "generated": None,
            "data_sets": [],
            "refused_inputs": [],
            "failures": [],
        }

    def add_data(self, data: UserData, trial: Trial) -> None:
        file = provenance.fingerprint(data.table.path)
        raw, features = data.case.raw, data.features
        self.found["data"] = {
            **file,
            "target": data.target,
            "features": features,
            "formula": raw.design.r_formula() if raw and raw.design else None,
            "scale": raw is not None and raw.scale,
            "positive": raw.positive_name if raw else None,
            "rows_dropped": len(data.table.frame) - len(data.case.X),
        }
        self._add_data_set(file["name"], parts.needing_a_fit(trial), features)

    def add_public_data(self, sides: Sides) -> None:
        for name in PUBLIC_DATA:
            X, y = sides.r.public_data(name)
            for Lambda in (0, 1):
                case = Case.of_data(X, y, Lambda, self._call)
                self._add_data_set(name, trials.try_case(sides, case, self._criteria), None)

    def _add_data_set(self, name: str, trial: Trial, features: list[str] | None) -> None:
        data_sets, title = self.found["data_sets"], f"{name} at Lambda {trial.case.Lambda:g}"
        plotted = not data_sets or trial.judgement.verdict not in verdicts.PASSING
        data_sets.append(parts.data_part(self._python, title, trial, features, plotted=plotted))
        self._note_settings(trial)

    def _note_settings(self, trial: Trial) -> None:
        self.found["settings"] = provenance.settings(self._call, trial, self._is_imposed)

    def add_generated(
        self, sides: Sides, count: int, seed: int, progress: Callable[[float], None]
    ) -> None:
        counted, digest = Tally(), hashlib.sha256()
        for done, case in enumerate(seeded.generate(count, seed)):
            progress(done / count)
            trial = trials.try_case(sides, replace(case, call=self._call), self._criteria)
            counted.add(f"case {done + 1}", trial)
            labels = ascii((list(case.y), case.Lambda)).encode()
            digest.update(case.X.tobytes() + case.probe.tobytes() + labels)
        self.found["generated"] = parts.generated_part(
            self._python, counted, seed, digest.hexdigest()
        )
        self._note_settings(counted.featured.trial if counted.featured else trial)
        self.found["refused_inputs"] = [
            {"input": odd.description, "r": odd.in_r, "port": odd.in_python}
            for odd in trials.try_refused_inputs(sides, self._call, self._criteria)
        ]
        for quantity, failure in list(counted.failures.items())[:_SHRUNK_FAILURES]:
            self._add_failure(
                quantity, trials.shrunk(sides, failure, quantity, self._criteria), sides.r.script
            )

    def _add_failure(self, quantity: str, trial: Trial, script: Path) -> None:
        scripts = reproducers.write(trial, quantity, script, self._is_imposed)
        self._scripts.update(scripts)
        rows, columns = trial.case.X.shape
        self.found["failures"].append(
            {
                "quantity": quantity,
                "rows": rows,
                "feature_count": columns,
                "note": provenance.without_folders(trial.judgement.findings[quantity].note),
                "scripts": list(scripts),
            }
        )

    def report(self, command: str) -> Report:
        judged = record.parts_of(self.found)
        whole: Record = {
            "verdict": verdicts.worst(part["verdict"] for part in judged),
            "summary": "",
            "quantities": parts.by_quantity(judged),
            "format_version": record.FORMAT_VERSION,
            "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "r_source": "live" if self.found["r"] else "recorded",
            "replay_command": command,
            "criteria": provenance.criteria(),
            "environment": provenance.environment(),
            **self.found,
        }
        whole["summary"] = sentences.sentence(whole)
        return Report(record.as_json(whole), self._scripts)
