"""A saved model, and the columns of a file that it is applied to."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rlogreg.cli import terminal
from rlogreg.errors import InputError, listing
from rlogreg.files.models import model_files
from rlogreg.files.tables import columns, opening
from rlogreg.files.tables.options import TableOptions
from rlogreg.model.fitted import Model


def open_both(
    model_path: Path, data: Path, reading: TableOptions, arithmetic: str | None
) -> tuple[Model, opening.Table]:
    model, reading = model_files.load_beside(model_path, data, reading)
    model = model_files.in_arithmetic(model, arithmetic)
    return model, opening.open_table(data, reading._replace(arithmetic=model.rounding.arithmetic))


def rows_for(
    model: Model, table: opening.Table, features: list[str], drop: list[str], spare: list[str]
) -> Any:
    """What the model predicts from, under its own names. `spare` columns have another use."""
    design = model.recipe.design
    needed = model.features if design is None else design.variables
    names = _columns(model, needed, table, features, drop, spare)
    if design is None:
        return columns.numeric_columns(table, names, titles=needed or ())
    columns.check_has_rows(table)
    return table.frame[names].set_axis(list(needed or names), axis=1)


def _columns(
    model: Model,
    needed: tuple[str, ...] | None,
    table: opening.Table,
    features: list[str],
    drop: list[str],
    spare: list[str],
) -> list[str]:
    if needed is None:
        names = columns.choose_features(table, features, drop)
        if len(names) > model.feature_count and not features:  # identifiers need no --drop too
            names = [name for name in names if name not in spare]
        if len(names) != model.feature_count:
            raise InputError(
                f"the model has {model.feature_count} features and no names for them, but "
                f"{len(names)} columns are on offer: {listing(names)}. List its features in "
                "order with --features, or leave the others out with --drop"
            )
        if not features:
            terminal.warn(
                f"The model's features have no names, so it takes {listing(names)}, in that order."
            )
        return names
    purpose = "for the model, which matches columns by name"
    names = [columns.find_column(table, name, purpose) for name in needed]
    offered = set(columns.choose_features(table, features, drop) if features or drop else names)
    wanted_as: dict[str, str] = {}
    for feature, name in zip(needed, names, strict=True):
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
