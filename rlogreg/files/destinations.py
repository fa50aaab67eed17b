"""What a command's result may replace: an earlier result, but not data or work of another kind."""

from __future__ import annotations

import os
import warnings
from pathlib import Path

from rlogreg.errors import InputError
from rlogreg.files.models import model_files
from rlogreg.files.suffixes import is_r_file


def check_for_model(path: Path) -> None:
    if path.is_file() and path.stat().st_size and not _holds_model(path):
        raise InputError(
            f"will not overwrite {path}, which is no model that rlogreg could have saved; choose "
            "another name, or remove the file"
        )


def check_for_predictions(path: Path) -> None:
    target = Path(os.path.realpath(path))
    if is_r_file(path) or is_r_file(target):
        raise InputError(
            f"will not write CSV to {path}, which names an R data file; end the name in .csv"
        )
    if target.suffix.lower() == ".json" and target.is_file() and _holds_model(target):
        raise InputError(f"will not overwrite {path}, which is a model; choose another name")


def _holds_model(path: Path) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            model = model_files.load(path)
    except InputError:
        return False
    # Any vector or matrix of R's loads as a theta, but it has neither of these.
    is_more_than_theta = model.training is not None or model.outcomes is not None
    return is_more_than_theta or not is_r_file(path)
