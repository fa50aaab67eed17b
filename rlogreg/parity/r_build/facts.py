"""Which R this is, and whether its arithmetic is that of the reference build."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from rlogreg.numerics.arithmetic.builds import ARM64, REFERENCE, Arithmetic
from rlogreg.parity.session import RSession

PROBE = Path(__file__).with_name("build.R")
_ARITHMETICS = {"plain": REFERENCE, "fused": ARM64}


@dataclass(frozen=True)
class RBuild:
    version: str
    platform: str
    blas: str
    long_double_bits: int
    """Of the significand."""
    probes: dict[str, bool]
    optim_rounding: str = "unknown"
    """Or else "plain" or "fused"."""

    @property
    def optim_arithmetic(self) -> Arithmetic | None:
        """The one in which our optimisers take this R's path, if there is one."""
        return _ARITHMETICS.get(self.optim_rounding)

    @property
    def has_other_long_double(self) -> bool:
        """Than the reference build's. R reads, sums and spells numbers in that type."""
        return self.long_double_bits != 64

    @property
    def is_reference(self) -> bool:
        return all(self.probes.values())

    @classmethod
    def of(cls, found: dict[str, Any]) -> RBuild:
        """From the reply of build.R."""
        blas = PurePath(found["blas"])
        # Debian gives every BLAS the same file name, and tells them apart by folder.
        named = f"{blas.parent.name}/{blas.name}" if "blas" in blas.parent.name else blas.name
        return cls(**{**found, "blas": named or "built into R"})


def probe(session: RSession) -> RBuild:
    return RBuild.of(session.eval(PROBE.read_text()))
