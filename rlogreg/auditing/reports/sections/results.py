"""The counts, the causes, the worst errors and what differs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from rlogreg.auditing.judging.verdicts import IDENTICAL, VERDICTS
from rlogreg.auditing.reports.blocks import Block, Heading, Table, Text
from rlogreg.auditing.reports.record import (
    OUTCOMES,
    Counts,
    DataPart,
    Failure,
    Quantity,
    Record,
    parts_of,
    total,
)

_MEASURES = {"absolute": "absolute", "relative": "relative", "ulps": "last places"}


def results(record: Record) -> Iterator[Block]:
    parts = parts_of(record)
    entries = {
        name: [part["quantities"][name] for part in parts if name in part["quantities"]]
        for name in record["quantities"]
    }
    yield Heading("Results")
    yield Text("Each quantity is counted once for each case in which both sides gave it.")
    table = count_table(
        "Quantity", {name: total(e["counts"] for e in each) for name, each in entries.items()}
    )
    yield Table(
        [*table.header, "Worst verdict"],
        [[*row, record["quantities"][row[0]]] for row in table.rows],
    )
    yield from _causes(record)
    yield from _errors(record, entries)
    if failures := record["failures"]:
        yield Heading("Failures to reproduce", 3)
        yield Text("Each generated case is shrunk, and each script runs by itself.")
        header = ["Quantity", "Rows x features", "What differs", "Reproduce with"]
        yield Table(header, list(map(_failure_row, failures)))
    if data_sets := record["data_sets"]:
        yield Heading("Data", 3)
        header = ["Data", "Rows", "Features", "Fits", "Verdict"]
        yield Table(header, list(map(_data_row, data_sets)))


def count_table(title: str, rows: Mapping[str, Counts]) -> Table:
    """With a column for each outcome that occurs, so that each row adds up to its cases."""
    outcomes = [name for name in OUTCOMES if any(name in counts for counts in rows.values())]
    return Table(
        [title, "Cases", *(outcome.capitalize() for outcome in outcomes)],
        [
            [name, f"{sum(counts.values()):,}", *(f"{counts.get(k, 0):,}" for k in outcomes)]
            for name, counts in rows.items()
        ],
    )


def _causes(record: Record) -> Iterator[Block]:
    if record["causes"]:
        yield Heading("Causes", 3)
        yield Text("A case that does not pass is counted once, for its first layer to go wrong.")
        yield Table(
            ["Layer", "Quantity", "Cause", "Verdict", "Waived", "Cases"],
            [
                [
                    *(cause["layer"], cause["quantity"], cause["text"], cause["verdict"]),
                    "yes" if cause["is_waived"] else "no",
                    f"{cause['cases']:,}",
                ]
                for cause in record["causes"]
            ],
        )


def _errors(record: Record, entries: dict[str, list[Quantity]]) -> Iterator[Block]:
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
    elif entries and not notes:
        yield Text("Every error is 0.")
    if notes:
        yield Heading("What differs", 3)
        yield Table(["Quantity", "First case with its worst verdict"], notes)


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
    example, (outcome,) = part["example"], part["counts"]
    sizes = example["rows"], example["feature_count"], example["fits"]
    return [part["name"], *(f"{size:,}" for size in sizes), outcome]
