"""The exit statuses, and the one message that a failure gets.

Status 1 is a verdict, so no failure may end with it, though that is Python's habit.
"""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from rlogreg.errors import RlogregError, printable

DONE, NOT_EQUIVALENT, FAILED = range(3)
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


@contextmanager
def reporting_failures() -> Iterator[None]:
    try:
        sys.stdout, sys.stderr = _ready(sys.stdout), _ready(sys.stderr)
        yield
        sys.stdout.flush()  # a full disk may show only now
    except BaseException as error:
        status, message = _explained(error)
        _flush_or_discard(sys.stdout)
        with suppress(OSError):
            if sys.flags.dev_mode:
                traceback.print_exception(error)
            print("Error:", "\n".join(map(printable, message.splitlines())), file=sys.stderr)
        _flush_or_discard(sys.stderr)
        sys.exit(status)


def _ready(stream: TextIO | None) -> TextIO:
    """Python has no stream for a descriptor that was closed before it started."""
    stream = stream or open(os.devnull, "w")  # noqa: SIM115
    stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr,attr-defined]
    return stream


def _flush_or_discard(stream: TextIO) -> None:
    """Otherwise Python would try again as it exits, complain, and change the status."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _explained(error: BaseException) -> tuple[int, str]:
    if _began_with_ctrl_c(error):
        return INTERRUPTED, "interrupted"
    match error:
        case RlogregError():
            return FAILED, str(error)
        case BrokenPipeError():
            return PIPE_CLOSED, "the output was cut short, because its reader closed the pipe"
        case OSError(filename=name, strerror=reason):
            return FAILED, f"{name}: {reason}" if name else reason or str(error)
        case MemoryError():
            return FAILED, "there is not enough memory for this input"
        case ImportError():
            return FAILED, f"a library cannot be loaded ({error}); reinstall it, or rlogreg"
    last = traceback.extract_tb(error.__traceback__)[-1]
    what = traceback.format_exception_only(error)[-1].strip()
    return FAILED, f"unexpected failure in {Path(last.filename).name}, line {last.lineno}: {what}"


def _began_with_ctrl_c(error: BaseException | None) -> bool:
    """Compiled code and imports wrap the interrupt in errors of their own."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None
