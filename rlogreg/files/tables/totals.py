"""Find a row of totals, which would be fitted as if it were an observation.

A name alone proves nothing, and nor does one sum.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rlogreg.arrays import Floats

_WORD = r"(?i)\b((sub)?totals?|sum)\b"
_ADDENDS_BEYOND_CHANCE = 8


def find_totals(frame: pd.DataFrame) -> int | None:
    columns = [column for _, column in frame.items()]
    numbers = [column.to_numpy() for column in columns if column.dtype.kind in "if"]
    if len(frame) < 3 or not numbers:
        return None
    texts = [pa.array(c) for c in [*columns, frame.index] if c.dtype.kind == "O"]
    with np.errstate(all="ignore"):
        for text in texts:
            rows = np.asarray(pc.indices_nonzero(pc.match_substring_regex(text, _WORD)), np.int64)
            if len(rows) and any(_named_rows_add_up(values, rows) for values in numbers):
                return int(rows[0])
        return next((row for row in (len(frame) - 1, 0) if _adds_up_all(numbers, texts, row)), None)


def _is_sum(total: float, addends: Floats) -> bool:
    """A sheet adds up more digits than it shows. Where signs differ, a near miss may be chance."""
    rounding = 1e-3 if (addends < 0).any() else 1e-2
    return bool(abs(np.nansum(addends) - total) <= rounding * abs(total) < np.inf)


def _count(addends: Floats) -> int:
    return int(np.count_nonzero(np.nan_to_num(addends)))


def _named_rows_add_up(values: Floats, rows: Any) -> bool:
    """Whether each is the sum of the run of rows above it, the run below it, or all the others."""
    others, edges = np.delete(values, rows), [-1, *rows, len(values)]
    is_beyond_chance = False
    for before, row, after in zip(edges, rows, edges[2:], strict=False):
        runs = values[before + 1 : row], values[row + 1 : after], others
        counts = [_count(run) for run in runs if _is_sum(values[row], run)]
        if not counts:
            return False
        is_beyond_chance |= max(counts) > 1
    return is_beyond_chance


def _is_repeated(cell: Any, others: Any) -> bool:
    return bool(cell.as_py() and pc.index(others, cell).as_py() >= 0)


def _adds_up_all(numbers: list[Floats], texts: list[Any], row: int) -> bool:
    """Under any name or none: every number is a sum, and no text is that of another row."""
    others = slice(None, -1) if row else slice(1, None)
    sums = [(values[row], values[others]) for values in numbers if not np.isnan(values[row])]
    return (
        len(sums) > 1
        and all(not (abs(run) >= abs(total)).any() and _is_sum(total, run) for total, run in sums)
        and sum(_count(run) for _, run in sums) >= _ADDENDS_BEYOND_CHANCE
        and not any(_is_repeated(text[row], text[others]) for text in texts)
    )
