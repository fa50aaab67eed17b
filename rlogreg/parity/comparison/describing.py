"""Either side of a comparison as an R object, with the labels that it shows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlogreg.rlang.conversion import from_python, is_frame, labels, row_index
from rlogreg.rlang.conversion.origins import origin_of
from rlogreg.rlang.values import NULL, RValue


class Native(RValue):
    """Made from a plain Python value, which cannot say all that R can."""

    source: Any

    @classmethod
    def of(cls, value: RValue, source: Any) -> Native:
        native = cls(*value)
        native.source = source
        return native


class Axis(NamedTuple):
    labels: list[str | None] | None
    name: str | None = None
    are_positions: bool = False
    """Whether the labels may be row numbers that count from 0."""


def describe(value: Any) -> RValue:
    if isinstance(value, RValue):
        return value
    is_native = origin_of(value) is None
    found = from_python(value)
    if found.kind == "list" and isinstance(value, Mapping | list | tuple):
        items = value.values() if isinstance(value, Mapping) else value
        found = found._replace(data=[describe(item) for item in items])
    elif is_native and isinstance(value, pd.DataFrame):
        found = found._replace(data=[describe(column.array) for _, column in value.items()])
    return Native.of(found, value) if is_native else found


def named_lists(value: RValue) -> Iterator[RValue]:
    if value.kind == "list":
        if "names" in value.attributes:
            yield value
        for item in value.data:
            yield from named_lists(item)


def shape_of(value: RValue) -> tuple[int, ...]:
    if is_frame(value):
        return len(row_index(value)), len(value.data)
    dim = value.attribute("dim")
    return (len(value.data),) if dim is None else tuple(dim.tolist())


def axes_of(value: RValue) -> list[Axis]:
    if isinstance(value, Native) and isinstance(value.source, pd.Series | pd.DataFrame):
        return [_from_index(index) for index in value.source.axes]
    names = value.attribute("names")
    by_name = Axis(None if names is None else list(names))
    if is_frame(value):
        rows = row_index(value)
        return [Axis(None if labels.is_default(rows) else labels.spell_labels(rows)), by_name]
    if "dim" not in value.attributes:
        return [by_name]
    dimnames, rank = value.attributes.get("dimnames", NULL), len(shape_of(value))
    sides, titles = dimnames.data or [NULL] * rank, dimnames.attribute("names") or [None] * rank
    return [
        Axis(list(side.data) if side.data else None, title or None)
        for side, title in zip(sides, titles, strict=True)
    ]


def _from_index(index: pd.Index) -> Axis:
    if labels.is_default(index):
        return Axis(None)
    name = None if index.name is None else str(index.name)
    return Axis(labels.spell_labels(index), name, labels.is_positional(index))


def counted_from_1(positions: list[str | None]) -> list[str]:
    return [str(number + 1) for number in np.array(positions, np.int64).tolist()]
