"""The files beside the tests: where they are, how they are written, and when they are refused."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rlogreg.errors import RlogregError
from rlogreg.files.atomic import replacing

__tracebackhide__ = True  # pytest then shows a failure at the line of the test

FORMAT = "rlogreg test recording"
VERSION = 1
HOW_TO_RECORD = (
    'On a machine with R, run `pytest --r-record` (outside pytest, give check mode="record"), '
    "and commit the files that it writes."
)
_LONGEST_NAME = 80


class RecordingError(RlogregError):
    """R's answer is needed, and there is no recording of it that can be trusted."""


@dataclass
class Recording:
    r: dict[str, str]
    """R's version and platform."""
    scripts: dict[str, str]
    """The hash of the script and of each file that it sources, by path from the script's folder."""
    subject: dict[str, Any]
    """What the answers are answers to."""
    entries: list[Any]

    def write(self, path: Path) -> None:
        """One entry to a line, so that a diff shows which have changed."""
        fields = asdict(self)
        head = {"format": FORMAT, "version": VERSION, "sha256": digest(fields), **fields}
        entries = ",\n".join(f"  {as_text(entry)}" for entry in head.pop("entries"))
        lines = [f" {as_text(name)}: {as_text(value)}," for name, value in head.items()]
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write("\n".join(["{", *lines, ' "entries": [', entries, " ]", "}\n"]).encode())

    @classmethod
    def read(cls, path: Path, remedy: str = HOW_TO_RECORD) -> Recording:
        damaged = RecordingError(
            f"{path} is damaged. Restore it from version control. Or: {remedy}"
        )
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format") != FORMAT:
                raise damaged
            if (version := fields.pop("version")) != VERSION:
                raise RecordingError(
                    f"{path} has format version {version}, and this rlogreg reads {VERSION}. "
                    f"Upgrade rlogreg. Or: {remedy}"
                )
            if fields.pop("sha256") != digest(fields):
                raise damaged
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise damaged from None

    def find_change(self, folder: Path, subject: dict[str, Any]) -> str | None:
        """Why it no longer holds for the scripts in this folder and this subject, if so."""
        for name, now in subject.items():
            if (then := self.subject.get(name)) != now:
                return f"the {name} changed from {then!r} to {now!r}"
        for name, recorded in self.scripts.items():
            if not (folder / name).exists():
                return f"{name} is gone"
            if _file_hash(folder / name) != recorded:
                return f"{name} has changed"
        return None

    @property
    def origin(self) -> str:
        return f"R {self.r['version']} on {self.r['platform']}"


def out_of_date(path: Path, change: str) -> RecordingError:
    return RecordingError(f"{path} is out of date: {change}. {HOW_TO_RECORD}")


def as_text(data: Any) -> str:
    return json.dumps(data, allow_nan=False)


def digest(data: Any) -> str:
    """Of the data and not of its layout, which git and formatters may change."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def hash_scripts(paths: Iterable[Path], folder: Path) -> dict[str, str]:
    return dict(sorted((relative(path, folder), _file_hash(path)) for path in paths))


def _file_hash(path: Path) -> str:
    if path.is_dir():
        return digest(sorted(code.name for code in path.glob("*.[Rr]")))
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def stem_for(test_file: Path, test_name: str) -> Path:
    """Each test has files of its own, so no run and no worker can overwrite another test's."""
    name = re.sub(r"[^a-z0-9_]+", "-", test_name.lower())[:_LONGEST_NAME].strip("-")
    if name != test_name:  # also where a file system ignores case
        name += "-" + digest(test_name)[:8]
    return test_file.parent / "r_recordings" / test_file.stem / name
