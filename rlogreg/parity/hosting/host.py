"""A running R as a channel for messages, each of which follows its length as a double."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rlogreg.files.r_files.formats import native_encoding

SERVE = Path(__file__).parent.with_name("serve.R")
_GUARD = Path(__file__).with_name("guard.py")
_LENGTH = struct.Struct(">d")
_STARTUP_SECONDS, _ENDING_SECONDS, _LONGEST_WAIT = 120, 5, 2**31 // 1000
_WINDOWS_CRASHES = 0xC0000000  # exit statuses from here on


class EndedError(Exception):
    """R's process is gone. The text says how, as in "crashed (Killed)"."""


class Host:
    """What both routes share. A route launches R, and provides the channel."""

    route: str
    _channel: socket.socket

    def __init__(self, r: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="rlogreg-"))
        self._held = contextlib.ExitStack()
        self._held.callback(shutil.rmtree, self._folder, ignore_errors=True)
        self.close = weakref.finalize(self, _release, self._held, os.getpid())
        with self._closing_on_failure():
            deadline = time.monotonic() + _STARTUP_SECONDS
            self._launch(r, deadline)
            self.encoding = native_encoding(self._receive(deadline))

    def exchange(self, request: bytes, timeout: float) -> bytes:
        """Raises TimeoutError or EndedError, after which R is gone."""
        with self._closing_on_failure():
            deadline = time.monotonic() + timeout
            self._channel.settimeout(seconds_until(deadline))
            self._channel.sendall(_LENGTH.pack(len(request)) + request)
            return self._receive(deadline)

    def _launch(self, r: Path, deadline: float) -> None:
        raise NotImplementedError

    def _run(self, command: list[Any], settings: dict[str, str], **options: Any) -> None:
        guard = [sys.executable, "-I", "-S", str(_GUARD), str(self._folder)]
        settings = {
            **settings,
            "TMPDIR": str(self._folder),
            "RLOGREG_SESSION": secrets.token_hex(8),
        }
        self._guard: subprocess.Popen[Any] = subprocess.Popen(
            [*guard, *command],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **settings},
            # Each system's way to keep Ctrl-C in the terminal from reaching it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            **options,
        )
        self._held.callback(_dismiss, self._guard)

    def _receive(self, deadline: float) -> bytes:
        (length,) = _LENGTH.unpack(read(self._channel, _LENGTH.size, deadline))
        return read(self._channel, int(length), deadline)

    @contextlib.contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        try:
            try:
                yield
            except (EOFError, ConnectionError):
                raise EndedError(self._last_words()) from None
            except OSError:
                if self.close.alive:
                    raise
                raise EndedError("stopped") from None  # another thread has closed it
        except BaseException:  # also Ctrl-C, after which a reply would answer the wrong request
            self.close()
            raise

    def _last_words(self) -> str:
        try:
            self._guard.wait(_ENDING_SECONDS)
            said = self._guard.stdout.read().decode(errors="replace")  # type: ignore[union-attr]
            log = (self._folder / "log").read_text(errors="replace")
        except (subprocess.TimeoutExpired, OSError, ValueError):  # as when another thread closes it
            return "stopped"
        try:
            status = int(said)
        except ValueError:  # the guard could not run R, or was killed
            status, log = 1, said
        if status < 0:
            return f"crashed ({signal.strsignal(-status)})"
        if status >= _WINDOWS_CRASHES:
            return f"crashed (status {status:#x})"
        lines = log.strip().removesuffix("Execution halted").strip().splitlines()
        return f"stopped ({lines[-1][:300]})" if status and lines else "quit()"


def seconds_until(deadline: float) -> float | None:
    """As a socket's timeout, which cannot be very long."""
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left if left < _LONGEST_WAIT else None


def read(channel: socket.socket, count: int, deadline: float) -> bytes:
    pieces = []
    while count:
        channel.settimeout(seconds_until(deadline))
        if not (piece := channel.recv(min(count, 2**20))):
            raise EOFError
        pieces.append(piece)
        count -= len(piece)
    return b"".join(pieces)


def _dismiss(guard: subprocess.Popen[bytes]) -> None:
    # Closing the pipe would not do, since a forked copy of this process may hold it too.
    with contextlib.suppress(OSError), guard:
        guard.stdin.write(b".")  # type: ignore[union-attr]


def _release(held: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked copy must not end its parent's R
        held.close()
