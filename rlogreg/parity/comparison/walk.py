"""Go through two values side by side."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.parity import doubles
from rlogreg.parity.comparison import elements
from rlogreg.parity.comparison.describing import (
    Axis,
    Native,
    axes_of,
    counted_from_1,
    describe,
    shape_of,
)
from rlogreg.parity.comparison.elements import elements_of, type_of
from rlogreg.parity.comparison.keys import match_rows, take_rows
from rlogreg.parity.comparison.leeway import Leeway
from rlogreg.parity.comparison.result import Comparison
from rlogreg.rlang import times
from rlogreg.rlang.conversion import Handle, is_frame, is_na, to_python
from rlogreg.rlang.conversion.decoding import are_keys
from rlogreg.rlang.conversion.edits import stacked
from rlogreg.rlang.values import NULL, RValue, characters

_SHOWN = 5


@dataclass(frozen=True)
class Walk:
    result: Comparison
    leeway: Leeway
    fields: tuple[str, ...] = ()

    def note(self, path: str, text: str) -> None:
        self.result.notes.append(f"{path}: {text}")

    def differ(self, path: str, what: str, python: Any, r: Any, *, passes: bool = False) -> bool:
        """Record that two things are unlike, if they are. True if that is a difference."""
        if python == r:
            return False
        found = self.result.notes if passes else self.result.differences
        found.append(f"{path}: {what} differ: Python {python!s:.200}, R {r!s:.200}")
        return not passes

    def values(self, ours: RValue, theirs: RValue, path: str) -> None:
        ours, theirs = _as_list_against(ours, theirs), _as_list_against(theirs, ours)
        if is_frame(ours) != is_frame(theirs) and _either_is_native(ours, theirs):
            self.note(path, "a data frame stands for a matrix")
            ours, theirs = _as_matrix(ours), _as_matrix(theirs)
        ours = _in_units_of(ours, theirs)
        kind = type_of(theirs)
        is_untyped = _is_untyped(ours, theirs) or _is_untyped(theirs, ours)
        if self.differ(path, "types", type_of(ours), kind, passes=is_untyped) or kind == "NULL":
            return
        if kind == "handle":
            if ours.data != theirs.data:
                self.result.differences.append(
                    f"{path}: Python {Handle(ours.data)} and R {Handle(theirs.data)} are not one "
                    "object; compare them in R"
                )
            return
        if kind == "data frame" and all(self.has_keys(side) for side in (ours, theirs)):
            ours, theirs = self.matched(ours, theirs, path)
        what = "lengths" if kind == "list" else "shapes"
        if self.differ(path, what, shape_of(ours), shape_of(theirs)):
            return
        do_parts_pair = self.names(ours, theirs, path)
        if type_of(ours) == kind:
            self.attributes(ours, theirs, path)
        if theirs.kind != "list":
            self.vectors(ours, theirs, path)
        elif do_parts_pair:
            self.items(ours, theirs, path)

    def items(self, ours: RValue, theirs: RValue, path: str) -> None:
        names = theirs.attribute("names") or [None] * len(theirs.data)
        for i, (name, python, r) in enumerate(zip(names, ours.data, theirs.data, strict=True)):
            inner = replace(self, fields=(*self.fields, name)) if name else self
            inner.values(python, r, f"{path}[{name or i!r}]")

    def has_keys(self, frame: RValue) -> bool:
        return self.leeway.has_keys(frame.attribute("names") or ())

    def matched(self, ours: RValue, theirs: RValue, path: str) -> tuple[RValue, RValue]:
        def keys_of(frame: RValue) -> list[tuple[Any, ...]]:
            named = dict(zip(frame.attribute("names"), frame.data, strict=True))
            columns = (elements.as_objects(elements_of(named[key])) for key in self.leeway.keys)
            return [tuple(_as_key(cell) for cell in row) for row in zip(*columns, strict=True)]

        our_rows, their_rows, faults = match_rows(keys_of(ours), keys_of(theirs))
        self.result.differences += [f"{path}: {fault}" for fault in faults]
        python, r = axes_of(ours)[0], axes_of(theirs)[0]
        if (
            python.labels
            and r.labels
            and not python.are_positions
            and not "".join(map(str, r.labels)).isdigit()
        ):
            paired = [python.labels[i] for i in our_rows], [r.labels[i] for i in their_rows]
            self.differ(path, "row names", *paired, passes="row.names" in self.leeway.ignore)
        if our_rows != their_rows:
            self.note(path, "the rows stand in another order")
        elif python.labels != r.labels:
            self.note(path, "the row names differ")
        return take_rows(ours, our_rows), take_rows(theirs, their_rows)

    def names(self, ours: RValue, theirs: RValue, path: str) -> bool:
        """Compare the labels of each axis. False if those of the last one differ."""
        axes = list(zip(axes_of(ours), axes_of(theirs), strict=True))
        do_differ = False
        for k, (python, r) in enumerate(axes):
            what = ("row names", "column names")[k] if len(axes) == 2 else "names"
            attribute = "dimnames" if "dim" in theirs.attributes else "names"
            is_rows = is_frame(theirs) and k == 0
            is_ignored = ("row.names" if is_rows else attribute) in self.leeway.ignore
            passes = is_ignored or _may_lack_labels(ours, theirs, python, r)
            if is_rows and python.are_positions and python.labels and r.labels:
                passes |= counted_from_1(python.labels) == r.labels
            do_differ = self.differ(path, what, python.labels, r.labels, passes=passes)
            if r.name or not isinstance(ours, Native):
                passes = is_ignored or "dimnames.names" in self.leeway.ignore
                passes |= isinstance(ours, Native) and python.name is None
                passes |= isinstance(theirs, Native) and "dim" not in ours.attributes
                self.differ(path, "dimnames.names", python.name, r.name, passes=passes)
        return not do_differ

    def attributes(self, ours: RValue, theirs: RValue, path: str) -> None:
        is_label_only = ours.inherits("factor") != theirs.inherits("factor")
        if is_label_only:
            self.note(path, "strings stand for a factor")
        else:
            self.differ(path, "storage types", ours.kind, theirs.kind, passes=True)
        if ("dim" in ours.attributes) != ("dim" in theirs.attributes):
            is_native = _either_is_native(ours, theirs) or "dim" in self.leeway.ignore
            shown = ("array" if "dim" in side.attributes else "vector" for side in (ours, theirs))
            self.differ(path, "types", *shown, passes=is_native)
        seen = {"dim", "dimnames", *(("class", "levels") if is_label_only else ())}
        seen |= {"row.names"} if is_frame(theirs) else set()
        seen |= set() if len(shape_of(theirs)) > 1 and not is_frame(theirs) else {"names"}
        for name in ours.attributes | theirs.attributes:
            if name not in seen:
                self.attribute(name, ours, theirs, path)

    def attribute(self, name: str, ours: RValue, theirs: RValue, path: str) -> None:
        python, r = (side.attributes.get(name, NULL) for side in (ours, theirs))
        where = f"attr({path}, {name!r})"
        if name in self.leeway.ignore or _cannot_say(name, ours, theirs):
            aside = Walk(Comparison(), self.leeway)
            aside.values(python, r, where)
            if aside.result.differences or aside.result.notes or not aside.result.is_identical:
                self.note(where, f"Python {_shown(python)}, R {_shown(r)}")
        elif "NULL" in (python.kind, r.kind) or python.kind == r.kind == "character":
            if python.kind != r.kind or list(python.data) != list(r.data):
                self.result.differences.append(
                    f"{where}: Python {_shown(python)}, R {_shown(r)}. "
                    f"If it does not matter, pass ignore={name!r}"
                )
            else:
                self.values(python, r, where)
        else:
            # A tolerance for each element is one for the value's elements.
            atol = 0.0 if np.ndim(self.leeway.atol) else self.leeway.atol
            replace(self, leeway=replace(self.leeway, atol=atol)).values(python, r, where)

    def vectors(self, ours: RValue, theirs: RValue, path: str) -> None:
        python, r = elements_of(ours), elements_of(theirs)
        if type_of(ours) != type_of(theirs):  # one of them is NA throughout
            self.differ(path, "NAs", elements.is_all_na(ours), elements.is_all_na(theirs))
            return
        if python.dtype != r.dtype:
            python, r = elements.as_objects(python), elements.as_objects(r)
        shape = (2,) * (theirs.kind == "complex") + shape_of(theirs)
        python, r = python.reshape(shape, order="F"), r.reshape(shape, order="F")
        if theirs.kind == "complex":
            python, r = np.moveaxis(python, 0, -1), np.moveaxis(r, 0, -1)
        apart = python != r if r.dtype == object else self.numbers(python, r, theirs, path)
        if ours.inherits("factor") and theirs.inherits("factor"):  # NA may also be a level
            apart |= ((ours.data < 0) != (theirs.data < 0)).reshape(shape, order="F")
        places = np.argwhere(apart)
        for index in map(tuple, places[:_SHOWN]):
            shown = elements.show_pair(python[index], r[index], theirs.kind)
            where = path if r.shape == (1,) else f"{path}[{', '.join(map(str, index))}]"
            self.result.differences.append(f"{where}: Python {shown[0]}, R {shown[1]}")
        if len(places) > _SHOWN:
            self.result.differences.append(f"{path}: {len(places):,} of {r.size:,} differ in all")

    def numbers(self, python: Any, r: Any, theirs: RValue, path: str) -> Any:
        """Where they are further apart than is allowed."""
        if self.leeway.nan_equals_na:
            is_swapped = np.isnan(python) & np.isnan(r) & (is_na(python) != is_na(r))
            if is_swapped.any():
                self.note(path, "NaN stands for NA")
                python = np.where(is_swapped, r, python)
        errors = doubles.measure(python, r)
        if errors.same_bits.all():
            return np.zeros(r.shape, bool)
        self.result.is_identical = False
        for measure in ("absolute", "relative", "ulps"):
            found, known = errors.worst(measure, python, r, path), self.result.worst.get(measure)
            if known is None or found.error > known.error:
                self.result.worst[measure] = found
        rtol, atol = self.leeway.tolerances(self.fields)
        if type_of(theirs) in ("date", "time"):  # a share of the time since 1970 means nothing
            rtol = 0.0
        if theirs.inherits("difftime"):  # R picks its units from the data
            atol = np.divide(atol, times.SECONDS_IN.get(theirs.text("units") or "", 1))
        allowed = atol + rtol * np.abs(np.where(np.isfinite(r), r, 0.0))
        return (errors.absolute > allowed) | np.isinf(errors.absolute)


def _as_key(cell: Any) -> Any:
    return "NaN" if isinstance(cell, float) and np.isnan(cell) else cell


def _shown(attribute: RValue) -> str:
    return "none" if attribute.kind == "NULL" else f"{to_python(attribute)!s:.200}"


def _either_is_native(ours: RValue, theirs: RValue) -> bool:
    return isinstance(ours, Native) or isinstance(theirs, Native)


def _is_untyped(value: RValue, other: RValue) -> bool:
    """Python's missing values, and its empty list, belong to no one type."""
    if not isinstance(value, Native) or other.kind in ("list", "handle", "NULL"):
        return False
    if value.kind in ("handle", "NULL") or type_of(value) == type_of(other):
        return False
    return elements.is_all_na(value) if len(value.data) else isinstance(value.source, list | tuple)


