"""A text table's columns as a DataFrame. Commands that need none never import this."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rlogreg.rlang.texts import Texts


def to_frame(columns: dict[str, Any], row_names: Texts | None) -> pd.DataFrame:
    text_type = pd.Index([""]).dtype  # pandas' version and settings choose it
    arrays = {name: _array(column, text_type) for name, column in columns.items()}
    return pd.DataFrame(arrays, _index(row_names), copy=False)


def _array(column: Any, text_type: Any) -> Any:
    if not isinstance(column, Texts):
        if column.dtype == object:
            return pd.arrays.BooleanArray(column.astype(bool), pd.isna(column))
        return column
    is_present = None
    if b"NA" in column.content:
        is_present = np.ones(len(column), bool)
        is_present[column.equal_to(b"NA")] = False
    strings = _shared(column, is_present)
    if isinstance(text_type, pd.StringDtype) and text_type.storage == "pyarrow":
        return text_type.construct_array_type()(strings, dtype=text_type)
    return strings.to_pandas().array


def _shared(texts: Texts, is_present: Any = None) -> Any:
    """An Arrow array on the same memory."""
    bits = None if is_present is None else pa.py_buffer(np.packbits(is_present, bitorder="little"))
    buffers = [bits, pa.py_buffer(texts.offsets), pa.py_buffer(texts.content)]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def _index(row_names: Texts | None) -> pd.Index | None:
    """Row names are text. As in R, they are integers where that loses nothing."""
    if row_names is None:
        return None
    strings = _shared(row_names)
    with contextlib.suppress(ValueError):
        integers = strings.cast(pa.int64())
        if integers.cast(pa.large_string()).equals(strings):
            return pd.Index(integers.to_numpy())
    return pd.Index(strings.to_pandas())
