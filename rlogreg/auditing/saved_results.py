"""A result that R saved, as R's side of a trial."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlogreg.auditing.judging.criteria import Criteria
from rlogreg.auditing.judging.judge import judge
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import Observation, ResultNames
from rlogreg.auditing.user_data import UserData, fit_user_data
from rlogreg.errors import InputError, option
from rlogreg.files import r_files
from rlogreg.files.models import model_files, model_rds
from rlogreg.files.tables.options import TableOptions
from rlogreg.model import labels
from rlogreg.model.fitted import Model


class SavedResult(NamedTuple):
    path: Path
    name: str | None
    """Its object, in a workspace."""
    model: Model

    def positive_among(self, y: Any, given: Any) -> Any:
        """The class that R's one fit was for; None if R fitted them all."""
        if not self.model.is_binary:
            if given is not None:
                raise InputError(
                    f"{self.path.name} has a fit for each class; leave out {option('positive')}"
                )
            return None
        if given is None and not set(y.tolist()) <= {0, 1}:
            raise InputError(
                f"{self.path.name} holds a single fit; name its class with {option('positive')}"
            )
        return 1 if given is None else given


def open_saved(path: Path, data: Path, reading: TableOptions) -> tuple[SavedResult, TableOptions]:
    """Also returns the options that are left for the table."""
    if not r_files.is_r_file(path):
        raise InputError(
            f"--against takes a result that R saved, as .rds or .RData, not {path.name}"
        )
    model, left = model_files.load_beside(path, data, reading)
    if model.Lambda is not None:
        raise InputError(f"rlogreg saved {path.name}; --against takes a result that R saved")
    return SavedResult(path, None if left.name else reading.name, model), left


def try_saved_result(
    python: PythonSide, data: UserData, saved: SavedResult, criteria: Criteria
) -> Trial:
    model = saved.model
    values: dict[str, Any] = {"theta": model.theta}
    if model.is_binary:
        values.update(_from_optim(saved))
    else:
        values["classes"] = labels.spell(model.classes)
    if model.training is not None and len(model.training.winners):
        is_kept = [name != "Final" for name in values["classes"]]
        values.update(
            probabilities=model.training.probabilities[is_kept].T,
            Final=model.training.winners + 1.0,
        )
    theirs = Observation(values, is_saved=True, names=_names(saved))
    case = replace(data.case, direct_calls=())
    return judge(python, case, fit_user_data(python, data), theirs, criteria)


def _names(saved: SavedResult) -> ResultNames:
    """Its rows bear whatever names the data had in R, so they are left out."""
    value = model_rds.read(saved.path, saved.name)
    parts = (
        dict(zip(value.attribute("names"), value.data, strict=True)) if value.kind == "list" else {}
    )
    theta = parts.get("Theta", parts.get("par", value))
    if saved.model.is_binary:
        features = saved.model.features
        return ResultNames(features and ("(Intercept)", *features))
    coefficients = theta.attribute("dimnames")[1].data
    columns = parts["Predict"].attribute("names") if "Predict" in parts else None
    return ResultNames(
        coefficients and tuple(coefficients),
        columns and tuple(name for name in columns if name != "Final"),
    )


def _from_optim(saved: SavedResult) -> dict[str, Any]:
    """What optim's list holds beside theta; nothing for a bare theta."""
    value = model_rds.read(saved.path, saved.name)
    if value.kind != "list":
        return {}
    parts = dict(zip(value.attribute("names"), value.data, strict=True))
    found = {}
    for quantity, name in (("value", "value"), ("counts", "counts"), ("code", "convergence")):
        if name in parts and parts[name].kind in ("double", "integer"):
            numbers = np.asarray(parts[name].data, np.float64)
            if quantity == "counts":  # R's integer NA is the lowest integer
                numbers = np.where(numbers >= 0, numbers, np.nan)[np.newaxis]
            found[quantity] = numbers
    return found
