"""The verdicts, and how many combine into one."""

from __future__ import annotations

from collections.abc import Iterable

IDENTICAL, EQUIVALENT, SAME_OBJECTIVE, INCONCLUSIVE, DIFFERENT = VERDICTS = (
    "identical",
    "equivalent",
    "same objective",
    "inconclusive",
    "different",
)
PASSING = IDENTICAL, EQUIVALENT
DEPARTURE = "departure"
"""A case on which the port departs from R on purpose. It is neither a pass nor a failure."""
NO_FIT = "no fit"
"""A case on which both optimisers give up for one reason. They agree, but it is no pass."""
TOO_HARD = "too hard"
"""A generated case so ill-conditioned that stopping short says nothing of another optimiser."""

LAYERS = {
    "data": ("data", "refusals"),
    "cost": ("cost",),
    "gradient": ("gradient",),
    "optimiser": ("theta", "value", "counts", "code"),
    "result": ("classes", "names", "probabilities", "Final", "J line"),
}
"""A fault spoils the later layers too, so its cause is in the first that it shows in."""


def worst(verdicts: Iterable[str]) -> str:
    """With nothing to go on, nothing is shown."""
    return max(verdicts, key=VERDICTS.index, default=INCONCLUSIVE)
