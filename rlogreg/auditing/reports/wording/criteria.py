"""Each departure from the default criteria, in words."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.judging.verdicts import PASSING
from rlogreg.auditing.reports.record import Criteria, Waiver
from rlogreg.auditing.reports.wording.sentences import counted, joined

_SUBJECTS = {
    "quantity": "differences in {}",
    "error": 'R\'s error "{}"',
    "lines": "the lines {}",
}


def departures(criteria: Criteria) -> Iterator[str]:
    stated: dict[str, object] = dict(criteria)
    changed = [
        f"{name} is {stated[name]:g} in place of {default:g}"
        for name, default in Tolerances()._asdict().items()
        if stated[name] != default
    ]
    if changed:
        yield f"The tolerance {', and '.join(changed)}."
    if tuple(criteria["accepted"]) != PASSING:
        yield f"Accepted: {joined(criteria['accepted'])}, in place of {joined(PASSING)}."
    yield from map(_waiver, criteria["waivers"])


def _waiver(waiver: Waiver) -> str:
    unit = "place" if waiver["kind"] == "lines" else "case"
    used = f"used for {counted(waiver['used'], unit)}" if waiver["used"] else "never used"
    subject = _SUBJECTS[waiver["kind"]].format(waiver["subject"])
    return f"Waiver of {subject}, {used}. Reason: {waiver['reason']}"
