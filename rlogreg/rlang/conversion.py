"""R objects to Python values and back, with NA kept apart from NaN.

| R                     | Python                                                       |
| NULL                  | None                                                         |
| vector of length 1    | float, int, bool or str                                      |
| vector; matrix, array | NumPy array, masked where an integer or a logical is NA      |
| named vector; factor  | Series; Categorical                                          |
| data frame            | DataFrame, as is a matrix with dimnames                      |
| named list; list      | dict; list                                                   |
| NA                    | `NA`, the NaN with R's payload; None in an array of strings  |
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.rlang import times
from rlogreg.rlang.values import NA_INTEGER, NULL, PackedTexts, RValue, characters

_NA_PAYLOAD = 1954
NA: float = struct.unpack(">d", struct.pack(">II", 0x7FF80000, _NA_PAYLOAD))[0]
"""R's NA_real_. It is a NaN, so test for it with `is_na`."""


def is_na(values: Any) -> Any:
    """Tell R's NA from any other NaN.

    Parameters
    ----------
    values : float or array
        Doubles.

    Returns
    -------
    bool or array of bool
        True where a value is NA.
    """
    doubles = np.asarray(values, np.float64)
    return np.isnan(doubles) & (doubles.view(np.uint64).astype(np.uint32) == _NA_PAYLOAD)


def is_frame(value: RValue) -> bool:
    is_s4_frame = value.text(".S3Class") == "data.frame"
    return value.kind == "list" and (value.inherits("data.frame") or is_s4_frame)


def to_python(value: RValue) -> Any:
    if value.kind == "NULL":
        return None
    if value.data is None:
        raise InputError(f"an R object of type {value.kind} has no Python counterpart")
    names, dim = value.attribute("names"), value.attribute("dim")
    if is_frame(value):
        return _frame(value)
    if value.kind == "list":
        items = [to_python(item) for item in value.data]
        is_keyed = names is not None and all(names) and len(set(names)) == len(names)
        return dict(zip(names, items, strict=True)) if is_keyed else items
    if dim is not None:
        array = _array(value).reshape(tuple(dim), order="F")
        labels = [side.data and list(side.data) for side in value.attribute("dimnames") or ()]
        if len(dim) > 2 or not any(labels):
            return array
        return (
            pd.DataFrame(_with_na(array), *labels) if len(dim) == 2 else pd.Series(array, labels[0])
        )
    if names is not None:
        return pd.Series(to_column(value), list(names))
    if value.inherits("factor") or value.inherits("Date"):
        return to_column(value)
    array = _array(value)
    if len(array) != 1:
        return array
    item = array.tolist()[0]
    return NA if item is None else item


def _array(value: RValue) -> Any:
    if value.kind == "character":
        return np.array(list(value.data), object)
    if value.kind in ("double", "complex", "raw"):
        return value.data
    missing = value.data == NA_INTEGER
    array = value.data.astype(bool if value.kind == "logical" else np.int64)
    return np.ma.masked_array(array, missing) if missing.any() else array


def _with_na(array: Any) -> Any:
    return np.ma.filled(array.astype(float), NA) if np.ma.isMaskedArray(array) else array


def as_texts(texts: Any) -> Any:
    """Strings as pandas holds them."""
    if isinstance(texts, PackedTexts):
        return texts.array.to_pandas().array
    return np.array(texts, object)


def suits_its_class(value: RValue) -> bool:
    """Whether a factor, a date or a time is stored as one."""
    if value.inherits("factor"):
        levels = value.attributes.get("levels", NULL)
        if value.kind != "integer" or levels.kind != "character":
            return False
        codes = value.data[value.data != NA_INTEGER]
        return bool(((codes >= 1) & (codes <= len(levels.data))).all())
    if value.inherits("Date") or value.inherits("POSIXct"):
        return value.kind in ("logical", "integer", "double")
    return value.kind == "double" or not value.inherits("integer64")


def categorical(codes: Any, levels: Any, is_ordered: bool) -> Any:
    """Codes count from 1. A level that is NA is a missing value."""
    positions, distinct = pd.factorize(np.array(list(levels), object))
    recoded = np.append(-1, positions)[np.maximum(codes, 0)]
    return pd.Categorical.from_codes(recoded, pd.Index(distinct, object), is_ordered)


def to_column(value: RValue) -> Any:
    """A vector that is not a list, as an array that a DataFrame can hold."""
    if not suits_its_class(value):
        raise InputError(f"an R {value.text('class')} is malformed")
    if value.inherits("factor"):
        return categorical(value.data, value.attribute("levels"), value.inherits("ordered"))
    if value.kind == "character":
        return as_texts(value.data)
    array = _array(value)
    if value.inherits("Date"):
        return times.moments(_with_na(array).astype(float), times.DAY, None)
    if value.inherits("POSIXct"):
        return times.moments(_with_na(array).astype(float), 1, times.find_zone(value.text("tzone")))
    if value.inherits("integer64"):  # bit64 keeps integers in the bits of doubles
        array = np.ma.masked_equal(array.view(np.int64), -(2**63))
    if np.ma.isMaskedArray(array):
        nullable = pd.arrays.BooleanArray if value.kind == "logical" else pd.arrays.IntegerArray
        return nullable(array.data, np.ma.getmaskarray(array))
    return array


