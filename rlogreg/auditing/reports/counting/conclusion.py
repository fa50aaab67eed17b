"""From all that an audit found to its verdict, and to whether the criteria accept that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from rlogreg.auditing.judging import verdicts
from rlogreg.auditing.judging.criteria import Criteria, Waiver
from rlogreg.auditing.judging.verdicts import EQUIVALENT, IDENTICAL, INCONCLUSIVE, VERDICTS
from rlogreg.auditing.reports import record
from rlogreg.auditing.reports.provenance import as_written, without_folders
from rlogreg.auditing.reports.record import Counts, Findings


def verdict(found: Findings, *, with_waivers: bool) -> str:
    each = [
        part["verdict_with_waivers"] if with_waivers else part["verdict"]
        for part in record.parts_of(found)
    ]
    # A data file is not meant to reach every line.
    unrun = found["unrun"] if found["generated"] else []
    if found["doubts"] or any(not (with_waivers and lines["is_waived"]) for lines in unrun):
        each.append(INCONCLUSIVE)
    return verdicts.worst(each)


def is_accepted(verdict: str, accepted: Iterable[str]) -> bool:
    """Whoever accepts less than the tolerances ask has no reason to refuse what meets them."""
    return any(
        verdict in (IDENTICAL, each) or (verdict == EQUIVALENT and each != IDENTICAL)
        for each in accepted
    )


def worst_of_each(counts: Iterable[Mapping[str, Counts]], names: Iterable[str]) -> dict[str, str]:
    """For each of the names that was counted anywhere."""
    tables = list(counts)
    totals = {name: record.total(table.get(name, {}) for table in tables) for name in names}
    return {name: verdicts.worst(total) for name, total in totals.items() if total}


def as_stated(criteria: Criteria, uses: Counter[Waiver]) -> record.Criteria:
    limits = criteria.tolerances
    return {
        "arithmetic": limits.arithmetic,
        "theta": limits.theta,
        "fitted": limits.fitted,
        "minimum": limits.minimum,
        "accepted": [each for each in VERDICTS if is_accepted(each, criteria.accepted)],
        "waivers": [_as_used(waiver, uses) for waiver in criteria.waivers],
    }


def _as_used(waiver: Waiver, uses: Counter[Waiver]) -> record.Waiver:
    messages: Counter[str] = Counter()
    for use, count in uses.items():
        if use._replace(matched="") == waiver:
            messages[without_folders(use.matched)] += count
    return {
        "kind": waiver.kind,
        "subject": as_written(waiver.subject),
        "reason": as_written(waiver.reason),
        "used": messages.total(),
        "matched": {message: count for message, count in messages.most_common() if message},
    }
