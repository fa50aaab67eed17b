"""How each build of R that the port matches rounds, and the text by which users choose one."""

from __future__ import annotations

from typing import NamedTuple

from rlogreg.errors import InputError, listing
from rlogreg.numerics.native import openblas


class Arithmetic(NamedTuple):
    name: str
    is_fused: bool = False
    """Whether R's compiled code rounds a product and the sum that it goes into once, together."""
    long_bits: int = 64
    """The significand of its long double, in which it sums and reads numbers."""
    blas: openblas.Choice | None = None
    """What multiplies its matrices. Without one, each sum is taken in order."""

    @property
    def is_for_any_threads(self) -> bool:
        """Not if its BLAS has threads of its own, or may be one that is not safe to share."""
        return self.blas is None or (self.blas.threads, self.blas.library) == (1, None)

    def __str__(self) -> str:
        """As `named` reads it."""
        if self.blas is None:
            return self.name
        pairs = zip(self.blas._fields, self.blas, openblas.Choice(), strict=True)
        settings = ",".join(f"{key}={value}" for key, value, usual in pairs if value != usual)
        return f"{self.name}:{settings}" if settings else self.name


REFERENCE = Arithmetic("reference")
OPENBLAS = Arithmetic("openblas", blas=openblas.Choice())
ARM64 = Arithmetic("arm64", is_fused=True, long_bits=113)
_BY_NAME = {each.name: each for each in (REFERENCE, OPENBLAS, ARM64)}


def named(text: object) -> Arithmetic:
    """From a name, or from "openblas:kernels=K,threads=N,library=FILE" with any of the three."""
    if isinstance(text, str) and text in _BY_NAME:
        return _BY_NAME[text]
    name, _, settings = text.partition(":") if isinstance(text, str) else ("", "", "")
    if name not in _BY_NAME:
        raise InputError(f"arithmetic must be one of {listing(_BY_NAME)}, not {text!r:.60}")
    if name != OPENBLAS.name:
        raise InputError(f"arithmetic {name!r} takes no settings, but got {settings!r:.60}")
    return OPENBLAS._replace(blas=_choice(settings))


def _choice(settings: str) -> openblas.Choice:
    given: dict[str, str] = {}
    for setting in settings.split(","):
        key, _, value = (part.strip() for part in setting.partition("="))
        if key not in openblas.Choice._fields or key in given or not value:
            raise InputError(
                f"arithmetic has the setting {setting!r:.60}; 'openblas:' takes kernels=FAMILY, "
                "threads=N and library=FILE, each at most once, with commas between them"
            )
        given[key] = value
    threads = given.get("threads", "1")
    if not (threads.isdecimal() and len(threads) < 9 and 1 <= int(threads) <= openblas.MAX_THREADS):
        raise InputError(
            f"arithmetic needs threads from 1 to {openblas.MAX_THREADS}, not {threads!r:.60}"
        )
    families = {family.lower(): family for family in openblas.FAMILIES}
    kernels = given.get("kernels")
    return openblas.Choice(
        kernels and families.get(kernels.lower(), kernels), int(threads), given.get("library")
    )
