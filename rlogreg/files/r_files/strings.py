"""R's strings, each in an encoding of its own, as text."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlogreg.rlang.values import PackedTexts

_BYTES, _LATIN_1, _UTF_8, _ASCII = 1 << 13, 1 << 14, 1 << 15, 1 << 18


def _spell_bytes(error: Any) -> tuple[str, int]:
    """As R's enc2utf8 spells bytes that are no text, which keeps different strings different."""
    return f"<{error.object[error.start]:02x}>", error.start + 1


codecs.register_error("rlogreg.as_r", _spell_bytes)


class Decoder:
    def __init__(self, native: str) -> None:
        """`native` is the encoding of the R that wrote the file, for strings without a mark."""
        try:
            b"a".decode(native, "rlogreg.as_r")
            name = codecs.lookup(native).name
        except (LookupError, ValueError):  # R too then leaves the bytes as they are
            name = "utf-8"
        self._native = {"ascii": "utf-8", "iso8859-1": "cp1252"}.get(name, name)

    def decode(self, content: bytes, flags: int) -> str:
        if flags & (_ASCII | _UTF_8 | _BYTES):
            return content.decode("utf-8", "rlogreg.as_r")
        # R takes Latin-1 to mean Windows' superset of it.
        return content.decode("cp1252" if flags & _LATIN_1 else self._native, "rlogreg.as_r")

    def pack(self, batch: Batch) -> Any:
        """The batch as a pyarrow array, without a Python string for each if all are UTF-8."""
        import pyarrow as pa

        is_present = pa.py_buffer(np.packbits(batch.flags >= 0, bitorder="little"))
        buffers = [is_present, pa.py_buffer(batch.offsets), pa.py_buffer(batch.content)]
        contents = pa.Array.from_buffers(pa.large_binary(), len(batch), buffers)
        is_utf_8 = batch.flags & (_ASCII | _UTF_8 | _BYTES) != 0
        if self._native == "utf-8":
            is_utf_8 |= batch.flags & _LATIN_1 == 0
        if is_utf_8.all():
            try:
                return contents.cast(pa.large_string())
            except pa.ArrowInvalid:
                pass
        pairs = zip(contents.to_pylist(), batch.flags.tolist(), strict=True)
        texts = [None if flags < 0 else self.decode(content, flags) for content, flags in pairs]
        return pa.array(texts, pa.large_string())

    def join(self, parts: list[Sequence[str | None] | Batch]) -> Sequence[str | None]:
        if not any(isinstance(part, Batch) for part in parts):
            return [text for part in parts for text in part]  # type: ignore[union-attr]
        import pyarrow as pa

        arrays = [
            self.pack(part) if isinstance(part, Batch) else pa.array(part, pa.large_string())
            for part in parts
        ]
        return PackedTexts(pa.concat_arrays(arrays))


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
