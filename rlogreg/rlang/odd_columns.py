"""Columns of an R data frame that hold neither plain numbers nor labels."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlogreg.rlang import conversion
from rlogreg.rlang.values import OddCell, RValue

_UNUSUAL_VECTORS = {"list": "list", "complex": "complex number", "raw": "raw byte"}


def as_cells(column: RValue, rows: int) -> Any:
    """An array of odd cells, or None if the column is an ordinary one."""
    found = _contents(column, rows)
    if found is None:
        return None
    what, values = found
    if values is None:
        return np.full(rows, OddCell(what, None), object)
    return np.fromiter((OddCell(what, value) for value in values), object, rows)


def _contents(column: RValue, rows: int) -> tuple[str, list[Any] | None] | None:
    """What the cells are, and their values if they can be told."""
    if column.data is None:
        return column.kind, None
    if conversion.is_frame(column):
        return "data frame", _records(column, rows)
    if column.kind == "list" and (column.inherits("POSIXlt") or column.inherits("vctrs_rcrd")):
        return "POSIXlt time" if column.inherits("POSIXlt") else "record", _records(column, rows)
    dim = column.attribute("dim")
    if len(column.data) != rows:
        if dim is None or dim[0] != rows:
            return "vector of another length than the table", None
        return "array", [_plain(column, slice(row, None, rows)) for row in range(rows)]
    what = _UNUSUAL_VECTORS.get(column.kind) or _unusual_class(column)
    return None if what is None else (what, _plain(column, slice(None)))


def _unusual_class(column: RValue) -> str | None:
    """A class under which the stored numbers are not the values, or not all of them."""
    if column.inherits("difftime"):
        units = column.text("units")
        return f"difftime in {units}" if units else "difftime"
    if "class" in column.attributes and "package" in column.attributes["class"].attributes:
        return f"S4 object of class {column.text('class')}"
    return None if conversion.suits_its_class(column) else f"malformed {column.text('class')}"


def _plain(column: RValue, rows: slice) -> list[Any]:
    part = RValue(column.kind, column.data[rows], {})
    if column.kind == "list":
        return [_item(item) for item in part.data]
    return list(conversion.to_column(part).tolist())


def _item(value: RValue) -> Any:
    try:
        return conversion.to_python(value)
    except ValueError:  # such as a function, or a fitted model
        return None


def _records(fields: RValue, rows: int) -> list[Any]:
    names = fields.attribute("names") or range(1, len(fields.data) + 1)
    columns = {}
    for name, field in zip(names, fields.data, strict=True):
        found = _contents(field, rows)
        values = conversion.to_column(field).tolist() if found is None else found[1]
        if values is not None:
            columns[name] = values
    return [{name: values[row] for name, values in columns.items()} for row in range(rows)]
