"""A finished report against an earlier one."""

from __future__ import annotations

from dataclasses import replace

from rlogreg.auditing.reports.record import Baseline
from rlogreg.auditing.reports.report import Report


def with_changes(report: Report, earlier: Baseline | None) -> Report:
    return replace(report, record={**report.record, "baseline": earlier})
