"""Let clean-up code run when the process is told to end."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_GRACE_SECONDS = 10


@contextmanager
def unwinding_first() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind the block as Ctrl-C does, and only then end the process.

    A signal that the program handles or ignores is left alone. Python lets only the main thread
    do any of this.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    fatal = [number for number in _SIGNALS if signal.getsignal(number) is signal.SIG_DFL]
    received: list[int] = []
    is_inside = True

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        if is_inside and len(received) == 1:  # a second signal must not cut the clean-up short
            # Python drops an exception that is raised in a destructor or a callback from C.
            deadline = threading.Timer(_GRACE_SECONDS, os._exit, [128 + number])
            deadline.daemon = True
            deadline.start()
            raise KeyboardInterrupt

    try:
        for number in fatal:
            signal.signal(number, interrupt)
        yield
    finally:
        is_inside = False
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
