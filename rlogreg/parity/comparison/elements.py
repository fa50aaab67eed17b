"""The type and the elements of a vector, in a form that can be compared."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlogreg.parity import doubles
from rlogreg.rlang.conversion import is_frame, is_na
from rlogreg.rlang.conversion.edits import as_doubles
from rlogreg.rlang.values import RValue

_BY_CLASS = {"factor": "character", "Date": "date", "POSIXct": "time", "difftime": "difftime"}


def type_of(value: RValue) -> str:
    """Values of one type can be equivalent, however they are stored."""
    if value.kind == "list":
        return "data frame" if is_frame(value) else "list"
    for name in value.attribute("class") or ():
        if name in _BY_CLASS:
            return _BY_CLASS[name]
    return "number" if value.kind in ("integer", "double") else value.kind


def elements_of(value: RValue) -> Any:
    """A flat array of doubles, or of objects among which None is NA."""
    if value.inherits("factor"):
        return np.array([None, *value.attribute("levels")], object)[np.maximum(value.data, 0)]
    if value.kind == "character":
        return np.array(list(value.data), object)
    if value.inherits("integer64"):
        whole = value.data.view(np.int64)
        return np.where(whole == -(2**63), np.array(None), whole.astype(object))
    if value.kind == "complex":  # the real and the imaginary part, side by side
        return np.ascontiguousarray(value.data).view(np.float64)
    return value.data.astype(float) if value.kind == "raw" else as_doubles(value)


def as_objects(elements: Any) -> Any:
    if elements.dtype == object:
        return elements
    return np.where(is_na(elements), np.array(None), elements)


def is_all_na(value: RValue) -> bool:
    if value.kind in ("list", "handle", "NULL"):
        return False
    found = elements_of(value)
    return all(item is None for item in found) if found.dtype == object else is_na(found).all()


def show_pair(python: Any, r: Any, kind: str) -> tuple[str, ...]:
    if not (isinstance(python, float) and isinstance(r, float)):
        return tuple("NA" if item is None else repr(item) for item in (python, r))
    if kind == "logical":
        return tuple("NA" if np.isnan(item) else str(bool(item)) for item in (python, r))
    return doubles.show_apart(python, r)
