"""Compare a Python value with an R value: type, then shape, then names, then each element."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.parity import doubles
from rlogreg.parity.comparison.keys import match_rows
from rlogreg.parity.comparison.leeway import Leeway, as_names
from rlogreg.parity.doubles import Worst
from rlogreg.rlang.conversion import NA, from_python, is_na
from rlogreg.rlang.values import NA_INTEGER, RValue

_SHOWN = 5


@dataclass
class Comparison:
    """What `compare` found. It is true unless the verdict is "different".

    Attributes
    ----------
    differences : list of str
        Where the values differ by more than the tolerance, with both values.
    is_identical : bool
        Whether everything matches, and every number has the same bits.
    worst : dict
        The largest error and its place, by "absolute", "relative" and "ulps" (units in the last
        place). It is empty if every number has the same bits.
    """

    differences: list[str] = field(default_factory=list)
    is_identical: bool = True
    worst: dict[str, Worst] = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        """One of "identical", "equivalent" (within the tolerance) or "different"."""
        return (
            "different" if self.differences else "identical" if self.is_identical else "equivalent"
        )

    def __bool__(self) -> bool:
        return not self.differences

    def __str__(self) -> str:
        return "\n  ".join([self.verdict, *self.differences])


def compare(
    python: Any,
    r: Any,
    *,
    rtol: float | Mapping[str, float] = 0.0,
    atol: Any = 0.0,
    nan_equals_na: bool = False,
    keys: str | Sequence[str] | None = None,
) -> Comparison:
    """Compare a Python value with an R value: type, shape, names, then each element.

    NA differs from NaN. Integers may equal doubles, and a factor its labels. The names of a
    vector's elements, rows and columns are compared where both sides have them.

    Parameters
    ----------
    python, r : object
        The two values: scalars, arrays, Series or DataFrames, or lists and dictionaries of
        them.
    rtol : float or dict, default=0.0
        The relative tolerance. Numbers must satisfy abs(python - r) <= atol + rtol * abs(r).
        A dictionary gives one for each list element or column that it names; the rest get 0.
    atol : float, array or dict, default=0.0
        The absolute tolerance, for all elements, for each element, or by name as for `rtol`.
    nan_equals_na : bool, default=False
        Whether NaN may stand for NA, and NA for NaN.
    keys : str or list of str, optional
        Columns by which the rows of two data frames are matched, in whatever order they stand.

    Returns
    -------
    Comparison
        The verdict, and where the values differ.
    """
    result = Comparison()
    leeway = Leeway(rtol, atol, nan_equals_na, as_names(keys))
    if leeway.names_fields:
        parts = [*_parts(python), *_parts(r)]
        frames = [list(part) for part in parts if isinstance(part, pd.DataFrame)]
        leeway.require_use({name for part in parts for name in part}, frames)
    _Walk(result, leeway).values(python, r, "value")
    result.is_identical &= not result.differences
    return result


def assert_parity(
    python: Any,
    r: Any,
    *,
    rtol: float | Mapping[str, float] = 0.0,
    atol: Any = 0.0,
    nan_equals_na: bool = False,
    keys: str | Sequence[str] | None = None,
) -> None:
    """Raise AssertionError unless `compare` finds the two identical or equivalent.

    Parameters
    ----------
    python, r : object
        The two values: scalars, arrays, Series or DataFrames, or lists and dictionaries of
        them.
    rtol : float or dict, default=0.0
        The relative tolerance. Numbers must satisfy abs(python - r) <= atol + rtol * abs(r).
        A dictionary gives one for each list element or column that it names; the rest get 0.
    atol : float, array or dict, default=0.0
        The absolute tolerance, for all elements, for each element, or by name as for `rtol`.
    nan_equals_na : bool, default=False
        Whether NaN may stand for NA, and NA for NaN.
    keys : str or list of str, optional
        Columns by which the rows of two data frames are matched, in whatever order they stand.
    """
    __tracebackhide__ = True
    result = compare(python, r, rtol=rtol, atol=atol, nan_equals_na=nan_equals_na, keys=keys)
    if not result:
        raise AssertionError(f"Python and R are {result}")


@dataclass
class _Walk:
    result: Comparison
    leeway: Leeway
    fields: tuple[str, ...] = ()

    def inside(self, name: str) -> _Walk:
        return _Walk(self.result, self.leeway, (*self.fields, name))

    def differ(self, path: str, what: str, python: Any, r: Any) -> bool:
        if python != r:
            self.result.differences.append(f"{path}: {what} Python {python}, R {r}")
        return bool(python != r)

    def values(self, python: Any, r: Any, path: str) -> None:
        if isinstance(python, pd.DataFrame) and isinstance(r, pd.DataFrame):
            self.frames(python, r, path)
        elif isinstance(python, Mapping) and isinstance(r, Mapping):
            if not self.differ(path, "names differ:", list(python), list(r)):
                for name in r:
                    self.inside(name).values(python[name], r[name], f"{path}[{name!r}]")
        elif (
            isinstance(python, list | tuple)
            and isinstance(r, list | tuple)
            and "list" in map(_kind, (python, r))
        ):
            if not self.differ(path, "lengths differ:", len(python), len(r)):
                for i, pair in enumerate(zip(python, r, strict=True)):
                    self.values(*pair, f"{path}[{i}]")
        else:
            self.vectors(python, r, path)

    def frames(self, python: pd.DataFrame, r: pd.DataFrame, path: str) -> None:
        if self.leeway.has_keys(python.columns) and self.leeway.has_keys(r.columns):
            python, r = self.matched(python, r, path)
        if self.differ(path, "shapes differ:", python.shape, r.shape):
            return
        self.names(python.index, r.index, path, "row names")
        if not self.names(python.columns, r.columns, path, "column names"):
            for j, name in enumerate(r.columns):
                self.inside(name).vectors(
                    python.iloc[:, j].array, r.iloc[:, j].array, f"{path}[{name!r}]"
                )

    def matched(self, python: pd.DataFrame, r: pd.DataFrame, path: str) -> tuple[Any, Any]:
        ours, theirs = (
            list(
                zip(
                    *(_as_objects(_elements(side[key].array)[1]) for key in self.leeway.keys),
                    strict=True,
                )
            )
            for side in (python, r)
        )
        our_rows, their_rows, faults = match_rows(ours, theirs)
        self.result.differences += [f"{path}: {fault}" for fault in faults]
        self.result.is_identical &= our_rows == their_rows
        return python.iloc[our_rows].reset_index(drop=True), r.iloc[their_rows].reset_index(
            drop=True
        )

    def names(self, python: pd.Index, r: pd.Index, path: str, what: str) -> bool:
        are_named = python.inferred_type == r.inferred_type == "string"
        return are_named and self.differ(path, f"{what} differ:", list(python), list(r))

    def vectors(self, python: Any, r: Any, path: str) -> None:
        (kind, ours), (r_kind, theirs) = _elements(python), _elements(r)
        if "NA" in (kind, r_kind) and ours is not None and theirs is not None:
            if ours.dtype != theirs.dtype:  # a bare NA has any type
                ours, theirs = _as_objects(ours), _as_objects(theirs)
        elif self.differ(path, "types differ:", kind, r_kind) or ours is None or theirs is None:
            return
        if self.differ(path, "shapes differ:", ours.shape, theirs.shape):
            return
        if isinstance(python, pd.Series) and isinstance(r, pd.Series):
            self.names(python.index, r.index, path, "names")
        if ours.dtype == object:
            apart = ours != theirs
        else:
            errors = doubles.measure(ours, theirs)
            if errors.same_bits.all():
                return
            self.result.is_identical = False
            if self.leeway.nan_equals_na:
                ours = np.where(np.isnan(ours) & np.isnan(theirs), theirs, ours)
                errors = doubles.measure(ours, theirs)
            for measure in ("absolute", "relative", "ulps"):
                found, known = (
                    errors.worst(measure, ours, theirs, path),
                    self.result.worst.get(measure),
                )
                if known is None or found.error > known.error:
                    self.result.worst[measure] = found
            rtol, atol = self.leeway.tolerances(self.fields)
            allowed = atol + rtol * np.abs(np.where(np.isfinite(theirs), theirs, 0.0))
            apart = (errors.absolute > allowed) | np.isinf(errors.absolute)
        self.list_apart(ours, theirs, apart, path, kind)

    def list_apart(self, ours: Any, theirs: Any, apart: Any, path: str, kind: str) -> None:
        places = np.argwhere(apart)
        for index in map(tuple, places[:_SHOWN]):
            pair = ours[index], theirs[index]
            if ours.dtype == object:
                shown = ["NA" if item is None else repr(item) for item in pair]
            elif kind == "logical":
                shown = ["NA" if np.isnan(item) else str(bool(item)) for item in pair]
            else:
                shown = list(doubles.show_apart(*pair))
            where = path if ours.shape == (1,) else f"{path}[{', '.join(map(str, index))}]"
            self.result.differences.append(f"{where}: Python {shown[0]}, R {shown[1]}")
        if len(places) > _SHOWN:
            self.result.differences.append(
                f"{path}: {len(places):,} of {ours.size:,} differ in all"
            )


def _parts(value: Any) -> list[Any]:
    """The dictionaries and data frames in a value."""
    if isinstance(value, Mapping):
        return [value, *_parts(list(value.values()))]
    if isinstance(value, list | tuple):
        return [part for item in value for part in _parts(item)]
    return [value] if isinstance(value, pd.DataFrame) else []


def _kind(value: Any) -> str:
    return from_python(value).kind


def _as_objects(values: Any) -> Any:
    return values if values.dtype == object else np.where(is_na(values), np.array(None), values)


def _elements(value: Any) -> tuple[str, Any]:
    """The type, and the elements as doubles or as strings; None for what is no vector."""
    if isinstance(value, pd.DataFrame):  # here it stands against a plain matrix
        value = value.to_numpy()
    found: RValue = from_python(value)
    if found.kind in ("NULL", "list"):
        return "named list" if found.attribute("names") is not None else found.kind, None
    if found.inherits("factor"):
        levels = found.attribute("levels")
        kind, data = (
            "character",
            np.array([None if k < 0 else levels[k - 1] for k in found.data], object),
        )
    elif found.kind == "character":
        kind, data = "character", np.array(found.data, object)
    elif found.kind == "double":
        kind, data = "date" if found.inherits("Date") else "number", found.data
    else:
        kind = "logical" if found.kind == "logical" else "number"
        data = np.where(found.data == NA_INTEGER, NA, found.data)
    if all(item is None for item in data) if data.dtype == object else is_na(data).all():
        kind = "NA"
    dim = found.attribute("dim")
    return kind, data if dim is None else data.reshape(tuple(dim), order="F")
