"""Weigh each quantity that both sides gave, once their results stand in one order."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import matching, replay, tolerances
from rlogreg.auditing.judging.checks import other_optimiser, own_theta
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.tolerances import Tolerances, excess
from rlogreg.auditing.judging.verdicts import (
    DIFFERENT,
    EQUIVALENT,
    IDENTICAL,
    INCONCLUSIVE,
    SAME_OBJECTIVE,
    VERDICTS,
)
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import Observation
from rlogreg.faces.r_functions import j_line
from rlogreg.parity import compare
from rlogreg.parity.doubles import are_same

_SHOWN_LABELS = 10
_WHOLE = ("counts", "code", "Final")
_ROUNDING = Finding(INCONCLUSIVE, cause="rounding has led the two fits apart", is_explained=True)


@dataclass
class Pair:
    python: PythonSide
    case: Case
    ours: Observation
    theirs: Observation
    limits: Tolerances
    known: dict[str, Finding] = field(default_factory=dict)
    other_fit: other_optimiser.Outcome | None = None
    """Set if a team's port turns out to have another optimiser than R's."""

    def finding(self, name: str) -> Finding:
        if name not in self.known:
            self.known[name] = self._find(name)
        return self.known[name]

    @property
    def _is_teams(self) -> bool:
        return self.python.code.path is not None

    @cached_property
    def own_objections(self) -> tuple[dict[str, str], dict[str, str]]:
        """The port's, and R's."""
        ours = own_theta.objections(self.case, self.ours, self.limits)
        if all(self._has_same_bits(name) for name in ("theta", "probabilities", "Final")):
            return ours, ours
        return ours, own_theta.objections(self.case, self.theirs, self.limits)

    def _has_same_bits(self, name: str) -> bool:
        return are_same(self.ours.values.get(name, ()), self.theirs.values.get(name, ()))

    def _sides(self, name: str) -> tuple[Any, Any]:
        ours, theirs = self.ours.values[name], self.theirs.values[name]
        if name == "probabilities" and matching.has_a_class_overwritten(self.theirs):
            kept = matching.with_probabilities(self.theirs)
            return ours[:, kept] if ours.shape[1] == len(kept) + 1 else ours, theirs
        return ours, theirs

    def _find(self, name: str) -> Finding:
        ours, theirs = self._sides(name)
        is_same = list(ours) == list(theirs) if name == "J line" else are_same(ours, theirs)
        found = Finding(IDENTICAL) if is_same else self._measured(name, ours, theirs)
        if name not in ("probabilities", "Final"):
            return found
        # Where a script and its port agree in every bit, the port is faithful all the same.
        if is_same and self._is_teams and self._has_same_bits("theta"):
            return found
        for whose, objections in zip(("the port's", "R's"), self.own_objections, strict=True):
            if name in objections:
                cause = f"{whose} {objections[name]}"
                return replace(
                    found,
                    verdict=DIFFERENT,
                    note=_joined(found.note, cause),
                    cause=cause,
                    is_explained=False,
                )
        return found

    def _measured(self, name: str, ours: Any, theirs: Any) -> Finding:
        exact = compare(ours, theirs)
        note = _retold(exact.differences[0], name) if exact.differences else "the sign of a zero"
        if np.shape(ours) != np.shape(theirs):
            return Finding(DIFFERENT, note=note, cause=f"{name} has another shape")
        weighed = self._weigh(name, ours, theirs)
        worst = {m: w for m, w in exact.worst.items() if m == "absolute" or name not in _WHOLE}
        return replace(weighed, worst=worst, note=_joined(note, weighed.note))

    def _weigh(self, name: str, ours: Any, theirs: Any) -> Finding:
        if name in ("cost", "gradient"):
            return self._weigh_arithmetic(name, ours, theirs)
        if name == "theta":
            return self._weigh_theta(ours, theirs)
        if name == "Final":
            return self._weigh_labels(ours, theirs)
        if name in ("counts", "code"):
            return self._following("theta") if self._by_replay.is_explained else self._by_replay
        if name == "J line":
            own = self.python.arithmetic
            is_spelt = list(ours) == [j_line(value, own) for value in self.ours.values["value"]]
            if is_spelt and self.finding("value").verdict != IDENTICAL:
                return self._following("value")
            if is_spelt and self._is_spelt_more_exactly(ours, theirs):
                return Finding(EQUIVALENT, note="this R rounds the 15th digit correctly")
            return Finding(DIFFERENT, note="it does not spell the value", cause="another J line")
        over = float(excess(ours, theirs, self.limits.fitted).max())
        if name == "value":
            is_close = over <= 1 and (self.theirs.is_saved or self._by_replay.is_explained)
            return replace(Finding(EQUIVALENT) if is_close else self._by_replay, excess=over)
        if "theta" not in self.ours.values or "theta" not in self.theirs.values:
            return Finding(
                EQUIVALENT if over <= 1 else DIFFERENT, over, cause="other probabilities"
            )
        return replace(self._following("theta") if over <= 1 else self._apart, excess=over)

    def _is_spelt_more_exactly(self, ours: list[str], theirs: list[str]) -> bool:
        """The port, like the reference build, drops a 15th digit that only just rounds up to 1."""
        rounded = [j_line(float(f"{value:.14e}")) for value in self.theirs.values["value"]]
        is_other = self.theirs.long_double_bits not in (None, self.python.arithmetic.long_bits)
        return is_other and all(
            line in allowed for line, *allowed in zip(theirs, ours, rounded, strict=True)
        )

    def _weigh_arithmetic(self, name: str, ours: Floats, theirs: Floats) -> Finding:
        design, probe = self.case.design, self.case.probe[np.newaxis]
        if name == "cost":
            over = self.limits.cost_excess(design, self.case.target(0), probe, ours, theirs)[0]
        else:
            over = self.limits.gradient_excess(design, self.case.Lambda, probe, ours, theirs)[0]
        if over <= 1:
            return Finding(EQUIVALENT, float(over))
        if self._is_teams and tolerances.is_saturated(design, probe)[0]:
            return Finding(SAME_OBJECTIVE, cause="R's formula is saturated at the probe")
        return Finding(DIFFERENT, float(over), cause=f"the {name} at the same theta is another")

    def _weigh_theta(self, ours: Floats, theirs: Floats) -> Finding:
        design = self.case.design
        if ours.shape[1] != design.shape[1]:  # both add or drop features, so no effect is known
            return Finding(DIFFERENT, cause="theta has not one coefficient for each feature")
        by_element = excess(ours, theirs, self.limits.for_theta(design, theirs))
        k, j = np.unravel_index(by_element.argmax(), by_element.shape)
        over = float(by_element[k, j])
        found = Finding(EQUIVALENT) if over <= 1 else self._apart
        remarks = [self._parting(int(k))]
        if over > 1:
            pair = f"Python {ours[k, j]:.17g}, R {theirs[k, j]:.17g}"
            remarks.append(f"furthest apart at [{k + 1}, {j + 1}] ({pair})")
        return replace(found, excess=over, note=_joined(*remarks, found.note))

    def _weigh_labels(self, ours: Floats, theirs: Floats) -> Finding:
        rows = np.flatnonzero(ours != theirs)
        remark = f"labels differ in {len(rows):,} of {len(ours):,} rows: " + ", ".join(
            f"row {i + 1} (Python {ours[i]:g}, R {theirs[i]:g})" for i in rows[:_SHOWN_LABELS]
        )
        if "theta" not in self.ours.values or "theta" not in self.theirs.values:
            return Finding(DIFFERENT, note=remark, cause="other labels")
        found = self._apart
        if found.verdict == DIFFERENT and self.finding("theta").verdict == EQUIVALENT:
            found = Finding(INCONCLUSIVE, cause="the fits are close, but near ties fall otherwise")
        return replace(found, note=remark)

    def _following(self, cause: str) -> Finding:
        """For what has no tolerance of its own, and changes only because `cause` does."""
        found = max(
            Finding(EQUIVALENT), self.finding(cause), key=lambda f: VERDICTS.index(f.verdict)
        )
        return Finding(found.verdict, cause=found.cause, is_explained=found.is_explained)

    @cached_property
    def _apart(self) -> Finding:
        """What it means that the two fits are further apart than a tolerance allows."""
        if self._has_same_bits("theta"):  # each side's own check then settles it
            return _ROUNDING
        found = self._by_replay
        if self._is_teams and found.note == replay.NOT_ITS_OWN:
            self.other_fit = other_optimiser.judge(
                self.python, self.case, self.ours, self.theirs, self.limits
            )
            return self.other_fit.findings["theta"]
        return found

    @cached_property
    def _by_replay(self) -> Finding:
        if self.theirs.is_saved:
            objection = "a saved result has no optimiser calls to replay; audit with a live R"
        elif "theta" not in self.ours.values or "theta" not in self.theirs.values:
            objection = "one side gives no theta"
        else:
            objection = replay.objection(
                self.python, self.case, self.ours, self.theirs, self.limits
            )
        if not objection:
            return _ROUNDING
        verdict = INCONCLUSIVE if objection == replay.UNKNOWN_ROUNDING else DIFFERENT
        return Finding(verdict, note=objection, cause=replay.as_cause(objection))

    def _parting(self, k: int) -> str:
        if self._is_teams or k >= min(len(self.theirs.paths), self.case.fit_count):
            return ""
        parting = replay.first_parting(self.python.trace(self.case, k), self.theirs.paths[k])
        return f"the paths of fit {k + 1} first part at {parting}"


def _joined(*remarks: str) -> str:
    return "; ".join(filter(None, remarks))


def _retold(difference: str, name: str) -> str:
    """The kit's message under the quantity's name, with positions from 1 as in R."""
    where, what = difference.removeprefix("value").split(":", 1)
    return name + re.sub(r"\d+", lambda index: str(int(index[0]) + 1), where) + ":" + what
