"""Keep NumPy's and SciPy's BLAS on one thread, because its roundings depend on how many it has."""

from __future__ import annotations

import functools
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _Holder:
    pass


_lock = threading.RLock()
# Weak, so that a caller whom Ctrl-C stopped on its way out does not hold on for ever.
_holders: weakref.WeakSet[_Holder] = weakref.WeakSet()
_limits: dict[Any, Any] = {}  # those in force, which know the counts to go back to


@functools.cache
def _libraries(has_scipy: bool) -> Any:
    """SciPy has a BLAS of its own, which can be found only once it is loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def on_one_thread() -> Iterator[None]:
    """The count is the whole process's, so it goes back when the last of several callers ends.

    Code that imports SciPy late must enter this again.
    """
    holder = _Holder()
    try:
        with _lock:
            _holders.add(holder)
            libraries = _libraries("scipy.linalg" in sys.modules)
            if libraries not in _limits:
                _limits[libraries] = libraries.limit(limits=1)
        yield
    finally:
        with _lock:
            _holders.discard(holder)
            _restore_if_unheld()


def _restore_if_unheld() -> None:
    if not _holders:
        for limit in reversed(_limits.values()):
            limit.restore_original_limits()
        _limits.clear()


def _forget_the_parents_threads() -> None:
    global _lock
    _lock = threading.RLock()
    _holders.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents_threads)
