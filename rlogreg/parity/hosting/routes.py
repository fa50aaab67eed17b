"""The two ways to run R: embedded by rpy2 where that loads, and otherwise under Rscript."""

from __future__ import annotations

import contextlib
import os
import secrets
import socket
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from rlogreg.errors import InputError
from rlogreg.parity.hosting.host import SERVE, EndedError, Host, read, seconds_until
from rlogreg.parity.locating import RUnavailableError, find_r, find_rscript, installed_version

VARIABLE = "RLOGREG_R_ROUTE"
_GLANCE_SECONDS, _KEY_SECONDS = 0.02, 5

_failures: dict[Path, str] = {}
"""Why rpy2 did not load each R that it was tried on."""
_NO_PROFILES = {"R_PROFILE": os.devnull, "R_PROFILE_USER": os.devnull}
"""rpy2 asks a plain Rscript for R's libraries, which would run the user's start-up code."""


class _Embedded(Host):
    route = "rpy2"

    def _launch(self, r: Path, deadline: float) -> None:
        self._channel, far_end = socket.socketpair()
        self._held.enter_context(self._channel)
        child = [sys.executable, "-P", Path(__file__).with_name("embedded.py")]
        with far_end:
            # `R CMD` sets the variables that this R needs, as activating its environment would.
            self._run(
                [r, "CMD", *child, str(far_end.fileno()), SERVE],
                {"RPY2_CFFI_MODE": "ABI", "PYTHONPATH": os.pathsep.join(sys.path), **_NO_PROFILES},
                pass_fds=[far_end.fileno()],
            )


class _Rscript(Host):
    """R calls back on the loopback interface. A socket is the one channel that base R has on every
    system, apart from the standard streams, which R code and its child processes use."""

    route = "Rscript"

    def _launch(self, r: Path, deadline: float) -> None:
        self._listener = self._held.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._listener.settimeout(_GLANCE_SECONDS)
        self._key = secrets.token_hex(16)
        settings = {
            "RLOGREG_SERVE": str(SERVE),
            "RLOGREG_PORT": str(self._listener.getsockname()[1]),
            "RLOGREG_KEY": self._key,
        }
        # Given as a file, serve.R would be what stdin() reads and what commandArgs() names.
        code = "eval(parse(Sys.getenv('RLOGREG_SERVE')))"
        self._run([find_rscript(r), "--vanilla", "-e", code], settings)
        self._accept(deadline)

    def _receive(self, deadline: float) -> bytes:
        try:
            return super()._receive(deadline)
        except EOFError:  # after closeAllConnections(), R calls again
            self._channel.close()
            self._accept(deadline)
            return super()._receive(deadline)

    def _accept(self, deadline: float) -> None:
        """Any program on this machine can call, but only our R knows the key."""
        while self._guard.poll() is None:
            seconds_until(deadline)
            try:
                caller, _ = self._listener.accept()
            except (TimeoutError, ConnectionError):
                continue
            with contextlib.suppress(OSError, EOFError):
                key = read(caller, len(self._key), min(deadline, time.monotonic() + _KEY_SECONDS))
                if secrets.compare_digest(key, self._key.encode()):
                    caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    self._channel = self._held.enter_context(caller)
                    return
            caller.close()
        raise EOFError


def why_not_rpy2(r: Path) -> str | None:
    """None if rpy2 has loaded this R, or has yet to be tried."""
    if wanted := os.environ.get(VARIABLE):
        if wanted.lower() != "rscript":
            raise InputError(f"{VARIABLE} is {wanted!r}; set it to Rscript, or leave it unset")
        return f"{VARIABLE} asks for it"
    if sys.platform == "win32":
        return "rpy2 is not used on Windows"
    if find_spec("rpy2") is None:
        return "rpy2 is not installed"
    return _failures.get(r)


def start() -> Host:
    r = find_r()
    if why_not_rpy2(r) is None:
        try:
            return _Embedded(r)
        except (EndedError, TimeoutError) as error:
            _failures[r] = f"rpy2 {installed_version('rpy2')} cannot load this R: it {_how(error)}"
    try:
        return _Rscript(r)
    except (EndedError, OSError) as error:
        raise RUnavailableError(f"the R at {r} does not start: it {_how(error)}") from None


def _how(error: Exception) -> str:
    if isinstance(error, EndedError):
        return str(error)
    return "timed out" if isinstance(error, TimeoutError) else f"could not be reached ({error})"
