"""A file's text as UTF-8 that can be read more than once."""

from __future__ import annotations

import io
import re
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from rlogreg.errors import InputError, option

# As in R, the first bytes name the compression, whatever the suffix.
_COMPRESSIONS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh\d1AY&SY",
    "lzma": rb"\xfd7zXZ",
    "zstd": rb"\x28\xb5\x2f\xfd",
}
_CHUNK_BYTES = 1 << 18


class Source(NamedTuple):
    content: Path | bytes
    """A plain file stays on disk."""
    start: int = 0

    @classmethod
    def of(cls, path: Path, encoding: str) -> Self:
        source = cls(path if path.is_file() else path.read_bytes())  # a pipe is read once
        first_bytes = source.read(10)
        for name, magic in _COMPRESSIONS.items():
            if re.match(magic, first_bytes):
                source = cls(_decompressed(source.read(), name))
                first_bytes = source.read(10)
        if encoding != "utf-8":
            try:
                source = cls(source.read().decode(encoding).encode())
            except LookupError:
                raise InputError(f"{option('encoding', encoding)} is not an encoding") from None
        return source._replace(start=3 if source.read(3) == "\ufeff".encode() else 0)

    def open(self) -> BinaryIO:
        content = self.content
        stream = content.open("rb") if isinstance(content, Path) else io.BytesIO(content)
        stream.seek(self.start)
        return stream

    def read(self, count: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(count)

    def holds(self, byte: bytes) -> bool:
        with self.open() as stream:
            return any(byte in chunk for chunk in iter(lambda: stream.read(_CHUNK_BYTES), b""))


def _decompressed(data: bytes, name: str) -> Any:
    import lzma
    import zlib

    try:
        if name != "zstd":
            return import_module(name).decompress(data)
        import pyarrow as pa

        return pa.input_stream(pa.py_buffer(data), "zstd").read()
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"it cannot be decompressed ({error})") from None
