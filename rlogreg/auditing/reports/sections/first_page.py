"""The page that is signed, which must do without the others."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from rlogreg.auditing.judging.verdicts import LAYERS, PASSING
from rlogreg.auditing.reports.blocks import Block, Heading, Items, Table, Text
from rlogreg.auditing.reports.record import Cause, File, Record, judged_file, parts_of, total
from rlogreg.auditing.reports.sections import terms
from rlogreg.auditing.reports.wording import (
    arithmetic,
    changes,
    convergence,
    coverage,
    criteria,
    sentences,
)
from rlogreg.auditing.reports.wording.sentences import counted

_COMPARED = {
    "data": "the file as read; bad inputs",
    "cost": "the cost at one theta",
    "gradient": "the gradient at one theta",
    "optimiser": "the fitted theta",
    "result": "names, probabilities, labels",
}
_MOST_CAUSES, _MOST_UNRUN, _MOST_NOTES = 2, 4, 6
_LONGEST_ITEM = 260
_SHORT_HASH = 12


def first_page(record: Record) -> list[Block]:
    blocks: list[Block] = [
        Heading("rlogreg equivalence audit", 1),
        Text(record["summary"], "verdict"),
        Text(_subject(record), "small"),
        *_changes(record),
        *_layers(record),
        *_causes(record),
        *_distances(record),
        Heading("Not covered"),
        Items(_not_covered(record)),
        Heading("Did R's own fits converge?"),
        Items(list(convergence.of_audit(record)) or ["R made no fit."]),
        *_criteria(record),
    ]
    return [
        *blocks,
        Heading("Terms on this page"),
        terms.footnote(str([list(block) for block in blocks])),
        Heading("Sign-off"),
        Table(["Reviewed by", "Date", "Signature"], [["", "", ""]], "sign-off"),
    ]


def _subject(record: Record) -> str:
    """What the signature is for."""

    def named(file: File) -> str:
        return f"{file['name']} ({file['sha256'][:_SHORT_HASH]})"

    host, r = record["environment"], record["r"]
    own = named({"name": f"rlogreg {host['rlogreg']}", "sha256": host["source_sha256"]})
    port, data, config = record["port"], record["data"], record["config"]
    pieces = [
        f"Python: {named(port)}, judged by {own}" if port else f"Python: {own}",
        f"R: {named(judged_file(record))}" + (f" in R {r['version']}" if r else ", a saved result"),
        *(sentence.removesuffix(".") for sentence in arithmetic.besides(record)),
        f"R's replies were recorded in {named(kept)}" if (kept := record["recording"]) else "",
        f"Data: {named(data)}" if data else "",
        f"Config: {named(config)}" if config else "",
        f"Baseline: {named(record['baseline'])}" if record["baseline"] else "",
        f"Made {record['created'][:10]}",
        "In brackets is the start of each SHA-256",
    ]
    return ". ".join(filter(None, pieces)) + "."


def _changes(record: Record) -> Iterator[Block]:
    if record["baseline"]:
        yield Text(" ".join(changes.in_brief(record)))


def _layers(record: Record) -> Iterator[Block]:
    rows = []
    for layer in LAYERS:
        counts = total(part["layers"].get(layer, {}) for part in parts_of(record))
        verdict = record["layers"].get(layer, "not compared")
        rows.append([layer, _COMPARED[layer], verdict, sentences.breakdown(counts)])
    yield Table(["Layer", "What is compared", "Worst verdict", "Cases compared"], rows)
    tried = list(sentences.tried(record))
    if any(coverage.set_aside(record)):
        tried.append("A case that is not counted is still compared in each layer that it reaches.")
    yield Text(" ".join(tried))


def _causes(record: Record) -> Iterator[Block]:
    causes = list(map(_cause, record["causes"]))
    items = list(map(_short, record["doubts"]))
    if record["generated"] and record["unrun"]:
        places = counted(len(record["unrun"]), "place")
        items.append(f"No case reached {places} in the script; see below.")
    causes = _first(causes, _MOST_CAUSES, "Causes")
    items = [*causes, *items] if record["cause"] else [*items, *causes]
    if remark := sentences.settings(record):
        items.append(remark)
    if record["failures"]:
        scripts = record["failures"][0]["scripts"]
        items.append(f"To see a difference for yourself, run {sentences.joined(scripts, 'or')}.")
    if items:
        yield Heading("Remarks" if record["verdict"] in PASSING else "Cause")
        yield Items(items)


def _cause(cause: Cause) -> str:
    waived = ", waived" if cause["is_waived"] else ""
    return (
        f"{cause['layer'].capitalize()} layer, {counted(cause['cases'], 'case')} "
        f"({cause['verdict']}{waived}): {cause['text']}."
    )


def _distances(record: Record) -> Iterator[Block]:
    if distances := sentences.above_minimum(record):
        fits = sum(each["fits"] for part in parts_of(record) if (each := part["above_minimum"]))
        yield Heading("Distance from the minimum")
        yield Text(f"The port's optimiser is not R's. Over {counted(fits, 'fit')}, {distances}.")


def _not_covered(record: Record) -> list[str]:
    return [
        *coverage.limits(record),
        *_first(coverage.unrun(record), _MOST_UNRUN, "Lines that never ran"),
        *_first(record["notes"], _MOST_NOTES, "Notes"),
    ]


def _criteria(record: Record) -> Iterator[Block]:
    """However long they are, all of them stand here."""
    yield Heading("Criteria")
    outcome = f"The audit is {'accepted' if record['accepted'] else 'not accepted'}"
    if departures := list(criteria.departures(record["criteria"])):
        yield Text(f"{outcome}, by criteria that depart from the defaults as follows.")
        yield Items(departures)
    else:
        yield Text(f"{outcome}, by the default criteria and with no waiver.")


def _first(items: list[str], most: int, heading: str) -> list[str]:
    more = [f'{len(items) - most:,} more under "{heading}".'] if len(items) > most + 1 else []
    return [*map(_short, items[:most] if more else items), *more]


def _short(text: str) -> str:
    return textwrap.shorten(text, _LONGEST_ITEM, placeholder=" ...")
