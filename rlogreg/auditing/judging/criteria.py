"""What a team accepts: its tolerances, its verdicts and its waivers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.judging.verdicts import PASSING
from rlogreg.auditing.sides.interfaces import Unrun


class Waiver(NamedTuple):
    """It changes no verdict, but what it covers does not count against acceptance."""

    kind: Literal["quantity", "error", "lines"]
    subject: str
    """A quantity's name, a part of R's error message, or a place such as "model.R:12-14"."""
    reason: str
    matched: str = ""
    """R's whole message, once a waiver of an error is put to use."""


@dataclass(frozen=True)
class Criteria:
    tolerances: Tolerances = field(default_factory=Tolerances)
    accepted: tuple[str, ...] = PASSING
    waivers: tuple[Waiver, ...] = ()

    def waiver_of_finding(self, quantity: str, r_error: str) -> Waiver | None:
        for waiver in self.waivers:
            if (waiver.kind, waiver.subject) == ("quantity", quantity):
                return waiver
            if waiver.kind == "error" and waiver.subject in r_error:
                return waiver._replace(matched=r_error)
        return None

    def waiver_of_lines(self, unrun: Unrun) -> Waiver | None:
        for waiver in self.waivers:
            if waiver.kind == "lines":
                file, _, lines = waiver.subject.rpartition(":")
                first, _, last = lines.partition("-")
                is_inside = int(first) <= unrun.first_line and unrun.last_line <= int(last or first)
                if file == unrun.file and is_inside:
                    return waiver
        return None


DEFAULT_CRITERIA = Criteria()