def row_index(frame: RValue) -> pd.Index:
    """A data frame's row names. R's automatic ones become pandas' own, which count from 0."""
    names = frame.attributes.get("row.names", NULL)
    if names.kind == "character":
        return pd.Index(as_texts(names.data))
    if names.kind not in ("integer", "double"):  # a list that was merely given the class
        first = frame.data[0].data if frame.data else None
        return pd.RangeIndex(0 if first is None else len(first))
    numbers = names.data
    if len(numbers) == 2 and numbers[0] == NA_INTEGER and names.kind == "integer":
        return pd.RangeIndex(abs(int(numbers[1])))
    if np.array_equal(numbers, np.arange(1, len(numbers) + 1)):
        return pd.RangeIndex(len(numbers))
    return pd.Index(numbers)


def assemble(names: Any, columns: list[Any], index: pd.Index) -> pd.DataFrame:
    """A DataFrame in which names may repeat."""
    frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(index)), copy=False)
    frame.index, frame.columns = index, pd.Index(list(names))
    return frame


def _frame(value: RValue) -> pd.DataFrame:
    index = row_index(value)
    names = value.attribute("names") or [""] * len(value.data)
    for name, column in zip(names, value.data, strict=True):
        if column.kind == "list" or column.data is None or len(column.data) != len(index):
            raise InputError(
                f"column {name!r} of the data frame is a list or a matrix; flatten it in R"
            )
    return assemble(names, [to_column(column) for column in value.data], index)


def from_python(value: Any) -> RValue:
    if value is None or isinstance(value, RValue):
        return NULL if value is None else value
    if value is pd.NA:
        return RValue("logical", np.array([NA_INTEGER], np.int32), {})
    if isinstance(value, pd.DataFrame):
        return _from_frame(value)
    if isinstance(value, Mapping):
        items = [from_python(item) for item in value.values()]
        return RValue("list", items, {"names": characters(map(str, value))})
    if isinstance(value, pd.Series):
        vector = _from_vector(value.array)
        if value.index.inferred_type == "string":
            vector.attributes["names"] = characters(value.index)
        return vector
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _from_vector(value)
    if isinstance(value, list | tuple) and not _is_flat(value):
        return RValue("list", [from_python(item) for item in value], {})
    array = np.asanyarray(value, object if isinstance(value, list | tuple | str) else None)
    vector = _from_vector(array.ravel(order="F"))
    if array.ndim > 1:
        vector.attributes["dim"] = _from_vector(np.array(array.shape))
    return vector


def _is_flat(items: Any) -> bool:
    present = [item for item in items if item is not None and item is not pd.NA]
    return all(isinstance(item, str) for item in present) or all(
        isinstance(item, int | float | np.number | np.bool_) for item in present
    )


def _from_frame(frame: pd.DataFrame) -> RValue:
    if frame.index.inferred_type == "string":
        row_names = characters(frame.index)
    else:  # R's short form of 1, 2, ...
        row_names = RValue(
            "integer", np.array([NA_INTEGER, -len(frame)][: 2 * bool(len(frame))], np.int32), {}
        )
    attributes = {
        "names": characters(map(str, frame.columns)),
        "row.names": row_names,
        "class": characters(["data.frame"]),
    }
    return RValue("list", [_from_vector(column.array) for _, column in frame.items()], attributes)


def _from_vector(values: Any) -> RValue:
    if isinstance(values, pd.Categorical):
        codes = np.where(values.codes < 0, NA_INTEGER, values.codes.astype(np.int64) + 1).astype(
            np.int32
        )
        classes = characters(["ordered", "factor"] if values.ordered else ["factor"])
        return RValue(
            "integer", codes, {"levels": characters(map(str, values.categories)), "class": classes}
        )
    data, missing = split_missing(values)
    if data.dtype.kind in "OU":
        if not all(isinstance(text, str) for text in data[~missing]):
            raise InputError(f"cannot send {data[~missing][0]!r:.60} to R")
        return characters(
            None if gone else str(text) for text, gone in zip(data, missing, strict=True)
        )
    if data.dtype.kind == "M":
        days = (data - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        if np.nan_to_num(days % 1).any():
            raise InputError("cannot send times of day to R; send dates or numbers")
        return RValue("double", np.where(np.isnat(data), NA, days), {"class": characters(["Date"])})
    if data.dtype.kind not in "biuf":
        raise InputError(f"cannot send values of type {data.dtype} to R")
    if data.dtype.kind == "f" or (np.abs(data[~missing].astype(float)) >= 2**31).any():
        return RValue("double", np.where(missing, NA, data.astype(np.float64)), {})
    words = np.where(missing, NA_INTEGER, data.astype(np.int64)).astype(np.int32)
    return RValue("logical" if data.dtype.kind == "b" else "integer", words, {})


def split_missing(values: Any) -> tuple[Any, Any]:
    """A vector as a plain array, and where it is marked as missing. A NaN is not so marked."""
    if isinstance(values, pd.arrays.NumpyExtensionArray):
        values = values.to_numpy()
    if isinstance(values, np.ma.MaskedArray):
        return values.data, np.ma.getmaskarray(values)
    if hasattr(values.dtype, "numpy_dtype") and values.dtype.kind in "biuf":
        return values.to_numpy(values.dtype.numpy_dtype, na_value=0), np.asarray(values.isna())
    array = np.asarray(values)
    if array.dtype != object:
        return array, np.zeros(array.shape, bool)
    if not isinstance(values, np.ndarray) or any(isinstance(item, str) for item in array):
        return array, pd.isna(array)
    missing = np.array([item is None or item is pd.NA for item in array], bool)
    if missing.all():
        return array, missing
    filler = array[~missing][0]
    return np.array(
        [filler if gone else item for item, gone in zip(array, missing, strict=True)]
    ), missing
