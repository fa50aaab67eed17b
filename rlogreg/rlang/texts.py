"""A vector of strings in one run of UTF-8, so that a long one needs no Python object for each."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from rlogreg.arrays import Bytes, Floats, InputBytes, Integers
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.rlang import matching, number_reading
from rlogreg.rlang.number_reading import is_space


class Texts:
    """String i is content[offsets[i]:offsets[i + 1]]."""

    def __init__(self, content: bytes | bytearray, offsets: Integers) -> None:
        self.content, self.offsets = content, offsets
        self.letters = np.frombuffer(content, np.uint8)

    @classmethod
    def of(cls, strings: Iterable[str]) -> Texts:
        encoded = [b"", *map(str.encode, strings)]
        return cls(b"".join(encoded), np.fromiter(map(len, encoded), np.int64).cumsum())

    @classmethod
    def joined(cls, parts: Sequence[Texts]) -> Texts:
        if len(parts) == 1:
            return parts[0]
        starts = itertools.accumulate((len(part.content) for part in parts), initial=0)
        ends = [part.offsets[1:] + start for part, start in zip(parts, starts, strict=False)]
        content = b"".join(part.content for part in parts)
        return cls(content, np.concatenate([np.zeros(1, np.int64), *ends]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, i: int) -> str:
        return self.content[self.offsets[i] : self.offsets[i + 1]].decode()

    def __iter__(self) -> Iterator[str]:
        spans = itertools.pairwise(self.offsets.data)
        if self.content.isascii():
            return map(self.content.decode().__getitem__, itertools.starmap(slice, spans))
        return (self.content[start:end].decode() for start, end in spans)

    def take(self, positions: Integers, *, trims: bool = False) -> Texts:
        """The positions are not checked. If it `trims`, ASCII's spaces go from both ends."""
        offsets = np.empty(len(positions) + 1, np.int64)
        arguments = self.letters, self.offsets, positions, trims, offsets
        taken = Texts(bytearray(_take(*arguments, np.empty(0, np.uint8))), offsets)
        _take(*arguments, taken.letters)
        return taken

    def replaced(self, positions: Integers, strings: Iterable[str]) -> Texts:
        if not len(positions):
            return self
        order = np.arange(len(self))
        order[positions] = len(self) + np.arange(len(positions))
        return Texts.joined([self, Texts.of(strings)]).take(order)

    def distinct(self) -> tuple[Texts, Integers]:
        """In order of first appearance, and each string's position among them."""
        firsts, codes = matching.match_runs(self.letters, self.offsets)
        return self.take(firsts), codes

    def count_at(self, places: Any) -> Integers:
        """How many of these places in the content, which rise, are in each string."""
        return np.diff(np.searchsorted(places, self.offsets))

    def count_of(self, wanted: bytes) -> Integers:
        """How many of each string's bytes are among these."""
        table = bytearray(256)
        for byte in wanted:
            table[byte] = True
        return self.count_at(np.flatnonzero(np.frombuffer(self.content.translate(table), bool)))

    def equal_to(self, word: bytes) -> Integers:
        found = np.flatnonzero(np.diff(self.offsets) == len(word))
        for i, letter in enumerate(word):
            found = found[self.letters[self.offsets[found] + i] == letter]
        return found

    def read_numbers(
        self, mark: str, out: Floats, arithmetic: Arithmetic = REFERENCE
    ) -> tuple[int, int]:
        """Returns their kind, and the position of the first that is text."""
        kinds = np.full(1, number_reading.BLANK)
        first = self.read_columns(mark, kinds, out, arithmetic)
        return int(kinds[0]), first

    def read_columns(self, mark: str, kinds: Integers, out: Floats, arithmetic: Arithmetic) -> int:
        """As a table's cells, row after row. See `number_reading.read_numbers`."""
        first: int = number_reading.read_numbers(
            self.letters, self.offsets, ord(mark), arithmetic.long_bits, kinds, out.reshape(-1)
        )
        return first


@Kernel
def _take(
    content: InputBytes,
    offsets: Integers,
    positions: Integers,
    trims: bool,
    new_offsets: Integers,
    out: Bytes,
) -> int:
    """Returns the size of the new content, which is copied only if `out` is not empty."""
    size = 0
    new_offsets[0] = 0
    for i in range(len(positions)):
        at, end = offsets[positions[i]], offsets[positions[i] + 1]
        while trims and at < end and is_space(content[at]):
            at += 1
        while trims and at < end and is_space(content[end - 1]):
            end -= 1
        for k in range(end - at if len(out) else 0):
            out[np.uint64(size + k)] = content[np.uint64(at + k)]
        size += end - at
        new_offsets[i + 1] = size
    return size
