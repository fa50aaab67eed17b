"""A model as JSON. docs/files.md describes the format."""

from __future__ import annotations

import dataclasses
import datetime
import json
import math
from collections.abc import Callable
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from rlogreg.errors import InputError
from rlogreg.files.atomic import replacing
from rlogreg.model import labels
from rlogreg.model.fitted import Model
from rlogreg.model.inputs import as_lambda
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.model.outcome import Outcome, Stop
from rlogreg.model.recipe import Recipe
from rlogreg.model.rounding import AS_REFERENCE, Rounding
from rlogreg.model.solvers.table import solver_named
from rlogreg.numerics.arithmetic import builds

FORMAT = "rlogreg-model"
VERSION = 3
_OPTIONAL = (
    "target",
    "standard_errors",
    "optim",
    "positive",
    "rest",
    "formula",
    "centres",
    "scales",
    "arithmetic",
    "openblas",
)
_INFINITIES = (math.inf, -math.inf)

# Labels that JSON has no type for. A datetime is also a date, so it comes first.
_TAGGED: dict[str, tuple[type, Callable[[str], Any]]] = {
    "datetime": (datetime.datetime, lambda text: import_module("pandas").Timestamp(text)),
    "date": (datetime.date, datetime.date.fromisoformat),
    "duration": (datetime.timedelta, lambda text: import_module("pandas").Timedelta(text)),
    "decimal": (Decimal, Decimal),
    "float": (float, float),
}


def describe(model: Model) -> dict[str, Any]:
    """Python writes the shortest digits that read back as the same double."""
    outcomes, recipe, errors = model.outcomes or (), model.recipe, model.standard_errors
    classes = [_label_to_json(label) for label in labels.as_python(model.classes)]
    since_version_2: dict[str, Any] = {}
    if model.call != ORIGINAL:
        since_version_2["optim"] = _call_to_json(model.call)
    if model.is_binary:
        since_version_2.update(positive=classes[0], rest=model.rest)
    if recipe.design is not None:
        since_version_2["formula"] = recipe.design.to_json()
    if recipe.centres is not None and recipe.scales is not None:
        since_version_2.update(centres=recipe.centres.tolist(), scales=recipe.scales.tolist())
    since_version_3 = {} if model.rounding == AS_REFERENCE else _rounding_to_json(model.rounding)
    # The lowest version that can hold the model is written, so that older releases can read it.
    is_newer = since_version_2 or any(each.stop is Stop.UNPROVEN for each in outcomes)
    return {
        "format": FORMAT,
        "version": 3 if since_version_3 else 2 if is_newer else 1,
        "classes": classes,
        "features": model.features,
        "theta": model.theta.tolist(),
        "lambda": model.Lambda,
        "solver": model.solver,
        "fits": model.outcomes
        and [
            {name: finite_or_null(value) for name, value in dataclasses.asdict(outcome).items()}
            for outcome in outcomes
        ],
        "target": model.target,
        "standard_errors": None
        if errors is None
        else [list(map(finite_or_null, row)) for row in errors.tolist()],
        **since_version_2,
        **since_version_3,
    }


def _rounding_to_json(rounding: Rounding) -> dict[str, Any]:
    """Never the library's path: a model from elsewhere must not choose what code is loaded."""
    name, blas = rounding.wanted.name, rounding.wanted.blas
    if blas is None:
        return {"arithmetic": name}
    library = {"kernels": blas.kernels, "threads": blas.threads, "version": rounding.blas_version}
    return {"arithmetic": name, "openblas": library}


def _call_to_json(call: OptimCall) -> dict[str, Any]:
    control = {
        name: _label_to_json(x) if x in _INFINITIES else x for name, x in call.control.items()
    }
    return {**dataclasses.asdict(call), "control": control}


