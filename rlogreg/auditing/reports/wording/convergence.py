"""Whether R's own fits converged, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from rlogreg.auditing.reports.counting.r_fits import UNKNOWN
from rlogreg.auditing.reports.record import Counts, DataPart, Record, own_and_public, total
from rlogreg.auditing.reports.wording.sentences import counted, joined
from rlogreg.model import distance
from rlogreg.model.outcome import WITHOUT_MINIMUM, Stop

_ENDINGS: dict[str, str] = {
    Stop.CAP: "ran out of iterations",
    **dict.fromkeys((Stop.SHORT, Stop.DEGENERATE), "stopped short of the minimum"),
    **dict.fromkeys(WITHOUT_MINIMUM, "had no minimum to reach"),
    Stop.COST_NOT_FINITE: "ended on a cost that is not finite",
    **dict.fromkeys((Stop.UNPROVEN, UNKNOWN), "could not be diagnosed"),
}


def of_audit(record: Record) -> Iterator[str]:
    """A few sentences for the user's data, for the public data and for the generated cases."""
    own, public = own_and_public(record)
    if own and own["stops"]:
        is_alone = not (public or record["generated"])
        yield of_data(own) if is_alone else f"{own['name']}: {of_data(own)}"
    if stops := total(part["stops"] for part in public):
        yield _counts(stops, " of public data")
    if record["generated"] and (generated := record["generated"]["stops"]):
        yield _counts(generated, " of generated cases")


def of_data(part: DataPart) -> str:
    fits = part["convergence"]
    if not part["stops"]:
        return "R has no fit."
    if not fits:
        return (
            f"{_counts(part['stops'])} The distance from the optimum is not measured, as R is "
            "not known to have fitted this data by the original's objective."
        )
    measured = distance.in_words(
        part["stops"].get(Stop.CONVERGED, 0),
        [float(fit["cost_above_optimum"]) for fit in fits],
        sum(fit["labels_changed"] for fit in fits),
        part["example"]["rows"],
        all(fit["minimum_exists"] for fit in fits),
    )
    others = _others(part["stops"])
    return measured.replace(" converged.", f" converged. {others}.", 1) if others else measured


def _counts(stops: Counts, of_what: str = "") -> str:
    fits, converged = counted(sum(stops.values()), "fit") + of_what, stops.get(Stop.CONVERGED, 0)
    if set(stops) <= {Stop.UNPROVEN, UNKNOWN}:
        return f"Whether R's {fits} converged is not known."
    return "; ".join(filter(None, [f"{converged:,} of R's {fits} converged", _others(stops)])) + "."


def _others(stops: Counts) -> str:
    endings: Counter[str] = Counter()
    for stop, count in stops.items():
        if stop != Stop.CONVERGED:
            endings[_ENDINGS[stop]] += count
    return joined([f"{count:,} {ending}" for ending, count in endings.most_common()])
