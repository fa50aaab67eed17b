"""All that changed since the baseline."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlogreg.auditing.reports.baseline import facts
from rlogreg.auditing.reports.blocks import Block, Heading, Items, Table, Text
from rlogreg.auditing.reports.record import Baseline, Record
from rlogreg.auditing.reports.wording.changes import in_brief

_TITLES = {
    facts.SUBJECT: "What was audited",
    facts.VERDICT: "Verdict and acceptance",
    facts.RESULTS: "Layers and quantities",
    facts.ERRORS: "Worst errors",
    facts.CONVERGENCE: "R's convergence",
    facts.VERSIONS: "Versions",
    facts.FILES: "Files",
    facts.SETTINGS: "Settings",
    facts.CRITERIA: "Criteria",
}


def changes(record: Record) -> Iterator[Block]:
    if not (baseline := record["baseline"]):
        return
    yield Heading("Changes since the baseline")
    yield from map(Text, in_brief(record))
    yield Text(
        f"The baseline was made {baseline['created']}, and has format {baseline['format_version']} "
        f"and the SHA-256 {baseline['sha256']}. It has no bearing on this audit's verdict."
    )
    for topic, title in _TITLES.items():
        rows = [
            [_named(change["of"], change["item"]), _shown(change["before"]), _shown(change["now"])]
            for change in baseline["changes"]
            if change["topic"] == topic
        ]
        if rows:
            yield Heading(title, 3)
            yield Table(["Item", "Baseline", "Now"], rows)
    if baseline["fields"]:
        yield Text(f"These fields of report.json differ: {', '.join(baseline['fields'])}.")
    if baseline["meanings"]:
        yield Heading("What the baseline's verdicts meant", 3)
        yield Items(baseline["meanings"])
    yield from _not_recorded(baseline)


def _not_recorded(baseline: Baseline) -> Iterator[Block]:
    groups: dict[tuple[str, str], list[str]] = {}
    for each in baseline["not_recorded"]:
        group = each["missing_from"], _named(_TITLES[each["topic"]], each["of"])
        groups.setdefault(group, []).append(each["item"])
    if groups:
        yield Heading("Not recorded", 3)
        yield Text("Only one report has these items, so whether they changed is not known.")
        yield Table(
            ["Not recorded in", "Topic", "Items"],
            [[*group, ", ".join(items)] for group, items in groups.items()],
        )


def _named(*words: str) -> str:
    return ": ".join(filter(None, words))


def _shown(value: Any) -> str:
    """Numbers keep every digit, or two that differ could look alike."""
    if value is None or value in ([], {}):
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_shown(each)}" for name, each in value.items())
    return ", ".join(value) if isinstance(value, list) else str(value)
