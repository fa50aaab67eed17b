"""The process that hosts a port. Requests come on its standard input, and replies go out."""

from __future__ import annotations

import faulthandler
import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from typing import IO, Any

from rlogreg.auditing.sides.team_port.failures import Failure

GREETING = b"rlogreg's replies follow\n"


def _take_streams() -> tuple[IO[bytes], IO[bytes], int]:
    """The port is left with streams that lead nowhere, even for compiled code."""
    sys.stdout.flush()
    requests, replies, log = map(os.dup, range(3))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for number in range(3):
        os.dup2(nowhere, number)
    return os.fdopen(requests, "rb"), os.fdopen(replies, "wb"), log


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """Runs beside the port, so that even an endless loop ends when the parent goes."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        if hasattr(os, "killpg"):
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


def main() -> None:
    from rlogreg.auditing.sides.team_port.calling import Caller
    from rlogreg.auditing.sides.team_port.loading import LoadedPort

    requests, replies, log = _take_streams()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    faulthandler.enable(log)
    warnings.simplefilter("ignore")
    # From here on, also in any process that the port starts.
    sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"
    replies.write(b"\n" + GREETING)
    caller: Any = None
    held: dict[str, Any] = {}
    reply: Any = None
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        seconds, news, action, arguments = inbox.get()
        held.update(news)
        # This timer needs no lock of Python's, so it ends a loop in compiled code too.
        faulthandler.dump_traceback_later(seconds, exit=True, file=log)
        try:
            if action == "load":
                caller = Caller(LoadedPort(*arguments))
                answer = None
            else:
                target = [held["y"]] if action in ("cost", "gradient") else []
                answer = getattr(caller, action)(held["case"], *target, *arguments)
        except Failure as failure:
            answer = Failure(str(failure))
        has_news = caller and (action == "load" or caller.port.has_new_helpers())
        reply = answer, caller.port.code() if has_news else None
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
