"""rlogreg audit."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rlogreg.auditing.judging.verdicts import SAME_OBJECTIVE
from rlogreg.auditing.reports.record import Record, parts_of
from rlogreg.auditing.reports.wording import (
    arithmetic,
    changes,
    convergence,
    coverage,
    criteria,
    sentences,
)
from rlogreg.auditing.run import audit, export_audit
from rlogreg.cli import terminal
from rlogreg.errors import listing, printable

_MOST_DIFFERENCES = 3


@terminal.announcing_compilation()
@terminal.showing_warnings()
def run(out: Path, **arguments: Any) -> bool:
    """Whether the audit is accepted."""
    with terminal.progress_bar("Auditing") as progress:
        report = audit(out=out, progress=progress, **arguments)
    print(printable(report.record["summary"]), end="\n\n")
    terminal.print_table(["Quantity", "Verdict"], list(report.quantities.items()))
    lines = [
        "",
        *_details(report.record),
        *_on_recording(report.record, arguments.get("record")),
        *changes.in_brief(report.record),
        *(f"Reproduce with {out / name}" for name in report.scripts),
        f"Reports: {out / 'report.html'}, report.md and report.json",
    ]
    print("\n".join(map(printable, lines)))
    return report.passed


@terminal.showing_warnings()
def run_export(folder: Path, **arguments: Any) -> None:
    export_audit(folder, **arguments)
    copies = (path for part in ("script", "data") for path in sorted((folder / part).rglob("*")))
    names = listing(path.name for path in copies if path.is_file())
    lines = [
        f"Exported to {folder}, with whole copies of {names}.",
        "On the machine with R, in that folder: Rscript run.R",
        f"Then, here: rlogreg audit --recorded {shlex.quote(str(folder))}",
    ]
    print("\n".join(map(printable, lines)))


def _on_recording(record: Record, file: Path | str | None) -> Iterator[str]:
    if kept := record["recording"]:
        yield f"R was not run: its replies are those in {kept['name']}, of {kept['created']}."
    if file:
        holds = " It holds every value of your table that the fit uses." if record["data"] else ""
        yield f"Recorded in {file}.{holds}"


def _details(record: Record) -> Iterator[str]:
    if record["generated"]:
        yield from sentences.tried(record)
    differences = [
        f"{quantity}, {entry['note']}"
        for part in parts_of(record)
        for quantity, entry in part["quantities"].items()
        if entry["verdict"] == record["verdict"]
    ]
    if record["cause"] and record["verdict"] != SAME_OBJECTIVE:
        yield from differences[:_MOST_DIFFERENCES]
    yield from record["doubts"]
    yield from coverage.unrun(record)
    yield from convergence.of_audit(record)
    if remark := sentences.settings(record):
        yield remark
    yield from arithmetic.besides(record)
    yield from criteria.departures(record["criteria"])
    yield from (f"Note: {note}" for note in record["notes"])
    if record["script"] and record["script"]["is_bundled"]:
        yield "That script is rlogreg's own; name yours with --r-script."
