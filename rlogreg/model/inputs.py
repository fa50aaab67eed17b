"""Turn what users pass into float64 arrays, or say exactly what is wrong with it.

Rows and columns in messages count from 1, as in R.
"""

from __future__ import annotations

import math
from decimal import Decimal
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError
from rlogreg.model import alignment
from rlogreg.model.limits import check_memory

_DOUBLE = np.dtype(np.float64)
_NUMERIC_KINDS = "biuf"
_LARGE = 10_000_000  # cells; smaller conversions need no look at the memory


def row_index(X: Any) -> Any:
    """A pandas frame's index, so that results can be joined to it."""
    return X.index if alignment.is_frame(X) and hasattr(X, "iloc") else None


def as_doubles(value: Any, name: str) -> Floats:
    """Any shape. Float64 arrays are not copied; missing values become NaN."""
    if type(value) is np.ndarray and value.dtype is _DOUBLE and value.flags.aligned:
        return value
    if alignment.is_frame(value):
        return _frame_as_doubles(value, name)
    if (columns := alignment.named_columns(value)) is not None:
        return _columns_as_doubles(columns, name)
    if hasattr(value, "tocsr"):
        raise InputError(f"{name} is sparse; pass {name}.toarray()")
    kind = value.type if alignment.is_arrow_column(value) else getattr(value, "dtype", "")
    if str(kind).lower().startswith(("categor", "enum", "dictionary")):
        raise InputError(f"{name} holds categories, not numbers; encode it as 0/1 columns")
    try:
        array = np.asarray(value)
    except ValueError:
        _refuse_ragged(value, name)
    if array.dtype.kind not in _NUMERIC_KINDS:
        # A list with one string in it becomes all strings, which would hide the culprit.
        items = np.asarray(value, dtype=object) if array.dtype.kind == "U" else array
        array = _objects_as_doubles(items, name)
    if array.size > _LARGE and array.dtype != _DOUBLE:
        check_memory(8 * array.size, f"converting {name} to float64")
    doubles: Floats = np.require(array, _DOUBLE, "A")
    if has_mask(value):
        return np.where(np.ma.getmaskarray(np.ma.asarray(value)), math.nan, doubles)
    return doubles


def has_mask(value: Any) -> bool:
    """np.asarray drops a mask, also from the rows in a list, and bares what was under it."""
    kinds = set(map(type, value)) if isinstance(value, list | tuple) else {type(value)}
    return any(issubclass(kind, np.ma.MaskedArray) for kind in kinds)


def _columns_as_doubles(columns: alignment.NamedColumns, name: str) -> Floats:
    if not columns:
        raise InputError(f"{name} has no columns")
    alignment.check_series_agree(columns, name)
    matrix = None
    for j, (label, column) in enumerate(columns):
        values = as_vector(column, f"column {label!r} of {name}")
        if matrix is None:
            if len(values) * len(columns) > _LARGE:
                check_memory(8 * len(values) * len(columns), f"converting {name} to float64")
            matrix = np.empty((len(values), len(columns)), order="F")
        if len(values) != len(matrix):
            raise InputError(
                f"column {label!r} of {name} has {len(values):,} values, but column "
                f"{columns[0][0]!r} has {len(matrix):,}"
            )
        matrix[:, j] = values
    assert matrix is not None
    return matrix


def _frame_as_doubles(frame: Any, name: str) -> Floats:
    if hasattr(type(frame), "collect_schema") and not hasattr(type(frame), "shape"):
        raise InputError(f"{name} is a lazy frame; pass {name}.collect()")
    kinds = frame.dtypes
    if all(isinstance(kind, np.dtype) and kind.kind in _NUMERIC_KINDS for kind in set(kinds)):
        return as_doubles(frame.to_numpy(_DOUBLE).reshape(frame.shape), name)
    matrix = np.empty(frame.shape, order="F")
    for j, label in enumerate(frame.columns):
        column = frame.iloc[:, j] if hasattr(frame, "iloc") else frame[label]
        matrix[:, j] = as_doubles(column, f"column {str(label)!r} of {name}")
    return matrix


