"""Each departure from the default criteria, in words."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.judging.verdicts import PASSING
from rlogreg.auditing.reports.record import Criteria, Waiver
from rlogreg.auditing.reports.wording.sentences import counted, joined

_MOST_MESSAGES, _LONGEST_MESSAGE = 2, 120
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
    return f"Waiver of {subject}, {used}{_matched(waiver)}. Reason: {waiver['reason']}"


def _matched(waiver: Waiver) -> str:
    """A few words can match more than the guard that they were taken from."""
    messages = list(waiver["matched"])
    shown = [
        f'"{textwrap.shorten(message, _LONGEST_MESSAGE, placeholder=" ...")}"'
        for message in messages[:_MOST_MESSAGES]
    ]
    if others := len(messages) - len(shown):
        shown.append(counted(others, "other message"))
    return f", where R said {joined(shown)}" if shown else ""
