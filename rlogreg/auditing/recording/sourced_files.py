"""The files that a script seems to source, as far as that can be told without R."""

from __future__ import annotations

import re
from pathlib import Path

_COMMENT_LINE = re.compile(rb"(?m)^[ \t]*#(?!\|).*")
_QUOTED = re.compile(rb"""(["'])([^"'\n]{1,200})\1""")
CODE_SUFFIXES = (".r", ".rmd", ".qmd")


def sourced_by(script: Path) -> list[Path]:
    """R code that is named in quotes, or that lies in a folder that is, and so on for that code."""
    found = [script.parent.resolve() / script.name]
    for path in found:
        for _, quoted in _QUOTED.findall(_COMMENT_LINE.sub(b"", path.read_bytes())):
            name = quoted.decode(errors="replace")
            if name.isprintable() and name.strip("./\\ ") and not Path(name).is_absolute():
                named = (
                    file
                    for folder in (found[0].parent, path.parent)
                    for file in _code_at(folder / name)
                )
                found += [file for file in dict.fromkeys(named) if file not in found]
    return found[1:]


def _code_at(path: Path) -> list[Path]:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [
        file.resolve() for file in files if file.suffix.lower() in CODE_SUFFIXES and file.is_file()
    ]
