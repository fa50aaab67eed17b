"""Find a row of totals, which would be fitted as if it were an observation.

A name alone proves nothing, and nor does one sum.
"""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.rlang.texts import Texts

_WORD = r"(?ai)\b((sub)?totals?|sum)\b"
_ADDENDS_BEYOND_CHANCE = 8


def find_totals(columns: list[Any], row_names: Texts | None) -> int | None:
    texts = [column for column in columns if isinstance(column, Texts)]
    numbers = [c for c in columns if not isinstance(c, Texts) and c.dtype.kind in "if"]
    if not numbers or (count := len(numbers[0])) < 3:
        return None
    with np.errstate(all="ignore"):
        for text in [*texts, row_names] if row_names else texts:
            rows = _named_rows(text)
            if len(rows) and any(_named_rows_add_up(values, rows) for values in numbers):
                return int(rows[0])
        return next((row for row in (count - 1, 0) if _adds_up_all(numbers, texts, row)), None)


def _named_rows(text: Texts) -> Integers:
    """Plain searches spare most columns, and most cells, the pattern."""
    lower = text.content.lower()
    places = sorted(
        found.start()
        for stem in (b"total", b"sum")
        if stem in lower
        for found in re.finditer(stem, lower)
    )
    if not places:
        return np.empty(0, np.int64)
    rows = np.flatnonzero(text.count_at(places))
    names, codes = text.take(rows).distinct()
    return rows.compress(np.array([bool(re.search(_WORD, name)) for name in names])[codes])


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


def _is_repeated(text: Texts, row: int) -> bool:
    return text[row] not in ("", "NA") and len(text.equal_to(text[row].encode())) > 1


def _adds_up_all(numbers: list[Floats], texts: list[Texts], row: int) -> bool:
    """Under any name or none: every number is a sum, and no text is that of another row."""
    others = slice(None, -1) if row else slice(1, None)
    sums = [(values[row], values[others]) for values in numbers if not math.isnan(values[row])]
    return (
        len(sums) > 1
        and all(not (abs(run) >= abs(total)).any() and _is_sum(total, run) for total, run in sums)
        and sum(_count(run) for _, run in sums) >= _ADDENDS_BEYOND_CHANCE
        and not any(_is_repeated(text, row) for text in texts)
    )
