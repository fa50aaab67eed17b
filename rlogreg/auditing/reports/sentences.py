"""The findings that the command line and the reports both put into words."""

from __future__ import annotations

from rlogreg.auditing.judging.verdicts import (
    DEPARTURE,
    DIFFERENT,
    EQUIVALENT,
    IDENTICAL,
    INCONCLUSIVE,
)
from rlogreg.auditing.reports.record import (
    DataPart,
    Record,
    judged_file,
)
from rlogreg.model import distance
from rlogreg.model.outcome import Stop


def sentence(record: Record) -> str:
    """The verdict in words."""
    generated, data_sets = record["generated"], record["data_sets"]
    judged = judged_file(record)
    scope = []
    if generated:
        compared = generated["cases"] - generated["counts"].get(DEPARTURE, 0)
        scope.append(f"{compared:,} generated cases")
    if data_sets:
        scope.append(
            data_sets[0]["name"] if len(data_sets) == 1 else f"{len(data_sets)} fits of real data"
        )
    subject = f"on {' and '.join(scope)}, rlogreg"
    named = ", ".join(
        name for name, verdict in record["quantities"].items() if verdict == record["verdict"]
    )
    return {
        IDENTICAL: f"Identical: {subject} gives the same bits as {judged['name']}.",
        EQUIVALENT: f"Equivalent: {subject} agrees with {judged['name']} "
        "within the stated criteria, though not in every bit.",
        INCONCLUSIVE: f"Inconclusive: {subject} is not shown to agree with {judged['name']}"
        + (f" in {named}, although only rounding separates the two." if named else "."),
        DIFFERENT: f"Different: {subject} disagrees with {judged['name']} in {named}.",
    }[record["verdict"]]


def convergence_sentence(part: DataPart) -> str:
    fits = part["convergence"]
    if not fits:
        return "Not measured: the two sides have no fits with the same classes and features."
    return distance.in_words(
        sum(fit["stop"] == Stop.CONVERGED for fit in fits),
        [float(fit["cost_above_optimum"]) for fit in fits],
        sum(fit["labels_changed"] for fit in fits),
        part["example"]["rows"],
        all(fit["minimum_exists"] for fit in fits),
    )
