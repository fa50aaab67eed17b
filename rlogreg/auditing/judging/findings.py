"""Give each quantity of a case its verdict. The tests and the audit both judge by this."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import replay, tolerances, verdicts
from rlogreg.auditing.judging.criteria import Waiver
from rlogreg.auditing.judging.verdicts import (
    DEPARTURE,
    DIFFERENT,
    EQUIVALENT,
    IDENTICAL,
    INCONCLUSIVE,
    NO_FIT,
)
from rlogreg.auditing.sides import optim_failures
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import QUANTITIES, Observation
from rlogreg.errors import FeaturesTooLargeError
from rlogreg.faces.r_functions import j_line
from rlogreg.numerics import prediction
from rlogreg.numerics.native.threads import Workers
from rlogreg.parity import compare
from rlogreg.parity.doubles import Worst

NEVER_LEAVES_START = (
    "Features too large for R's optimiser: R fails or prints J NaN; the port refuses"
)
CLASS_NAMED_FINAL = "A class named Final: R overwrites its probabilities; the port keeps them"
_SHOWN_LABELS = 10
_WHOLE = ("counts", "code", "Final")


@dataclass(frozen=True)
class Finding:
    verdict: str
    excess: float | None = None
    """The worst error over its tolerance, where a tolerance applies."""
    worst: dict[str, Worst] = field(default_factory=dict)
    note: str = ""
    cause: str = ""
    """A short clause for the first sentence, the same in every case that has this cause."""
    is_explained: bool = False
    """Whether the replay shows that rounding is all there is to an inconclusive gap."""
    waiver: Waiver | None = None


@dataclass(frozen=True)
class Judgement:
    findings: dict[str, Finding]
    departure: str = ""
    shared_failure: str = ""
    """Why both optimisers gave up."""
    is_too_hard: bool = False
    notes: tuple[str, ...] = ()
    """Whole sentences on what is no difference. Cases repeat them."""
    above_minimum: tuple[tuple[float, float], ...] = ()
    """For each fit of another optimiser than R's: its cost above the minimum, and R's."""

    @property
    def verdict(self) -> str:
        """A departure excuses only what it concerns."""
        found = verdicts.worst(finding.verdict for finding in self.findings.values())
        if found == DIFFERENT:
            return found
        return DEPARTURE if self.departure else NO_FIT if self.shared_failure else found

    def overall(self, *, is_generated: bool, with_waivers: bool = False) -> str:
        """What this case adds to the verdict of the audit or, with waivers, to its acceptance."""
        return verdicts.worst(
            EQUIVALENT if is_generated and finding.is_explained else finding.verdict
            for finding in [Finding(IDENTICAL), *self.findings.values()]
            if not (with_waivers and finding.waiver)
        )

    def having(self, *wanted: str) -> list[str]:
        return [name for name, finding in self.findings.items() if finding.verdict in wanted]

    def __str__(self) -> str:
        odd = self.having(EQUIVALENT, INCONCLUSIVE, DIFFERENT)
        return "; ".join(f"{q}: {self.findings[q].verdict} ({self.findings[q].note})" for q in odd)


def judge(python: PythonSide, case: Case, ours: Observation, theirs: Observation) -> Judgement:
    """Compares the quantities that R's side has."""
    departure = ""
    r_value, r_counts = theirs.values.get("value", ()), theirs.values.get("counts", ())
    r_never_left = theirs.optim_failure == optim_failures.AT_TRIAL or any(
        math.isnan(value) and gradient_calls == 1
        for value, (_, gradient_calls) in zip(r_value, r_counts, strict=True)
    )
    if ours.refusal is FeaturesTooLargeError and r_never_left:
        departure = NEVER_LEAVES_START
    elif "Final" in ours.values.get("classes", ()):
        departure = CLASS_NAMED_FINAL

    pair = _Pair(python, case, ours, theirs)
    shared = [name for name in QUANTITIES if name in ours.values and name in theirs.values]
    findings = {name: pair.finding(name) for name in shared}
    if ours.optim_failure and ours.optim_failure == theirs.optim_failure:
        return Judgement(findings, shared_failure=ours.optim_failure)
    if (ours.error or theirs.error) and departure != NEVER_LEAVES_START:
        lost = [q for q in ("cost", "gradient") if (q in ours.values) != (q in theirs.values)]
        findings[lost[0] if lost else "theta"] = _unshared_error(python, case, ours, theirs)
    return Judgement(findings, departure)