def finite_or_null(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def save(model: Model, path: Path) -> None:
    text = json.dumps(describe(model), indent=1, allow_nan=False)
    with replacing(path) as stream:
        stream.write(text.encode() + b"\n")


def load(path: Path) -> Model:
    return from_text(path.read_bytes())


def from_text(text: str | bytes) -> Model:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is damaged or is not JSON ({error})") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError("it is not an rlogreg model")
    version = _field(record, "version", lambda number: _typed(number, int))
    if not 1 <= version <= VERSION:
        raise InputError(
            f"it has format version {version}, and this rlogreg reads versions 1 to {VERSION}"
            + ("; upgrade rlogreg to read the newer file" if version > VERSION else "")
        )
    record = {**dict.fromkeys(_OPTIONAL), **record}
    classes = _field(record, "classes", _classes)
    is_binary = _field(record, "positive", lambda label: _is_first_of_two(label, record), True)
    fits = 1 if is_binary else len(classes)
    theta = _field(record, "theta", lambda rows: _theta(rows, fits))
    n = theta.shape[1]
    features = _field(record, "features", lambda names: _each(names, n - 1, _name), True)
    rounding = _field(record, "arithmetic", lambda name: _rounding(name, record), True)
    rounding = rounding or AS_REFERENCE
    return Model(
        classes,
        features,
        theta,
        _field(record, "lambda", lambda number: as_lambda(_number(number)), True),
        _field(record, "solver", lambda name: solver_named(name).name),
        _field(record, "fits", lambda items: _each(items, fits, _outcome), True),
        None,
        _field(record, "optim", _call, True) or ORIGINAL,
        _recipe(record, features, n - 1, rounding),
        _field(record, "target", _name, True),
        _field(record, "standard_errors", lambda rows: _errors(rows, fits, n), True),
        _field(record, "rest", lambda names: _each(names, len(names), _name), True) or (),
        rounding,
    )


def _is_first_of_two(label: Any, record: dict[str, Any]) -> bool:
    first, _ = record["classes"]
    if label != first:
        raise ValueError
    return True


def _rounding(name: Any, record: dict[str, Any]) -> Rounding:
    if name in (builds.REFERENCE.name, builds.ARM64.name):
        return Rounding(name)
    stored = record["openblas"]
    kernels, threads, version = stored["kernels"], _typed(stored["threads"], int), stored["version"]
    is_plain = _name(kernels).isidentifier() and _name(version).isprintable()
    if name != builds.OPENBLAS.name or not is_plain:
        raise ValueError
    return Rounding(str(builds.named(f"{name}:kernels={kernels},threads={threads}")), version)


def _call(stored: Any) -> OptimCall:
    control = {
        name: _label_from_json(x) if isinstance(x, dict) else x
        for name, x in _typed(stored["control"], dict).items()
    }
    return OptimCall.of(stored["method"], control, stored["start"], stored["gradient"])


def _recipe(
    record: dict[str, Any], features: tuple[str, ...] | None, count: int, rounding: Rounding
) -> Recipe:
    design = centres = scales = None
    if record["formula"] is not None:
        from rlogreg.rlang.formulas.design import Design

        design = Design.from_json(record["formula"], rounding.wanted)
        if design.columns != features or design.response_name is None:
            raise InputError("it is damaged: its formula does not give its features and labels")
    if record["centres"] is not None or record["scales"] is not None:
        centres = _field(record, "centres", lambda row: _finite(row, count, -math.inf))
        scales = _field(record, "scales", lambda row: _finite(row, count, 0.0))
    return Recipe(design, centres, scales)


def _finite(items: Any, count: int, above: float) -> Any:
    values = np.array(_each(items, count, _number))
    if not ((values > above) & (values < math.inf)).all():
        raise ValueError
    return values


def _errors(rows: Any, count: int, n: int) -> Any:
    return np.array(_each(rows, count, lambda row: _each(row, n, _number_or_nan)))


def _number_or_nan(value: Any) -> float:
    return math.nan if value is None else _number(value)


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
    cost, fall = _number_or_nan(fit["cost"]), _number_or_nan(fit["estimated_fall"])
    costs, code = _typed(fit["cost_calls"], int), _typed(fit["code"], int)
    gradients = _typed(fit["gradient_calls"], int, type(None))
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