def _objects_as_doubles(items: Any, name: str) -> Floats:
    doubles = np.empty(items.shape)
    for index, item in np.ndenumerate(items):
        if isinstance(item, Real | Decimal | np.bool_) and not isinstance(item, np.timedelta64):
            doubles[index] = float(item)
        elif item is None or type(item).__name__ == "NAType":
            doubles[index] = math.nan
        else:
            shown = repr(item.item() if isinstance(item, np.str_) else item)[:60]
            where = f" at {place(index)}" if index else ""
            raise InputError(f"{name} must be numeric, but holds {shown}{where}")
    return doubles


def _refuse_ragged(rows: Any, name: str) -> NoReturn:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
    if odd is None:
        raise InputError(f"{name} must be a table of numbers") from None
    raise InputError(
        f"row {odd + 1} of {name} has {lengths[odd]} values, but row 1 has {lengths[0]}"
    ) from None


def place(index: tuple[int, ...], names: tuple[str, ...] | None = None) -> str:
    if len(index) < 2:
        return f"row {index[0] + 1}"
    return f"row {index[0] + 1}, column {repr(names[index[1]]) if names else index[1] + 1}"


def as_matrix(X: Any, name: str = "X") -> Floats:
    """A vector is one feature."""
    matrix = as_doubles(X, name)
    if matrix.ndim == 2:
        return matrix
    if matrix.ndim != 1:
        raise InputError(f"{name} must be a matrix or a vector, not of shape {matrix.shape}")
    return matrix[:, np.newaxis]


def as_vector(value: Any, name: str) -> Floats:
    """Contiguous. A single row or column counts as a vector."""
    vector = as_doubles(value, name)
    if vector.ndim > 1 and (vector.ndim > 2 or 1 not in vector.shape):
        raise InputError(f"{name} must be a vector, not of shape {vector.shape}")
    return vector.ravel()


def as_number(value: Any, name: str) -> float:
    if type(value) is float or type(value) is int:
        return float(value)
    numbers = as_doubles(value, name)
    if numbers.size != 1 or value is None:
        raise InputError(f"{name} must be a single number, not {value!r:.60}")
    return float(numbers.item())


def as_lambda(value: Any, *, must_be_finite: bool = True) -> float:
    Lambda = as_number(value, "Lambda")
    if Lambda < 0 or (must_be_finite and not math.isfinite(Lambda)):
        raise InputError(f"Lambda must be a finite number, 0 or more, not {Lambda}")
    return Lambda


def check_rows(rows: int, targets: int, name: str = "X") -> None:
    if rows != targets:
        raise InputError(f"{name} has {rows:,} rows, but y has {targets:,} values")
    if rows == 0:
        raise InputError(f"{name} has no rows")


def check_finite(values: Floats, name: str, names: tuple[str, ...] | None = None) -> None:
    """Goes by blocks, because `values` may be larger than memory."""
    block = max(1, 1_000_000 // max(1, values[:1].size))
    for start in range(0, len(values), block):
        is_finite = np.isfinite(values[start : start + block])
        if not is_finite.all():
            first, *rest = map(int, np.argwhere(~is_finite)[0])
            index = (start + first, *rest)
            what = "a missing value (NaN)" if math.isnan(values[index]) else "an infinite value"
            raise InputError(
                f"{name} has {what} at {place(index, names)}; drop the row or fill it in"
            )


def outside_range(y: Floats) -> InputError:
    """The error for a y with a finite value outside 0..1."""
    row = int((((y < 0) | (y > 1)) & np.isfinite(y)).argmax())
    return InputError(
        f"y must lie between 0 and 1, but is {y[row]:g} at row {row + 1}; recode two classes "
        f"as y == {np.nanmax(y):g}, or use OneVsAllFunction for labels"
    )


def as_target(y: Any, rows: int, name: str = "X") -> Floats:
    """The y of a fit: one finite value from 0 to 1 per row."""
    target = as_vector(y, "y")
    check_rows(rows, len(target), name)
    if not (target.min() >= 0 and target.max() <= 1):
        check_finite(target, "y")
        raise outside_range(target)
    return target
