"""The verdict on one quantity of a case, and on the whole case."""

from __future__ import annotations

from dataclasses import dataclass, field

from rlogreg.auditing.judging import verdicts
from rlogreg.auditing.judging.criteria import Waiver
from rlogreg.auditing.judging.verdicts import (
    DEPARTURE,
    DIFFERENT,
    EQUIVALENT,
    IDENTICAL,
    INCONCLUSIVE,
    NO_FIT,
    SAME_OBJECTIVE,
    TOO_HARD,
)
from rlogreg.parity.doubles import Worst

NEVER_LEAVES_START = (
    "Features too large for R's optimiser: R fails or prints J NaN; the port refuses"
)
CLASS_NAMED_FINAL = "A class named Final: R overwrites its probabilities; the port keeps them"
NOT_A_MATRIX = "X as a data frame or a vector: R fails; the port takes it"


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
        if self.departure:
            return DEPARTURE
        return NO_FIT if self.shared_failure else TOO_HARD if self.is_too_hard else found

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
        odd = self.having(EQUIVALENT, SAME_OBJECTIVE, INCONCLUSIVE, DIFFERENT)
        return "; ".join(f"{q}: {self.findings[q].verdict} ({self.findings[q].note})" for q in odd)
