"""Find R and rpy2, or say how to get them."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from importlib import metadata
from pathlib import Path

from rlogreg.errors import RlogregError

INSTALL_R = (
    "Install it with `sudo apt-get install r-base-core`, or with "
    "`conda install -c conda-forge r-base 'libblas=*=*netlib'`, and put it on the PATH."
)


class RUnavailableError(RlogregError):
    """R or rpy2 is missing, or the two do not fit."""


def find_r() -> Path:
    """R's front-end script: the one in R_HOME if that is set, else the one on the PATH."""
    if home := os.environ.get("R_HOME"):
        if found := shutil.which("R", path=str(Path(home, "bin"))):
            return Path(found)
        raise RUnavailableError(
            f"R was not found in R_HOME, {home}. Run `unset R_HOME`. No R? {INSTALL_R}"
        )
    if found := shutil.which("R"):
        return Path(found)
    raise RUnavailableError(f"R was not found. {INSTALL_R}")


def installed_version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def rpy2_command() -> str:
    """In ABI mode rpy2 needs no R headers and is not tied to one R."""
    python = shlex.quote(sys.executable)
    return (
        f"{python} -m pip uninstall -y rpy2 rpy2-rinterface rpy2-robjects; "
        f"RPY2_CFFI_MODE=ABI {python} -m pip install rpy2==3.5.17"
    )
