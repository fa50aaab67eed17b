"""What a report says, as blocks of plain text that any format can escape and lay out."""

from __future__ import annotations

from rlogreg.auditing.reports.blocks import Pages
from rlogreg.auditing.reports.record import Record
from rlogreg.auditing.reports.sections import (
    changes,
    convergence,
    coverage,
    first_page,
    method,
    results,
    single_cases,
    terms,
)


def of(record: Record) -> Pages:
    return Pages(
        first_page.first_page(record),
        [
            *results.results(record),
            *changes.changes(record),
            *single_cases.side_by_side(record),
            *single_cases.figures(record),
            *coverage.coverage(record),
            *convergence.convergence(record),
            *method.scope(record),
            *method.settings(record),
            *method.provenance(record),
            *method.limits(record),
            *terms.glossary(with_kinds=bool(record["generated"])),
        ],
    )
