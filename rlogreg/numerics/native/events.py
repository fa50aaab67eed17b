"""Tell a caller that Numba has begun to compile, which takes seconds."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event


class _Once(event.Listener):
    def __init__(self, tell: Callable[[], None]) -> None:
        self._tell, self._is_due = tell, True

    def on_start(self, started: Any) -> None:
        if self._is_due:
            self._is_due = False
            self._tell()

    def on_end(self, ended: Any) -> None:
        pass


def on_first_compilation(tell: Callable[[], None]) -> AbstractContextManager[Any]:
    listening: AbstractContextManager[Any] = event.install_listener("numba:compile", _Once(tell))
    return listening
