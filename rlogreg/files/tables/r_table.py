"""The table in an `.rds` or `.RData` file."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.files import r_files
from rlogreg.model.limits import check_memory
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.rlang import conversion, odd_columns
from rlogreg.rlang.values import NULL, RValue

_BYTES_PER_COLUMN, _BYTES_PER_CELL = 1000, 16


def read(path: Path, name: str | None = None, arithmetic: Arithmetic = REFERENCE) -> pd.DataFrame:
    """What as.data.frame() makes of the file's table. `name` chooses among a workspace's objects.

    Without a name, a data frame goes before a matrix, and a matrix before a table of counts.
    """
    tests = (conversion.is_frame, _is_matrix, _is_counts)
    value = r_files.read_one(path, name, tests, "data frame or matrix", arithmetic=arithmetic)
    if conversion.is_frame(value):
        return _from_frame(value)
    return _from_counts(value) if _is_counts(value) else _from_matrix(value)


def _is_counts(value: RValue) -> bool:
    return value.inherits("table") and "dim" in value.attributes


def _is_matrix(value: RValue) -> bool:
    return "dim" in value.attributes and len(value.attribute("dim")) == 2 and not _is_counts(value)


def _from_frame(frame: RValue) -> pd.DataFrame:
    index = conversion.row_index(frame)
    lengths = [len(c.data) for c in frame.data if c.data is not None and not c.attributes]
    if lengths and len(index) not in lengths:
        raise InputError(
            f"its data frame is malformed: it has {len(index):,} rows, but a column of "
            f"{lengths[0]:,} values"
        )
    _check_size(len(index), len(frame.data))
    given = _or_numbered(frame.attribute("names"), len(frame.data), "V")
    names, columns, taken = [], [], set(given)
    for name, value in zip(given, frame.data, strict=True):
        dim = value.attribute("dim")
        if dim is None or len(dim) != 2 or dim[0] != len(index) or dim[1] == 1:
            names.append(name)
            columns.append(_column(value, len(index)))
            continue
        columns.extend(_matrix_columns(value))
        # As as.matrix() names them.
        for label in _side(value, 1) or range(1, dim[1] + 1):
            names.append(_unused(f"{name}.{'NA' if label is None else label}", taken))
    return conversion.assemble(names, columns, index)


def _from_matrix(matrix: RValue) -> pd.DataFrame:
    rows, width = matrix.attribute("dim").tolist()
    _check_size(rows, width)
    names = _or_numbered(_side(matrix, 1), width, "V")
    row_names = _side(matrix, 0)
    index = pd.Index(conversion.as_texts(row_names)) if row_names else pd.RangeIndex(rows)
    if matrix.kind == "double" and "class" not in matrix.attributes:  # in one piece
        return pd.DataFrame(matrix.data.reshape((rows, width), order="F"), index, names, copy=False)
    return conversion.assemble(names, list(_matrix_columns(matrix)), index)


def _from_counts(counts: RValue) -> pd.DataFrame:
    """A row for each cell, with a factor for each side and the count as Freq."""
    dim, rows = counts.attribute("dim").tolist(), len(counts.data)
    _check_size(rows, len(dim) + 1)
    titles = counts.attributes.get("dimnames", NULL).attribute("names")
    columns = []
    for axis, length in enumerate(dim):
        codes = np.arange(rows) // max(1, math.prod(dim[:axis])) % max(1, length)
        levels = _side(counts, axis) or [_letter(i) for i in range(min(length, rows))]
        columns.append(conversion.categorical(codes + 1, levels, is_ordered=False))
    columns.append(_column(counts._replace(attributes={}), rows))
    taken: set[str] = set()
    names = [_unused(name, taken) for name in (*_or_numbered(titles, len(dim), "Var"), "Freq")]
    return conversion.assemble(names, columns, pd.RangeIndex(rows))


def _matrix_columns(matrix: RValue) -> Iterator[Any]:
    rows, width = matrix.attribute("dim").tolist()
    _check_size(rows, width)
    attributes = {
        name: part for name, part in matrix.attributes.items() if name not in ("dim", "names")
    }
    for j in range(width):
        yield _column(RValue(matrix.kind, matrix.data[j * rows : (j + 1) * rows], attributes), rows)


def _column(value: RValue, rows: int) -> Any:
    cells = odd_columns.as_cells(value, rows)
    return conversion.to_column(value) if cells is None else cells


def _side(array: RValue, axis: int) -> Any:
    sides = array.attribute("dimnames")
    return sides[axis].data if sides else None


def _letter(position: int) -> str:
    """R's name for a level that has none: A to Z, then A1 and so on."""
    return f"{chr(ord('A') + position % 26)}{position // 26 or ''}"


def _or_numbered(names: Any, count: int, prefix: str) -> list[str]:
    return [name or f"{prefix}{j + 1}" for j, name in enumerate(names or [""] * count)]


def _unused(name: str, taken: set[str]) -> str:
    """A name that is made up here must not stop the read by repeating another."""
    candidate, number = name, 0
    while candidate in taken:
        number += 1
        candidate = f"{name}.{number}"
    taken.add(candidate)
    return candidate


def _check_size(rows: int, columns: int) -> None:
    needed = columns * (_BYTES_PER_COLUMN + _BYTES_PER_CELL * rows)
    check_memory(needed, f"a table of {rows:,} rows and {columns:,} columns")
