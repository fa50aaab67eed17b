"""rlogreg audit."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rlogreg.auditing.judging.verdicts import DEPARTURE, NO_FIT, PASSING
from rlogreg.auditing.reports.record import parts_of
from rlogreg.auditing.reports.wording.sentences import convergence_sentence, settings_sentence
from rlogreg.auditing.run import audit
from rlogreg.cli import terminal
from rlogreg.errors import printable


@terminal.announcing_compilation()
@terminal.showing_warnings()
def run(out: Path, **arguments: Any) -> bool:
    """Whether the audit passed."""
    with terminal.progress_bar("Auditing") as progress:
        report = audit(out=out, progress=progress, **arguments)
    record = report.record
    print(printable(record["summary"]), end="\n\n")
    terminal.print_table(["Quantity", "Verdict"], list(report.quantities.items()))

    lines = [""]
    if generated := record["generated"]:
        counts = generated["counts"]
        lines.append(
            f"{generated['cases']:,} cases: {counts.get('inconclusive', 0):,} inconclusive, "
            f"{counts.get(DEPARTURE, 0):,} documented departures."
        )
        if NO_FIT in counts:
            lines.append(f"On {counts[NO_FIT]:,} of them both optimisers give up, for one reason.")
    for part in parts_of(record):
        failing = [
            (q, entry) for q, entry in part["quantities"].items() if entry["verdict"] not in PASSING
        ]
        lines += [f"{quantity}, {entry['note']}" for quantity, entry in failing[:3]]
    if record["data"]:
        lines.append(convergence_sentence(record["data_sets"][0]))
    if remark := settings_sentence(record):
        lines.append(remark)
    if record["script"] and record["script"]["is_bundled"]:
        lines.append("That script is rlogreg's own; name yours with --r-script.")
    lines += [f"Reproduce with {out / name}" for name in report.scripts]
    lines.append(f"Reports: {out / 'report.html'}, report.md and report.json")
    print("\n".join(map(printable, lines)))
    return report.passed
