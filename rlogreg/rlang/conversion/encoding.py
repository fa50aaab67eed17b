"""Python values as R objects."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.rlang.conversion import edits, labels
from rlogreg.rlang.conversion.decoding import python_form
from rlogreg.rlang.conversion.handles import Handle
from rlogreg.rlang.conversion.origins import RList, origin_of
from rlogreg.rlang.conversion.vectors import is_flat, to_vector
from rlogreg.rlang.values import NA_INTEGER, NULL, RValue, characters


def from_python(value: Any) -> RValue:
    if type(value) is float:
        return RValue("double", np.array([value]), {})
    if type(value) is str:
        return RValue("character", [value], {})
    if type(value) is bool or (type(value) is int and abs(value) < 2**31):
        return RValue("logical" if type(value) is bool else "integer", np.array([value], "i4"), {})
    if value is None or isinstance(value, RValue):
        return NULL if value is None else value
    if isinstance(value, Handle):
        return RValue("handle", value.data, {})
    now, origin = _as_it_stands(value), origin_of(value)
    if origin is None:
        return now
    if isinstance(value, dict):
        is_laid_out_alike = list(value) == list(origin.attribute("names"))
    elif isinstance(value, RList):
        is_laid_out_alike = not value.is_rearranged()
    elif isinstance(
        value, np.ndarray | pd.DataFrame | pd.Series | pd.api.extensions.ExtensionArray
    ):
        return edits.merge(origin, _as_it_stands(python_form(origin)), now)
    else:  # a scalar cannot be edited
        return origin
    if is_laid_out_alike:
        return now._replace(attributes=origin.attributes)
    return edits.without_attributes(origin, now)


def _as_it_stands(value: Any) -> RValue:
    """What the Python value says by itself."""
    if value is pd.NA:
        return RValue("logical", np.array([NA_INTEGER], np.int32), {})
    if isinstance(value, bytes | bytearray):
        return RValue("raw", np.frombuffer(value, np.uint8).copy(), {})
    if isinstance(value, pd.DataFrame):
        return _from_frame(value)
    if isinstance(value, Mapping):
        return _from_items(value.values())._replace(
            attributes={"names": characters(map(str, value))}
        )
    if isinstance(value, pd.Series):
        vector = _from_column(value.array)
        if not labels.is_default(value.index) and not labels.is_positional(value.index):
            vector.attributes["names"] = characters(labels.spell_labels(value.index))
        return vector
    if isinstance(value, pd.Index):
        return _from_column(value.array)
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _from_column(value)
    if isinstance(value, list | tuple) and (isinstance(value, RList) or not is_flat(value)):
        return _from_items(value)
    array = np.asanyarray(value, object if isinstance(value, list | tuple | str) else None)
    vector = to_vector(array.ravel(order="F"))
    if array.ndim > 1:
        vector.attributes["dim"] = RValue("integer", np.array(array.shape, np.int32), {})
    return vector


def _from_items(items: Any) -> RValue:
    return RValue("list", [from_python(item) for item in items], {})


def _from_column(column: Any) -> RValue:
    """pandas marks a missing value in a column of objects by NaN, whatever the others are."""
    if not isinstance(column, pd.arrays.NumpyExtensionArray) or column.dtype.kind != "O":
        return to_vector(column)
    cells = np.asarray(column)
    present = cells[~pd.isna(cells)]
    if not is_flat(present):
        return _from_items(cells)
    return to_vector(column if isinstance(column.dtype, pd.StringDtype) else cells)


def _from_frame(frame: pd.DataFrame) -> RValue:
    attributes = {
        "names": characters(labels.spell_labels(frame.columns)),
        "row.names": _row_names(frame.index),
        "class": characters(["data.frame"]),
    }
    return RValue("list", [_from_column(column.array) for _, column in frame.items()], attributes)


def _row_names(index: pd.Index) -> RValue:
    # R's row names are unique, and numbers that repeat are only left over from a concatenation.
    are_counted = labels.is_positional(index) and (
        index.has_duplicates or index.equals(pd.RangeIndex(len(index)))
    )
    if are_counted or not len(index):  # R's short form of 1, 2, ...
        short = [NA_INTEGER, -len(index)] if len(index) else []
        return RValue("integer", np.array(short, np.int32), {})
    if index.dtype.kind in "iu" and (numbers := to_vector(index.array)).kind == "integer":
        return numbers
    return characters(labels.spell_labels(index))
