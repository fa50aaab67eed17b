"""How one fit ended."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from rlogreg.numerics.optimisers.result import Result, Status


class Stop(StrEnum):
    CONVERGED = "converged"
    CAP = "iteration cap"
    SHORT = "stopped short"
    SEPARABLE = "separable"
    PARTLY_SEPARABLE = "partly separable"
    ONE_CLASS = "one class"
    COST_NOT_FINITE = "cost not finite"
    UNPROVEN = "not proved"
    DEGENERATE = "degenerate simplex"


WITHOUT_MINIMUM = (Stop.SEPARABLE, Stop.PARTLY_SEPARABLE, Stop.ONE_CLASS)
STOPS = {
    Status.SATISFIED: Stop.CONVERGED,
    Status.SEPARABLE: Stop.SEPARABLE,
    Status.PARTLY_SEPARABLE: Stop.PARTLY_SEPARABLE,
    Status.UNPROVEN: Stop.UNPROVEN,
}
"""For each ending of the converged solver."""


@dataclass(frozen=True)
class Outcome:
    cost: float
    """The optimiser's value, which the J line prints."""
    cost_calls: int
    gradient_calls: int | None
    """None for Nelder-Mead, where R has NA."""
    code: int
    """R's convergence code: 1 at the cap, 10 for a degenerate simplex, else 0."""
    stop: Stop
    estimated_fall: float
    """How far the cost could still fall, by Newton's estimate or to the optimum."""

    @classmethod
    def of(cls, found: Result, stop: Stop, fall: float) -> Outcome:
        return cls(
            found.value, found.cost_calls, found.gradient_calls, found.status.code, stop, fall
        )
