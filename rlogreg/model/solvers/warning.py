"""The warning that a fit's poor ending deserves."""

from __future__ import annotations

from collections.abc import Sequence

from rlogreg.errors import listing, option
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.model.outcome import Outcome, Stop
from rlogreg.numerics.optimisers.call import Method

_CAUSES = {
    Stop.CAP: "the optimiser reached its cap on iterations",
    Stop.SHORT: "the optimiser reported success short of the minimum",
    Stop.DEGENERATE: "Nelder-Mead's simplex degenerated short of the minimum",
    Stop.SEPARABLE: "theta separates the rows, so with Lambda = 0 no minimum exists",
    Stop.PARTLY_SEPARABLE: "some rows are separable, so with Lambda = 0 no minimum exists",
    Stop.ONE_CLASS: "y has only one class, so no minimum exists",
    Stop.COST_NOT_FINITE: "the optimiser stalled where probabilities round to 0 or 1, and J is NaN",
    Stop.UNPROVEN: "the fit cannot be proved to be at the minimum, and may be far from it",
}
_UNFINISHED = (Stop.CAP, Stop.SHORT, Stop.DEGENERATE, Stop.COST_NOT_FINITE)


def warning_text(
    outcomes: Sequence[Outcome],
    classes: Sequence[object] | None,
    call: OptimCall,
    *,
    has_summary: bool = True,
) -> str:
    """One message for all the poor fits of a call; empty if there are none."""
    stops = {outcome.stop for outcome in outcomes}
    found = [stop for stop in _CAUSES if stop in stops]
    sentences = []
    for stop in found:
        members = [k for k, outcome in enumerate(outcomes) if outcome.stop is stop]
        sentence = _CAUSES[stop]
        if stop is Stop.CAP and call != ORIGINAL:
            counted = "gradients" if call.method == Method.BFGS else "values of the cost"
            sentence += f", which for {call.method} is {call.maxit:,} {counted}"
        if stop in _UNFINISHED:
            fall = max(outcomes[k].estimated_fall for k in members)
            sentence += f" (estimate: the cost could still fall by {fall:.2g})"
        if classes is None:
            sentences.append(sentence[0].upper() + sentence[1:] + ".")
        else:
            noun = "Class" if len(members) == 1 else "Classes"
            sentences.append(f"{noun} {listing(classes[k] for k in members)}: {sentence}.")
    if Stop.SEPARABLE in found or Stop.PARTLY_SEPARABLE in found:
        sentences.append("Without a minimum, the size of theta is arbitrary; use Lambda > 0.")
    if Stop.ONE_CLASS in found:
        sentences.append("Add rows of another class.")
    if Stop.UNPROVEN in found:
        sentences.append(
            "Look for huge values that stand for missing ones, centre features with a large "
            "offset, drop nearly identical features, or use a larger Lambda."
        )
    if any(stop in _UNFINISHED for stop in found):
        sentences.append(
            f"These are R's numbers; for the optimum use {option('solver', 'converged')}."
        )
        if classes is not None and has_summary:
            sentences.append("summary() measures the difference.")
    return " ".join(sentences)
