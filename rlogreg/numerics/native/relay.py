"""Share a pass over row blocks between threads, yet add up the blocks in row order.

A thread claims a block's ticket, does the work that no order binds, waits for its turn, and
adds its part to the totals. So the bits do not depend on the number of threads, and a
thread that never shows up is never waited for.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlogreg.arrays import Integers
from rlogreg.numerics.native.compiling import inlined, merged
from rlogreg.numerics.native.instructions.intrinsics import (
    acquire,
    exchange_if_equal,
    release,
    yield_processor,
)

# The counters only ever rise, so a slow thread cannot mistake one pass for the next.
_CLAIMED, _OFFERED, _FINISHED, _OPEN = range(4)
_SPINS_BEFORE_YIELDING = 2000


def new_relay() -> Integers:
    return np.zeros(4, np.int64)


@inlined
def set_open(relay: Integers, is_open: bool) -> None:
    """Say whether more passes may come, for other threads to wait for.

    Only compiled code does this, which Ctrl-C cannot stop between opening and closing.
    """
    release(relay, _OPEN, is_open)


@inlined
def is_open(relay: Integers) -> bool:
    return bool(acquire(relay, _OPEN))


@inlined
def offer(relay: Integers, blocks: int) -> None:
    """Start a pass. The one before must be finished."""
    release(relay, _OFFERED, relay[_FINISHED] + blocks)


@inlined
def offer_only_pass(relay: Integers, blocks: int) -> None:
    """Start a relay's single pass; any number of threads may say so."""
    release(relay, _OFFERED, blocks)


@inlined
def _claim(relay: Integers) -> int:
    """The next ticket, or -1 if none is on offer."""
    while True:
        ticket: int = acquire(relay, _CLAIMED)
        if ticket >= acquire(relay, _OFFERED):
            return -1
        if exchange_if_equal(relay, _CLAIMED, ticket, ticket + 1):
            return ticket


@inlined
def _await_turn(relay: Integers, ticket: int) -> None:
    spins = 0
    while acquire(relay, _FINISHED) < ticket:
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:
            yield_processor()


@inlined
def await_pass(relay: Integers) -> None:
    _await_turn(relay, relay[_OFFERED])


def ordered_pass(
    prepare: Callable[[Any, int, bool], Any], add: Callable[[Any, int, Any, int], None]
) -> Callable[[Any, Integers, int], None]:
    """Build take_blocks(job, relay, blocks), which works until no block is left on offer.

    prepare(job, block, has_turn) does the work that no order binds, and may do more if the block
    has its turn already. add(job, block, prepared, gap) then runs alone and in row order; this
    thread's next block lies `gap` blocks on, or else gap is 0.
    """

    def take_blocks(job: Any, relay: Integers, blocks: int) -> None:
        ticket = _claim(relay)
        while ticket >= 0:
            prepared = prepare(job, ticket % blocks, acquire(relay, _FINISHED) == ticket)
            following = _claim(relay)
            _await_turn(relay, ticket)
            add(job, ticket % blocks, prepared, max(following - ticket, 0))
            release(relay, _FINISHED, ticket + 1)
            ticket = following

    return merged(take_blocks)
