"""Writing that leaves either the whole new file or the untouched old one."""

from __future__ import annotations

import os
import re
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rlogreg.errors import InputError
from rlogreg.termination import unwinding_first

_DESCRIPTOR = re.compile(r"(/dev|/proc/(?P<process>\d+)(/task/\d+)?)/fd/(?P<number>\d+)")
_OWN_DESCRIPTORS = Path("/proc/self/fd")
_MOST_LINKS = 40


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What cannot be replaced, such as a pipe or /dev/stdout, is written to where it stands."""
    check_destination(path)
    try:
        with _opened_in_place(path) or _drafting(Path(os.path.realpath(path))) as stream:
            yield stream
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _opened_in_place(path: Path) -> BinaryIO | None:
    descriptor = _descriptor_behind(path)
    if descriptor and descriptor["process"] in (None, str(os.getpid())):
        # Opened again by name, a redirected file would lose its place, or all that it held.
        for printed in filter(None, (sys.stdout, sys.stderr)):
            printed.flush()
        return open(int(descriptor["number"]), "wb", closefd=False)
    if descriptor:
        return path.open("ab")
    try:
        return None if stat.S_ISREG(path.stat().st_mode) else path.open("wb")
    except FileNotFoundError:
        return None


def _descriptor_behind(path: Path) -> re.Match[str] | None:
    """Follows links one at a time, because the last one hides that it was a descriptor."""
    for _ in range(_MOST_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if (found := _DESCRIPTOR.fullmatch(str(path))) or not path.is_symlink():
            return found
        path = path.parent / path.readlink()
    return None


@contextmanager
def _drafting(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    with unwinding_first():
        try:
            unnamed = _unnamed_file(target.parent)
            with unnamed or draft.open("xb") as stream:
                if target.exists():
                    mode = stat.S_IMODE(target.stat().st_mode)
                    os.chmod(stream.fileno() if unnamed else draft, mode)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                if unnamed:
                    _give_name(unnamed, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _unnamed_file(folder: Path) -> BinaryIO | None:
    """It vanishes however the process ends. Not every system or file system has them."""
    if hasattr(os, "O_TMPFILE") and _OWN_DESCRIPTORS.is_dir():
        with suppress(OSError):
            return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _give_name(unnamed: BinaryIO, name: Path) -> None:
    # The path is absolute, so src_dir_fd only makes Python ask for the link to be followed.
    number = unnamed.fileno()
    os.link(_OWN_DESCRIPTORS / str(number), name, src_dir_fd=number, follow_symlinks=True)


def check_destination(path: Path, sources: Iterable[Path] = ()) -> None:
    """Fail now, not after the work, and never let a result replace what it was made from."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder; name a file")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"will not overwrite {path}, which is an input; choose another name")
