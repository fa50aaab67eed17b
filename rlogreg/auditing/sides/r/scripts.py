"""Which R script an audit judges."""

from __future__ import annotations

import os
from importlib import resources
from os import PathLike
from pathlib import Path

from rlogreg.errors import InputError


def bundled_script() -> Path:
    """Installing moves reference_r into the package; in a checkout it lies beside it."""
    package = Path(str(resources.files("rlogreg")))
    home = package if (package / "reference_r").is_dir() else package.parent
    return home / "reference_r" / "logistic.R"


def choose_script(script: str | PathLike[str] | None = None) -> Path:
    """The given script, else RLOGREG_R_SCRIPT, else the project's own."""
    path = Path(script or os.environ.get("RLOGREG_R_SCRIPT") or bundled_script())
    if not path.is_file():
        raise InputError(f"there is no R script {path}; check --r-script and RLOGREG_R_SCRIPT")
    return path
