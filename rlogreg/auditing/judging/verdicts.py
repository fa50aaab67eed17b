"""The verdicts, and how many combine into one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from rlogreg.auditing.judging.tolerances import INCONCLUSIVE_SHARE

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


def inconclusive_share(counts: Mapping[str, int]) -> float:
    return counts.get(INCONCLUSIVE, 0) / max(1, sum(counts.get(name, 0) for name in VERDICTS))


def of_generated(counts: Mapping[str, int]) -> str:
    """Harsh cases magnify rounding, so a few inconclusive ones are expected."""
    verdict = worst(name for name in VERDICTS if counts.get(name))
    is_tolerable = 0 < inconclusive_share(counts) < INCONCLUSIVE_SHARE
    return EQUIVALENT if verdict == INCONCLUSIVE and is_tolerable else verdict
