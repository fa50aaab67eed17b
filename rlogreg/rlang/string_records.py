"""The strings of a serialised character vector, gathered at the speed of R's own reader."""

from __future__ import annotations

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Input, InputBytes, Integers, Layout
from rlogreg.numerics.native.compiling import Kernel, inlined, integer

_TYPE_AND_PARTS, _BARE_STRING = 0xFFF, 9
_NA_LENGTH = 0xFFFFFFFF


@inlined
def _big_endian(source: Input, at: int) -> int:
    word = integer(0)
    for i in range(at, at + 4):
        word = word << 8 | integer(source[i])
    return word


@Kernel
def gather_strings(
    source: InputBytes,
    content: Annotated[NDArray[Any], Layout(np.uint8)],
    offsets: Integers,
    flags: Annotated[NDArray[Any], Layout(np.int32)],
) -> tuple[int, int]:
    """Each string is a word of flags, a word for its length, and its bytes.

    String i goes to content[offsets[i]:offsets[i + 1]], and flags[i] is -1 if it is NA. Stops when
    `flags` is full, or at anything but a whole string. Returns the counts of strings and of bytes
    read.
    """
    count, at, end = 0, integer(0), 0
    offsets[0] = 0
    while count < len(flags) and at + 8 <= len(source):
        word, length = _big_endian(source, at), _big_endian(source, at + 4)
        is_na = length == _NA_LENGTH
        size = 0 if is_na else length
        if word & _TYPE_AND_PARTS != _BARE_STRING or at + 8 + size > len(source):
            break
        for i in range(size):
            content[end + i] = source[at + 8 + i]
        at += 8 + size
        end += size
        flags[count] = -1 if is_na else word & 0x7FFFFFFF
        count += 1
        offsets[count] = end
    return count, at
