"""The errors and warnings that users see."""

from __future__ import annotations

import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from importlib.util import find_spec


class RlogregError(Exception):
    """A failure whose message says all that the user needs."""


class InputError(RlogregError, ValueError):
    """An argument or a file cannot be used."""


class FeaturesTooLargeError(InputError):
    """R's optimiser cannot take a step on these features. R prints J NaN; the port refuses."""


class OptimError(InputError):
    """The optimiser cannot go on, where R's optim ends with an error too."""


class MissingExtraError(RlogregError, ImportError):
    """An optional part of the package is not installed."""


class ConvergenceWarning(UserWarning):
    """An optimiser stopped short of the minimum, or there is no minimum."""


class InputWarning(UserWarning):
    """Input was left out, or could be read in two ways. The message says what was done."""


def warn_of_input(message: str) -> None:
    """The warning names the user's line, however deep in the package it arises."""
    frames = enumerate(traceback.walk_stack(sys._getframe()), 1)
    level = next(
        (
            n
            for n, (frame, _) in frames
            if not frame.f_globals.get("__name__", "").startswith("rlogreg.")
        ),
        1,
    )
    warnings.warn(message, InputWarning, stacklevel=level)


def _as_keyword(name: str, value: object) -> str:
    shown = f'"{value}"' if isinstance(value, str) else "" if value is None else value
    return f"{name}={shown}"


option_spelling: ContextVar[Callable[[str, object], str]] = ContextVar(
    "option_spelling", default=_as_keyword
)
"""The command line sets its own."""


def option(name: str, value: object = None) -> str:
    """An option for a message, as its reader would type it: a Python keyword or a flag."""
    return option_spelling.get()(name, value)


def install_command(extra: str) -> str:
    return f'pip install ".[{extra}]"'


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtraError(
                f"{module} is not installed: run {install_command(extra)} in rlogreg's checkout"
            )


def listing(names: Iterable[object], most: int = 10) -> str:
    """Quoted names for a message, cut short if there are many."""
    quoted = [repr(str(name)) for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def printable(text: str) -> str:
    """Escape control characters, so that users' text cannot break a line or steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
