"""Start the port's process, talk to it, and end it."""

from __future__ import annotations

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from rlogreg.auditing.sides.team_port import child, failures
from rlogreg.errors import RlogregError

_SECONDS_TO_START = 300.0  # no code of the team's runs in that time
_GRACE_SECONDS = 2.0  # for the child to end itself, and say where it was
_POLL_SECONDS = 0.1
_GONE = object()


class Ended(failures.Failure):
    """The process did not survive a request."""


class TimedOut(Ended):
    """It was ended at the time limit."""


class PortProcess:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", child.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=folder,
            env={**os.environ, "PYTHONPATH": _search_path(), "MPLBACKEND": "agg"},
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            if self._reply(_SECONDS_TO_START) is _GONE:
                raise RlogregError(
                    f"no process could be started for the port: {self._end()[-500:]}"
                )
        except BaseException:
            self.close()
            raise

    def ask(self, seconds: float, *request: Any) -> Any:
        started = time.monotonic()
        with suppress(OSError):  # the missing reply shows that it is gone
            pickle.dump((seconds, *request), self._requests)
            self._requests.flush()
        reply = self._reply(seconds + _GRACE_SECONDS)
        if reply is not _GONE:
            return reply
        is_late = time.monotonic() - started >= seconds
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if is_late else _GRACE_SECONDS)
        place = failures.place_in_dump(self._end(), self._folder)
        if is_late:
            raise TimedOut(f"did not finish within the time limit{place}")
        status = self._process.returncode
        how = f"on signal {-status}" if status < 0 else f"with status {status}"
        raise Ended(f"ended Python's process {how}{place}")

    def close(self) -> None:
        if not self._log.closed:
            self._end()

    def _end(self) -> str:
        """Gives what the process wrote of its own end."""
        if hasattr(os, "killpg"):  # with any process that the port has started
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._requests.close()
        with self._log:
            self._log.seek(0)
            return self._log.read().decode(errors="replace")

    def _reply(self, seconds: float) -> Any:
        """A process that the port has forked can hold the pipe open after the port has crashed."""
        deadline = time.monotonic() + seconds
        while True:
            is_over = self._process.poll() is not None or time.monotonic() > deadline
            try:
                return self._replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if is_over:
                    return _GONE

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as replies, suppress(Exception):
            # Python's start-up may print before the child has taken its streams.
            while replies.readline() not in (child.GREETING, b""):
                pass
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(_GONE)


def _search_path() -> str:
    return os.pathsep.join(map(os.path.abspath, sys.path))
