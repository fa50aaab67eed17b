"""An R object as plain data: what R's files hold, and what crosses to and from a live R."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple

NA_INTEGER = -(2**31)
VECTORS = ("logical", "integer", "double", "complex", "raw", "character", "list")


class RValue(NamedTuple):
    kind: str
    """One of VECTORS, as R's typeof names them, "NULL" or "handle". Others have no data."""
    data: Any
    """int32 with NA_INTEGER, float64, complex128, uint8, a sequence of str or None, a list of
    RValue, or HandleData."""
    attributes: dict[str, RValue]

    def attribute(self, name: str) -> Any:
        """The attribute's data, or None."""
        return self.attributes[name].data if name in self.attributes else None

    def text(self, name: str) -> str | None:
        """The attribute's first string, or None."""
        found = self.attributes.get(name)
        return found.data[0] if found and found.kind == "character" and found.data else None

    def inherits(self, name: str) -> bool:
        return name in (self.attribute("class") or ())


class HandleData(NamedTuple):
    """Stands for an object that has no Python form, and stays in a live R."""

    session: str
    """A token of the session that holds the object, which no other session accepts."""
    number: int
    """Finds the very same object again."""
    type: str
    """R's typeof, such as "closure" or "language"."""
    classes: tuple[str, ...]
    """R's class, such as ("formula",)."""
    text: str
    """The start of its deparsed form."""


NULL = RValue("NULL", None, {})


def characters(texts: Any) -> RValue:
    return RValue("character", list(texts), {})


def opaque(kind: str) -> RValue:
    return RValue(kind, None, {})


class PackedTexts(Sequence[str | None]):
    """A long character vector in a pyarrow array, which a column can share."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str | None]:
        yield from self.array.to_pylist()

    def __getitem__(self, where: Any) -> Any:
        found = self.array[where]
        return PackedTexts(found) if isinstance(where, slice) else found.as_py()


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class OddCell:
    """A cell of an R table that can be neither a feature nor a label."""

    what: str
    value: Any

    def __repr__(self) -> str:
        may_fill_pages = isinstance(self.value, Sized) and not isinstance(self.value, str)
        if self.value is None or may_fill_pages:
            return f"<R {self.what}>"
        return f"<R {self.what}: {self.value}>"

    def __hash__(self) -> int:
        # Labels are hashed to find the classes, so this refuses the cell wherever that is done.
        raise TypeError(f"an R {self.what} is no label")
