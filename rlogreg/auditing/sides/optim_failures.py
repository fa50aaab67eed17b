"""Why an optimiser gave up, in words that are the same for both sides."""

from __future__ import annotations

import re

from rlogreg.errors import OptimError

AT_TRIAL = "a trial point is not finite"
_REASONS = {  # with R's message, and the port's
    "the cost is not finite at the start": (
        "initial value in 'vmmin' is not finite|function cannot be evaluated at initial parameters",
        "(?:the cost|fn) is not finite at the (?:start|initial parameters)",
    ),
    AT_TRIAL: ("non-finite value supplied by optim", AT_TRIAL),
    "the finite difference for coefficient {} is not finite": (
        r"non-finite finite-difference value \[(\d+)\]",
        r"the finite difference for parameter (\d+) is not finite",
    ),
}


def of_r(message: str) -> str:
    """Empty for any other error."""
    return _reason(message, 0)


def of_port(error: Exception) -> str:
    """Empty for any other error."""
    return _reason(str(error), 1) if isinstance(error, OptimError) else ""


def _reason(message: str, side: int) -> str:
    for reason, patterns in _REASONS.items():
        if found := re.match(patterns[side], message):
            return reason.format(*found.groups())
    return ""
