"""Where an audit's evidence comes from, without the folders of the machine that it ran on."""

from __future__ import annotations

import hashlib
import platform
import re
from pathlib import Path

from rlogreg import __version__
from rlogreg.auditing.judging import tolerances
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.reports.record import (
    Criteria,
    Environment,
    File,
    Settings,
)
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.parity.locating import installed_version

_PACKAGES = ("numpy", "scipy", "numba", "pandas", "pyarrow", "rpy2", "hypothesis", "rdata")
_FOLDERS = re.compile(r"(?<![\w.)\]/<])(?:~|[A-Za-z]:)?/(?:[^/\n'\"]+/)+")


def fingerprint(path: Path) -> File:
    with path.open("rb") as stream:
        return {"name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}


def without_folders(message: str) -> str:
    return _FOLDERS.sub("", message)


def environment() -> Environment:
    return {
        "rlogreg": __version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "c_library": " ".join(platform.libc_ver()).strip() or "unknown",
        "packages": {name: version for name in _PACKAGES if (version := installed_version(name))},
    }


def criteria() -> Criteria:
    return {
        "arithmetic": tolerances.ARITHMETIC,
        "theta": tolerances.THETA,
        "fitted": tolerances.FITTED,
        "inconclusive_share": tolerances.INCONCLUSIVE_SHARE,
    }


def settings(python: PythonSide, trial: Trial | None) -> Settings:
    """R's are those that the script really passed to optim."""
    return {"python": python.settings, "r": without_folders(trial.theirs.settings) if trial else ""}
