"""R's vectors as arrays, and as the columns of a DataFrame."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.rlang import times
from rlogreg.rlang.conversion.missing import NA
from rlogreg.rlang.values import NA_INTEGER, NULL, PackedTexts, RValue


def is_frame(value: RValue) -> bool:
    is_s4_frame = value.text(".S3Class") == "data.frame"
    return value.kind == "list" and (value.inherits("data.frame") or is_s4_frame)


def to_array(value: RValue) -> Any:
    if value.kind == "character":
        return np.array(list(value.data), object)
    if value.kind in ("double", "complex", "raw"):
        return value.data
    missing = value.data == NA_INTEGER
    array = value.data.astype(bool if value.kind == "logical" else np.int64)
    return np.ma.masked_array(array, missing) if missing.any() else array


def with_na(array: Any) -> Any:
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
    array = to_array(value)
    if value.inherits("Date"):
        return times.moments(with_na(array).astype(float), times.DAY, None)
    if value.inherits("POSIXct"):
        return times.moments(with_na(array).astype(float), 1, times.find_zone(value.text("tzone")))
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
