"""Save and load a model in the format that the file's suffix names."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from rlogreg.errors import InputError, option
from rlogreg.files.models import model_json
from rlogreg.files.suffixes import is_r_file
from rlogreg.files.tables.options import TableOptions
from rlogreg.model.fitted import Model
from rlogreg.model.rounding import Rounding
from rlogreg.numerics.arithmetic import builds


def check_format(path: Path) -> None:
    if path.suffix.lower() not in (".json", ".rds"):
        raise InputError(f"cannot save a model as {path.name}: end the name in .json or .rds")


def save(model: Model, path: Path) -> str:
    """Returns a warning, if need be, of what the format drops or gives away."""
    check_format(path)
    if path.suffix.lower() == ".rds":
        from rlogreg.files.models import model_rds

        return model_rds.save(model, path)
    model_json.save(model, path)
    return ""


def load_beside(path: Path, data: Path, reading: TableOptions) -> tuple[Model, TableOptions]:
    """A model, and the options that are left for the table that goes with it.

    An object's name chooses the table, unless only the model can use it or the model needs it.
    """
    if is_r_file(data) or not is_r_file(path):
        try:
            return load(path), reading
        except InputError:
            if reading.name is None or not is_r_file(path):
                raise
    return load(path, reading.name), reading._replace(name=None)


def load(path: Path, name: str | None = None, arithmetic: str | None = None) -> Model:
    """An `arithmetic` takes the place of the model's own."""
    return in_arithmetic(_load(path, name), arithmetic)


def in_arithmetic(model: Model, arithmetic: str | None) -> Model:
    if arithmetic is None:
        return model
    return replace(model, rounding=Rounding.of(builds.named(arithmetic)))


def _load(path: Path, name: str | None) -> Model:
    try:
        if is_r_file(path):
            from rlogreg.files.models import model_rds

            return model_rds.load(path, name)
        if name is not None:
            raise InputError(f"{option('name', name)} applies only to an .RData workspace")
        return model_json.load(path)
    except InputError as error:
        raise InputError(f"cannot load {path}: {error}") from None
