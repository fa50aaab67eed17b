"""Where an audit's evidence comes from, without the folders of the machine that it ran on."""

from __future__ import annotations

import hashlib
import platform
import re
from pathlib import Path

from rlogreg import __version__
from rlogreg.auditing.cases import calls
from rlogreg.auditing.judging import tolerances
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.reports.record import (
    Criteria,
    Environment,
    File,
    Settings,
)
from rlogreg.model.optim_call import OptimCall
from rlogreg.parity.locating import installed_version

_PACKAGES = ("numpy", "scipy", "numba", "pandas", "pyarrow", "rpy2", "hypothesis", "rdata")
_VECTOR = re.compile(r"c\([^()]*\)")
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


def settings(call: OptimCall, trial: Trial | None, is_imposed: bool) -> Settings:
    """R's are those that its optim really got."""
    in_python = calls.in_words(call)
    in_r = without_folders(trial.theirs.settings) if trial else ""
    # A script may compute its start or its parscale from a row of the data.
    in_r = _VECTOR.sub(lambda found: found[0] if found[0] in in_python else "c(...)", in_r)
    return {"python": in_python, "r": in_r, "is_imposed": is_imposed}
