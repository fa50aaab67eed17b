"""A model as what R's functions return: OneVsAllFunction's list, a theta, or optim's list."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rlogreg.errors import InputError, warn_of_input
from rlogreg.files import r_files
from rlogreg.files.models import model_json
from rlogreg.model import labels
from rlogreg.model.fitted import Model, Training
from rlogreg.model.optim_call import ORIGINAL
from rlogreg.model.rounding import AS_REFERENCE
from rlogreg.model.solvers.table import R
from rlogreg.rlang import conversion
from rlogreg.rlang.values import NULL, RValue, characters

_DESCRIPTION = "rlogreg"
_INTERCEPT = re.compile(r"\(?intercept\)?|const(ant)?|bias", re.IGNORECASE)


def save(model: Model, path: Path) -> str:
    """Returns a warning, if need be, of what the file cannot hold and what it gives away."""
    if model.is_binary:
        r_files.write_rds(_with_description(conversion.from_python(model.theta[0]), model), path)
        return ""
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
    result = conversion.from_python({"Predict": predict, "Theta": theta})
    is_bare = model.recipe.is_empty and model.rounding == AS_REFERENCE
    r_files.write_rds(result if is_bare else _with_description(result, model), path)

    dropped = {
        "the feature names": model.features is not None,
        "Lambda": model.Lambda is not None,
        "the settings of optim": model.call != ORIGINAL,
        "how the fits ended": model.outcomes is not None,
        "the solver, so that saturated probabilities will tie": model.fitted_by.ranks_by_score,
    }
    sentences = []
    if lost := ", ".join(what for what, is_dropped in dropped.items() if is_dropped and is_bare):
        sentences.append(
            f"{path.name} is R's own list, which drops {lost}. A .json model keeps them."
        )
    if len(predict):
        sentences.append(
            f"The Predict in {path.name} has a row for each training row, from which X can be "
            "solved, in part or in full. To share the model without the data, save it as .json."
        )
    return " ".join(sentences)


def _with_description(value: RValue, model: Model) -> RValue:
    """Without its formula, scaling, labels or arithmetic, it would predict otherwise in silence."""
    value.attributes[_DESCRIPTION] = characters([json.dumps(model_json.describe(model))])
    return value


def read(path: Path, name: str | None) -> RValue:
    wanted = "result of OneVsAllFunction or optim"
    return r_files.read_one(path, name, [_is_result, _is_from_optim], wanted, _is_theta)


def load(path: Path, name: str | None) -> Model:
    value = read(path, name)
    if _is_result(value):
        parts = _parts(value)
        model = _from_matrix(parts["Theta"])
        model = replace(model, training=_training(parts["Predict"], list(model.classes)))
    elif _is_from_optim(value):
        model = _from_vector(_parts(value)["par"])
        code = conversion.to_python(_parts(value)["convergence"])
        if not (isinstance(code, int | float) and code == 0):
            warn_of_input(f"R's optim did not converge: {path.name} has the code {code}")
    else:
        model = _from_vector(value) if _is_vector(value) else _from_matrix(value)
    if not (texts := value.attribute(_DESCRIPTION)):
        return model
    described = model_json.from_text(str(texts[0]))
    if not np.array_equal(described.theta, model.theta):
        raise InputError(
            f"its theta has been changed, so its attribute {_DESCRIPTION!r} may no longer describe "
            "it; remove that attribute in R to load the numbers alone"
        )
    return replace(described, training=model.training)


def _parts(value: RValue) -> dict[str, RValue]:
    return dict(zip(value.attribute("names"), value.data, strict=True))


def _has_parts(value: RValue, *names: str) -> bool:
    return value.kind == "list" and set(names) <= set(value.attribute("names") or ())


def _is_result(value: RValue) -> bool:
    return _has_parts(value, "Predict", "Theta")


def _is_from_optim(value: RValue) -> bool:
    return _has_parts(value, "par", "value", "convergence")


def _is_theta(value: RValue) -> bool:
    return value.kind == "double" and value.attribute("class") is None


def _is_vector(value: RValue) -> bool:
    dim = value.attribute("dim")
    return dim is None or len(dim) == 1 or (len(dim) == 2 and 1 in dim)


def _from_vector(theta: RValue) -> Model:
    """One fit of y coded as 0 and 1."""
    if theta.kind != "double" or not _is_vector(theta) or len(theta.data) < 2:
        raise InputError("its theta is not a numeric vector with an intercept and a slope")
    sides = [theta.attribute("names"), *(side.data for side in theta.attribute("dimnames") or ())]
    names = next((list(side) for side in sides if side and len(side) == len(theta.data)), [""])
    first, *others = (name or "" for name in names)
    if any(map(_INTERCEPT.fullmatch, others)):
        raise InputError("its theta has the intercept in another place than the first")
    features = None
    if not first or _INTERCEPT.fullmatch(first):
        features = tuple(others) if others and all(others) else None
    else:
        warn_of_input(
            f"theta's first value, {first!r}, is taken as the intercept, and the others are "
            "matched to columns by position. Name it '(Intercept)' to have them matched by name"
        )
    return _model(np.array([1, 0]), features, theta.data[np.newaxis])


def _from_matrix(theta: RValue) -> Model:
    dim, sides = theta.attribute("dim"), theta.attribute("dimnames")
    if theta.kind != "double" or dim is None or len(dim) != 2 or not dim.all():
        raise InputError("its Theta is not a numeric matrix")
    if not sides or sides[0].kind != "character":
        raise InputError("its Theta has no row names, so the classes are unknown")
    names = list(sides[0].data)
    if None in names or len(set(names)) < len(names):
        raise InputError("a class in its Theta is NA or repeated; refit without missing labels")
    if "(Intercept)" in names:
        raise InputError("its matrix has a row per coefficient; save one theta, or a row per class")
    return _model(np.array(names, object), None, theta.data.reshape(tuple(dim), order="F"))


def _model(classes: np.ndarray, features: tuple[str, ...] | None, theta: np.ndarray) -> Model:
    if not np.isfinite(theta).all():
        raise InputError("its Theta has values that are not finite")
    return Model(classes, features, np.array(theta, order="C"), None, R.name, None, None)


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
