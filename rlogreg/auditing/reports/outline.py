"""What a report says, as blocks of plain text that any format can escape and lay out."""

from __future__ import annotations

from rlogreg.auditing.reports.blocks import Block, Heading, Table, Text
from rlogreg.auditing.reports.record import Record, parts_of
from rlogreg.auditing.reports.sections import convergence, coverage, method, results, single_cases


def of(record: Record) -> list[Block]:
    parts = parts_of(record)
    # Where there are many data sets, those that pass are not shown in detail.
    found = [
        example
        for part in (record["generated"], *record["data_sets"])
        if part and (example := part["example"])
    ]
    shown = [example for example in found if example["cost_paths"] or len(parts) < 3]
    return [
        Heading("rlogreg equivalence audit", 1),
        Text(record["summary"], is_verdict=True),
        *results.results(record, parts),
        *method.scope(record),
        *method.settings(record),
        Heading("Side by side"),
        *(block for example in shown for block in single_cases.side_by_side(example)),
        *single_cases.figures(parts, shown),
        *coverage.cases(record),
        *convergence.convergence(record),
        *method.provenance(record),
        *method.limits(record),
        Heading("Sign-off"),
        Table(["Reviewed by", "Date", "Signature"], [["", "", ""]]),
    ]
