"""Hypothesis strategies for values that cross to R unchanged."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import require_extra
from rlogreg.rlang.conversion import NA

require_extra("audit", "hypothesis")

from hypothesis import strategies as st  # noqa: E402
from hypothesis.strategies import SearchStrategy  # noqa: E402


def doubles(
    min_value: float | None = None,
    max_value: float | None = None,
    *,
    allow_na: bool = False,
    allow_nan: bool = False,
    allow_infinity: bool = False,
) -> SearchStrategy[float]:
    """Finite unless asked otherwise. NA and NaN are drawn as two different values."""
    finite = st.floats(min_value, max_value, allow_nan=False, allow_infinity=False)
    odd = [NA] * allow_na + [np.nan] * allow_nan + [np.inf, -np.inf] * allow_infinity
    return finite | st.sampled_from(odd) if odd else finite


def integers(*, allow_na: bool = False) -> SearchStrategy[Any]:
    """Within R's 32 bits. NA is pandas.NA."""
    return _or_na(st.integers(1 - 2**31, 2**31 - 1), allow_na)


def logicals(*, allow_na: bool = False) -> SearchStrategy[Any]:
    return _or_na(st.booleans(), allow_na)


def strings(*, min_size: int = 0, allow_na: bool = False) -> SearchStrategy[Any]:
    """Any text that R can hold, which is all but NUL."""
    alphabet = st.characters(codec="utf-8", exclude_characters="\0")
    return _or_na(st.text(alphabet, min_size=min_size, max_size=8), allow_na)


def scalars(*, allow_na: bool = False) -> SearchStrategy[Any]:
    return st.one_of(_every_kind(allow_na))


def vectors(
    elements: SearchStrategy[Any] | None = None, *, min_size: int = 1, max_size: int = 20
) -> SearchStrategy[Any]:
    """NumPy arrays, of finite doubles unless `elements` says otherwise."""
    chosen = doubles() if elements is None else elements
    return st.lists(chosen, min_size=min_size, max_size=max_size).map(_as_array)


@st.composite
def matrices(
    draw: st.DrawFn,
    elements: SearchStrategy[Any] | None = None,
    *,
    min_rows: int = 1,
    max_rows: int = 8,
    min_columns: int = 1,
    max_columns: int = 5,
) -> Any:
    rows, columns = (
        draw(st.integers(min_rows, max_rows)),
        draw(st.integers(min_columns, max_columns)),
    )
    size = rows * columns
    return draw(vectors(elements, min_size=size, max_size=size)).reshape(rows, columns)


@st.composite
def data_frames(
    draw: st.DrawFn,
    columns: dict[str, SearchStrategy[Any]] | None = None,
    *,
    min_rows: int = 1,
    max_rows: int = 8,
    allow_na: bool = False,
) -> pd.DataFrame:
    """`columns` maps each name to its elements; by default, both are drawn."""
    if columns is None:
        kinds = st.sampled_from(_every_kind(allow_na))
        columns = draw(st.dictionaries(strings(min_size=1), kinds, min_size=1, max_size=4))
    rows = draw(st.integers(min_rows, max_rows))
    drawn = {
        name: draw(vectors(kind, min_size=rows, max_size=rows)) for name, kind in columns.items()
    }
    return pd.DataFrame(
        {name: pd.array(v.tolist()) if np.ma.isMaskedArray(v) else v for name, v in drawn.items()}
    )


def named_lists(
    values: SearchStrategy[Any] | None = None, *, max_size: int = 4
) -> SearchStrategy[dict[str, Any]]:
    chosen = scalars() | vectors() | matrices() if values is None else values
    return st.dictionaries(strings(min_size=1), chosen, min_size=1, max_size=max_size)


def _or_na(values: SearchStrategy[Any], allow_na: bool) -> SearchStrategy[Any]:
    return values | st.just(pd.NA) if allow_na else values


def _every_kind(allow_na: bool) -> list[SearchStrategy[Any]]:
    reals = doubles(allow_na=allow_na, allow_nan=allow_na)
    return [reals, *(kind(allow_na=allow_na) for kind in (integers, logicals, strings))]


def _as_array(items: list[Any]) -> Any:
    missing = [item is pd.NA for item in items]
    if any(isinstance(item, str) for item in items):
        return np.array([None if item is pd.NA else item for item in items], object)
    array = np.array([False if item is pd.NA else item for item in items])
    return np.ma.masked_array(array, missing) if any(missing) else array
