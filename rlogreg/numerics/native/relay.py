"""Share a pass over row blocks between threads, yet add up the blocks in row order.

A thread claims a block's ticket, does the work that no order binds, waits for its turn, and
adds its part to the totals. So the bits do not depend on the number of threads, and a
thread that never shows up is never waited for.
"""

from __future__ import annotations

import numpy as np

from rlogreg.arrays import Integers
from rlogreg.numerics.native.compiling import inlined
from rlogreg.numerics.native.intrinsics import acquire, exchange_if_equal, release, yield_processor

# The counters only ever rise, so a slow thread cannot mistake one pass for the next.
_CLAIMED, _OFFERED, _FINISHED, CLOSED = range(4)
_SPINS_BEFORE_YIELDING = 2000


def new_relay() -> Integers:
    return np.zeros(4, np.int64)


@inlined
def offer(relay: Integers, blocks: int) -> None:
    """Start a pass. The one before must be finished."""
    release(relay, _OFFERED, relay[_FINISHED] + blocks)


@inlined
def offer_only_pass(relay: Integers, blocks: int) -> None:
    """Start a relay's single pass; any number of threads may say so."""
    release(relay, _OFFERED, blocks)


@inlined
def claim(relay: Integers) -> int:
    """The next ticket, or -1 if none is on offer."""
    while True:
        ticket: int = acquire(relay, _CLAIMED)
        if ticket >= acquire(relay, _OFFERED):
            return -1
        if exchange_if_equal(relay, _CLAIMED, ticket, ticket + 1):
            return ticket


@inlined
def await_turn(relay: Integers, ticket: int) -> None:
    spins = 0
    while acquire(relay, _FINISHED) < ticket:
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:
            yield_processor()


@inlined
def end_turn(relay: Integers, ticket: int) -> None:
    release(relay, _FINISHED, ticket + 1)


@inlined
def await_pass(relay: Integers) -> None:
    await_turn(relay, relay[_OFFERED])
