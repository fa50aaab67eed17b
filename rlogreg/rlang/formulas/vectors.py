"""The values that a formula computes with, and a table's columns as such values."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError, listing
from rlogreg.numerics.arithmetic.builds import Arithmetic
from rlogreg.rlang.formulas.syntax import spell

LARGEST_INTEGER = 2**31 - 1
KINDS = {
    "logical": "logicals",
    "integer": "numbers",
    "double": "numbers",
    "text": "text or categories",
}
"""The kinds of column, and what messages call them."""
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """NaN where missing. A constant has no dimensions."""
    kind: str = "double"
    has_made_nan: bool = False
    """Whether arithmetic made a NaN, which factor() in R tells from a missing value."""

    @property
    def missing(self) -> Any:
        return np.isnan(self.values)


@dataclass(frozen=True)
class Labels:
    """A factor, or text."""

    codes: Integers
    """Positions in `levels`, or -1 where missing. A constant has no dimensions."""
    levels: tuple[str, ...]
    is_factor: bool = True
    """The levels of text are in no order."""
    is_ordered: bool = False
    is_from_numbers: bool = False
    kind = "text"

    @property
    def missing(self) -> Any:
        return self.codes < 0


@dataclass(frozen=True)
class Matrix:
    columns: dict[str, Floats]
    """By the ending of their names."""

    @property
    def missing(self) -> Any:
        return np.any([np.isnan(column) for column in self.columns.values()], axis=0)


Vector: TypeAlias = Numbers | Labels
Value: TypeAlias = Numbers | Labels | Matrix


def as_frame(data: Any) -> pd.DataFrame:
    """A pandas or polars frame, a pyarrow table or a dict of columns, as a pandas frame."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        try:
            return pd.DataFrame({name: _as_column(column) for name, column in data.items()})
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"the dict does not make a table: {error}") from None
    if not (_is_arrow(data) and hasattr(data, "schema")):
        raise InputError(
            f"data must be a data frame or a dict of columns, not {type(data).__name__}"
        )
    import pyarrow as pa

    is_polars = hasattr(data, "to_arrow")
    # Integers with gaps must stay integers, which R names and multiplies in its own way.
    frame = (data.to_arrow() if is_polars else pa.table(data)).to_pandas(integer_object_nulls=True)
    for name, kind in data.schema.items() if is_polars else ():
        if type(kind).__name__ == "Enum":  # its levels are fixed, as a plain factor's are
            frame[name] = pd.Categorical(frame[name].astype(object), list(kind.categories))
        elif type(kind).__name__ == "Categorical":  # its order is an accident of the process
            frame[name] = frame[name].astype(object)
    return frame


def _is_arrow(data: Any) -> bool:
    is_offered = hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")
    return is_offered and not isinstance(data, pd.Series)


def _as_column(column: Any) -> Any:
    """Left to itself, pandas would lose the levels of a polars or pyarrow column."""
    if not _is_arrow(column):
        return column
    import pyarrow as pa

    table = column.to_frame() if hasattr(column, "to_frame") else pa.table([column], [""])
    return as_frame(table).iloc[:, 0].array


class Columns:
    """A frame's columns by name. The arithmetic spells levels that are numbers."""

    def __init__(self, data: Any, arithmetic: Arithmetic) -> None:
        self._arithmetic = arithmetic
        self.frame = as_frame(data)
        self.names = [str(name) for name in self.frame.columns]
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._positions.setdefault(name, []).append(position)

    def __contains__(self, name: str) -> bool:
        return name in self._positions

    def series(self, name: str) -> pd.Series:
        if name not in self:
            close = difflib.get_close_matches(name, self.names, 1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(
                f"the formula needs a column {name!r}, which the data lack.{hint} They have "
                f"{listing(self.names, 20) or 'no columns'}"
            )
        position, *others = self._positions[name]
        if others:
            raise InputError(f"the data have several columns named {name!r}; rename all but one")
        return self.frame.iloc[:, position]

    def vector(self, name: str) -> Vector:
        return _vector(self.series(name), name, self._arithmetic)


def all_missing(kind: str, rows: int) -> Vector:
    if kind == "text":
        return Labels(np.full(rows, -1), ())
    return Numbers(np.full(rows, np.nan), kind)


def as_series(vector: Vector, index: pd.Index, name: str) -> pd.Series:
    if isinstance(vector, Labels):
        levels = pd.Categorical.from_codes(vector.codes, pd.Index(vector.levels), vector.is_ordered)
        return pd.Series(levels if vector.is_factor else np.asarray(levels), index, name=name)
    plain, nullable = {"logical": ("bool", "boolean"), "integer": ("int64", "Int64")}.get(
        vector.kind, ("float64", "float64")
    )
    series = pd.Series(vector.values, index, name=name)
    return series.astype(nullable if vector.missing.any() else plain)


def _vector(column: pd.Series, name: str, arithmetic: Arithmetic) -> Vector:
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind not in "biuf":
        import pyarrow as pa

        column = pa.array(column).to_pandas()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _factor(column.array, name, arithmetic)
    kind = column.dtype.kind
    if kind not in "biuf":
        held = pd.api.types.infer_dtype(column.dropna() if column.dtype == object else column)
        if held == "string":
            codes, texts = pd.factorize(column)
            return Labels(codes, tuple(texts), is_factor=False)
        if kind == "O" and column.isna().all():
            return all_missing("logical", len(column))
        if kind != "O" or held not in (*_NUMBERS, "boolean"):
            _refuse(column, name)
        kind = {"boolean": "b", "integer": "i"}.get(held, "f")
    try:
        values = column.to_numpy(np.float64, na_value=np.nan)
    except OverflowError:
        raise InputError(f"column {name!r} holds an integer too large for a double") from None
    if kind == "b":
        return Numbers(values, "logical")
    is_integer = kind != "f" and not (np.abs(values) > LARGEST_INTEGER).any()
    return Numbers(values, "integer" if is_integer else "double")


def _refuse(column: pd.Series, name: str) -> NoReturn:
    types = column.dropna().map(lambda value: type(value).__name__).unique()
    raise InputError(
        f"column {name!r} holds {listing(types) or column.dtype}, but a formula takes only "
        "numbers, logicals, text or a Categorical, one kind to a column. Convert it (a date to a "
        "number of days, say), or leave it out"
    )


def _factor(column: Any, name: str, arithmetic: Arithmetic) -> Labels:
    categories = column.categories
    if isinstance(categories, pd.IntervalIndex):  # from pandas.cut
        categories = categories.astype(str)
    names = _vector(pd.Series(categories), name, arithmetic) if len(categories) else None
    if isinstance(names, Numbers):
        levels = tuple(spell(value, names.kind, arithmetic) for value in names.values.tolist())
    else:
        levels = tuple(categories)
    if len(set(levels)) < len(levels):
        raise InputError(f"column {name!r} has levels that agree to 15 digits; merge them")
    codes = column.codes.astype(np.int64)
    return Labels(codes, levels, True, bool(column.ordered), isinstance(names, Numbers))
