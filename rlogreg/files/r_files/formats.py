"""Numbers and strings in the forms that R serialises them: binary in either byte order, or text.

Each reader raises EOFError if the stream ends, and ValueError if it holds something else.
"""

from __future__ import annotations

import io
import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from rlogreg.errors import InputError
from rlogreg.files.r_files.compression import CHUNK
from rlogreg.files.r_files.strings import FEW, Batch, Decoder
from rlogreg.rlang.conversion import NA
from rlogreg.rlang.values import NA_INTEGER

_STRING = 9
_HAS_ATTRIBUTES = 1 << 9
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|(.))")
_CONTROLS = bytes.maketrans(b"abfnrtv", b"\a\b\f\n\r\t\v")
_WORTH_A_KERNEL = 100_000  # strings; fewer are read in less time than Numba takes to load


class Format(ABC):
    def __init__(self, stream: io.BufferedReader[Any]) -> None:
        self._stream = stream
        self.decoder = Decoder("UTF-8")
        self.may_compile = True

    @abstractmethod
    def integer(self) -> int: ...

    @abstractmethod
    def bytes(self, count: int) -> Any:
        """The bytes of a string or a name."""

    @abstractmethod
    def numbers(self, dtype: np.dtype[Any], count: int) -> Any: ...

    @abstractmethod
    def skip_numbers(self, dtype: np.dtype[Any], count: int) -> None: ...

    def count(self) -> int:
        if (count := self.integer()) < 0:
            raise ValueError("a negative count")
        return count

    def length(self) -> int:
        """A vector's length, which takes two more words if it is past 2**31 - 1."""
        length = self.integer()
        if length < -1:
            raise ValueError("a negative length")
        return length if length >= 0 else (self.count() << 32) + self.integer() % 2**32

    def string(self, flags: int) -> str | None:
        """The string that follows these flags."""
        length = self.integer()
        if flags & 0xFF != _STRING or length < -1:
            raise ValueError("something else in place of a string")
        if flags & _HAS_ATTRIBUTES:
            raise altered("a string has attributes")
        return None if length == -1 else self.decoder.decode(self.bytes(length), flags)

    def strings(self, count: int) -> Iterator[Sequence[str | None] | Batch]:
        """A character vector's strings, some at a time."""
        for start in range(0, count, 1024):
            yield [self.string(self.integer()) for _ in range(min(1024, count - start))]


