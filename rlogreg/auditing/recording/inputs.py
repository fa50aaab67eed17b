"""Whether the other files that the script's functions depend on are as R saw them."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from rlogreg.auditing.recording.sourced_files import CODE_SUFFIXES
from rlogreg.auditing.sides.r.replies import parts_of
from rlogreg.errors import InputError
from rlogreg.rlang.values import RValue

_ABSENT = "absent"


def check_inputs(reply: RValue, home: Path, advice: str) -> list[str]:
    """`home` is the script's folder. Returns the names of those that are not here to be checked."""
    parts, unchecked = parts_of(reply), []
    for place, in_r in zip(parts["paths"].data, parts["states"].data, strict=True):
        path = Path(os.path.normpath(home / place))
        if (here := _state_of(path)) == in_r:
            continue
        if here == _ABSENT:
            unchecked.append(path.name)
            continue
        how = "was not there for R" if in_r == _ABSENT else "is not as R saw it"
        raise InputError(f"the script looks for {path}, which {how}. {advice}")
    return unchecked


def md5_of(content: bytes) -> str:
    """It is the only hash that every R has."""
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def _state_of(path: Path) -> str:
    """As the harness describes it."""
    if path.is_dir():
        names = (each.name for each in path.iterdir() if each.suffix.lower() in CODE_SUFFIXES)
        return "/".join(["folder", *sorted(name for name in names if not name.startswith("."))])
    return md5_of(path.read_bytes()) if path.is_file() else _ABSENT
