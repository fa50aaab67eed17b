"""Carry what the user changed in a Python value over to the R object that it came from."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from rlogreg.rlang import times
from rlogreg.rlang.conversion.columns import is_frame
from rlogreg.rlang.conversion.missing import NA
from rlogreg.rlang.values import NA_INTEGER, RValue

_NUMBERS = ("logical", "integer", "double", "complex")
_PLAIN_CLASSES = ("data.frame", "factor", "ordered", "Date", "POSIXct", "POSIXt", "difftime")
_SEEN_IN_PYTHON = ("names", "row.names", "dim", "levels", "tzone", "units", "class")


def merge(origin: RValue, before: RValue, now: RValue) -> RValue:
    """`before` and `now` are what the Python value alone said at first, and says now.

    New elements keep the attributes, as they do under R's `x[i] <- value`.
    """
    if _are_same(before, now):
        return origin
    if len(before.data) == len(now.data) and _same_attributes(before, now):
        if is_frame(now) and origin.kind == "list":
            parts = zip(origin.data, before.data, now.data, strict=True)
            return origin._replace(data=[merge(*part) for part in parts])
        if is_frame(now):  # it stands for a matrix
            if (cells := stacked(now.data)) is not None:
                return cells._replace(attributes=origin.attributes)
        elif now.kind == before.kind and (data := _new_elements(origin, before, now)) is not None:
            return data._replace(attributes=origin.attributes)
    elif is_frame(now) and is_frame(origin) and _same_rows(before, now):
        now = _with_kept_columns(origin, before, now)
    return without_attributes(origin, now)


def without_attributes(origin: RValue, now: RValue) -> RValue:
    """`now`, with a warning of what it lacks that Python does not show."""
    lost = [name for name in origin.attributes if name not in (*now.attributes, *_SEEN_IN_PYTHON)]
    if origin.kind == "list" and "names" in origin.attributes and "names" not in now.attributes:
        lost.append("names")
    if any(name not in _PLAIN_CLASSES for name in origin.attribute("class") or ()):
        lost.append("class")
    if lost:
        warnings.warn(
            f"a value from R has changed its shape, labels or type, so it loses its attributes "
            f"{', '.join(lost)}. Set those that still hold with rlogreg.parity.with_attributes",
            stacklevel=2,
        )
    return now


def stacked(columns: list[RValue]) -> RValue | None:
    """Plain columns end to end, as in a matrix, or None if they are of unlike types."""
    kinds = {column.kind for column in columns}
    if any(column.attributes for column in columns):
        return None
    if kinds == {"character"}:
        return RValue("character", [text for column in columns for text in column.data], {})
    if len(kinds) == 1 and kinds <= set(_NUMBERS):
        return RValue(kinds.pop(), np.concatenate([column.data for column in columns]), {})
    if kinds <= {"integer", "double"}:
        return RValue("double", np.concatenate([np.empty(0), *map(as_doubles, columns)]), {})
    return None


def as_doubles(value: RValue) -> Any:
    if value.kind == "double":
        return value.data
    return np.where(value.data == NA_INTEGER, NA, value.data)


def _new_elements(origin: RValue, before: RValue, now: RValue) -> RValue | None:
    """`now` as the origin stores its elements, if that can be told."""
    if _same_data(origin, before):
        return now
    if origin.kind == "raw" and now.kind == "integer" and (now.data >> 8 == 0).all():
        return RValue("raw", now.data.astype(np.uint8), {})
    if now.kind != "double" or origin.kind not in ("integer", "double"):
        return None
    if origin.inherits("POSIXct") and now.inherits("Date"):
        scale = 1 / times.DAY
    else:
        scale = times.SECONDS_IN.get(origin.text("units") or "", 1) if now.attributes else 1
    is_kept = before.data.view(np.int64) == now.data.view(np.int64)
    return RValue("double", np.where(is_kept, as_doubles(origin), now.data / scale), {})


def _same_rows(before: RValue, now: RValue) -> bool:
    return _are_same(before.attributes["row.names"], now.attributes["row.names"])


def _with_kept_columns(origin: RValue, before: RValue, now: RValue) -> RValue:
    """Adding or dropping a column leaves the others as R had them."""
    known = dict(
        zip(before.attribute("names"), zip(origin.data, before.data, strict=True), strict=True)
    )
    named = zip(now.attribute("names"), now.data, strict=True)
    return now._replace(
        data=[merge(known[n][0], known[n][1], new) if n in known else new for n, new in named]
    )


def _are_same(a: RValue, b: RValue) -> bool:
    return a is b or (_same_data(a, b) and _same_attributes(a, b))


def _same_attributes(a: RValue, b: RValue) -> bool:
    return a.attributes.keys() == b.attributes.keys() and all(
        _are_same(part, b.attributes[name]) for name, part in a.attributes.items()
    )


def _same_data(a: RValue, b: RValue) -> bool:
    if a.kind != b.kind or a.data is None:
        return a.kind == b.kind
    if a.kind == "list":
        return len(a.data) == len(b.data) and all(map(_are_same, a.data, b.data))
    if a.kind in ("character", "handle"):
        return list(a.data) == list(b.data)
    return bool(a.data.tobytes() == b.data.tobytes())
