"""What can go wrong in a port, in words that name the place."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterable
from pathlib import Path

from rlogreg.errors import printable

_LONGEST_MESSAGE = 200
_MESSAGE = re.compile(
    r"(?P<kind>(?:ended with \w+|Error)(?=: )|sys\.exit(?=\(\D))"
    r".*?(?P<place> \(line \d+ of [^()]*\))?$"
)


class Failure(Exception):
    """The port gave no usable answer. The message says why."""


class Unloadable(Failure):
    """Its file cannot be audited at all."""


def of_exception(error: BaseException, folder: Path) -> str:
    """With the innermost line of the team's own code."""
    frames = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        frames, message = [*frames, (error.filename or "", error.lineno)], error.msg
    what = f"{type(error).__name__}: {message}" if message else type(error).__name__
    if isinstance(error, SystemExit):
        what = f"sys.exit({error.code!r})"
    what = printable(what.replace(str(folder), ".")[:_LONGEST_MESSAGE])
    return what + _place(reversed(frames), folder)


def without_message(failure: str) -> str:
    """The kind of exception and its place. The team's own words may quote their data."""
    return _MESSAGE.sub(lambda found: found["kind"] + (found["place"] or ""), failure)


def place_in_dump(dump: str, folder: Path) -> str:
    """Where the port was, by the stacks that faulthandler wrote."""
    return _place(re.findall(r'^  File "(.*)", line (\d+) in ', dump, re.MULTILINE), folder)


def _place(innermost_first: Iterable[tuple[str, object]], folder: Path) -> str:
    for name, line in innermost_first:
        path = Path(name)
        if path.is_relative_to(folder) and not is_library(path):
            return f" (line {line} of {path.name})"
    return ""


def is_library(path: Path) -> bool:
    """A team may keep its environment, or rlogreg itself, in the port's folder."""
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_installed or path.is_relative_to(Path(__file__).parents[3])
