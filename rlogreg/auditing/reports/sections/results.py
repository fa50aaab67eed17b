"""The verdicts, the worst errors and what differs."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.judging.verdicts import IDENTICAL, NO_FIT, PASSING, VERDICTS
from rlogreg.auditing.reports.blocks import Block, Heading, Table, Text
from rlogreg.auditing.reports.record import (
    DataPart,
    Failure,
    Judged,
    Quantity,
    Record,
)

_MEASURES = {"absolute": "absolute", "relative": "relative", "ulps": "last places"}


def results(record: Record, parts: list[Judged]) -> Iterator[Block]:
    yield Heading("Results")
    entries = {
        name: [part["quantities"][name] for part in parts if name in part["quantities"]]
        for name in record["quantities"]
    }
    yield Table(
        ["Quantity", "Verdict", *(verdict.capitalize() for verdict in VERDICTS)],
        [
            [name, verdict, *_counts(entries[name])]
            for name, verdict in record["quantities"].items()
        ],
    )
    errors = [row for name, each in entries.items() for row in _worst_errors(name, each)]
    notes = [
        [name, max(entries[name], key=lambda entry: VERDICTS.index(entry["verdict"]))["note"]]
        for name, verdict in record["quantities"].items()
        if verdict != IDENTICAL
    ]
    if errors:
        yield Heading("Worst errors", 3)
        yield Text("Positions count from 1: fit then coefficient, or row then class.")
        yield Table(["Quantity", "Measure", "Error", "Where", "Python", "R"], errors)
    elif not notes:
        yield Text(
            "The worst absolute, relative and last-place errors are all 0, and no label differs."
        )
    if notes:
        yield Heading("What differs", 3)
        yield Table(["Quantity", "First case with this verdict"], notes)
    if failures := record["failures"]:
        yield Heading("Shrunk failures", 3)
        header = ["Quantity", "Rows x features", "What differs", "Reproduce with"]
        yield Table(header, list(map(_failure_row, failures)))
    if data_sets := record["data_sets"]:
        yield Heading("Data", 3)
        header = ["Data", "Rows", "Features", "Fits", "Verdict"]
        yield Table(header, list(map(_data_row, data_sets)))


def _counts(entries: list[Quantity]) -> list[str]:
    totals = (sum(entry["counts"].get(verdict, 0) for entry in entries) for verdict in VERDICTS)
    return [f"{total:,}" for total in totals]


def _worst_errors(name: str, entries: list[Quantity]) -> Iterator[list[str]]:
    for measure, title in _MEASURES.items():
        if found := [entry["worst"][measure] for entry in entries if measure in entry["worst"]]:
            worst = max(found, key=lambda each: float(each["error"]))
            where = f"{worst['case']}, position {', '.join(map(str, worst['position']))}"
            error = f"{float(worst['error']):.3g}"
            yield [name, title, error, where, str(worst["python"]), str(worst["r"])]


def _failure_row(failure: Failure) -> list[str]:
    size = f"{failure['rows']} x {failure['feature_count']}"
    return [failure["quantity"], size, failure["note"], ", ".join(failure["scripts"])]


def _data_row(part: DataPart) -> list[str]:
    example = part["example"]
    sizes = example["rows"], example["feature_count"], example["fits"]
    verdict = (
        NO_FIT if part.get("shared_failures") and part["verdict"] in PASSING else part["verdict"]
    )
    return [part["name"], *(f"{size:,}" for size in sizes), verdict]
