"""Run both sides on generated cases, on a user's file, or on public data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.departures import odd_cases
from rlogreg.auditing.cases.shrinking import shrink
from rlogreg.auditing.judging.findings import Finding, judge
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import DIFFERENT, IDENTICAL
from rlogreg.auditing.reports.provenance import without_folders
from rlogreg.auditing.reports.record import RefusedInput
from rlogreg.auditing.sides.interfaces import PythonSide, Sides
from rlogreg.auditing.sides.observation import Observation
from rlogreg.errors import InputError, RlogregError
from rlogreg.files.models import model_files
from rlogreg.files.tables import columns
from rlogreg.files.tables.opening import Table
from rlogreg.model import labels
from rlogreg.model.optim_call import OptimCall
from rlogreg.parity import compare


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


class UserData(NamedTuple):
    table: Table
    features: list[str]
    target: str
    case: Case


def choose_user_data(
    table: Table,
    target: str,
    features: Sequence[str],
    drop: Sequence[str],
    Lambda: float,
    call: OptimCall,
) -> UserData:
    X, y = columns.split_table(table, target, features, drop)
    if X.shape[1] == 0:
        raise InputError(f"{table.path} has no features, and R cannot fit without one")
    case = Case.of_data(X, y.array if y.dtype == "category" else y.to_numpy(), Lambda, call)
    return UserData(table, list(X.columns), str(y.name), case)


def _fit_user_data(python: PythonSide, data: UserData) -> Observation:
    ours = python.observe(data.case)
    if ours.refusal and not ours.optim_failure:
        raise InputError(ours.error)
    return ours


def try_user_data(sides: Sides, data: UserData) -> Trial:
    """R fits what R read, so that a fault of our reader shows too."""
    r, ours = sides.r, _fit_user_data(sides.python, data)
    X, y = r.read(data.table, data.features, data.target)
    reading = _compare_readings(data.case, X, y)
    theirs = r.observe(replace(data.case, X=X, y=y), data.case.fit_count)
    if theirs.error and not theirs.optim_failure and reading.verdict == IDENTICAL:
        raise RlogregError(
            f"R failed while running {r.script.name} on {data.table.path}: {theirs.error}"
        )
    fits = judge(sides.python, data.case, ours, theirs)
    return Trial(
        data.case, ours, theirs, replace(fits, findings={"data": reading, **fits.findings})
    )


def _compare_readings(case: Case, X: Any, y: Any) -> Finding:
    """Names the place of a difference but not the values, which are the user's."""
    if X.shape != case.X.shape:
        return Finding(DIFFERENT, note=f"Python reads {len(case.X)} rows, R {len(X)}")
    numbers = compare(case.X, X)
    if not numbers:
        worst = numbers.worst["ulps"]
        row, feature = (position + 1 for position in worst.index)
        return Finding(
            DIFFERENT, note=f"row {row}, feature {feature} is {worst.error:g} last places off"
        )
    if not compare(np.asarray(case.y), np.asarray(y)):
        return Finding(DIFFERENT, note="the two sides read different labels")
    return Finding(IDENTICAL)


def try_saved_result(python: PythonSide, data: UserData, path: Path) -> Trial:
    if path.suffix.lower() == ".json":
        raise InputError(
            f"--against takes a result that R saved, as .rds or .RData, not {path.name}"
        )
    model = model_files.load(path)
    values: dict[str, Any] = {"classes": labels.spell(model.classes), "theta": model.theta}
    if model.training is not None and len(model.training.winners):
        is_kept = [name != "Final" for name in values["classes"]]
        values.update(
            probabilities=model.training.probabilities[is_kept].T,
            Final=model.training.winners + 1.0,
        )
    ours, theirs = _fit_user_data(python, data), Observation(values)
    return Trial(data.case, ours, theirs, judge(python, data.case, ours, theirs))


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
