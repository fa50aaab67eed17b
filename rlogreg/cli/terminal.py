"""Tables for standard output; warnings and progress for standard error."""

from __future__ import annotations

import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from rlogreg.errors import InputWarning, printable
from rlogreg.numerics.native.events import on_first_compilation

_PATIENCE = 1.0  # seconds before a bar appears
_WIDTH = 100


def warn(text: str) -> None:
    if text:
        sys.stdout.flush()
        print("Warning:", printable(text), file=sys.stderr)


@contextmanager
def showing_warnings() -> Iterator[None]:
    """The library's warnings, at once and without the line of code that raised them."""
    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = lambda message, *place: warn(str(message))  # type: ignore[assignment]
        yield


def _width(text: str) -> int:
    """Of printable text, on a terminal."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_table(header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> None:
    """Nothing is cut short: as in R, columns that do not fit continue below."""
    columns = [
        [printable(str(cell)) for cell in column] for column in zip(header, *rows, strict=True)
    ]
    lines: list[str] = []
    labels = [cell + " " * (max(map(_width, columns[0])) - _width(cell)) for cell in columns[0]]
    for column in columns[1:]:
        width = max(map(_width, column)) + 2
        if lines and _width(lines[0]) + width > _WIDTH:
            print("\n".join(lines), end="\n\n")
            lines = []
        lines = [
            line + " " * (width - _width(cell)) + cell
            for line, cell in zip(lines or labels, column, strict=True)
        ]
    print("\n".join(lines or labels))


@contextmanager
def announcing_compilation() -> Iterator[None]:
    notice = "Compiling for this machine; later runs reuse the result."
    with on_first_compilation(lambda: print(notice, file=sys.stderr)):
        yield


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and a line per quarter elsewhere, once the work proves long."""
    lock = threading.Lock()
    started: float | None = None
    bar: Any = None
    quarters = 0

    def update(share: float) -> None:
        nonlocal started, bar, quarters
        with lock:
            started = started or time.monotonic()
            if time.monotonic() - started < _PATIENCE:
                return
            if not sys.stderr.isatty():
                if int(4 * share) > quarters:
                    quarters = int(4 * share)
                    print(f"{description}: {share:.0%}", file=sys.stderr)
                return
            if bar is None:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(description, total=1.0)
            bar.update(bar.task_ids[0], completed=share)

    with ExitStack() as stack:
        yield update
