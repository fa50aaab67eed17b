"""A live R in a child process, which nothing that R does can take this one down with."""

from __future__ import annotations

import contextlib
import functools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from importlib.util import find_spec
from multiprocessing import Pipe
from os import PathLike
from pathlib import Path
from typing import Any, Self

from rlogreg.errors import InputError, RlogregError
from rlogreg.parity.locating import RUnavailableError, find_r, installed_version, rpy2_command
from rlogreg.rlang.conversion import from_python, to_python
from rlogreg.rlang.values import RValue, characters

_STARTUP_SECONDS = 120


class RError(RlogregError):
    """R raised an error, or its process ended or ran out of time."""


class RSession:
    """Call R with Python values. They travel as data, never as code, and keep every bit.

    Parameters
    ----------
    script : str or path, optional
        An R file to run at the start.
    timeout : float, default=60.0
        The seconds that each request may take. A longer one raises RError and ends the session.

    Attributes
    ----------
    output, warnings : list of str
        What R printed, and what it warned of, during the last request.
    """

    def __init__(self, script: str | PathLike[str] | None = None, *, timeout: float = 60.0) -> None:
        self.timeout = timeout
        self.output: list[str] = []
        self.warnings: list[str] = []
        self._lock = threading.Lock()
        self._start()
        if script is not None:
            try:
                self.source(script)
            except BaseException:
                self.close()
                raise

    def call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        """Call an R function. An error in R raises RError.

        Parameters
        ----------
        function : str
            Its name, such as "quantile" or "stats::sd".
        *args, **kwargs
            Its unnamed and its named arguments.

        Returns
        -------
        object
            Its value, converted to Python.
        """
        return to_python(self.call_raw(function, *args, **kwargs))

    def call_raw(self, function: str, /, *args: Any, **kwargs: Any) -> RValue:
        """As `call`, but with R's types and attributes left as they are.

        Parameters
        ----------
        function : str
            Its name, such as "quantile" or "stats::sd".
        *args, **kwargs
            Its unnamed and its named arguments.

        Returns
        -------
        RValue
            Its value, with R's `kind`, `data` and `attributes`.
        """
        values = [from_python(value) for value in (*args, *kwargs.values())]
        arguments = RValue("list", values, {"names": characters([""] * len(args) + list(kwargs))})
        return self._request(f"calling {function}", "call", function, arguments)

    def __getitem__(self, function: str) -> Callable[..., Any]:
        return functools.partial(self.call, function)

    def eval(self, code: str) -> Any:
        """Run R code in the global environment.

        Parameters
        ----------
        code : str
            One or more R expressions.

        Returns
        -------
        object
            The value of the last one, converted to Python. A function counts as None.
        """
        value = self._request("evaluating code", "eval", code)
        return None if value.data is None else to_python(value)

    def assign(self, name: str, value: Any) -> None:
        """Set a variable in R's global environment.

        Parameters
        ----------
        name : str
            The variable.
        value : object
            Its value, which is converted as the arguments of `call` are.
        """
        self._request(f"assigning {name}", "assign", name, value)

    def source(self, script: str | PathLike[str]) -> None:
        """Run an R file, with its own folder as the working directory.

        Parameters
        ----------
        script : str or path
            The file.
        """
        path = Path(script)
        if not path.is_file():
            raise InputError(f"there is no R script {path}")
        self._request(f"running {path.name}", "source", str(path.absolute()))

    @property
    def is_alive(self) -> bool:
        """False once the session has been closed, or R has crashed or timed out."""
        return self._finish.alive

    def close(self) -> None:
        """End R, and every process that it started."""
        self._finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _start(self) -> None:
        r = find_r()
        if find_spec("rpy2") is None:
            raise RUnavailableError(f"rpy2 is not installed. Run: {rpy2_command()}")
        folder = Path(tempfile.mkdtemp(prefix="rlogreg-"))
        self._log = folder / "log"
        self._connection, far_end = Pipe()
        settings = {
            "RPY2_CFFI_MODE": "ABI",
            "PYTHONPATH": os.pathsep.join(sys.path),
            "TMPDIR": str(folder),
        }
        # `R CMD` sets the variables that this R needs, as activating its environment would.
        child = [sys.executable, "-P", str(Path(__file__).with_name("child.py"))]
        with far_end, self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [r, "CMD", *child, str(far_end.fileno()), folder],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, **settings},
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )
        self._finish = weakref.finalize(
            self, _end, self._process, self._connection, folder, os.getpid()
        )
        try:
            self._exchange("starting", None, _STARTUP_SECONDS)
        except RError as error:
            raise RUnavailableError(
                f"rpy2 {installed_version('rpy2')} cannot load the R at {r}. "
                f"Run: {rpy2_command()}\n{error}"
            ) from None

    def _request(self, doing: str, action: str, *arguments: Any) -> RValue:
        request = action, [from_python(argument) for argument in arguments]
        with self._lock:
            if not self.is_alive:
                raise RError("this R session has ended; start a new one")
            value, error, output, warnings = self._exchange(doing, request, self.timeout)
            self.output, self.warnings = output.data or [], warnings.data
        if error.data:
            raise RError(f"R failed while {doing}: {error.data[0]}")
        return value  # type: ignore[no-any-return]

    def _exchange(self, doing: str, request: Any, timeout: float) -> Any:
        try:
            try:
                if request is not None:
                    self._connection.send(request)
                if not self._connection.poll(timeout):
                    raise RError(
                        f"R timed out after {timeout:g} s while {doing}, and was stopped. "
                        "Is there an endless loop? If it needs longer, raise the timeout"
                    )
                return self._connection.recv()
            except (EOFError, OSError):
                raise RError(f"R {self._last_words()} while {doing}") from None
        except BaseException:  # also Ctrl-C, after which a reply would answer the wrong request
            self.close()
            raise

    def _last_words(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        status = self._process.returncode or 0
        if status < 0:
            return f"crashed ({signal.strsignal(-status)})"
        lines = self._log.read_text(errors="replace").strip().splitlines()
        return f"stopped ({lines[-1][:300]})" if status and lines else "quit()"


def _end(process: subprocess.Popen[bytes], connection: Any, folder: Path, owner: int) -> None:
    if os.getpid() != owner:  # a forked copy must not end its parent's R
        return
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)  # with whatever the R code started
    process.wait()
    connection.close()
    shutil.rmtree(folder, ignore_errors=True)
