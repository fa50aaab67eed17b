"""Run both sides on a user's file, each from its own reading of it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.auditing.judging.checks.readings import LongDouble, judge_reading
from rlogreg.auditing.judging.criteria import DEFAULT_CRITERIA, Criteria
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.judge import judge, with_waivers
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import DIFFERENT, VERDICTS
from rlogreg.auditing.sides.interfaces import PythonSide, Sides
from rlogreg.auditing.sides.observation import Observation, Reading
from rlogreg.auditing.sides.team_port.failures import without_message
from rlogreg.auditing.trials import for_functions, shared_functions
from rlogreg.errors import InputError, RlogregError, option
from rlogreg.files.tables.analysis import Analysis
from rlogreg.files.tables.opening import Table
from rlogreg.model import labels
from rlogreg.model.optim_call import OptimCall
from rlogreg.numerics.arithmetic.builds import Arithmetic, named


class UserData(NamedTuple):
    table: Table
    target: str
    reading: Reading
    """As `rlogreg fit` prepares the file."""
    case: Case

    @property
    def arithmetic(self) -> Arithmetic:
        """In which the table was read and prepared."""
        return named(self.table.options.arithmetic)

    @property
    def features(self) -> list[str]:
        """For a report. A level that one row alone has would give that row's cell away."""
        X, names = self.reading.X, self.reading.names or ()
        design = self.case.raw.design if self.case.raw else None
        if design is None or not design.levels:
            return list(names)
        return [
            name
            if name in design.variables or np.count_nonzero(column != np.median(column)) > 1
            else "(a rare level)"
            for name, column in zip(names, X.T, strict=True)
        ]

    def for_one_class(self, positive: Any) -> UserData:
        codes = labels.against_the_rest(*labels.encode(self.reading.y), positive)[1]
        raw = self.case.raw or _raw_columns(self.reading.X, self.reading.y, scale=False)
        case = replace(
            self.case, y=1.0 - codes, is_one_vs_all=False, raw=raw._replace(positive=positive)
        )
        return self._replace(reading=self.reading._replace(is_positive=case.y), case=case)


def choose_user_data(table: Table, analysis: Analysis, Lambda: float, call: OptimCall) -> UserData:
    # Row names may repeat, so rows are known by position.
    by_position = table.by_position()
    arithmetic = named(table.options.arithmetic)
    unscaled = analysis._replace(scale=False).prepare(by_position, arithmetic)
    if unscaled.X.shape[1] == 0:
        raise InputError(f"{table.path} has no features, and R cannot fit without one")
    X, response, recipe = unscaled.scaled(arithmetic) if analysis.scale else unscaled
    y = response.array if response.dtype == "category" else response.to_numpy()
    case, kept = Case.of_data(X, y, Lambda, call), X.index.to_numpy()
    if recipe.design is not None:
        case = replace(case, raw=RawRows(by_position.frame, kept, recipe.design, analysis.scale))
    elif analysis.scale:
        case = replace(case, raw=_raw_columns(unscaled.X.to_numpy(), y, scale=True))
    return UserData(table, str(response.name), Reading(case.X, y, tuple(X.columns), kept), case)


def _raw_columns(X: Floats, y: Any, *, scale: bool) -> RawRows:
    """Under names that any formula can take."""
    frame = pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(X.shape[1])]).assign(y=y)
    return RawRows(frame, np.arange(len(X)), None, scale)


def fit_user_data(python: PythonSide, data: UserData) -> Observation:
    ours = python.observe(data.case)
    if ours.refusal and not ours.optim_failure and python.code.path is None:
        raise InputError(ours.error)
    return replace(ours, error=without_message(ours.error))


def try_user_data(sides: Sides, data: UserData, criteria: Criteria = DEFAULT_CRITERIA) -> Trial:
    """R fits what R read and prepared, so that a fault of our reader or formulas shows too."""
    data, notes = _for_shared_functions(sides, data)
    r, case, ours = sides.r, data.case, fit_user_data(sides.python, data)
    read = r.read(data.table, list(data.reading.names or ()), data.target, case.raw)
    reading = _judge_readings(sides, data, read)
    theirs = replace(r.observe_table(case), feature_names=read.r_names)
    if theirs.error and not theirs.optim_failure and reading.verdict != DIFFERENT:
        raise RlogregError(
            f"R failed while running {r.script.name} on {data.table.path}: {theirs.error}"
        )
    trial = judge(
        sides.python, case, ours, replace(theirs, notes=(*notes, *theirs.notes)), criteria
    )
    findings = {"data": reading, **trial.judgement.findings}
    if reading.verdict == DIFFERENT:
        findings["data"] = replace(reading, cause="the two sides make other data of the file")
    return trial._replace(judgement=with_waivers(trial.judgement, findings, theirs.error, criteria))


def _for_shared_functions(sides: Sides, data: UserData) -> tuple[UserData, tuple[str, ...]]:
    """Also a note, if that leaves out a part of what was asked for."""
    fits = shared_functions(sides) & {"TrainLogisticReg", "OneVsAllFunction"}
    notes: tuple[str, ...] = ()
    if fits == {"OneVsAllFunction"} and not data.case.is_one_vs_all:
        raise InputError(f"{option('positive')} needs a TrainLogisticReg on both sides")
    if fits == {"TrainLogisticReg"} and data.case.is_one_vs_all:
        classes = labels.as_python(labels.encode(data.reading.y)[0])
        data = data.for_one_class(1 if set(classes) == {0, 1} else classes[0])
        notes = ("Without a OneVsAllFunction, only one class was fitted against the rest.",)
    return data._replace(case=for_functions(shared_functions(sides), data.case)), notes


def _in_long_double(sides: Sides, data: UserData) -> LongDouble:
    raw = data.case.raw
    if sides.r.build.long_double_bits == data.arithmetic.long_bits:
        return LongDouble.NOTHING
    if raw and (raw.scale or raw.design):
        return LongDouble.PREPARED
    return LongDouble.NOTHING if data.table.text is None else LongDouble.READ


def _judge_readings(sides: Sides, data: UserData, theirs: Reading) -> Finding:
    raw = data.case.raw
    ours = [data.reading, *([sides.python.prepare(raw, data.arithmetic)] if raw else [])]
    findings = [judge_reading(reading, theirs, _in_long_double(sides, data)) for reading in ours]
    worst = max(findings, key=lambda finding: VERDICTS.index(finding.verdict))
    has_levels = raw is not None and raw.design is not None and bool(raw.design.levels)
    if worst.verdict == DIFFERENT and has_levels and not theirs.sorts_in_english:
        raise RlogregError(
            "this R cannot sort text as an English locale does, which the order of a formula's "
            "levels depends on, so its model matrix cannot be compared. Use an R with "
            'capabilities("ICU"), or save the table as .rds with factors in place of text'
        )
    return worst
