"""R objects as Python values."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.rlang import times
from rlogreg.rlang.conversion import columns
from rlogreg.rlang.conversion.handles import Handle
from rlogreg.rlang.conversion.missing import NA
from rlogreg.rlang.conversion.origins import remember
from rlogreg.rlang.values import NULL, RValue

_CONVERTED_CLASSES = ("factor", "Date", "POSIXct", "difftime", "integer64")


def to_python(value: RValue) -> Any:
    if value.kind == "NULL":
        return None
    if value.kind == "handle":
        return Handle(value.data)
    if value.data is None:
        raise InputError(f"an R object of type {value.kind} has no Python counterpart")
    if value.kind == "raw" and not value.attributes:
        return value.data.tobytes()
    form = python_form(value)
    return form if _says_it_all(form, value) else remember(form, value)


def _says_it_all(form: Any, value: RValue) -> bool:
    """Whether the Python form alone leads back to the R object."""
    if value.kind == "list":
        return isinstance(form, dict) and len(value.attributes) == 1
    if not value.attributes:
        return len(value.data) > 0 and (form is not NA or value.kind == "double")
    dim = value.attributes.get("dim", NULL)
    is_bare_matrix = len(value.attributes) == 1 and dim.data is not None and len(dim.data) > 1
    return is_bare_matrix and not dim.attributes and value.kind != "raw"


def python_form(value: RValue) -> Any:
    """The nearest thing in Python to a vector or a list."""
    if value.kind == "list":
        frame = _frame(value) if columns.is_frame(value) else None
        return _list(value) if frame is None else frame
    if "dim" in value.attributes:
        return _shaped(value)
    if "names" in value.attributes:
        return pd.Series(_column(value), list(value.attribute("names")))
    vector = _vector(value)
    if len(vector) != 1 or value.kind == "raw" or value.inherits("factor"):
        return vector
    item = vector.tolist()[0]
    if item is None or item is pd.NaT or item is pd.NA:
        return NA
    if isinstance(item, bool) and value.attributes:  # a bool cannot remember them
        return vector
    return item.date() if isinstance(item, pd.Timestamp) and value.inherits("Date") else item


def are_keys(names: Any) -> bool:
    return names is not None and all(names) and len(set(names)) == len(names)


def _list(value: RValue) -> Any:
    items, names = [to_python(item) for item in value.data], value.attribute("names")
    return dict(zip(names, items, strict=True)) if are_keys(names) else items


def _vector(value: RValue) -> Any:
    if value.attributes and any(map(value.inherits, _CONVERTED_CLASSES)):
        return _column(value).copy()  # pandas may hand out a view that cannot be edited
    array = columns.to_array(value)
    # The origin holds its data, and would keep a remembered array alive if that were the same one.
    return array.view() if array is value.data and (value.attributes or not len(array)) else array


def _column(value: RValue) -> Any:
    if value.kind == "list":
        return np.fromiter(map(to_python, value.data), object, len(value.data))
    if value.inherits("difftime") and value.kind in ("integer", "double"):
        counts = columns.with_na(columns.to_array(value)).astype(float)
        spans = times.spans(counts, value.text("units"))
        return counts if spans is None else spans
    column = columns.to_column(value)
    if (value.inherits("Date") or value.inherits("POSIXct")) and column.dtype == object:
        return columns.with_na(columns.to_array(value)).astype(float)  # beyond Python's calendar
    return column.view() if column is value.data else column


def _shaped(value: RValue) -> Any:
    dim, dimnames = tuple(value.attribute("dim")), value.attributes.get("dimnames", NULL)
    axes = dimnames.attribute("names") or [None] * len(dim)
    labels = [
        pd.Index(list(side.data), name=axis or None) if side.data else None
        for side, axis in zip(dimnames.data or (), axes, strict=False)
    ]
    is_labelled = any(side is not None for side in labels)
    if is_labelled and len(dim) == 1:
        return pd.Series(_column(value), labels[0])
    array = np.asanyarray(_vector(value)).reshape(dim, order="F")
    return pd.DataFrame(columns.with_na(array), *labels) if is_labelled and len(dim) == 2 else array


def _frame(value: RValue) -> pd.DataFrame | None:
    """None if a column is one that pandas cannot hold, such as a matrix."""
    index = columns.row_index(value)
    for column in value.data:
        is_record = columns.is_frame(column) or column.inherits("POSIXlt")
        if column.data is None or column.kind == "handle" or is_record:
            return None
        if len(column.data) != len(index):
            return None
    names = value.attribute("names") or [""] * len(value.data)
    return columns.assemble(names, [_column(column) for column in value.data], index)
