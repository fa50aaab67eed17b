"""Which R this is, and whether its arithmetic is that of the reference build."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path, PurePath

from rlogreg.parity.session import RSession


@dataclass(frozen=True)
class RBuild:
    version: str
    platform: str
    blas: str
    long_double_bits: int
    """Of the significand."""
    probes: dict[str, bool]

    @property
    def is_reference(self) -> bool:
        return all(self.probes.values())


def probe(session: RSession) -> RBuild:
    found = session.eval(Path(__file__).with_name("build.R").read_text())
    blas = PurePath(found["blas"])
    # Debian gives every BLAS the same file name, and tells them apart by folder.
    named = f"{blas.parent.name}/{blas.name}" if "blas" in blas.parent.name else blas.name
    return RBuild(**{**found, "blas": named or "built into R"})
