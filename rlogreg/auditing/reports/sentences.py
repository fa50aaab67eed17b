"""The findings that the command line and the reports both put into words."""

from __future__ import annotations

from rlogreg.auditing.judging.verdicts import (
    DEPARTURE,
    DIFFERENT,
    EQUIVALENT,
    IDENTICAL,
    INCONCLUSIVE,
    NO_FIT,
)
from rlogreg.auditing.reports.record import (
    DataPart,
    Part,
    Record,
    judged_file,
    parts_of,
)
from rlogreg.model import distance
from rlogreg.model.outcome import Stop


def sentence(record: Record) -> str:
    """The verdict in words."""
    generated, data_sets = record["generated"], record["data_sets"]
    judged = judged_file(record)["name"]
    if record["settings"].get("is_imposed"):
        judged += " under the given settings of optim"
    scope = []
    if generated:
        left_out = sum(generated["counts"].get(outcome, 0) for outcome in (DEPARTURE, NO_FIT))
        scope.append(f"{generated['cases'] - left_out:,} generated cases")
    if data_sets:
        fitted = sum(not part.get("shared_failures") for part in data_sets)
        scope.append(data_sets[0]["name"] if len(data_sets) == 1 else f"{fitted} fits of real data")
    subject = f"on {' and '.join(scope)}, rlogreg"
    named = ", ".join(
        name for name, verdict in record["quantities"].items() if verdict == record["verdict"]
    )
    if any(map(_has_no_fit, parts_of(record))):
        unshown = ": both optimisers give up for the same reason, which leaves no fit to compare."
    else:
        unshown = f" in {named}, although only rounding separates the two." if named else "."
    return {
        IDENTICAL: f"Identical: {subject} gives the same bits as {judged}.",
        EQUIVALENT: f"Equivalent: {subject} agrees with {judged} "
        "within the stated criteria, though not in every bit.",
        INCONCLUSIVE: f"Inconclusive: {subject} is not shown to agree with {judged}{unshown}",
        DIFFERENT: f"Different: {subject} disagrees with {judged} in {named}.",
    }[record["verdict"]]


def _has_no_fit(part: Part) -> bool:
    is_compared = "value" in part["quantities"]
    return part["verdict"] == INCONCLUSIVE and bool(part.get("shared_failures")) and not is_compared


def settings_sentence(record: Record) -> str:
    """What a reader must know of the two calls of optim; empty if there is nothing."""
    settings = record["settings"]
    if settings.get("is_imposed"):
        return (
            "The audit put the given settings into the script's call of optim, which it does only "
            "to rlogreg's own script."
        )
    if settings["r"] in ("", settings["python"]):
        return ""
    return (
        f"The script calls optim with {settings['r']}. The port was told {settings['python']}. "
        "The audit never alters your script: describe its call with --method, --control, --start "
        "and --no-gradient."
    )


def convergence_sentence(part: DataPart) -> str:
    fits = part["convergence"]
    if not fits:
        return "Convergence is not measured: R has no fit that is known to be of this problem."
    return distance.in_words(
        sum(fit["stop"] == Stop.CONVERGED for fit in fits),
        [float(fit["cost_above_optimum"]) for fit in fits],
        sum(fit["labels_changed"] for fit in fits),
        part["example"]["rows"],
        all(fit["minimum_exists"] for fit in fits),
    )
