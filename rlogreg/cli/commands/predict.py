"""rlogreg predict."""

from __future__ import annotations

import sys
from pathlib import Path

from rlogreg.cli import terminal
from rlogreg.errors import InputError, listing
from rlogreg.files import atomic, r_files
from rlogreg.files.models import model_files
from rlogreg.files.predictions import write_predictions
from rlogreg.files.tables import columns, opening
from rlogreg.files.tables.options import TableOptions
from rlogreg.model.fitted import Model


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
) -> None:
    if out is not None:
        atomic.check_destination(out, [model_path, data])
    model, table = _open(model_path, data, reading)
    kept = columns.kept_columns(table, keep)
    X = columns.numeric_columns(table, _features(model, table, features, drop, list(kept)))
    prediction = model.predict(X.set_axis(list(model.features or X.columns), axis=1))
    if out is None:
        write_predictions(model, prediction, kept, table.row_numbers, sys.stdout.buffer)
        return
    with atomic.replacing(out) as stream:
        write_predictions(model, prediction, kept, table.row_numbers, stream)
    print(f"Saved {table.row_numbers[-1]:,} rows in {out}", file=sys.stderr)


def _open(model_path: Path, data: Path, reading: TableOptions) -> tuple[Model, opening.Table]:
    """--object chooses the table, unless only the model can use it or the model needs it."""
    if r_files.is_r_file(data) or not r_files.is_r_file(model_path):
        try:
            model = model_files.load(model_path)
        except InputError:
            if reading.name is None or not r_files.is_r_file(model_path):
                raise
        else:
            return model, opening.open_table(data, reading)
    model = model_files.load(model_path, reading.name)
    return model, opening.open_table(data, reading._replace(name=None))


def _features(
    model: Model, table: opening.Table, features: list[str], drop: list[str], kept: list[str]
) -> list[str]:
    if model.features is None:
        names = columns.choose_features(table, features, drop)
        if len(names) > model.feature_count and not features:  # identifiers need no --drop too
            names = [name for name in names if name not in kept]
        if len(names) != model.feature_count:
            raise InputError(
                f"the model has {model.feature_count} features and no names for them, but "
                f"{len(names)} columns are on offer: {listing(names)}. List its features in "
                "order with --features, or leave the others out with --drop"
            )
        return names
    purpose = "for the model, which matches columns by name"
    names = [columns.find_column(table, name, purpose) for name in model.features]
    offered = set(columns.choose_features(table, features, drop) if features or drop else names)
    wanted_as: dict[str, str] = {}
    for feature, name in zip(model.features, names, strict=True):
        if wanted_as.setdefault(name, feature) != feature:
            raise InputError(
                f"the model needs both {wanted_as[name]!r} and {feature!r}, but {table.path} has "
                f"only {name!r}"
            )
        if name not in offered:
            raise InputError(
                f"the model needs column {name!r}, which --features or --drop leaves out"
            )
    return names
