"""The verdicts, the worst errors and what differs."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.judging.verdicts import IDENTICAL, VERDICTS
from rlogreg.auditing.reports.blocks import Block, Heading, Table, Text
from rlogreg.auditing.reports.record import Record

_MEASURES = {"absolute": "absolute", "relative": "relative", "ulps": "last places"}


def results(record: Record, parts: list[Record]) -> Iterator[Block]:
    if generated := record["generated"]:
        yield Text(
            f"{generated['inconclusive_share']:.1%} of the compared generated cases are "
            "inconclusive."
        )
    yield Heading("Results")
    rows, errors, notes = [], [], []
    for name, verdict in record["quantities"].items():
        entries = [part["quantities"][name] for part in parts if name in part["quantities"]]
        rows.append(
            [name, verdict, *(f"{sum(e['counts'].get(v, 0) for e in entries):,}" for v in VERDICTS)]
        )
        for measure, title in _MEASURES.items():
            if found := [entry["worst"][measure] for entry in entries if measure in entry["worst"]]:
                worst = max(found, key=lambda each: float(each["error"]))
                where = f"{worst['case']}, position {', '.join(map(str, worst['position']))}"
                errors.append(
                    [
                        name,
                        title,
                        f"{float(worst['error']):.3g}",
                        where,
                        str(worst["python"]),
                        str(worst["r"]),
                    ]
                )
        if verdict != IDENTICAL:
            notes.append([name, max(entries, key=lambda e: VERDICTS.index(e["verdict"]))["note"]])
    yield Table(["Quantity", "Verdict", *(verdict.capitalize() for verdict in VERDICTS)], rows)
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
    if record["failures"]:
        yield Heading("Shrunk failures", 3)
        yield Table(
            ["Quantity", "Rows x features", "What differs", "Reproduce with"],
            [
                [
                    f["quantity"],
                    f"{f['rows']} x {f['feature_count']}",
                    f["note"],
                    ", ".join(f["scripts"]),
                ]
                for f in record["failures"]
            ],
        )
    if record["data_sets"]:
        yield Heading("Data", 3)
        yield Table(
            ["Data", "Rows", "Features", "Classes", "Verdict"],
            [
                [
                    part["name"],
                    *(f"{part['example'][key]:,}" for key in ("rows", "feature_count", "fits")),
                    part["verdict"],
                ]
                for part in record["data_sets"]
            ],
        )
