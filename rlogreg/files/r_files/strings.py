"""R's strings, each in an encoding of its own, as text."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from rlogreg.rlang.values import PackedTexts

_BYTES, _LATIN_1, _UTF_8, _ASCII = 1 << 13, 1 << 14, 1 << 15, 1 << 18
_STRING, _TYPE_AND_PARTS, HEAD_BYTES = 9, 0xFFF, 8
_USUAL_BYTES = 48
FEW = 256
"""Fewer strings than this are quicker one by one than as an array."""


def _spell_bytes(error: Any) -> tuple[str, int]:
    """As R's enc2utf8 spells bytes that are no text, which keeps different strings different."""
    return f"<{error.object[error.start]:02x}>", error.start + 1


codecs.register_error("rlogreg.as_r", _spell_bytes)


class Undecoded(str):
    """A string of R's that is no text. It reads as R spells it, and returns to R as it came."""

    content: bytes
    flags: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Undecoded) and vars(self) == vars(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def words_at_each_byte(buffer: Any) -> Any:
    """A view in which item i is the big-endian word that starts at byte i."""
    return np.ndarray(max(len(buffer) - 3, 0), ">i4", buffer, strides=(1,))


class Decoder:
    def __init__(self, native: str, *, keeps_bytes: bool = False) -> None:
        """`native` is the encoding of the R that wrote the file, for strings without a mark."""
        self.native, self._keeps_bytes = native, keeps_bytes
        try:
            b"a".decode(native, "rlogreg.as_r")
            name = codecs.lookup(native).name
        except (LookupError, ValueError):  # R too then leaves the bytes as they are
            name = "utf-8"
        self._native = {"ascii": "utf-8", "iso8859-1": "cp1252"}.get(name, name)

    def decode(self, content: bytes, flags: int) -> str:
        if flags & _BYTES and self._keeps_bytes:
            encoding = "ascii"
        elif flags & (_ASCII | _UTF_8 | _BYTES):
            encoding = "utf-8"
        else:  # R takes Latin-1 to mean Windows' superset of it.
            encoding = "cp1252" if flags & _LATIN_1 else self._native
        try:
            return content.decode(encoding)
        except UnicodeError:
            spelled = content.decode(encoding, "rlogreg.as_r")
        if not self._keeps_bytes:
            return spelled
        kept = Undecoded(spelled)
        kept.content, kept.flags = content, flags
        return kept

    def split(self, serialised: bytes, most: int) -> tuple[list[str | None], int]:
        """Some of the strings at the start of big-endian bytes, and the bytes that they take."""
        serialised = serialised[: _USUAL_BYTES * max(most, FEW)]  # other vectors may follow
        source, words = np.frombuffer(serialised, np.uint8), words_at_each_byte(serialised)
        starts, ends = _find_strings(source, words, most)
        if not len(starts):
            return [], 0
        flags, is_na = words[starts], words[starts + 4] < 0
        is_kept = np.ones(ends[-1], bool)
        for offset in range(1, HEAD_BYTES):  # the first byte is zero, and stays as a separator
            is_kept[starts + offset] = False
        content = source[: ends[-1]][is_kept][1:].tobytes()
        texts: list[Any] = []
        if (self._is_utf_8(flags) & (flags & _BYTES == 0) | is_na).all():
            with suppress(UnicodeError):
                texts = content.decode().split("\0")
        if len(texts) != len(starts):  # another encoding, or a NUL within a string
            spans = zip((starts + HEAD_BYTES).tolist(), ends.tolist(), flags.tolist(), strict=True)
            texts = [self.decode(serialised[start:end], mark) for start, end, mark in spans]
        for position in np.flatnonzero(is_na).tolist():
            texts[position] = None
        return texts, int(ends[-1])

    def _is_utf_8(self, flags: Any) -> Any:
        is_marked = flags & (_ASCII | _UTF_8 | _BYTES) != 0
        return is_marked | (flags & _LATIN_1 == 0) if self._native == "utf-8" else is_marked

    def pack(self, batch: Batch) -> Any:
        """The batch as a pyarrow array, without a Python string for each if all are UTF-8."""
        import pyarrow as pa

        is_present = pa.py_buffer(np.packbits(batch.flags >= 0, bitorder="little"))
        buffers = [is_present, pa.py_buffer(batch.offsets), pa.py_buffer(batch.content)]
        contents = pa.Array.from_buffers(pa.large_binary(), len(batch), buffers)
        if self._is_utf_8(batch.flags).all():
            try:
                return contents.cast(pa.large_string())
            except pa.ArrowInvalid:
                pass
        pairs = zip(contents.to_pylist(), batch.flags.tolist(), strict=True)
        texts = [None if flags < 0 else self.decode(content, flags) for content, flags in pairs]
        return pa.array(texts, pa.large_string())

    def join(self, parts: list[Sequence[str | None] | Batch]) -> Sequence[str | None]:
        if not any(isinstance(part, Batch) for part in parts):
            return list(chain.from_iterable(parts))  # type: ignore[arg-type]
        import pyarrow as pa

        arrays = [
            self.pack(part) if isinstance(part, Batch) else pa.array(part, pa.large_string())
            for part in parts
        ]
        return PackedTexts(pa.concat_arrays(arrays))


def _find_strings(source: Any, words: Any, most: int) -> tuple[Any, Any]:
    """Guesses where strings start, and keeps the guesses for as long as each follows the last."""
    starts = np.flatnonzero(source[3:-4] == _STRING)
    flags, lengths = words[starts], words[starts + 4].astype(np.int64)
    ends = starts + HEAD_BYTES + np.maximum(lengths, 0)
    is_string = (flags & _TYPE_AND_PARTS == _STRING) & (source[starts] == 0)
    is_whole = is_string & (lengths >= -1) & (ends <= len(source))
    starts, ends = starts[is_whole][:most], ends[is_whole][:most]
    gaps = np.flatnonzero(starts != np.append(0, ends)[:-1])
    count = gaps[0] if len(gaps) else len(starts)
    return starts[:count], ends[:count]


class Batch:
    """The whole strings, `most` at most, at the start of some big-endian serialised bytes."""

    def __init__(self, serialised: bytes, most: int) -> None:
        from rlogreg.rlang.string_records import gather_strings

        source = np.frombuffer(serialised, np.uint8)
        room = min(most, len(source) // 8)
        content = np.empty(len(source), np.uint8)
        offsets, flags = np.empty(room + 1, np.int64), np.empty(room, np.int32)
        count, self.bytes_used = gather_strings(source, content, offsets, flags)
        self.content = content[: offsets[count]].copy()
        self.offsets, self.flags = offsets[: count + 1].copy(), flags[:count].copy()

    def __len__(self) -> int:
        return len(self.flags)
