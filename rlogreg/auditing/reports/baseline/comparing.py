"""A finished report against an earlier one."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rlogreg.auditing.reports.baseline import facts
from rlogreg.auditing.reports.baseline.facts import UNRECORDED, Facts, Item
from rlogreg.auditing.reports.baseline.fields import Field
from rlogreg.auditing.reports.baseline.reading import Earlier, digests_of_fields
from rlogreg.auditing.reports.record import Baseline, Change, Record, Unrecorded, as_json
from rlogreg.auditing.reports.report import Report

_NOTHING: tuple[Any, ...] = None, [], {}
_MEANINGS_SINCE_FORMAT_1 = (
    "In format 1, identical and equivalent asked less. The audit did not compare names or judge "
    "bad input, and it judged a coefficient without its effect on the scores. So a worse verdict "
    "need not mean that anything has got worse.",
    "In format 1, a branch of the script that no generated case reached did not make the audit "
    "inconclusive. Now it does.",
    "Format 1 had no verdict same objective, and no accepted verdicts or waivers of a team's own.",
)
_MEANINGS_OF_GENERATED = (
    "In format 1, generated cases were equivalent if under 20% of them were inconclusive. Now "
    "they are equivalent if the replay traces every gap to rounding.",
    "In format 1, a quantity with such a share of inconclusive cases was equivalent too. Now each "
    "quantity keeps its worst verdict.",
    "In format 1, a seed gave other cases, and the endings of R's fits left out the cases that "
    "depart from R or have no fit.",
)


def with_changes(report: Report, earlier: Earlier | None) -> Report:
    if earlier is None:
        return report
    return replace(report, record={**report.record, "baseline": _compared(earlier, report.record)})


def _compared(earlier: Earlier, record: Record) -> Baseline:
    as_saved = json.loads(json.dumps(record))
    changes: list[Change] = []
    unrecorded: list[Unrecorded] = []
    for item, before, now in sorted(
        _pairs(earlier.facts, Facts(Field(as_saved))),
        key=lambda pair: facts.TOPICS.index(pair[0].topic),
    ):
        if before is UNRECORDED or now is UNRECORDED:
            known, side = (now, "baseline") if before is UNRECORDED else (before, "this report")
            if known is not UNRECORDED and known is not None:
                unrecorded.append(
                    {"topic": item.topic, "of": item.of, "item": item.name, "missing_from": side}
                )
        elif before != now and not (before in _NOTHING and now in _NOTHING):
            changes.append(
                {
                    "topic": item.topic,
                    "of": item.of,
                    "item": item.name,
                    "before": before,
                    "now": now,
                }
            )

    is_same_format = earlier.identity["format_version"] == record["format_version"]
    fields = _differing(earlier.fields, digests_of_fields(as_saved)) if is_same_format else None
    subjects = (change["of"] for change in changes if change["topic"] == facts.SUBJECT)
    return {
        **earlier.identity,
        "is_unchanged": fields == [],
        "other_subjects": list(dict.fromkeys(subjects)),
        "changes": as_json(changes),
        "not_recorded": unrecorded,
        "fields": fields,
        "meanings": _meanings(earlier),
    }


def _pairs(before: Facts, now: Facts) -> Iterator[tuple[Item, Any, Any]]:
    """A part that only one audit has is another subject, and has nothing to be compared with."""
    for item in {**now.overall, **before.overall}:
        yield item, before.overall.get(item), now.overall.get(item)
    for name, part in now.parts.items():
        for item, value in before.parts.get(name, {}).items():
            yield item, value, part.get(item)


def _differing(before: dict[str, str], now: dict[str, str]) -> list[str]:
    return [name for name in {**now, **before} if before.get(name) != now.get(name)]


def _meanings(earlier: Earlier) -> list[str]:
    if earlier.identity["format_version"] > 1:
        return []
    has_generated = facts.GENERATED in earlier.facts.parts
    return [*_MEANINGS_SINCE_FORMAT_1, *(_MEANINGS_OF_GENERATED if has_generated else ())]