class Binary(Format):
    def __init__(self, stream: io.BufferedReader[Any], order: Any) -> None:
        super().__init__(stream)
        self._order = order
        self._unpack = struct.Struct(f"{order}i").unpack
        self._strings_met = 0

    def integer(self) -> int:
        try:
            return self._unpack(self._stream.read(4))[0]  # type: ignore[no-any-return]
        except struct.error:
            raise EOFError from None

    def bytes(self, count: int) -> Any:
        content = self._stream.read(count)
        if len(content) < count:
            raise EOFError
        return content

    def numbers(self, dtype: np.dtype[Any], count: int) -> Any:
        values = np.empty(count, dtype)
        if self._stream.readinto(values.data) < values.nbytes:
            raise EOFError
        return values if dtype.newbyteorder(self._order).isnative else values.byteswap(inplace=True)

    def skip_numbers(self, dtype: np.dtype[Any], count: int) -> None:
        size = count * dtype.itemsize
        for start in range(0, size, CHUNK):
            self.bytes(min(CHUNK, size - start))

    def strings(self, count: int) -> Iterator[Sequence[str | None] | Batch]:
        self._strings_met += count
        if count < FEW or self._order != ">":
            yield from super().strings(count)
            return
        has_kernel = self.may_compile and self._strings_met >= _WORTH_A_KERNEL and count >= 1024
        while count:
            batch: Sequence[str | None] | Batch
            if has_kernel:
                batch = Batch(self._stream.peek(), count)
                bytes_used = batch.bytes_used
            else:
                batch, bytes_used = self.decoder.split(self._stream.peek(), count)
            self._stream.read(bytes_used)
            count -= len(batch)
            yield batch
            # The one that the buffer cut in two; or more, since long strings are quicker singly.
            singly = min(count, 1 if has_kernel or len(batch) >= FEW // 4 else FEW)
            count -= singly
            yield from super().strings(singly)


class Text(Format):
    """What `ascii = TRUE` writes: a line for each number and each string."""

    def _parse(self, parse: Callable[[Any], Any]) -> Any:
        line = self._line()
        try:
            return parse(line)
        except (ValueError, OverflowError):
            raise _misplaced(line, "a number") from None

    def _line(self) -> Any:
        if not (line := self._stream.readline()).endswith(b"\n"):
            raise EOFError
        return line.strip()

    def integer(self) -> int:
        return self._parse(_integer)  # type: ignore[no-any-return]

    def bytes(self, count: int) -> Any:
        content = _ESCAPE.sub(_unescape, self._line())
        if len(content) != count:
            raise _misplaced(content, f"a string of {count} bytes")
        return content

    def numbers(self, dtype: np.dtype[Any], count: int) -> Any:
        if dtype.kind == "c":
            return self.numbers(np.dtype(float), 2 * count).view(dtype)
        parse = {"i": _integer, "f": _double, "u": _byte}[dtype.kind]
        return np.fromiter((self._parse(parse) for _ in range(count)), dtype, count)

    def skip_numbers(self, dtype: np.dtype[Any], count: int) -> None:
        lines = 2 * count if dtype.kind == "c" else count
        if sum(1 for _ in islice(self._stream, lines)) < lines:
            raise EOFError


def altered(finding: str) -> InputError:
    """For faults that R may read past, and that are therefore not called damage."""
    return InputError(f"it has changed since R wrote it: {finding}; copy or save it again")


def _misplaced(line: bytes, expected: str) -> InputError:
    return altered(f"{line[:20].decode('ascii', 'replace')!r} stands in place of {expected}")


def _unescape(match: re.Match[bytes]) -> bytes:
    return bytes([int(match[1], 8) % 256]) if match[1] else match[2].translate(_CONTROLS)


def _integer(word: bytes) -> int:
    return NA_INTEGER if word == b"NA" else int(np.int32(int(word)))


def _byte(word: bytes) -> int:
    return int(np.uint8(int(word, 16)))


def _double(word: bytes) -> float:
    if word == b"NA":
        return NA
    return float.fromhex(word.decode()) if b"x" in word else float(word)


def read_header(stream: io.BufferedReader[Any]) -> tuple[Format, bool]:
    """The format of what follows, and whether it is a workspace."""
    mark = stream.readline(6).rstrip()
    is_workspace = mark[:3] in (b"RDX", b"RDA", b"RDB")
    if is_workspace:
        if mark[3:] == b"1":
            raise InputError("it has the format of R before 1.4; load it in R and save it again")
        mark = stream.readline(3).rstrip()
    if not mark and not stream.peek():
        raise InputError("it is empty")
    if mark not in (b"X", b"B", b"A"):
        raise InputError(
            "it does not begin as the files of R's saveRDS and save do; if it is text, "
            "give it a name that ends in .csv or .txt"
        )
    form = Text(stream) if mark == b"A" else Binary(stream, ">" if mark == b"X" else "<")
    version, _written_by, _readable_by = form.integer(), form.integer(), form.integer()
    if version not in (2, 3):
        raise InputError(f"its format has the version {version}; only 2 and 3 are known")
    if version == 3:
        form.decoder = Decoder(form.bytes(form.count()).decode("ascii", "replace"))
    return form, is_workspace


def native_encoding(serialised: bytes) -> str:
    """That of the R which wrote these bytes in format 3."""
    return read_header(io.BufferedReader(io.BytesIO(serialised)))[0].decoder.native
