"""A file's text as UTF-8 that can be read more than once."""

from __future__ import annotations

import bz2
import gzip
import lzma
import re
import zlib
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa

from rlogreg.errors import InputError, option

# As in R, the first bytes name the compression, whatever the suffix.
_DECOMPRESSORS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.decompress,
    rb"BZh\d1AY&SY": bz2.decompress,
    rb"\xfd7zXZ": lzma.decompress,
    rb"\x28\xb5\x2f\xfd": lambda data: pa.input_stream(pa.py_buffer(data), "zstd").read(),
}
_CHUNK_BYTES = 1 << 18


class Source(NamedTuple):
    content: Path | bytes
    """A plain file stays on disk."""
    start: int = 0

    @classmethod
    def of(cls, path: Path, encoding: str) -> Self:
        source = cls(path if path.is_file() else path.read_bytes())  # a pipe is read once
        for magic, decompress in _DECOMPRESSORS.items():
            if re.match(magic, source.read(10)):
                try:
                    source = cls(decompress(source.read()))
                except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
                    raise InputError(f"it cannot be decompressed ({error})") from None
        if encoding != "utf-8":
            try:
                source = cls(source.read().decode(encoding).encode())
            except LookupError:
                raise InputError(f"{option('encoding', encoding)} is not an encoding") from None
        return source._replace(start=3 if source.read(3) == "\ufeff".encode() else 0)

    def open(self) -> Any:
        content = self.content
        stream = pa.OSFile(str(content)) if isinstance(content, Path) else pa.BufferReader(content)
        stream.seek(self.start)
        return stream

    def read(self, count: int | None = None) -> bytes:
        with self.open() as stream:
            return stream.read(count)  # type: ignore[no-any-return]

    def holds(self, byte: bytes) -> bool:
        with self.open() as stream:
            return any(byte in chunk for chunk in iter(lambda: stream.read(_CHUNK_BYTES), b""))
