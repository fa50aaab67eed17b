"""Where an audit's evidence comes from, without the folders of the machine that it ran on."""

from __future__ import annotations

import functools
import hashlib
import platform
import re
from pathlib import Path

from rlogreg import __version__
from rlogreg.auditing.cases import calls
from rlogreg.auditing.reports.record import (
    Environment,
    File,
    Settings,
    Source,
)
from rlogreg.auditing.sides.interfaces import Code
from rlogreg.auditing.sides.r.scripts import bundled_script
from rlogreg.auditing.sides.seen_call import SeenCall
from rlogreg.model.optim_call import OptimCall
from rlogreg.parity.locating import installed_version

_PACKAGES = ("numpy", "scipy", "numba", "pandas", "pyarrow", "rpy2", "hypothesis")
_ROOT = r"(?<![\w.)\]/<])(?:~|[A-Za-z]:)?/(?! )"
_FOLDERS = re.compile(rf"""{_ROOT}(?:[^/\n'"]+/)+""")
_PLAIN_FOLDERS = re.compile(rf"""(?<=['"]){_FOLDERS.pattern}|{_ROOT}(?:[^/\s'"]+/)+""")
_PACKAGE = Path(__file__).parents[2]
_SOURCE_SUFFIXES = (".py", ".R", ".jinja")


def fingerprint(path: Path) -> File:
    with path.open("rb") as stream:
        return {"name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}


class Sources:
    """Hashes each file when it is first seen, so that an edit during the audit is not signed."""

    def __init__(self) -> None:
        self._fingerprint = functools.cache(fingerprint)

    def of(self, code: Code) -> Source | None:
        if code.path is None:
            return None
        paths = code.path, *code.helpers
        known = [File(name=p.name, sha256=d) for p, d in zip(paths, code.digests, strict=False)]
        file, *helpers = known or map(self._fingerprint, paths)
        return {**file, "helpers": helpers, "functions": dict(code.functions)}


def own_digest(package: Path = _PACKAGE) -> str:
    """Of rlogreg's code, under the names that its files have once it is installed."""
    scripts = bundled_script().parent  # in a checkout they lie beside the package
    files = {
        path.relative_to(top).as_posix(): path
        for folder, top in ((scripts, scripts.parent), (package, package))
        for path in folder.rglob("*")
        if path.suffix in _SOURCE_SUFFIXES and not path.name.startswith(".")
    }
    lines = (f"{fingerprint(files[name])['sha256']}  {name}\n" for name in sorted(files))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def without_folders(message: str) -> str:
    return _FOLDERS.sub("", message)


def as_written(text: str) -> str:
    """For what a person wrote, where only a folder in quotes can have a space in its name."""
    return _PLAIN_FOLDERS.sub("", text)


def environment() -> Environment:
    return {
        "rlogreg": __version__,
        "source_sha256": own_digest(),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "c_library": " ".join(platform.libc_ver()).strip() or "unknown",
        "packages": {name: version for name in _PACKAGES if (version := installed_version(name))},
    }


def settings(call: OptimCall, seen: SeenCall | None, is_imposed: bool) -> Settings:
    """R's are those that its optim really got."""
    told = calls.in_words(call)
    other = None if seen is None or seen.matches(call) else seen
    return {
        "python": told,
        "r": other.in_words(call) if other else told if seen else "",
        "differ": other is not None,
        "options": other.as_options() if other else None,
        "why_no_options": other.why_no_options() if other else "",
        "is_imposed": is_imposed,
    }
