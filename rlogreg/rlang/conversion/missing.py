"""R's NA, and the missing values of NumPy and pandas."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np
import pandas as pd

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
