"""What the caller lets pass."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlogreg.errors import InputError


def as_names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(() if given is None else given)


@dataclass(frozen=True)
class Leeway:
    rtol: Any
    atol: Any
    nan_equals_na: bool
    keys: tuple[str, ...]
    ignore: tuple[str, ...]

    def __post_init__(self) -> None:
        for option, given in (("rtol", self.rtol), ("atol", self.atol)):
            for each in given.values() if isinstance(given, Mapping) else [given]:
                # Nothing is greater than NaN, so it would let every number pass.
                if np.asarray(each).dtype.kind not in "iuf" or not np.all(np.asarray(each) >= 0):
                    raise InputError(f"{option} must be a number of 0 or more, not {each!r:.60}")

    @property
    def names_fields(self) -> bool:
        return bool(self.keys) or isinstance(self.rtol, Mapping) or isinstance(self.atol, Mapping)

    def require_use(self, fields: Collection[str], frames: Collection[Collection[str]]) -> None:
        """Refuse a name that is in neither value. `frames` has each data frame's column names."""
        for option, given in (("rtol", self.rtol), ("atol", self.atol)):
            for name in given if isinstance(given, Mapping) else ():
                if name not in fields:
                    known = ", ".join(sorted(map(repr, fields))) or "none"
                    raise InputError(
                        f"{option} names the field {name!r}, which neither value has. "
                        f"Their fields: {known:.300}"
                    )
        if self.keys and not any(map(self.has_keys, frames)):
            raise InputError(f"keys names {list(self.keys)}, but no data frame has such columns")

    def has_keys(self, columns: Collection[str]) -> bool:
        return bool(self.keys) and all(key in columns for key in self.keys)

    def tolerances(self, fields: Sequence[str]) -> tuple[Any, Any]:
        """rtol and atol inside `fields`, which are listed from the outermost."""
        return _innermost(self.rtol, fields), _innermost(self.atol, fields)


def _innermost(given: Any, fields: Sequence[str]) -> Any:
    if not isinstance(given, Mapping):
        return given
    return next((given[name] for name in reversed(fields) if name in given), 0.0)
