"""Name an R's arithmetic from the facts of its probe. The port itself has no say in this."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rlogreg.numerics.arithmetic.builds import ARM64, OPENBLAS, REFERENCE, Arithmetic
from rlogreg.numerics.native import openblas
from rlogreg.numerics.native.openblas import Choice, UnavailableError
from rlogreg.parity.r_build import fingerprints
from rlogreg.parity.r_build.facts import RBuild

_X86_LINUX, _ARM_LINUX = re.compile("x86_64.*linux"), re.compile("aarch64.*linux")


class Match(NamedTuple):
    arithmetic: Arithmetic | None
    """None if none fits."""
    why_none: str = ""
    """A clause about that R."""
    kernels: str | None = None
    """Those of OpenBLAS."""


def match(build: RBuild, preferred: Arithmetic | None = None) -> Match:
    """Several can have R's bits. `preferred` is taken if it is among them."""
    if build.products is None:
        if build.is_reference:
            return Match(REFERENCE)
        return Match(None, "it was recorded before rlogreg probed for other arithmetics")
    is_arm = bool(_ARM_LINUX.match(build.platform))
    if reason := _objection(build, ARM64 if is_arm else REFERENCE):
        return Match(None, reason)
    if is_arm and build.products == fingerprints.IN_ORDER_FUSED:
        return Match(ARM64)
    if is_arm:
        return Match(None, f"its BLAS, {build.blas}, does not add in order with fused products")
    if preferred and preferred.blas and _has_products(build, preferred.blas):
        return _as_match(preferred.blas)
    return Match(REFERENCE) if build.is_reference else _among_openblas(build)


def _objection(build: RBuild, usual: Arithmetic) -> str:
    """To all but its BLAS. `usual` is the arithmetic of its processor."""
    if not (_X86_LINUX.match(build.platform) or _ARM_LINUX.match(build.platform)):
        return f"it runs on {build.platform}, and only Linux on x86-64 or arm64 is matched"
    if build.exp != fingerprints.PORTS_EXP:
        return f"its exp is {build.exp}, and the port's is {fingerprints.PORTS_EXP}"
    if build.long_double_bits != usual.long_bits or (
        usual is REFERENCE and not build.probes.get("sum() keeps 64 bits")
    ):
        return f"its sums do not keep the {usual.long_bits} bits that are usual on its processor"
    if build.optim_arithmetic != usual:
        return "its optim does not round as is usual on its processor"
    if build.matprod == "internal":
        return 'it multiplies matrices under options(matprod = "internal")'
    return ""


def _among_openblas(build: RBuild) -> Match:
    assert build.products is not None
    family = fingerprints.KERNELS.get(build.products["small"])
    needless: set[tuple[str | None, str | None]] = set()
    obstacle = ""
    for choice in _candidates(build, family):
        if (choice.library, choice.kernels) in needless:
            continue  # each instance stays loaded
        try:
            if not _has_products(build, choice, "small"):
                needless.add((choice.library, choice.kernels))
            elif _has_products(build, choice):
                return _as_match(_without_needless_file(build, choice))
            elif choice.kernels != family:
                needless.add((choice.library, family))  # it picks them by itself
        except UnavailableError as error:
            obstacle = obstacle if choice.library else str(error)
    if family is None or (family == "Prescott" and not _is_called_openblas(build)):
        return Match(None, f"its BLAS, {build.blas}, adds neither in order nor as a known OpenBLAS")
    kernels = f"it has OpenBLAS's {family} kernels"
    if obstacle:
        return Match(None, f"{kernels}, but {obstacle}")
    return Match(
        None,
        f"{kernels}, but no library that was tried here has its products, which depend on the "
        f"version and the threads. Name your own copy of {build.blas} and the threads that R ran, "
        f"which seem to be {build.threads}, as in openblas:kernels={family},threads=N,library=FILE",
    )


def _candidates(build: RBuild, family: str | None) -> Iterator[Choice]:
    """The simplest first, except that versions differ in how threads share a product."""
    libraries: list[str | None] = [None]
    # An option's text cannot hold a comma.
    if build.blas_file and "," not in build.blas_file and (family or _is_called_openblas(build)):
        libraries.insert(0 if build.threads > 1 else 1, build.blas_file)
    counts = (min(max(1, n), openblas.MAX_THREADS) for n in (build.threads, 1, build.cores))
    for threads in dict.fromkeys(counts):
        for library in libraries:
            for kernels in dict.fromkeys((None, family)):
                yield Choice(kernels, threads, library)


def _is_called_openblas(build: RBuild) -> bool:
    return "openblas" in build.blas.lower()


def _has_products(build: RBuild, choice: Choice, *sizes: str) -> bool:
    product, found = openblas.load(choice).product, build.products or {}
    return all(
        fingerprints.of_products(product, size) == found.get(size)
        for size in sizes or fingerprints.SHAPES
    )


def _without_needless_file(build: RBuild, choice: Choice) -> Choice:
    """SciPy's library stands in for R's own if it is the same version."""
    if choice.library is None:
        return choice
    scipys = choice._replace(library=None)
    try:
        is_same = openblas.load(scipys).version == openblas.load(choice).version
    except UnavailableError:
        return choice
    return scipys if is_same and _has_products(build, scipys) else choice


def _as_match(choice: Choice) -> Match:
    """The option names the kernels, because another machine or shell may pick others."""
    kernels = openblas.load(choice).kernels
    return Match(OPENBLAS._replace(blas=choice._replace(kernels=kernels)), kernels=kernels)
