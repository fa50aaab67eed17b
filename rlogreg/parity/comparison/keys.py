"""Match the rows of two data frames by their keys."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlogreg.errors import InputError
from rlogreg.parity.comparison.describing import Native, shape_of
from rlogreg.rlang.values import RValue

Key = tuple[Any, ...]
_SHOWN = 5


def match_rows(
    ours: Sequence[Key], theirs: Sequence[Key]
) -> tuple[list[int], list[int], list[str]]:
    """The rows that pair off, Python's and R's, in R's order; and what is wrong with the rest."""
    in_python, in_r = Counter(ours), Counter(theirs)
    faults = [
        *_told("Python has more than one row for", [k for k, n in in_python.items() if n > 1]),
        *_told("R has more than one row for", [k for k, n in in_r.items() if n > 1]),
        *_told("only Python has a row for", [key for key in in_python if key not in in_r]),
        *_told("only R has a row for", [key for key in in_r if key not in in_python]),
    ]
    our_row = {key: row for row, key in enumerate(ours)}
    their_rows = [row for row, key in enumerate(theirs) if in_python[key] == in_r[key] == 1]
    return [our_row[theirs[row]] for row in their_rows], their_rows, faults


def take_rows(frame: RValue, rows: list[int]) -> RValue:
    """These rows, numbered afresh."""
    if any(shape_of(column) != shape_of(frame)[:1] for column in frame.data):
        raise InputError("keys cannot match the rows of a frame that has a matrix as a column")
    numbers = RValue("integer", np.arange(1, len(rows) + 1, dtype=np.int32), {})
    columns = [_take(column, rows) for column in frame.data]
    taken = RValue("list", columns, frame.attributes | {"row.names": numbers})
    return Native.of(taken, None) if isinstance(frame, Native) else taken


def _take(column: RValue, rows: list[int]) -> RValue:
    is_array = isinstance(column.data, np.ndarray)
    data = column.data[rows] if is_array else [column.data[row] for row in rows]
    labels = {
        name: _take(part, rows) for name, part in column.attributes.items() if name == "names"
    }
    taken = RValue(column.kind, data, column.attributes | labels)
    return Native.of(taken, column.source) if isinstance(column, Native) else taken


def _told(fault: str, keys: list[Key]) -> list[str]:
    shown = ", ".join(repr(key[0] if len(key) == 1 else key) for key in keys[:_SHOWN])
    more = f" and {len(keys) - _SHOWN:,} more" if len(keys) > _SHOWN else ""
    return [f"{fault} {shown}{more}"] if keys else []
