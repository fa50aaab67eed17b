"""Lets an audit see how the fits of a public call ended, which not every call returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from rlogreg.model.outcome import Outcome

_seen: ContextVar[list[Outcome] | None] = ContextVar("seen", default=None)


@contextmanager
def watching_fits() -> Iterator[list[Outcome]]:
    seen: list[Outcome] = []
    token = _seen.set(seen)
    try:
        yield seen
    finally:
        _seen.reset(token)


def note(outcomes: Sequence[Outcome]) -> None:
    if (seen := _seen.get()) is not None:
        seen.extend(outcomes)