def _unshared_error(
    python: PythonSide, case: Case, ours: Observation, theirs: Observation
) -> Finding:
    """It is never agreement, but rounding can lead one optimiser alone to where it must give up."""
    notes = [f"R fails: {theirs.error}"] if theirs.error else []
    if ours.error:
        notes.append(f"the port {'refuses' if ours.refusal else 'fails'}: {ours.error}")
    if not theirs.paths or any(side.error and not side.optim_failure for side in (ours, theirs)):
        return Finding(DIFFERENT, note="; ".join(notes))
    with np.errstate(all="ignore"):
        objection = replay.objection_to_failure(python, case, ours, theirs)
    note = "; ".join([*notes, objection or "rounding has led the two optimisers apart"])
    return Finding(DIFFERENT if objection else INCONCLUSIVE, note=note)


@dataclass
class _Pair:
    python: PythonSide
    case: Case
    ours: Observation
    theirs: Observation
    known: dict[str, Finding] = field(default_factory=dict)

    def finding(self, name: str) -> Finding:
        if name not in self.known:
            self.known[name] = self._find(name)
        return self.known[name]

    def _sides(self, name: str) -> tuple[Any, Any]:
        ours, theirs = self.ours.values[name], self.theirs.values[name]
        return (self._as_r_keeps(ours) if name == "probabilities" else ours), theirs

    def _as_r_keeps(self, probabilities: Floats) -> Floats:
        return probabilities[:, [name != "Final" for name in self.ours.values["classes"]]]

    def _find(self, name: str) -> Finding:
        ours, theirs = self._sides(name)
        if isinstance(ours, list) and ours == list(theirs):
            return Finding(IDENTICAL)
        exact = compare(ours, theirs)
        if exact.is_identical:
            return Finding(IDENTICAL)
        note = _retold(exact.differences[0], name) if exact.differences else "the sign of a zero"
        if np.shape(ours) != np.shape(theirs) or name == "classes":
            return Finding(DIFFERENT, note=note)
        with np.errstate(all="ignore"):
            verdict, excess, remark = self._weigh(name, ours, theirs)
        worst = {m: w for m, w in exact.worst.items() if m == "absolute" or name not in _WHOLE}
        return Finding(verdict, excess, worst, f"{note}; {remark}" if remark else note)

    def _weigh(self, name: str, ours: Any, theirs: Any) -> tuple[str, float | None, str]:
        case, probe = self.case, self.case.probe[np.newaxis]
        if name in ("cost", "gradient"):
            if name == "cost":
                excess = replay.cost_excess(case, case.target(0), probe, ours, theirs).max()
            else:
                excess = replay.gradient_excess(case, probe, ours, theirs).max()
            return EQUIVALENT if excess <= 1 else DIFFERENT, float(excess), ""
        if name == "theta":
            return self._weigh_theta(ours, theirs)
        if name == "value":
            excess = float(replay.excess(ours, theirs, tolerances.FITTED).max())
            return _graded(excess, "" if self.theirs.is_saved and excess <= 1 else self._objection)
        if name == "probabilities":
            excess = float(replay.excess(ours, theirs, tolerances.FITTED).max())
            return _graded(excess, self._probability_objection())
        if name in ("counts", "code"):
            return self._following("theta", self._objection)
        if name == "J line":
            is_spelt_alike = all(
                list(side.values[name]) == list(map(j_line, side.values["value"]))
                for side in (self.ours, self.theirs)
            )
            return self._following("value", "" if is_spelt_alike else "it does not spell the value")
        return self._weigh_labels(ours, theirs)

    def _weigh_theta(self, ours: Floats, theirs: Floats) -> tuple[str, float, str]:
        by_element = replay.excess(ours, theirs, tolerances.for_theta(theirs))
        k, j = np.unravel_index(by_element.argmax(), by_element.shape)
        excess, remarks = float(by_element[k, j]), [self._parting(int(k))]
        if excess > 1:
            pair = f"Python {ours[k, j]:.17g}, R {theirs[k, j]:.17g}"
            remarks.append(f"furthest apart at [{k + 1}, {j + 1}] ({pair})")
        elif "probabilities" not in self.theirs.values and not self.case.kinds:
            # A tiny coefficient of a huge feature can be all wrong within theta's tolerance.
            given = [self._predicted(side).values for side in (self.ours, self.theirs)]
            excess = max(excess, float(replay.excess(given[0], given[1], tolerances.FITTED).max()))
            if excess > 1:
                remarks.append("the two thetas give other probabilities")
        objection = "" if excess <= 1 else self._objection
        return _graded(excess, objection)[0], excess, "; ".join(filter(None, [*remarks, objection]))

    def _following(self, cause: str, objection: str) -> tuple[str, None, str]:
        """For what has no tolerance of its own, and changes only because `cause` does."""
        if objection:
            return DIFFERENT, None, objection
        return verdicts.worst([EQUIVALENT, self.finding(cause).verdict]), None, ""

    def _weigh_labels(self, ours: Floats, theirs: Floats) -> tuple[str, None, str]:
        rows = np.flatnonzero(ours != theirs)
        remark = f"labels differ in {len(rows):,} of {len(ours):,} rows: " + ", ".join(
            f"row {i + 1} (Python {ours[i]:g}, R {theirs[i]:g})" for i in rows[:_SHOWN_LABELS]
        )
        is_rounding = (
            self.finding("probabilities").verdict != DIFFERENT
            and np.array_equal(self._predicted(self.ours).winners + 1, ours)
            and np.array_equal(self._r_winners() + 1, theirs)
        )
        return INCONCLUSIVE if is_rounding else DIFFERENT, None, remark

    def _r_winners(self) -> Any:
        if "Final" in self.ours.values["classes"]:  # R overwrote that class's probabilities
            return self._predicted(self.theirs).winners
        return self.theirs.values["probabilities"].argmax(axis=1)

    def _predicted(self, side: Observation) -> prediction.Prediction:
        return prediction.predict(self.case.X, side.values["theta"], Workers())

    def _probability_objection(self) -> str:
        if self.finding("theta").verdict == DIFFERENT:
            return "theta is different"
        for name, side, given in zip(
            ("the port", "R"), (self.ours, self.theirs), self._sides("probabilities"), strict=True
        ):
            allowed = self._as_r_keeps(
                tolerances.for_probabilities(self.case.design, side.values["theta"])
            )
            expected = self._as_r_keeps(self._predicted(side).values.T)
            if not (replay.excess(expected, given, allowed) <= 1).all():
                return f"{name}'s probabilities are not those of its own theta"
        return ""

    @cached_property
    def _objection(self) -> str:
        if self.theirs.is_saved:
            return "a saved result has no optimiser calls to replay; audit with a live R"
        return replay.objection(self.python, self.case, self.ours, self.theirs)

    def _parting(self, k: int) -> str:
        if k >= min(len(self.theirs.paths), self.case.fit_count):
            return ""
        parting = replay.first_parting(self.python.trace(self.case, k), self.theirs.paths[k])
        return f"the paths of fit {k + 1} first part at {parting}"


def _retold(difference: str, name: str) -> str:
    """The kit's message under the quantity's name, with positions from 1 as in R."""
    where, what = difference.removeprefix("value").split(":", 1)
    return name + re.sub(r"\d+", lambda index: str(int(index[0]) + 1), where) + ":" + what


def _graded(excess: float, objection: str) -> tuple[str, float, str]:
    if objection:
        return DIFFERENT, excess, objection
    return EQUIVALENT if excess <= 1 else INCONCLUSIVE, excess, ""
