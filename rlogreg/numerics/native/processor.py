"""How many of the processor's cores this process may use."""

from __future__ import annotations

import functools
import math
import os

from rlogreg.errors import InputError
from rlogreg.numerics.native import container


def thread_count() -> int:
    """NUMBA_NUM_THREADS, which joblib sets in its workers, or else the usable cores."""
    chosen = os.environ.get("NUMBA_NUM_THREADS")
    if chosen and not chosen.strip().isdecimal():
        raise InputError(f"NUMBA_NUM_THREADS must be a whole number, not {chosen!r}")
    return max(1, int(chosen)) if chosen else _usable_cores()


@functools.cache
def _usable_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(allowed or 1, container.cores()))
