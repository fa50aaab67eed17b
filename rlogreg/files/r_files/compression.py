"""A file's bytes as a stream, whichever way R compressed them."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rlogreg.errors import InputError

CHUNK = 2**18


def _open_zstd(file: Any) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(file, "zstd")


_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"]\0\0\x80\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
}


class _Pieces(io.RawIOBase):
    """Hands on each piece as it is decompressed, so that a fault costs no byte before it."""

    def __init__(self, source: Any) -> None:
        self._source = source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            piece = self._source.read1(min(len(buffer), CHUNK))
        except (OSError, zlib.error, lzma.LZMAError) as error:
            if getattr(error, "errno", None):  # from the disk
                raise
            if str(error).startswith("Not a gzipped file"):  # stray bytes after the checksum
                return 0
            raise _changed(str(error)) from None
        buffer[: len(piece)] = piece
        return len(piece)


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader[Any]]:
    """Reading raises EOFError where compressed data are cut short. Leaving checks their sum."""
    with path.open("rb") as file:
        start = file.peek()
        opener = next((each for magic, each in _OPENERS.items() if start.startswith(magic)), None)
        stream = io.BufferedReader(_Pieces(opener(file) if opener else file), CHUNK)
        yield stream
        try:
            while opener and stream.read1(CHUNK):
                pass
        except EOFError:
            raise _changed("the checksum at the end is missing") from None


def _changed(detail: str) -> InputError:
    # R reads some such files, with whatever values they now hold.
    return InputError(
        f"its compressed data have changed since they were saved ({detail}); copy or save it again"
    )
