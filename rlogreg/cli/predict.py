"""rlogreg predict."""

from __future__ import annotations

import sys
from pathlib import Path

from rlogreg.cli import terminal
from rlogreg.errors import InputError, listing
from rlogreg.files import atomic
from rlogreg.files.models import model_files
from rlogreg.files.predictions import write_predictions
from rlogreg.files.tables import columns, opening
from rlogreg.model.fitted import Model


@terminal.announcing_compilation()
def run(
    model_path: Path,
    data: Path,
    features: list[str],
    drop: list[str],
    out: Path | None,
    decimal: str | None,
) -> None:
    if out is not None:
        atomic.check_destination(out, [model_path, data])
    model, table = model_files.load(model_path), opening.open_table(data, decimal)
    prediction = model.predict(
        columns.numeric_columns(table, _features(model, table, features, drop))
    )
    if out is None:
        write_predictions(model, prediction, sys.stdout.buffer)
        return
    with atomic.replacing(out) as stream:
        write_predictions(model, prediction, stream)
    print(f"Saved {len(table.frame):,} rows in {out}", file=sys.stderr)


def _features(
    model: Model, table: opening.Table, features: list[str], drop: list[str]
) -> list[str]:
    if model.features is None:
        names = columns.choose_features(table, features, drop)
        if len(names) != model.feature_count:
            raise InputError(
                f"the model has {model.feature_count} features and no names for them, but "
                f"{len(names)} columns are on offer: {listing(names)}. List its features in "
                "order with --features, or leave the others out with --drop"
            )
        return names
    offered = columns.choose_features(table, features, drop) if features or drop else model.features
    for name in model.features:
        if name not in table.frame.columns:
            raise columns.missing_column(
                table, name, "for the model, which matches columns by name"
            )
        if name not in offered:
            raise InputError(
                f"the model needs column {name!r}, which --features or --drop leaves out"
            )
    return list(model.features)
