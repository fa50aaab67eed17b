"""A case's arguments as JSON data, from which the same values and types come back.

None, booleans, integers, finite floats, strings and lists stand as themselves. Anything else is an
object with one key, which names its form. Types match exactly, so a subclass is never flattened.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from rlogreg.errors import InputError
from rlogreg.parity.testing.r_json import RJson, decode_double, decode_r, encode_double
from rlogreg.rlang.conversion import from_python, to_python
from rlogreg.rlang.conversion.origins import origin_of
from rlogreg.rlang.values import RValue


class _Form(NamedTuple):
    types: tuple[type, ...]
    split: Callable[[Any], list[Any]]
    """Into simpler values."""
    join: Callable[..., Any]


def encode(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (bool, int, str):
        return value
    if kind is float:
        number = encode_double(value)
        return {"float": number} if isinstance(number, str) else number
    if origin_of(value) is not None:  # its Python form does not show all its attributes
        return {"from R": RJson().encode(from_python(value))}
    if kind is list:
        return [encode(item) for item in value]
    if kind is RValue:
        return {"RValue": RJson().encode(value)}
    if kind not in _FORM_NAMES:
        raise InputError(f"a case cannot hold a value of type {kind.__name__}: {value!r:.60}")
    name = _FORM_NAMES[kind]
    return {name: encode(_FORMS[name].split(value))}


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    ((name, parts),) = data.items()
    if name == "float":
        return decode_double(parts)
    if name == "from R":
        return to_python(decode_r(parts))
    return decode_r(parts) if name == "RValue" else _FORMS[name].join(*decode(parts))


def _split_array(array: Any) -> list[Any]:
    if array.dtype.kind not in "biufcmMOSU" or array.dtype.char in "gG":
        raise InputError(f"a case cannot hold an array of type {array.dtype}")
    items = (array.astype(np.int64) if array.dtype.kind in "mM" else array).ravel().tolist()
    dtype = array.dtype.str if array.dtype.kind in "SU" else array.dtype.name
    return [dtype, list(array.shape), "F" if np.isfortran(array) else "C", items]


def _join_array(dtype: str, shape: list[int], order: Any, items: list[Any]) -> Any:
    is_time = np.dtype(dtype).kind in "mM"
    flat = np.fromiter(items, np.int64 if is_time else dtype, len(items))
    return flat.reshape(shape).astype(dtype, order=order)


def _values(labelled: Any) -> Any:
    """Of a Series or an Index."""
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _with_attrs(table: Any, attrs: dict[Any, Any]) -> Any:
    table.attrs = attrs
    return table


def _split_frame(frame: pd.DataFrame) -> list[Any]:
    return [frame.columns, [_values(each) for _, each in frame.items()], frame.index, frame.attrs]


def _join_frame(names: pd.Index, columns: list[Any], index: pd.Index, attrs: Any) -> Any:
    typed = {j: pd.Series(column, dtype=column.dtype) for j, column in enumerate(columns)}
    frame = pd.DataFrame(typed, pd.RangeIndex(len(index)))
    frame.index, frame.columns = index, names
    return _with_attrs(frame, attrs)


def _in_zone(utc: Any, zone: Any) -> Any:
    return utc if zone is None else utc.tz_localize("UTC").tz_convert(zone)


def _split_strings(array: Any) -> list[Any]:
    return [array.dtype.name, array.dtype.storage, array.to_numpy(object, na_value=None).tolist()]


def _join_strings(name: str, storage: str, items: list[Any]) -> Any:
    missing = {"na_value": np.nan} if name == "str" else {}
    return pd.array(items, pd.StringDtype(storage, **missing))


_NUMPY_SCALARS = tuple({np.dtype(code).type for code in "?bhilqBHILQefdFDmMSU"})
_FORMS = {
    "tuple": _Form((tuple,), list, lambda *items: items),
    "dict": _Form((dict,), lambda d: list(map(list, d.items())), lambda *pairs: dict(pairs)),
    "complex": _Form((complex,), lambda z: [z.real, z.imag], complex),
    "bytes": _Form((bytes,), lambda raw: [raw.hex()], bytes.fromhex),
    "date": _Form((dt.date,), lambda day: [day.isoformat()], dt.date.fromisoformat),
    "datetime": _Form(
        (dt.datetime,),
        lambda t: [t.replace(tzinfo=None).isoformat(), t.tzinfo, t.fold],
        lambda text, zone, fold: dt.datetime.fromisoformat(text).replace(tzinfo=zone, fold=fold),
    ),
    "timedelta": _Form(
        (dt.timedelta,), lambda t: [t.days, t.seconds, t.microseconds], dt.timedelta
    ),
    "timezone": _Form((dt.timezone,), lambda zone: [zone.utcoffset(None)], dt.timezone),
    "ZoneInfo": _Form((ZoneInfo,), lambda zone: [zone.key], ZoneInfo),
    "array": _Form((np.ndarray,), _split_array, _join_array),
    "scalar": _Form(_NUMPY_SCALARS, lambda item: [np.asarray(item)], lambda array: array[()]),
    "masked": _Form(
        (np.ma.MaskedArray,), lambda a: [a.data, np.ma.getmaskarray(a)], np.ma.masked_array
    ),
    "NA": _Form((type(pd.NA),), lambda _: [], lambda: pd.NA),
    "NaT": _Form((type(pd.NaT),), lambda _: [], lambda: pd.NaT),
    "Timestamp": _Form(
        (pd.Timestamp,), lambda t: [t.asm8, t.tz], lambda t, zone: _in_zone(pd.Timestamp(t), zone)
    ),
    "Timedelta": _Form((pd.Timedelta,), lambda t: [t.asm8], pd.Timedelta),
    "times": _Form(
        (pd.arrays.DatetimeArray,),
        lambda a: [np.asarray(a if a.tz is None else a.tz_convert(None)), a.tz],
        lambda utc, zone: _in_zone(pd.array(utc), zone),
    ),
    "durations": _Form((pd.arrays.TimedeltaArray,), lambda a: [np.asarray(a)], pd.array),
    "wrapped": _Form(
        (pd.arrays.NumpyExtensionArray,), lambda a: [np.asarray(a)], pd.arrays.NumpyExtensionArray
    ),
    "strings": _Form(
        (pd.arrays.StringArray, pd.arrays.ArrowStringArray), _split_strings, _join_strings
    ),
    **{
        kind.__name__: _Form(
            (kind,), lambda a: [a.to_numpy(a.dtype.numpy_dtype, na_value=0), a.isna()], kind
        )
        for kind in (pd.arrays.BooleanArray, pd.arrays.IntegerArray, pd.arrays.FloatingArray)
    },
    "Categorical": _Form(
        (pd.Categorical,),
        lambda factor: [factor.codes.tolist(), factor.categories, bool(factor.ordered)],
        pd.Categorical.from_codes,
    ),
    "RangeIndex": _Form(
        (pd.RangeIndex,),
        lambda index: [index.start, index.stop, index.step, index.name],
        lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    ),
    "MultiIndex": _Form(
        (pd.MultiIndex,),
        lambda index: [index.get_level_values(k) for k in range(index.nlevels)],
        lambda *levels: pd.MultiIndex.from_arrays(levels),
    ),
    "Index": _Form(
        (pd.Index, pd.CategoricalIndex, pd.DatetimeIndex, pd.TimedeltaIndex),
        lambda index: [_values(index), index.name],
        lambda values, name: pd.Index(values, values.dtype, name=name),
    ),
    "Series": _Form(
        (pd.Series,),
        lambda series: [_values(series), series.index, series.name, series.attrs],
        lambda values, index, name, attrs: _with_attrs(
            pd.Series(values, index, values.dtype, name), attrs
        ),
    ),
    "DataFrame": _Form((pd.DataFrame,), _split_frame, _join_frame),
}
_FORM_NAMES = {kind: name for name, form in _FORMS.items() for kind in form.types}
