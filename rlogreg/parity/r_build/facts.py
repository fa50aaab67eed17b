"""What build.R finds out about an R."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from rlogreg.numerics.arithmetic.builds import ARM64, REFERENCE, Arithmetic
from rlogreg.parity.r_build import fingerprints
from rlogreg.parity.session import RSession

PROBE = Path(__file__).with_name("build.R")
_ARITHMETICS = {"plain": REFERENCE, "fused": ARM64}


@dataclass(frozen=True)
class RBuild:
    """What is None was not yet probed when a recording was made."""

    version: str
    platform: str
    blas: str
    long_double_bits: int
    """Of the significand."""
    probes: dict[str, bool]
    optim_rounding: str = "unknown"
    """Or else "plain" or "fused"."""
    exp_digest: str | None = None
    log_digest: str | None = None
    products: dict[str, str] | None = None
    """The digests of %*%, by the size of the shapes."""
    matprod: str = "default"
    threads: int = 1
    """So many as an OpenBLAS would run there. It is a guess, for `products` to confirm."""
    cores: int = 1
    blas_file: str = ""
    """Known only of a live R, since it may be loaded."""

    @property
    def optim_arithmetic(self) -> Arithmetic | None:
        """The one in which our optimisers take this R's path, if there is one."""
        return _ARITHMETICS.get(self.optim_rounding)

    @property
    def exp(self) -> str | None:
        """Its variant, in words."""
        return self.exp_digest and fingerprints.EXPS.get(self.exp_digest, "an unknown one")

    @property
    def has_other_log(self) -> bool:
        """Whether its log is shown to be another than this machine's."""
        return self.log_digest not in (None, fingerprints.of_this_machines_log())

    @property
    def is_reference(self) -> bool:
        return (
            all(self.probes.values())
            and self.exp in (None, fingerprints.PORTS_EXP)
            and self.products in (None, fingerprints.IN_ORDER)
        )

    @classmethod
    def of(cls, found: dict[str, Any], *, is_live: bool = False) -> RBuild:
        """From the reply of build.R."""
        blas = PurePath(found["blas"])
        # Debian gives every BLAS the same file name, and tells them apart by folder.
        named = f"{blas.parent.name}/{blas.name}" if "blas" in blas.parent.name else blas.name
        file = found["blas"] if is_live else ""
        return cls(**{**found, "blas": named or "built into R", "blas_file": file})


def probe(session: RSession) -> RBuild:
    return RBuild.of(session.eval(PROBE.read_text()), is_live=True)
