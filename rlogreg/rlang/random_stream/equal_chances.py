"""R's sample when all items are equally likely. Positions count from 0."""

from __future__ import annotations

from typing import Annotated, TypeAlias

import numpy as np

from rlogreg.arrays import Integers, Layout
from rlogreg.numerics.native.compiling import Kernel, inlined, integer
from rlogreg.numerics.native.instructions.intrinsics import leading_zeros
from rlogreg.rlang.random_stream.generator import State, next_fine_uniform, next_uniform, next_word

_REDRAW_ABOVE = 10**7  # from here R discards repeats rather than keep a list of all items
_KEY, _VALUE = range(2)  # the columns of a table; both are stored plus 1, so that 0 means none
_Table: TypeAlias = Annotated[Integers, Layout(np.int64, 2)]


def positions(state: State, rounds: bool, n: int, size: float, replace: bool) -> Integers:
    """`size` is as the caller gave it, because R chooses its method before it cuts a fraction."""
    drawn = np.empty(int(size), np.int64)
    if replace:
        _with_replacement(state, rounds, n, drawn)
        return drawn
    # Only the places that were drawn are stored, so that a few draws from many items are cheap.
    table = np.zeros((min(n, _places(len(drawn))), 2), np.int64)
    draw = _discarding_repeats if n > _REDRAW_ABOVE and size <= n / 2 else _refilling
    draw(state, rounds, n, table, _places(len(drawn)) - 1, drawn)
    return drawn


def _places(size: int) -> int:
    """A power of two that leaves a hash table at least half empty."""
    return 2 << size.bit_length()


@inlined
def next_below(state: State, rounds: bool, n: int) -> int:
    if rounds:
        return int(
            n * (next_uniform(state) if n < 2**31 else next_fine_uniform(state, integer(2**25)))
        )
    bits: int = 64 - leading_zeros(np.uint64(n - 1))
    while True:
        value = 0
        for _ in range(bits // 16 + 1):
            value = value << 16 | next_word(state) >> 16
        value &= (1 << bits) - 1
        if value < n:
            return value


@inlined
def _row_of(table: _Table, mask: int, place: int) -> int:
    """The row that holds this place, or else the empty one where it belongs."""
    row = place & mask
    while table[row, _KEY] != 0 and table[row, _KEY] != place + 1:
        row = (row + 1) & mask
    return row


@Kernel
def _with_replacement(state: State, rounds: bool, n: int, drawn: Integers) -> None:
    for i in range(len(drawn)):
        drawn[i] = next_below(state, rounds, n)


@Kernel
def _discarding_repeats(
    state: State, rounds: bool, n: int, table: _Table, mask: int, drawn: Integers
) -> None:
    count = 0
    while count < len(drawn):
        place = next_below(state, rounds, n)
        row = _row_of(table, mask, place)
        if table[row, _KEY] == 0:
            table[row, _KEY], drawn[count] = place + 1, place
            count += 1


@Kernel
def _refilling(
    state: State, rounds: bool, n: int, table: _Table, mask: int, drawn: Integers
) -> None:
    """Each drawn place is refilled with the last item that is left."""
    for i in range(len(drawn)):  # a pass of its own lets the next one overlap its waits for memory
        drawn[i] = next_below(state, rounds, n - i)
    for i in range(len(drawn)):
        place, last = drawn[i], n - 1 - i
        row = _row_of(table, mask, place)
        in_place, in_last = table[row, _VALUE], table[_row_of(table, mask, last), _VALUE]
        drawn[i] = in_place - 1 if in_place else place
        table[row, _KEY], table[row, _VALUE] = place + 1, in_last if in_last else last + 1
