"""R's match(x, unique(x)), for values that are equal if their bytes are."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import InputBytes, Integers
from rlogreg.numerics.native.compiling import Kernel, inlined, integer

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


def match_runs(content: NDArray[np.uint8], offsets: Integers) -> tuple[Integers, Integers]:
    """For the values content[offsets[i]:offsets[i + 1]]: where each distinct one first stands,
    and each one's position among those."""
    count = len(offsets) - 1
    firsts, codes = np.empty(count, np.int64), np.empty(count, np.int64)
    bits = count.bit_length() + 1
    distinct = _match(content, offsets, bits, np.zeros(1 << bits, np.int64), firsts, codes)
    return firsts[:distinct], codes


def match_items(items: NDArray[Any]) -> tuple[Integers, Integers]:
    """The same for a vector of numbers or of strings of fixed width."""
    offsets = np.arange(0, items.nbytes + 1, items.itemsize, dtype=np.int64)
    return match_runs(np.ascontiguousarray(items).view(np.uint8), offsets)


@inlined
def _word(content: InputBytes, at: int, end: int) -> np.uint64:
    """Up to eight bytes. The compiler makes one load of a whole eight."""
    word = np.uint64(0)
    if at + 8 <= end:
        for i in range(8):
            word |= np.uint64(content[np.uint64(at + i)]) << np.uint64(8 * i)
    else:
        for i in range(at, end):
            word = word << np.uint64(8) | np.uint64(content[np.uint64(i)])
    return word


@inlined
def _are_equal(content: InputBytes, at: int, end: int, other: int, other_end: int) -> bool:
    if end - at != other_end - other:
        return False
    for i in range(0, end - at, 8):
        if _word(content, at + i, end) != _word(content, other + i, other_end):
            return False
    return True


@Kernel
def _match(
    content: InputBytes,
    offsets: Integers,
    bits: int,
    slots: Integers,
    firsts: Integers,
    codes: Integers,
) -> int:
    """`slots` is a hash table of 2**bits codes, each plus one. Returns how many there are."""
    distinct = 0
    for i in range(len(codes)):
        at, end = offsets[i], offsets[i + 1]
        mixed = np.uint64(end - at)
        for start in range(at, end, 8):
            mixed = (mixed ^ mixed >> np.uint64(32) ^ _word(content, start, end)) * _MIXER
        slot = integer((mixed ^ mixed >> np.uint64(32)) * _MIXER >> np.uint64(64 - bits))
        while slots[slot]:
            first = firsts[slots[slot] - 1]
            if _are_equal(content, at, end, offsets[first], offsets[first + 1]):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            firsts[distinct] = i
            distinct += 1
            slots[slot] = distinct
        codes[i] = slots[slot] - 1
    return distinct
