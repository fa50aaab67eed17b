"""Remember the R object that a Python value was made from.

The memory belongs to that one Python object. Slices and computed values never inherit it, as they
would from a subclass of an array or from pandas' `attrs`, so it cannot describe the wrong data.
"""

from __future__ import annotations

import datetime
import weakref
from typing import Any

from rlogreg.rlang.values import RValue


class Carrier:
    """Built-in values can be neither marked nor watched, so these subclasses stand in for them."""

    origin: RValue | None = None


class RFloat(float, Carrier): ...


class RInt(int, Carrier): ...


class RComplex(complex, Carrier): ...


class RStr(str, Carrier): ...


class RDate(datetime.date, Carrier): ...


class RDict(dict[str, Any], Carrier): ...


class RList(list[Any], Carrier):
    first_items: tuple[Any, ...] = ()

    def is_rearranged(self) -> bool:
        """Whether items were added, removed or moved, and not merely replaced."""
        known = set(map(id, self.first_items))
        return len(self) != len(self.first_items) or any(
            now is not first and id(now) in known
            for now, first in zip(self, self.first_items, strict=True)
        )


_CARRIERS = {float: RFloat, int: RInt, complex: RComplex, str: RStr, dict: RDict, list: RList}
_by_identity: dict[int, tuple[weakref.ref[Any], RValue]] = {}


def remember(value: Any, origin: RValue) -> Any:
    """`value`, or its like, for which `origin_of` gives `origin`."""
    if type(value) is datetime.date:
        value = RDate(value.year, value.month, value.day)
    elif type(value) in _CARRIERS:
        value = _CARRIERS[type(value)](value)
    if isinstance(value, RList):
        value.first_items = tuple(value)
    if isinstance(value, Carrier):
        value.origin = origin
    else:
        key, forget = id(value), _by_identity.pop
        _by_identity[key] = weakref.ref(value, lambda _: forget(key, None)), origin
    return value


def origin_of(value: Any) -> RValue | None:
    if isinstance(value, Carrier):
        return value.origin
    found = _by_identity.get(id(value))
    return found[1] if found else None
