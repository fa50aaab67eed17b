"""Hypothesis strategies for values that cross to R unchanged."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import require_extra
from rlogreg.rlang.conversion import NA

require_extra("export", "hypothesis")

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
    """Doubles, which are finite unless asked otherwise.

    Parameters
    ----------
    min_value, max_value : float, optional
        The range of the finite ones.
    allow_na, allow_nan, allow_infinity : bool, default=False
        Also draw R's NA, NaN, or both infinities. NA and NaN are two different values.

    Returns
    -------
    strategy of float
    """
    finite = st.floats(min_value, max_value, allow_nan=False, allow_infinity=False)
    odd = [NA] * allow_na + [np.nan] * allow_nan + [np.inf, -np.inf] * allow_infinity
    return finite | st.sampled_from(odd) if odd else finite


def integers(*, allow_na: bool = False) -> SearchStrategy[Any]:
    """Integers that fit R's 32 bits.

    Parameters
    ----------
    allow_na : bool, default=False
        Also draw NA, as pandas.NA.

    Returns
    -------
    strategy of int
    """
    return _or_na(st.integers(1 - 2**31, 2**31 - 1), allow_na)


def logicals(*, allow_na: bool = False) -> SearchStrategy[Any]:
    """True and False.

    Parameters
    ----------
    allow_na : bool, default=False
        Also draw NA, as pandas.NA.

    Returns
    -------
    strategy of bool
    """
    return _or_na(st.booleans(), allow_na)


def strings(*, min_size: int = 0, allow_na: bool = False) -> SearchStrategy[Any]:
    """Text of up to eight characters, of any kind that R can hold, which is all but NUL.

    Parameters
    ----------
    min_size : int, default=0
        The fewest characters.
    allow_na : bool, default=False
        Also draw NA, as pandas.NA.

    Returns
    -------
    strategy of str
    """
    alphabet = st.characters(codec="utf-8", exclude_characters="\0")
    return _or_na(st.text(alphabet, min_size=min_size, max_size=8), allow_na)


def scalars(*, allow_na: bool = False) -> SearchStrategy[Any]:
    """Single doubles, integers, logicals and strings.

    Parameters
    ----------
    allow_na : bool, default=False
        Also draw NA and NaN.

    Returns
    -------
    strategy of float, int, bool or str
    """
    return st.one_of(_every_kind(allow_na))


def vectors(
    elements: SearchStrategy[Any] | None = None, *, min_size: int = 1, max_size: int = 20
) -> SearchStrategy[Any]:
    """Vectors.

    Parameters
    ----------
    elements : strategy, optional
        For the elements. By default they are finite doubles.
    min_size, max_size : int, default=1 and 20
        The range of the length.

    Returns
    -------
    strategy of 1-D arrays
    """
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
    """Matrices.

    Parameters
    ----------
    elements : strategy, optional
        For the elements. By default they are finite doubles.
    min_rows, max_rows : int, default=1 and 8
        The range of the number of rows.
    min_columns, max_columns : int, default=1 and 5
        The range of the number of columns.

    Returns
    -------
    strategy of 2-D arrays
    """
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
    """Data frames.

    Parameters
    ----------
    columns : dict of str to strategy, optional
        Each column's name and elements. By default, up to four names and types are drawn.
    min_rows, max_rows : int, default=1 and 8
        The range of the number of rows.
    allow_na : bool, default=False
        Whether the default columns may hold NA and NaN.

    Returns
    -------
    strategy of DataFrame
    """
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
    """Dictionaries, which reach R as named lists.

    Parameters
    ----------
    values : strategy, optional
        For the values. By default they are scalars, vectors and matrices.
    max_size : int, default=4
        The most entries.

    Returns
    -------
    strategy of dict
    """
    chosen = scalars() | vectors() | matrices() if values is None else values
    return st.dictionaries(strings(min_size=1), chosen, min_size=1, max_size=max_size)


@st.composite
def factors(
    draw: st.DrawFn,
    levels: Sequence[str] | None = None,
    *,
    ordered: bool | None = None,
    min_size: int = 1,
    max_size: int = 20,
    allow_na: bool = False,
) -> pd.Categorical:
    """Factors, whose levels need be neither sorted nor all used.

    Parameters
    ----------
    levels : list of str, optional
        By default, up to five are drawn.
    ordered : bool, optional
        By default, both kinds are drawn.
    min_size, max_size : int, default=1 and 20
        The range of the length.
    allow_na : bool, default=False
        Also draw NA.

    Returns
    -------
    strategy of Categorical
    """
    if levels is None:
        levels = draw(st.lists(strings(), min_size=1, max_size=5, unique=True))
    code = st.integers(-allow_na, len(levels) - 1)
    codes = draw(st.lists(code, min_size=min_size, max_size=max_size))
    is_ordered = draw(st.booleans()) if ordered is None else ordered
    return pd.Categorical.from_codes(codes, pd.Index(list(levels), object), is_ordered)


def dates(*, allow_na: bool = False) -> SearchStrategy[Any]:
    """Dates from 1900 to 2100.

    Parameters
    ----------
    allow_na : bool, default=False
        Also draw NA, as pandas.NaT.

    Returns
    -------
    strategy of datetime.date
    """
    days = st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 12, 31))
    return days | st.just(pd.NaT) if allow_na else days


def times(zone: str = "UTC", *, allow_na: bool = False) -> SearchStrategy[Any]:
    """Times from 1902 to 2037, to the microsecond.

    Parameters
    ----------
    zone : str, default="UTC"
        The time zone, such as "Europe/Berlin".
    allow_na : bool, default=False
        Also draw NA, as pandas.NaT.

    Returns
    -------
    strategy of pandas.Timestamp
    """
    ticks = st.integers(-2_140_000_000 * 10**6, 2_140_000_000 * 10**6)
    moments = ticks.map(lambda tick: pd.Timestamp(tick, unit="us", tz=zone))
    return moments | st.just(pd.NaT) if allow_na else moments


def _or_na(values: SearchStrategy[Any], allow_na: bool) -> SearchStrategy[Any]:
    return values | st.just(pd.NA) if allow_na else values


def _every_kind(allow_na: bool) -> list[SearchStrategy[Any]]:
    reals = doubles(allow_na=allow_na, allow_nan=allow_na)
    return [reals, *(kind(allow_na=allow_na) for kind in (integers, logicals, strings))]


def _as_array(items: list[Any]) -> Any:
    if any(isinstance(item, datetime.date) for item in items):
        return np.array(items, object)
    missing = [item is pd.NA for item in items]
    if any(isinstance(item, str) for item in items):
        return np.array([None if item is pd.NA else item for item in items], object)
    array = np.array([False if item is pd.NA else item for item in items])
    return np.ma.masked_array(array, missing) if any(missing) else array
