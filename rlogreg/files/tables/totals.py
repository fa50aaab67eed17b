"""Find a row of totals, which would be fitted as if it were an observation."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rlogreg.arrays import Floats

_WORD = r"(?i)^\s*(grand |sub-? ?)?(totals?|sum)\b"
_ROUNDING = 1e-3  # a sheet adds up more digits than it shows
_ADDENDS_BEYOND_CHANCE = 8


def find_totals(frame: pd.DataFrame) -> int | None:
    """A name alone proves nothing, and nor does one sum."""
    if len(frame) < 3:
        return None
    columns = [column for _, column in frame.items()]
    numbers = [column.to_numpy() for column in columns if column.dtype.kind in "if"]
    texts = [pa.array(c) for c in [*columns, frame.index] if c.dtype.kind == "O"]
    with np.errstate(all="ignore"):
        for text in texts if numbers else ():
            rows = np.asarray(pc.indices_nonzero(pc.match_substring_regex(text, _WORD)), np.int64)
            if len(rows) and any(_all_add_up(values, rows) for values in numbers):
                return int(rows[0])
        return len(frame) - 1 if _last_row_adds_up(numbers, texts) else None


def _is_sum(total: float, addends: Floats) -> bool:
    is_close = abs(np.nansum(addends) - total) <= _ROUNDING * abs(total) < np.inf
    return bool(is_close and np.count_nonzero(np.nan_to_num(addends)) > 1)


def _all_add_up(values: Floats, rows: Any) -> bool:
    """Whether each of these rows is the sum of those since the last, or of all the others."""
    others = np.delete(values, rows)
    return all(
        _is_sum(values[row], values[previous + 1 : row]) or _is_sum(values[row], others)
        for previous, row in zip([-1, *rows], rows, strict=False)
    )


def _last_row_adds_up(numbers: list[Floats], texts: list[Any]) -> bool:
    """Under any name or none: every number is a sum, and no text is that of another row."""
    filled = [values for values in numbers if not np.isnan(values[-1])]
    if not all(not (abs(v[:-1]) >= abs(v[-1])).any() and _is_sum(v[-1], v[:-1]) for v in filled):
        return False
    addends = sum(int(np.count_nonzero(values[:-1])) for values in filled)
    is_familiar = any(
        text[-1].as_py() and pc.index(text[:-1], text[-1]).as_py() >= 0 for text in texts
    )
    return len(filled) > 1 and addends >= _ADDENDS_BEYOND_CHANCE and not is_familiar
