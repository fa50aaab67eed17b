"""A model as the list that R's OneVsAllFunction returns."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.files import r_files
from rlogreg.model import labels
from rlogreg.model.fitted import Model, Training
from rlogreg.model.solvers.table import R
from rlogreg.rlang import conversion
from rlogreg.rlang.values import NULL, RValue, characters


def save(model: Model, path: Path) -> str:
    """Returns a warning, if need be, of what the file cannot hold and what it gives away."""
    names = labels.spell_as_dimnames(model.classes)
    if len(set(names)) < len(names):
        raise InputError("two classes would have the same name in R; save as .json, or relabel")
    training = model.training or Training.without_rows(len(names))
    predict = pd.DataFrame(training.probabilities.T)
    predict["Final"] = training.winners + 1
    headers = [name or f"V{k + 1}" for k, name in enumerate(names)]  # as as.data.frame() has it
    predict.columns = pd.Index([*labels.beside(headers, "Final"), "Final"])
    theta = conversion.from_python(model.theta)
    theta.attributes["dimnames"] = RValue("list", [characters(names), NULL], {})
    r_files.write_rds(conversion.from_python({"Predict": predict, "Theta": theta}), path)

    dropped = {
        "the feature names": model.features is not None,
        "Lambda": model.Lambda is not None,
        "how the fits ended": model.outcomes is not None,
        "the solver, so that saturated probabilities will tie": model.fitted_by.ranks_by_score,
    }
    sentences = []
    if lost := ", ".join(what for what, is_dropped in dropped.items() if is_dropped):
        sentences.append(
            f"{path.name} is R's own list, which drops {lost}. A .json model keeps them."
        )
    if len(predict):
        sentences.append(
            f"The Predict in {path.name} has a row for each training row, from which X can be "
            "solved, in part or in full. To share the model without the data, save it as .json."
        )
    return " ".join(sentences)


def load(path: Path, name: str | None) -> Model:
    result = r_files.read_one(
        path, name, [_is_result], "list with Predict and Theta from OneVsAllFunction"
    )
    parts = dict(zip(result.attribute("names"), result.data, strict=True))
    dim, sides = parts["Theta"].attribute("dim"), parts["Theta"].attribute("dimnames")
    if parts["Theta"].kind != "double" or dim is None or len(dim) != 2 or not dim.all():
        raise InputError("its Theta is not a numeric matrix")
    if not sides or sides[0].kind != "character":
        raise InputError("its Theta has no row names, so the classes are unknown")
    names = list(sides[0].data)
    if None in names or len(set(names)) < len(names):
        raise InputError("a class in its Theta is NA or repeated; refit without missing labels")
    theta = np.ascontiguousarray(parts["Theta"].data.reshape(tuple(dim), order="F"))
    if not np.isfinite(theta).all():
        raise InputError("its Theta has values that are not finite")
    training = _training(parts["Predict"], names)
    return Model(np.array(names, object), None, theta, None, R.name, None, training)


def _is_result(value: RValue) -> bool:
    return value.kind == "list" and {"Predict", "Theta"} <= set(value.attribute("names") or ())


def _training(predict: RValue, classes: list[str]) -> Training:
    headers = list(predict.attribute("names") or ()) if conversion.is_frame(predict) else []
    columns = list(predict.data) if headers else []
    if "Final" not in headers or any(c.kind not in ("double", "integer") for c in columns):
        raise InputError("its Predict is not a numeric data frame with the column Final")
    final = headers.index("Final")
    if not np.isin(columns[final].data, np.arange(1, len(classes) + 1)).all():
        raise InputError("the column Final of its Predict does not number the rows of its Theta")
    winners = columns[final].data.astype(np.int64) - 1
    values = [column.data for column in columns]
    if len(values) == len(classes) and classes[final] == "Final":
        values[final] = np.full(len(winners), np.nan)  # R overwrote that class's probabilities
    else:
        del values[final]
    if len(values) != len(classes) or any(len(column) != len(winners) for column in values):
        raise InputError("its Predict does not have a column for each row of its Theta")
    return Training(np.array(values, np.float64), winners)
