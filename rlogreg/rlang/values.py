"""An R object as plain data: what R's files hold, and what crosses to and from a live R."""

from __future__ import annotations

from typing import Any, NamedTuple

NA_INTEGER = -(2**31)


class RValue(NamedTuple):
    kind: str
    """R's typeof: "NULL", "logical", "integer", "double", "character" or "list". Any other
    kind has no data."""
    data: Any
    """int32 with NA_INTEGER, float64, a list of str or None, or a list of RValue."""
    attributes: dict[str, RValue]

    def attribute(self, name: str) -> Any:
        """The attribute's data, or None."""
        return self.attributes[name].data if name in self.attributes else None

    def inherits(self, name: str) -> bool:
        return name in (self.attribute("class") or ())


NULL = RValue("NULL", None, {})


def characters(texts: Any) -> RValue:
    return RValue("character", list(texts), {})
