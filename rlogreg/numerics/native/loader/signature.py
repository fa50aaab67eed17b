"""What a kernel takes, from its annotations: numbers, arrays, callbacks and named tuples."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias, get_type_hints

import numpy as np

from rlogreg.arrays import Layout

Kind: TypeAlias = Any
"""int, float, bool, a Layout, Callback or Fields."""


class Fields(NamedTuple):
    holder: Any
    kinds: dict[str, Kind]


def fields_of(holder: Callable[..., Any]) -> Fields:
    """Of a function or a named tuple."""
    hints = get_type_hints(holder, include_extras=True)
    return Fields(holder, {name: _kind(hint) for name, hint in hints.items() if name != "return"})


def _kind(hint: Any) -> Kind:
    if hasattr(hint, "__metadata__"):
        return hint.__metadata__[-1]
    return fields_of(hint) if hasattr(hint, "_fields") else hint


def leaves(fields: Fields) -> Iterator[Kind]:
    for kind in fields.kinds.values():
        yield from leaves(kind) if isinstance(kind, Fields) else [kind]


def constants_for(parameters: Fields) -> dict[Any, Any]:
    """The Python objects that a kernel's entry needs, in order, under the keys that it asks by."""
    dtypes = {kind: np.dtype(kind.dtype) for kind in leaves(parameters) if isinstance(kind, Layout)}
    return {"dtype": "dtype", TypeError: TypeError, RuntimeError: RuntimeError, **dtypes}