def _may_lack_labels(ours: RValue, theirs: RValue, python: Axis, r: Axis) -> bool:
    if python.labels is not None and r.labels is not None:
        return False
    if type_of(theirs) == "list":  # a dictionary could have said them
        return isinstance(ours, Native) and python.labels is None and not are_keys(r.labels)
    return _either_is_native(ours, theirs)


def _cannot_say(name: str, ours: RValue, theirs: RValue) -> bool:
    """Whether Python's natural counterpart has no place for an attribute that holds no data."""
    if not isinstance(ours, Native):
        return False
    if name == "class":
        return theirs.kind == "list" or theirs.inherits("table")
    if name == "tzone":
        return not theirs.text("tzone")
    return name == "call" and theirs.inherits("xtabs")


def _as_list_against(value: RValue, other: RValue) -> RValue:
    """A flat Python list is a vector, unless it stands against a list."""
    if not isinstance(value, Native) or value.kind == "list" or other.kind != "list":
        return value
    if not isinstance(value.source, list | tuple):
        return value
    return _like(value, RValue("list", [describe(item) for item in value.source], {}))


def _as_matrix(value: RValue) -> RValue:
    cells = stacked(value.data) if is_frame(value) else None
    if cells is None:
        return value
    sides = [NULL if axis.labels is None else characters(axis.labels) for axis in axes_of(value)]
    attributes = {
        "dim": RValue("integer", np.array(shape_of(value), np.int32), {}),
        "dimnames": RValue("list", sides, {}),
    }
    return _like(value, cells._replace(attributes=attributes))


def _in_units_of(ours: RValue, theirs: RValue) -> RValue:
    """A timedelta has no units, and NumPy's midnight may be a date or a time."""
    if not isinstance(ours, Native):
        return ours
    units = theirs.text("units")
    if ours.inherits("difftime") and theirs.inherits("difftime") and units in times.SECONDS_IN:
        data, changed = ours.data / times.SECONDS_IN[units], {"units": characters([units])}
    elif ours.inherits("Date") and theirs.inherits("POSIXct") and _holds_times(ours.source):
        data = ours.data * times.DAY
        changed = {"class": characters(["POSIXct", "POSIXt"]), "tzone": characters(["UTC"])}
    else:
        return ours
    return _like(ours, RValue("double", data, ours.attributes | changed))


def _holds_times(source: Any) -> bool:
    dtype = getattr(source, "dtype", np.dtype(object))
    return isinstance(source, pd.Timestamp) or (dtype.kind == "M" and dtype != "M8[D]")


def _like(value: RValue, changed: RValue) -> RValue:
    return Native.of(changed, value.source) if isinstance(value, Native) else changed
