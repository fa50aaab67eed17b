"""What every optimiser returns."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from rlogreg.arrays import Floats
from rlogreg.numerics.optimisers.call import Call, Method


class Status(IntEnum):
    """Why an optimiser stopped. Compiled loops return the number."""

    SATISFIED = 0
    """Its own test passed. For R's methods that is no proof of a minimum."""
    AT_CAP = 1
    START_NOT_FINITE = 2
    TRIAL_NOT_FINITE = 3
    CANCELLED = 4
    SEPARABLE = 5
    PARTLY_SEPARABLE = 6
    UNPROVEN = 7
    """The converged solver could go no further, and has no proof of a minimum."""
    DEGENERATE = 8
    """Nelder-Mead's simplex would shrink no further."""

    @property
    def code(self) -> int:
        """R's `convergence`."""
        return _CODES.get(self, 0)

    @property
    def failure(self) -> str:
        """Why there is no answer, and what to do; empty if there is one."""
        return _FAILURES.get(self, "")


_CODES = {Status.AT_CAP: 1, Status.UNPROVEN: 1, Status.DEGENERATE: 10}
_FAILURES = {
    Status.START_NOT_FINITE: "fn is not finite at the initial parameters",
    Status.TRIAL_NOT_FINITE: "a trial point is not finite; check fn and gr, or rescale par",
}

Ending = tuple[float, int, int, int]
"""A Result without `par`, in the form that compiled code can return."""


class Result(NamedTuple):
    par: Floats
    value: float
    cost_calls: int
    gradient_calls: int | None  # None, for R's NA, if the method takes no gradient
    status: Status

    @classmethod
    def of(cls, call: Call, x: Floats, ending: Ending) -> Result:
        """From what a method's loop found, in its own scaled terms."""
        value, cost_calls, gradient_calls, status = ending
        return cls(
            x * call.parscale,
            float(value) * call.fnscale,
            cost_calls,
            gradient_calls if call.method is Method.BFGS else None,
            Status(status),
        )
