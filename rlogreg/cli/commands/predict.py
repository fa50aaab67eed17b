"""rlogreg predict."""

from __future__ import annotations

import sys
from pathlib import Path

from rlogreg.cli import new_rows, terminal
from rlogreg.files import atomic, destinations
from rlogreg.files.predictions import write_predictions
from rlogreg.files.tables import columns
from rlogreg.files.tables.options import TableOptions


@terminal.announcing_compilation()
@terminal.showing_warnings()
def run(
    model_path: Path,
    data: Path,
    features: list[str],
    drop: list[str],
    keep: list[str],
    out: Path | None,
    reading: TableOptions,
    arithmetic: str | None,
) -> None:
    if out is not None:
        atomic.check_destination(out, [model_path, data])
        destinations.check_for_predictions(out)
    model, table = new_rows.open_both(model_path, data, reading, arithmetic)
    kept = columns.kept_columns(table, keep)
    prediction = model.predict(new_rows.rows_for(model, table, features, drop, list(kept)))
    if incomplete := int((prediction.winners < 0).sum()):
        rows = len(prediction.winners)
        terminal.warn(f"{incomplete:,} of {rows:,} rows are incomplete, and get NA.")
    if out is None:
        write_predictions(model, prediction, kept, table.row_numbers, sys.stdout.buffer)
        return
    with atomic.replacing(out) as stream:
        write_predictions(model, prediction, kept, table.row_numbers, stream)
    print(f"Saved {table.row_numbers[-1]:,} rows in {out}", file=sys.stderr)
