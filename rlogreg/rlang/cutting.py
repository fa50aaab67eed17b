"""Cut a text table's bytes into cells."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Bytes, InputBytes, Integers, Layout
from rlogreg.numerics.native.compiling import Kernel, inlined, integer
from rlogreg.rlang.number_reading import is_space

_QUOTE, _BACKSLASH, _HASH, _SPACE, _TAB, _RETURN, _FEED = b'"\\# \t\r\n'


@inlined
def _peek(text: InputBytes, at: int) -> int:
    """The text's end counts as a line's."""
    return integer(text[np.uint64(at)]) if at < len(text) else integer(_FEED)


@inlined
def _ends_line(byte: int) -> bool:
    return (byte == _FEED) | (byte == _RETURN)


@inlined
def _copy_cell(
    text: InputBytes, at: int, delimiter: int, content: Bytes, size: int
) -> tuple[int, int]:
    """Only a cell's first quote opens, and a doubled one inside stands for one. Returns the
    position of what ends the cell, and the content's new size."""
    if _peek(text, at) == _QUOTE:
        at += 1
        while at < len(text):
            byte = _peek(text, at)
            at += 1
            if byte == _QUOTE:
                if _peek(text, at) != _QUOTE:
                    break
                at += 1
            content[np.uint64(size)] = byte
            size += 1
    while True:
        byte = _peek(text, at)
        if byte == delimiter or _ends_line(byte):
            return at, size
        content[np.uint64(size)] = byte
        at, size = at + 1, size + 1


@Kernel
def cut_rows(
    text: InputBytes,
    at: int,
    is_last: bool,
    delimiter: int,
    width: int,
    content: Bytes,
    offsets: Integers,
    cells: int,
    is_filled: Annotated[NDArray[np.bool_], Layout(np.bool_)],
    rows: int,
) -> tuple[int, int, int, int, int]:
    """Add the rows from `at` to the `cells` and `rows` so far. Empty lines are no rows, and a row
    of blanks counts but adds no cells. Each output needs room for len(text) + 2 items.

    Stops before a row that has not `width` fields or, unless the text `is_last`, may go on.
    Returns the new `at`, `cells` and `rows`, and in the first case that row's end and fields.
    """
    while at < len(text):
        if _ends_line(_peek(text, at)):
            at += 1
            continue
        end, size, fields = at - 1, offsets[cells], 0
        while not fields or not _ends_line(_peek(text, end)):
            end, size = _copy_cell(text, end + 1, delimiter, content, size)
            fields += 1
            offsets[np.uint64(cells + fields)] = size
        if end == len(text) and not is_last:
            break
        if fields != width:
            return at, cells, rows, end, fields
        first = offsets[cells]
        while first < size and is_space(content[first]):
            first += 1
        is_filled[rows] = first < size
        at, cells, rows = end, cells + width * (first < size), rows + 1
    return at, cells, rows, at, 0


@Kernel
def is_tidy(text: InputBytes, delimiter: int, escapes: bool) -> bool:
    """Whether every quote encloses a whole cell, or is doubled in one or, if it `escapes`, follows
    a backslash there. Among spaces there must be no padding or comment either."""
    at, starts_line = integer(0), True
    while at < len(text) or not starts_line:
        start = at
        if _peek(text, at) == _QUOTE:
            at += 1
            while at < len(text):
                if _peek(text, at) != _QUOTE or (escapes and text[at - 1] == _BACKSLASH):
                    at += 1
                elif not escapes and _peek(text, at + 1) == _QUOTE:
                    at += 2
                else:
                    break
            if at == len(text):
                return False
            at += 1
        else:
            while not _ends_line(_peek(text, at)) and text[at] != delimiter:
                if text[at] == _QUOTE or (delimiter == _SPACE and text[at] == _TAB):
                    return False
                at += 1
        ends_line = _ends_line(_peek(text, at))
        if not (ends_line or _peek(text, at) == delimiter):
            return False
        is_gap = (at == start) & (not (starts_line & ends_line))
        if delimiter == _SPACE and (is_gap or _peek(text, start) == _HASH):
            return False
        at, starts_line = at + 1, ends_line
    return True
