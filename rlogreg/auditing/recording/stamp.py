"""What a recording is of, and whether those files are still as they were."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypedDict

from rlogreg import __version__
from rlogreg.auditing.reports.provenance import fingerprint
from rlogreg.errors import InputError

FORMAT, FORMAT_VERSION = "rlogreg recording", 1
AGAIN = (
    "Record again, or go back to the file as it was. Other line ends are a change too, which "
    "`-text` in .gitattributes keeps Git from making"
)


class StampedFile(TypedDict):
    name: str
    sha256: str
    location: str
    """From the recording's folder."""


class Stamp(TypedDict):
    format: str
    format_version: int
    rlogreg: str
    created: str
    options: dict[str, Any]
    """The keywords of `audit` that chose what R was asked."""
    is_bundled: bool
    scripts: list[StampedFile]
    """The script, and then the files that it sourced."""
    data: StampedFile | None
    r: dict[str, Any] | None
    """R's build, once it has replied."""


def new_stamp(
    options: dict[str, Any], scripts: list[StampedFile], data: StampedFile | None, is_bundled: bool
) -> Stamp:
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "rlogreg": __version__,
        "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "options": options,
        "is_bundled": is_bundled,
        # Our own script is known by its hash alone, wherever rlogreg is installed.
        "scripts": [{**scripts[0], "location": ""}] if is_bundled else scripts,
        "data": data,
        "r": None,
    }


def stamped(path: Path, folder: Path) -> StampedFile:
    return {**fingerprint(path), "location": location_of(path, folder)}


def location_of(path: Path, folder: Path) -> str:
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    is_reachable = path.anchor == folder.anchor
    return Path(os.path.relpath(path, folder)).as_posix() if is_reachable else path.name


def located(file: StampedFile, folder: Path) -> Path | None:
    """Where it was, seen from the recording, or else beside the recording."""
    places = folder / file["location"], folder / file["name"]
    return next((path.parent.resolve() / path.name for path in places if path.is_file()), None)


def check_unchanged(file: StampedFile, path: Path) -> None:
    if not path.is_file():
        raise InputError(
            f"there is no file {path}; name the recording's {file['name']} where it now lies"
        )
    if fingerprint(path)["sha256"] != file["sha256"]:
        raise InputError(f"{path} has changed since R's replies were recorded. {AGAIN}")


def script_of(stamp: Stamp, folder: Path, given: Path | None) -> Path | None:
    return given or (None if stamp["is_bundled"] else located(stamp["scripts"][0], folder))


def check_scripts(stamp: Stamp, folder: Path, path: Path | None) -> list[str]:
    """Returns the names of those that could not be found, and so were not checked."""
    script, *helpers = stamp["scripts"]
    if path is None:
        return [] if stamp["is_bundled"] else _names(stamp["scripts"])
    check_unchanged(script, path)
    home, unchecked = os.path.dirname(script["location"]) or ".", []
    for helper in helpers:
        beside = path.parent / os.path.relpath(helper["location"], home)
        if found := beside if beside.is_file() else located(helper, folder):
            check_unchanged(helper, found)
        else:
            unchecked.append(helper)
    return _names(unchecked)


def _names(files: Iterable[StampedFile]) -> list[str]:
    return [file["name"] for file in files]
