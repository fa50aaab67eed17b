"""A model as JSON. docs/files.md describes the format."""

from __future__ import annotations

import dataclasses
import datetime
import json
import math
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.files.atomic import replacing
from rlogreg.model import labels
from rlogreg.model.fitted import Model
from rlogreg.model.inputs import as_lambda
from rlogreg.model.outcome import Outcome, Stop
from rlogreg.model.solvers.table import solver_named

FORMAT = "rlogreg-model"
VERSION = 1

# Labels that JSON has no type for. A datetime is also a date, so it comes first.
_TAGGED: dict[str, tuple[type, Callable[[str], Any]]] = {
    "datetime": (datetime.datetime, pd.Timestamp),
    "date": (datetime.date, datetime.date.fromisoformat),
    "duration": (datetime.timedelta, pd.Timedelta),
    "decimal": (Decimal, Decimal),
    "float": (float, float),
}


def describe(model: Model) -> dict[str, Any]:
    """Python writes the shortest digits that read back as the same double."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "classes": [_label_to_json(label) for label in labels.as_python(model.classes)],
        "features": model.features,
        "theta": model.theta.tolist(),
        "lambda": model.Lambda,
        "solver": model.solver,
        "fits": model.outcomes
        and [
            {name: finite_or_null(value) for name, value in dataclasses.asdict(outcome).items()}
            for outcome in model.outcomes
        ],
    }


def finite_or_null(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def save(model: Model, path: Path) -> None:
    text = json.dumps(describe(model), indent=1, allow_nan=False)
    with replacing(path) as stream:
        stream.write(text.encode() + b"\n")


def load(path: Path) -> Model:
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is damaged or is not JSON ({error})") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError("it is not an rlogreg model")
    version = _field(record, "version", lambda number: _typed(number, int))
    if version != VERSION:
        raise InputError(
            f"it has format version {version}, and this rlogreg reads version {VERSION}"
            + ("; upgrade rlogreg to read the newer file" if version > VERSION else "")
        )
    classes = _field(record, "classes", _classes)
    theta = _field(record, "theta", lambda rows: _theta(rows, len(classes)))
    return Model(
        classes,
        _field(record, "features", lambda names: _each(names, theta.shape[1] - 1, _name), True),
        theta,
        _field(record, "lambda", lambda number: as_lambda(_number(number)), True),
        _field(record, "solver", lambda name: solver_named(name).name),
        _field(record, "fits", lambda fits: _each(fits, len(classes), _outcome), True),
        None,
    )


def _field(
    record: dict[str, Any], name: str, read: Callable[[Any], Any], may_be_null: bool = False
) -> Any:
    try:
        return None if may_be_null and record[name] is None else read(record[name])
    except (LookupError, TypeError, ValueError, ArithmeticError):
        raise InputError(f"it is damaged: {name!r} is missing or does not fit the rest") from None


def _typed(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise TypeError
    return value


def _number(value: Any) -> float:
    return float(_typed(value, int, float))


def _name(value: Any) -> Any:
    return _typed(value, str)


def _each(items: Any, count: int, read: Callable[[Any], Any]) -> tuple[Any, ...]:
    if len(_typed(items, list)) != count:
        raise ValueError
    return tuple(map(read, items))


def _classes(items: Any) -> Any:
    values = _each(items, len(items), _label_from_json)
    if not values or len(set(values)) < len(values):
        raise ValueError
    return labels.from_values(values)


def _theta(rows: Any, count: int) -> Any:
    theta = np.array(_each(rows, count, lambda row: _each(row, len(rows[0]), _number)))
    if not theta.size or not np.isfinite(theta).all():
        raise ValueError
    return theta


def _outcome(fit: Any) -> Outcome:
    cost, fall = (
        math.nan if fit[name] is None else _number(fit[name]) for name in ("cost", "estimated_fall")
    )
    costs, gradients, code = (
        _typed(fit[name], int) for name in ("cost_calls", "gradient_calls", "code")
    )
    return Outcome(cost, costs, gradients, code, Stop(fit["stop"]), fall)


def _label_to_json(label: Any) -> Any:
    if isinstance(label, str | int | float) and finite_or_null(label) is not None:
        return label
    for tag, (kind, _) in _TAGGED.items():
        if isinstance(label, kind):
            return {tag: str(label)}
    raise InputError(f"cannot store the label {label!r}; use text, numbers, logicals or dates")


def _label_from_json(item: Any) -> Any:
    if not isinstance(item, dict):
        return _typed(item, str, bool, int, float)
    [(tag, text)] = item.items()
    return _TAGGED[tag][1](_name(text))
