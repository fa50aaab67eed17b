"""A live R in a child process, which nothing that R does can take this one down with."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, Self

from rlogreg.errors import InputError, RlogregError
from rlogreg.files.r_files import serialize, unserialize_plain
from rlogreg.parity.hosting import routes
from rlogreg.parity.hosting.host import EndedError
from rlogreg.rlang.conversion import from_python, to_python
from rlogreg.rlang.values import RValue, characters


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
        self._host = routes.start()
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
        return None if value.kind == "handle" and value.data.type == "closure" else to_python(value)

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
        return self._host.close.alive

    @property
    def route(self) -> str:
        """How R is run: "rpy2" or "Rscript"."""
        return self._host.route

    def close(self) -> None:
        """End R, and every process that it started."""
        self._host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _request(self, doing: str, action: str, *arguments: Any) -> RValue:
        request = serialize(
            RValue("list", [characters([action]), *map(from_python, arguments)], {})
        )
        with self._lock:
            if not self.is_alive:
                raise RError("this R session has ended; start a new one")
            try:
                reply = self._host.exchange(request, self.timeout)
            except TimeoutError:
                raise RError(
                    f"R timed out after {self.timeout:g} s while {doing}, and was stopped. "
                    "Is there an endless loop? If it needs longer, raise the timeout"
                ) from None
            except EndedError as ending:
                raise RError(f"R {ending} while {doing}") from None
            value, error, output, warnings = unserialize_plain(reply, self._host.encoding).data
            self.output, self.warnings = output.data or [], warnings.data or []
        if error.data:
            raise RError(f"R failed while {doing}: {error.data[0]}")
        return value  # type: ignore[no-any-return]
