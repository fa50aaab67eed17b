"""One-dimensional NumPy and pandas arrays as R's vectors."""

from __future__ import annotations

import datetime
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.rlang import times
from rlogreg.rlang.conversion import labels
from rlogreg.rlang.conversion.missing import NA, split_missing
from rlogreg.rlang.values import NA_INTEGER, RValue, characters

_TEXT_TYPES = {str, type(None)}
_NUMBERS = (int, float, complex, np.number, np.bool_)
_TIMES = (datetime.date, np.datetime64)
_SPANS = (datetime.timedelta, np.timedelta64)


def is_flat(items: Any) -> bool:
    """Whether the items can be the elements of one vector."""
    types = _types_present(items)
    return any(_are_all(types, family) for family in (str, _NUMBERS, _TIMES, _SPANS))


def _types_present(items: Any) -> set[type]:
    return set(map(type, items)) - {type(None), type(pd.NA), type(pd.NaT)}


def _are_all(types: set[type], family: Any) -> bool:
    return all(issubclass(each, family) for each in types)


def to_vector(values: Any) -> RValue:
    if isinstance(values, pd.arrays.NumpyExtensionArray):
        values = values.to_numpy()
    if isinstance(values, pd.Categorical):
        return _factor(values)
    if isinstance(values.dtype, pd.StringDtype):
        return characters(values.to_numpy(object, na_value=None).tolist())
    if values.dtype == object or values.dtype.kind == "U":
        items = values.tolist()
        if set(map(type, items)) <= _TEXT_TYPES:
            return characters(items)
        if (timed := _from_time_objects(items)) is not None:
            return timed
    if values.dtype.kind in "Mm":
        return _from_times(values)
    data, missing = split_missing(values)
    if data.dtype.kind in "OU":
        if odd := [item for item in data[~missing] if not isinstance(item, str)]:
            raise InputError(f"cannot send {odd[0]!r:.60} to R")
        return characters(
            None if gone else str(text) for text, gone in zip(data, missing, strict=True)
        )
    return _from_numbers(data, missing)


def _from_numbers(data: Any, missing: Any) -> RValue:
    if data.dtype.kind == "c":
        return RValue("complex", np.where(missing, complex(NA, NA), data.astype(np.complex128)), {})
    if data.dtype.kind not in "biuf":
        raise InputError(f"cannot send values of type {data.dtype} to R")
    if data.dtype.kind == "f" or (np.abs(data[~missing].astype(float)) >= 2**31).any():
        _refuse_to_round(data[~missing])
        return RValue("double", np.where(missing, NA, data.astype(np.float64)), {})
    words = np.where(missing, NA_INTEGER, data.astype(np.int64)).astype(np.int32)
    return RValue("logical" if data.dtype.kind == "b" else "integer", words, {})


def _refuse_to_round(numbers: Any) -> None:
    if numbers.dtype.kind == "f":
        return
    for number in numbers[np.abs(numbers.astype(float)) >= 2**53].tolist():
        if float(number) != number:
            raise InputError(f"R has no number that is exactly {number}; round it with float()")


def _factor(values: pd.Categorical) -> RValue:
    codes = np.where(values.codes < 0, NA_INTEGER, values.codes.astype(np.int64) + 1)
    attributes = {
        "levels": characters(labels.spell_labels(values.categories)),
        "class": characters(["ordered", "factor"] if values.ordered else ["factor"]),
    }
    return RValue("integer", codes.astype(np.int32), attributes)


def _from_time_objects(items: list[Any]) -> RValue | None:
    """None unless they are all dates, all times or all lengths of time."""
    types = _types_present(items)
    if not types and not any(item is pd.NaT for item in items):
        return None
    if types and _are_all(types, _SPANS):
        spans = [None if pd.isna(item) else item for item in items]
        return _from_times(np.array([_as_numpy(span) for span in spans], "m8"))
    if not _are_all(types, _TIMES):
        return None
    present = [item for item in items if not pd.isna(item)]
    zones = {getattr(item, "tzinfo", None) for item in present}
    names = {None if zone is None else times.name_zone(zone) for zone in zones} or {None}
    if len(names) > 1:
        raise InputError("cannot send times of several zones to R as one vector; convert them")
    stamps = np.array([None if pd.isna(item) else _as_numpy(item) for item in items], "M8")
    zone = names.pop()
    return _dated(stamps, "UTC" if zone is None and datetime.datetime in types else zone)


def _as_numpy(item: Any) -> Any:
    """A time in UTC, or a length of time, with all its digits."""
    if isinstance(item, datetime.datetime):
        return pd.Timestamp(item).to_numpy()
    if isinstance(item, datetime.date):
        return np.datetime64(item, "s")
    return item.to_numpy() if isinstance(item, pd.Timedelta) else item


def _from_times(values: Any) -> RValue:
    if isinstance(values, np.ma.MaskedArray):
        values = values.filled(values.dtype.type("NaT"))
    if not isinstance(values, np.ndarray | pd.arrays.DatetimeArray | pd.arrays.TimedeltaArray):
        return to_vector(values.to_numpy(object))  # pyarrow's
    if values.dtype.kind == "m":
        attributes = {"class": characters(["difftime"]), "units": characters(["secs"])}
        return RValue("double", _seconds(np.asarray(values)), attributes)
    if isinstance(values, np.ndarray) or values.tz is None:
        return _dated(np.asarray(values), None)
    return _dated(np.asarray(values.tz_convert(None)), times.name_zone(values.tz))


def _dated(stamps: Any, zone: str | None) -> RValue:
    """NumPy and pandas keep dates as times without a zone, at midnight."""
    seconds = _seconds(stamps - np.datetime64(0, "s"))
    is_missing = np.isnat(stamps)
    if zone is None and not (seconds[~is_missing] % times.DAY).any():
        days = np.where(is_missing, NA, seconds / times.DAY)
        return RValue("double", days, {"class": characters(["Date"])})
    attributes = {
        "class": characters(["POSIXct", "POSIXt"]),
        "tzone": characters(["UTC" if zone is None else zone]),
    }
    return RValue("double", seconds, attributes)


def _seconds(spans: Any) -> Any:
    """Whole seconds and the rest are added last, since a double cannot count nanoseconds."""
    is_missing, second = np.isnat(spans), np.timedelta64(1, "s")
    present = np.where(is_missing, 0 * second, spans)
    size = np.abs(present)
    is_exact = size.view(np.int64) < 2**53
    seconds = np.where(is_exact, size / second, size // second + size % second / second)
    return np.where(is_missing, NA, np.where(present < 0 * second, -seconds, seconds))
