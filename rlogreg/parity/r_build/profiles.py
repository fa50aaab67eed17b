"""The one setting in R's start-up files that changes its arithmetic.

A session runs none of those files, because their code may print, write or download.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from rlogreg.parity.session import RSession

_MATPROD = re.compile(
    rb"""(?m)^[^#\n]*\bmatprod["'`]?\s*=\s*["'](default|internal|blas|default\.simd)["']"""
)


def heed_profiles(session: RSession, *projects: Path) -> None:
    """Set `matprod` as the site's profile and the user's do. `projects` may hold the latter."""
    site = os.environ.get("R_PROFILE") or Path(session.eval("R.home('etc')"), "Rprofile.site")
    folders = Path(), *projects, Path("~")
    chosen = os.environ.get("R_PROFILE_USER")
    for candidates in ([site], [chosen] if chosen else [each / ".Rprofile" for each in folders]):
        file = next(filter(os.path.isfile, map(os.path.expanduser, map(str, candidates))), None)
        for value in _MATPROD.findall(Path(file).read_bytes()) if file else ():
            session.call("options", matprod=value.decode())
