"""R's serialised objects: a word of flags, then parts that depend on the type.

Vectors and lists are kept. Code, environments and the like are only walked through, since nothing
says how long they are. The walk keeps its own stack, as they can nest far deeper than Python's:
a step yields the step that reads a part, and is sent the result.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Generator, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from rlogreg.files.r_files import expanding
from rlogreg.files.r_files.expanding import SKIPPED
from rlogreg.files.r_files.formats import Format, altered
from rlogreg.files.r_files.strings import Batch
from rlogreg.model.limits import check_memory
from rlogreg.rlang.values import NULL, HandleData, RValue, opaque

Step: TypeAlias = Generator[Any, Any, Any]

SYMBOL, PAIR, _ENVIRONMENT, _PROMISE, _CALL, STRING, CHARACTER = 1, 2, 4, 5, 6, 9, 16
_BYTE_CODE, _POINTER, _WEAK_REFERENCE, _S4, _ALTREP = 21, 22, 23, 25, 238
_SHARED_CELL_USE, _SHARED_CELL, _UNBOUND, NULL_CODE, _REFERENCE = 243, 244, 252, 254, 255
_CELLS_WITH_ATTRIBUTES = (239, 240)
_CELLS_IN_CODE = (PAIR, _CALL, *_CELLS_WITH_ATTRIBUTES)
_CELLS = {PAIR: "pairlist", 3: "function", _PROMISE: "promise", _CALL: "call", 17: "dots"}
_BUILT_IN = (7, 8)
HOOKED = 247  # strings that a hook of the writer's put in place of an object
HANDLE_MARK = "rlogreg handle"
_KNOWN_BY_NAME = (HOOKED, 248, 249)  # the others are packages and namespaces
LIST = 19
_LISTS = {LIST: "list", 20: "expression"}
NUMBERS: dict[int, tuple[str, np.dtype[Any]]] = {
    10: ("logical", np.dtype(np.int32)),
    13: ("integer", np.dtype(np.int32)),
    14: ("double", np.dtype(np.float64)),
    15: ("complex", np.dtype(np.complex128)),
    24: ("raw", np.dtype(np.uint8)),
}
_CONSTANTS = {
    **dict.fromkeys((241, 242, 250, 253), opaque("environment")),
    251: opaque("missing argument"),
    _UNBOUND: opaque("promise"),
    NULL_CODE: NULL,
}
HAS_ATTRIBUTES, HAS_TAG = 1 << 9, 1 << 10

_DEEPEST = 40  # levels of lists that are kept; a step given this depth keeps nothing
_SMALL = 1024  # bytes; enough for the class, names and dimensions that tell what an object is
_BYTES_PER_ITEM = 32
_CHECK_EVERY = 2**26


class Parser:
    def __init__(self, form: Format) -> None:
        self._form = form
        self._references: list[RValue] = []
        self._allowance = math.inf
        self._taken = self._checked = 0

    def only_object(self) -> RValue:
        return self._run(self._item(0))

    def whole_object(self) -> RValue:
        """With its lists kept however deep they go."""
        return self._run(self._item(-sys.maxsize))

    def workspace(self, name: str | None, allowance: int) -> Iterator[tuple[str, RValue]]:
        """The named object whole, and the others as far as `allowance` bytes go for them all."""
        while (flags := self._form.integer()) & 0xFF != NULL_CODE:
            if flags & 0xFF != PAIR or not flags & HAS_TAG:
                raise altered("an object has no name")
            self._run(self._attributes(flags, _DEEPEST))
            tag = _name(self._run(self._item(_DEEPEST)))
            self._allowance = math.inf if tag == name else allowance
            yield tag, self._run(self._item(0))

    @staticmethod
    def _run(step: Step) -> RValue:
        stack, result = [step], None
        while stack:
            try:
                stack.append(stack[-1].send(result))
                result = None
            except StopIteration as end:
                stack.pop()
                result = end.value
        return result  # type: ignore[return-value]

    def _may_keep(self, size: int, depth: int) -> bool:
        if depth >= _DEEPEST or (size > _SMALL and self._taken + size > self._allowance):
            return False
        self._taken += size
        if self._taken > self._checked + _CHECK_EVERY:
            self._checked = self._taken
            check_memory(expanding.COPIES * self._taken, "what it holds")
        return True

    def _item(self, depth: int, flags: int | None = None) -> Step:
        form = self._form
        flags = form.integer() if flags is None else flags
        code = flags & 0xFF
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code == _REFERENCE:
            number = flags >> 8 or form.integer()
            if not 0 < number <= len(self._references):
                raise altered("it refers to an object that it does not hold")
            return self._references[number - 1]
        if code == SYMBOL:
            return self._remember(RValue("symbol", form.string(form.integer()), {}))
        if code in _CELLS:
            return (yield self._cells(flags, depth))
        if code == _ALTREP:
            maker, state = (yield self._item(depth + 1)), (yield self._item(depth + 1))
            attributes = _as_attributes((yield self._item(depth + 1)))
            return expanding.compact(maker, state)._replace(attributes=attributes)
        if code == _ENVIRONMENT:
            form.integer()  # whether it is locked
            environment = self._remember(opaque("environment"))
            yield self._pass_over(4)  # its parent, frame, hash table and attributes
            return environment
        if code in _KNOWN_BY_NAME:
            form.integer()
            names = [form.string(form.integer()) or "" for _ in range(form.count())]
            return self._remember(_known_by(names))
        # A vector without attributes is seldom the one wanted, so it is not kept on speculation.
        is_of_use = depth > 0 or flags & HAS_ATTRIBUTES or self._allowance == math.inf
        kind, data = yield from self._content(flags, depth if is_of_use else _DEEPEST)
        attributes = yield from self._attributes(flags, depth)
        return RValue(kind, data, attributes) if depth < _DEEPEST else opaque("deeply nested list")

    def _content(self, flags: int, depth: int) -> Step:
        """The kind and the data of an object whose attributes come last."""
        form, code = self._form, flags & 0xFF
        if code in NUMBERS:
            (kind, dtype), count = NUMBERS[code], form.length()
            if self._may_keep(count * dtype.itemsize, depth):
                return kind, form.numbers(dtype, count)
            form.skip_numbers(dtype, count)
            return kind, SKIPPED
        if code == CHARACTER:
            return "character", self._strings(form.length(), depth)
        if code in _LISTS:
            count = form.length()
            if not self._may_keep(count * _BYTES_PER_ITEM, depth):
                yield self._pass_over(count)
                return _LISTS[code], SKIPPED
            items = []
            for _ in range(count):
                items.append((yield self._item(depth + 1)))
            return _LISTS[code], items
        if code == STRING:
            form.string(flags)
            return "string", None
        if code in _BUILT_IN:
            form.bytes(form.count())
            return "function", None
        if code == _BYTE_CODE:
            form.integer()  # how many cells are shared
            yield self._byte_code()
            return "byte code", None
        if code in (_POINTER, _WEAK_REFERENCE):
            pointer = self._remember(opaque("pointer"))
            yield self._pass_over(2 if code == _POINTER else 0)  # what it protects, and its tag
            return pointer.kind, None
        if code == _S4:
            return "S4 object", None
        raise ValueError(f"an object of the unknown type {code}")

    def _strings(self, count: int, depth: int) -> Any:
        parts, is_kept = [], self._may_keep(8 * count, depth)
        for part in self._form.strings(count):
            if is_kept:
                is_kept = self._may_keep(_size(part), depth)
                parts.append(part)
        return self._form.decoder.join(parts) if is_kept else SKIPPED

    def _attributes(self, flags: int, depth: int) -> Step:
        return _as_attributes((yield self._item(depth + 1))) if flags & HAS_ATTRIBUTES else {}

    def _cells(self, flags: int, depth: int) -> Step:
        """A chain of cells. A pairlist's data are its tags and values; a tail has no tag."""
        code, pairs = flags & 0xFF, []
        inner = depth + 1 if code in (PAIR, _PROMISE) else _DEEPEST
        while flags & 0xFF in _CELLS:
            yield from self._attributes(flags, _DEEPEST)
            tag = (yield self._item(_DEEPEST)) if flags & HAS_TAG else NULL
            pairs.append((_name(tag), (yield self._item(inner))))
            flags = self._form.integer()
        if flags & 0xFF != NULL_CODE:
            pairs.append(("", (yield self._item(inner, flags))))
        if code == _PROMISE:
            return pairs[0][1]  # its value, if it has been forced
        return RValue(_CELLS[code], pairs if inner < _DEEPEST else None, {})

    def _byte_code(self) -> Step:
        """The instructions, then constants that each follow a word for their type."""
        yield self._item(_DEEPEST)
        for _ in range(self._form.count()):
            code = self._form.integer()
            yield self._byte_code() if code == _BYTE_CODE else self._constant(code)

    def _constant(self, code: int) -> Step:
        """Within byte code, cells have a layout of their own, so that they can be shared."""
        form = self._form
        while code == _SHARED_CELL or code in _CELLS_IN_CODE:
            if code == _SHARED_CELL:
                _number, code = form.integer(), form.integer()
            yield self._pass_over(2 if code in _CELLS_WITH_ATTRIBUTES else 1)  # the last is the tag
            yield self._constant(form.integer())
            code = form.integer()
        if code == _SHARED_CELL_USE:
            form.integer()
        else:
            yield self._item(_DEEPEST)

    def _pass_over(self, count: int) -> Step:
        for _ in range(count):
            yield self._item(_DEEPEST)

    def _remember(self, value: RValue) -> RValue:
        self._references.append(value)
        return value


def _size(part: Sequence[str | None] | Batch) -> int:
    return part.bytes_used if isinstance(part, Batch) else sum(map(len, filter(None, part)))


def _known_by(names: list[str]) -> RValue:
    if len(names) < 5 or names[0] != HANDLE_MARK:
        return opaque("environment")
    _, session, number, r_type, text, *classes = names
    return RValue("handle", HandleData(session, int(number), r_type, tuple(classes), text), {})


def _name(tag: RValue) -> str:
    return (tag.data or "") if tag.kind == "symbol" else ""


def _as_attributes(pairs: RValue) -> dict[str, RValue]:
    return dict(pairs.data or ()) if pairs.kind == "pairlist" else {}
