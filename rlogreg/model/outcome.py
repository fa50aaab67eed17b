"""How one fit ended, and the warning that a poor ending deserves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from rlogreg.errors import listing
from rlogreg.numerics.optimisers.result import Result

NOTABLE_FALL = 1e-4


class Stop(StrEnum):
    CONVERGED = "converged"
    CAP = "iteration cap"
    SHORT = "stopped short"
    SEPARABLE = "separable"
    PARTLY_SEPARABLE = "partly separable"
    ONE_CLASS = "one class"
    COST_NOT_FINITE = "cost not finite"


@dataclass(frozen=True)
class Outcome:
    cost: float
    """The optimiser's value, which the J line prints."""
    cost_calls: int
    gradient_calls: int
    code: int
    """R's convergence code: 1 at the cap, else 0."""
    stop: Stop
    estimated_fall: float
    """How far the cost could still fall, by the Newton decrement."""

    @classmethod
    def of(cls, found: Result, stop: Stop, fall: float) -> Outcome:
        return cls(
            found.value, found.cost_calls, found.gradient_calls, found.status.code, stop, fall
        )


_CAUSES = {
    Stop.CAP: "the optimiser reached its cap on iterations",
    Stop.SHORT: "the optimiser reported success short of the minimum",
    Stop.SEPARABLE: "theta separates the rows, so with Lambda = 0 no minimum exists",
    Stop.PARTLY_SEPARABLE: "some rows are separable, so with Lambda = 0 no minimum exists",
    Stop.ONE_CLASS: "y has only one class, so no minimum exists",
    Stop.COST_NOT_FINITE: "the optimiser stalled where probabilities round to 0 or 1, and J is NaN",
}
_UNFINISHED = (Stop.CAP, Stop.SHORT, Stop.COST_NOT_FINITE)


def warning_text(
    outcomes: Sequence[Outcome],
    classes: Sequence[object] | None,
    solver: str,
    *,
    has_summary: bool = True,
) -> str:
    """One message for all the poor fits of a call; empty if there are none."""
    found = [stop for stop in _CAUSES if any(outcome.stop is stop for outcome in outcomes)]
    sentences = []
    for stop in found:
        members = [k for k, outcome in enumerate(outcomes) if outcome.stop is stop]
        sentence = _CAUSES[stop]
        if stop in _UNFINISHED and solver == "r":
            fall = max(outcomes[k].estimated_fall for k in members)
            sentence += f" (estimate: the cost could still fall by {fall:.2g})"
        if classes is None:
            sentences.append(sentence[0].upper() + sentence[1:] + ".")
        else:
            noun = "Class" if len(members) == 1 else "Classes"
            sentences.append(f"{noun} {listing(classes[k] for k in members)}: {sentence}.")
    if Stop.SEPARABLE in found or Stop.PARTLY_SEPARABLE in found:
        sentences.append("The size of such coefficients is arbitrary; use Lambda > 0.")
    if Stop.ONE_CLASS in found:
        sentences.append("Add rows of another class.")
    if any(stop in _UNFINISHED for stop in found):
        if solver == "r":
            sentences.append('These are R\'s numbers; for the optimum use solver="converged".')
            if classes is not None and has_summary:
                sentences.append("summary() measures the difference.")
        else:
            sentences.append("Use a larger Lambda, or drop nearly identical features.")
    return " ".join(sentences)
