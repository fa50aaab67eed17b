"""Find R, or say how to get it."""

from __future__ import annotations

import os
from importlib import metadata
from pathlib import Path

from rlogreg.errors import RlogregError

INSTALL_R = (
    "Install it with `sudo apt-get install r-base-core`, or with "
    "`conda install -c conda-forge r-base 'libblas=*=*netlib'`, and put it on the PATH."
)


class RUnavailableError(RlogregError):
    """R is missing, or does not start."""


def find_r() -> Path:
    """R's front end: the one in R_HOME if that is set, else the one on the PATH."""
    if home := os.environ.get("R_HOME"):
        if found := _program("R", Path(home, "bin"), Path(home, "bin", "x64")):
            return found
        raise RUnavailableError(
            f"R was not found in R_HOME, {home}. Run `unset R_HOME`. No R? {INSTALL_R}"
        )
    if found := _program("R", *map(Path, os.get_exec_path())):
        return found
    raise RUnavailableError(f"R was not found. {INSTALL_R}")


def find_rscript(r: Path) -> Path:
    """The Rscript that belongs to this R, which the first on the PATH may not."""
    if found := _program("Rscript", r.resolve().parent, r.parent):
        return found
    raise RUnavailableError(f"there is no Rscript beside {r}. Is R whole? {INSTALL_R}")


def _program(name: str, *folders: Path) -> Path | None:
    # Not shutil.which, which on Windows looks in the working directory first.
    paths = (folder / f"{name}{ending}" for folder in folders for ending in ("", ".exe"))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def installed_version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
