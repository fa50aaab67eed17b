"""Tell a caller that compiling has begun, which takes seconds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[], None]] = []


@contextmanager
def on_first_compilation(tell: Callable[[], None]) -> Iterator[None]:
    _listeners.append(tell)
    try:
        yield
    finally:
        if tell in _listeners:
            _listeners.remove(tell)


def announce_compilation() -> None:
    while _listeners:
        _listeners.pop()()
