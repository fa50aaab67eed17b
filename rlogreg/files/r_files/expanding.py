"""Vectors that R saves as a recipe, such as 1:n. They are made only once an object is chosen."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlogreg.model.limits import check_memory
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.rlang.conversion import is_na
from rlogreg.rlang.spelling import spell_number
from rlogreg.rlang.values import NA_INTEGER, VECTORS, PackedTexts, RValue, opaque

SKIPPED: Any = object()
"""In place of data that were passed over."""
COPIES = 2
"""A vector is held as R's data and as a column at once."""
_SEQUENCES = {"compact_intseq": ("integer", np.int32), "compact_realseq": ("double", np.float64)}
_BYTES_PER_NUMBER, _BYTES_PER_STRING = 8, 32
_MALFORMED = opaque("malformed object")


@dataclass(frozen=True)
class _Recipe:
    length: int
    size: int
    make: Callable[[Arithmetic], Any]

    def __len__(self) -> int:
        return self.length


def compact(maker: RValue, state: RValue) -> RValue:
    """An ALTREP vector, from the names of its class and package and from its saved state."""
    names = [part.data for part in _parts(maker) if part.kind == "symbol"]
    if len(names) != 2:
        return _MALFORMED
    name, package = map(str, names)
    parts = _parts(state)
    if package != "base" or name.startswith("mmap"):
        return opaque(f"vector that only R's package {package} can read")
    if name in _SEQUENCES and state.kind == "double" and isinstance(state.data, np.ndarray):
        return _sequence(*_SEQUENCES[name], state.data)
    if name.startswith("wrap_") and parts:
        return parts[0]
    if name == "deferred_string" and len(parts) == 2 and parts[0].kind in ("integer", "double"):
        return _deferred_strings(*parts)
    return opaque(f"vector in the unknown form {name!r}")


def _parts(pairs: RValue) -> list[RValue]:
    return [part for _, part in pairs.data or ()] if pairs.kind == "pairlist" else []


def _sequence(kind: str, dtype: Any, state: Any) -> RValue:
    if len(state) != 3:
        return _MALFORMED
    length, first, step = state.tolist()
    limit = 2**31 if kind == "integer" else math.inf
    if not (0 <= length <= 2**52 and abs(step) == 1):
        return _MALFORMED
    if not (abs(first) < limit and abs(first + step * (length - 1)) < limit):
        return _MALFORMED

    def make(_: Arithmetic) -> Any:
        values = np.arange(int(length), dtype=dtype)
        values *= dtype(step)
        values += dtype(first)
        return values

    return RValue(kind, _Recipe(int(length), _BYTES_PER_NUMBER * int(length), make), {})


def _deferred_strings(numbers: RValue, penalty: RValue) -> RValue:
    """as.character(numbers), with the options scipen and OutDec of the time.

    It is the R that reads the file that spells them.
    """
    if numbers.data is SKIPPED:
        return RValue("character", SKIPPED, {})
    if penalty.kind != "integer" or not isinstance(penalty.data, np.ndarray):
        return _MALFORMED
    scipen = int(penalty.data[0]) if len(penalty.data) else 0
    marks = penalty.attribute("OutDec")
    mark = marks[0] if isinstance(marks, list) and marks and isinstance(marks[0], str) else "."

    def make(arithmetic: Arithmetic) -> Any:
        values = _made(numbers.data, arithmetic)
        if numbers.kind == "integer":
            import pyarrow as pa

            return PackedTexts(pa.array(values, mask=values == NA_INTEGER).cast(pa.large_string()))
        bits, positions = np.unique(values.view(np.int64), return_inverse=True)
        distinct = bits.view(np.float64)
        spelled = (spell_number(x, scipen, arithmetic) for x in distinct.tolist())
        texts = np.array([text.replace(".", mark) for text in spelled], object)
        texts[is_na(distinct)] = None
        return texts[positions].tolist()

    count = len(numbers.data)
    return RValue("character", _Recipe(count, _BYTES_PER_STRING * count, make), {})


def _made(data: Any, arithmetic: Arithmetic) -> Any:
    return data.make(arithmetic) if isinstance(data, _Recipe) else data


def _walk(value: RValue) -> Iterator[Any]:
    yield value.data
    is_list = value.kind == "list" and value.data is not SKIPPED
    for part in (*(value.data if is_list else ()), *value.attributes.values()):
        yield from _walk(part)


def is_whole(value: RValue) -> bool:
    return all(data is not SKIPPED for data in _walk(value))


def outline(value: RValue) -> RValue:
    """An object's kind and the short attributes that tell what it is, without its data."""
    attributes = {
        name: _expand(part)
        for name in ("class", ".S3Class", "dim", "names")
        if (part := value.attributes.get(name))
        and part.kind == ("integer" if name == "dim" else "character")
        and is_whole(part)
        and sum(data.size for data in _walk(part) if isinstance(data, _Recipe)) < 2**16
    }
    return RValue(value.kind, None, attributes)


def expand(value: RValue, arithmetic: Arithmetic = REFERENCE) -> RValue:
    """A whole object with all its data, in which names, classes and dimensions are sound."""
    size = sum(data.size for data in _walk(value) if isinstance(data, _Recipe))
    check_memory(COPIES * size, "what it holds")
    return _expand(value, arithmetic)


def _expand(value: RValue, arithmetic: Arithmetic = REFERENCE) -> RValue:
    if value.kind not in VECTORS:
        return value if value.kind == "handle" else opaque(value.kind)
    if value.kind == "list":
        data = [_expand(part, arithmetic) for part in value.data]
    else:
        data = _made(value.data, arithmetic)
    attributes = {name: _expand(part, arithmetic) for name, part in value.attributes.items()}
    made = RValue(value.kind, data, attributes)
    return made if is_sound(made) else _MALFORMED


def is_sound(value: RValue) -> bool:
    """R checks these when they are set, but not when it reads them."""
    kinds = {"class": "character", "names": "character", "dim": "integer", "dimnames": "list"}
    if any(part.kind != kinds.get(name, part.kind) for name, part in value.attributes.items()):
        return False
    names, dim, sides = map(value.attribute, ("names", "dim", "dimnames"))
    if names is not None and len(names) != len(value.data):
        return False
    if dim is None:
        return True
    if not len(dim) or dim.min() < 0 or math.prod(dim.tolist()) != len(value.data):
        return False
    return sides is None or (
        len(sides) == len(dim)
        and all(
            side.kind == "NULL" or (side.kind == "character" and len(side.data) == length)
            for side, length in zip(sides, dim, strict=True)
        )
    )
