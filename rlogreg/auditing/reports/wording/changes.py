"""What changed since the baseline, in a line or two."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from rlogreg.auditing.reports.baseline import facts
from rlogreg.auditing.reports.record import Baseline, Record
from rlogreg.auditing.reports.wording.sentences import counted, joined

_MOST_NAMED, _LONGEST_NAME = 3, 40
_AS_A_WHOLE = {
    facts.RESULTS: "results",
    facts.ERRORS: "worst errors",
    facts.CONVERGENCE: "R's convergence",
}


def in_brief(record: Record) -> Iterator[str]:
    if not (baseline := record["baseline"]):
        return
    earlier = f"{baseline['name']} of {baseline['created'][:10]}"
    if baseline["is_unchanged"]:
        yield f"Nothing that a report records has changed since the baseline, {earlier}."
        return
    if subjects := baseline["other_subjects"]:
        yield (
            f"The baseline, {earlier}, is not an audit of the same thing: it differs in the "
            f"{joined(subjects)}."
        )
    since = "Since then" if subjects else f"Since the baseline, {earlier}"
    sentences = f"{since}, {_verdict(record, baseline)}.", _others(baseline), _format(baseline)
    yield " ".join(filter(None, sentences))


def _verdict(record: Record, baseline: Baseline) -> str:
    before, now = baseline["verdict"], record["verdict"]
    told = (
        f"the verdict is still {now}"
        if before == now
        else f"the verdict went from {before} to {now}"
    )
    if any((c["topic"], c["item"]) == (facts.VERDICT, "accepted") for c in baseline["changes"]):
        told += f", and the audit is {'now' if record['accepted'] else 'no longer'} accepted"
    return told


def _others(baseline: Baseline) -> str:
    by_topic: dict[str, list[str]] = {}
    for change in baseline["changes"]:
        is_told = change["topic"] == facts.VERDICT and change["item"] in ("verdict", "accepted")
        if change["topic"] != facts.SUBJECT and not is_told:
            by_topic.setdefault(change["topic"], []).append(change["item"])
    if by_topic:
        return f"Changed: {'; '.join(_topic(*each) for each in by_topic.items())}."
    if baseline["changes"]:
        return ""
    if baseline["fields"]:
        return f"Details changed, in report.json's {_some(baseline['fields'])}."
    return "No item that can be compared has changed."


def _topic(topic: str, items: list[str]) -> str:
    if topic in (facts.VERDICT, facts.FILES):
        return _some(items)
    return _AS_A_WHOLE.get(topic) or f"{topic} ({_some(items)})"


def _some(names: list[str]) -> str:
    shown = names if len(names) <= _MOST_NAMED + 1 else names[:_MOST_NAMED]
    more = [f"{len(names) - len(shown):,} more"] if shown != names else []
    return joined([*(textwrap.shorten(name, _LONGEST_NAME) for name in shown), *more])


def _format(baseline: Baseline) -> str:
    if not baseline["meanings"]:
        return ""
    missing = sum(each["missing_from"] == "baseline" for each in baseline["not_recorded"])
    return (
        f"The baseline has format {baseline['format_version']}, whose verdicts followed other "
        f"rules and which did not record {counted(missing, 'item')}."
    )
