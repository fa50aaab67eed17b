"""The class of processor that kernels are compiled for, so that a wheel serves many machines."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from llvmlite import binding


class Target(NamedTuple):
    cpu: str
    """LLVM's name."""
    lanes: int
    fuses: bool
    marks: str = ""
    """The features that set it above the next class."""
    needs: str = ""
    """The others that LLVM may use."""


_FOR_AVX2 = "sse3 ssse3 sse4.1 sse4.2 popcnt cx16 sahf avx bmi bmi2 f16c lzcnt movbe xsave"
_FOR_AVX512 = f"{_FOR_AVX2} avx512bw avx512cd avx512dq avx512vl"
_X86 = (
    Target("x86-64-v4", 8, True, "avx512f avx2 fma", _FOR_AVX512),
    Target("x86-64-v3", 4, True, "avx2 fma", _FOR_AVX2),
    Target("x86-64", 4, False),
)
TRIPLE: str = binding.get_process_triple()


def _host_features() -> set[str]:
    try:
        return {name for name, is_there in binding.get_host_cpu_features().items() if is_there}
    except RuntimeError:  # LLVM cannot tell on every system
        return set()


HOST_FEATURES = _host_features()


def _chosen() -> Target:
    """The best that runs here. Numba's settings for the processor can only lower it."""
    if not TRIPLE.startswith("x86_64"):
        return Target("generic", 4, TRIPLE.startswith(("aarch64", "arm64")))
    is_generic = os.environ.get("NUMBA_CPU_NAME", "").lower() == "generic"
    listed = os.environ.get("NUMBA_CPU_FEATURES", "" if is_generic else None)
    allowed = {name for name in HOST_FEATURES if listed is None or f"+{name}" in listed.split(",")}
    return next(
        target
        for target in _X86
        if allowed.issuperset(target.marks.split())
        and HOST_FEATURES.issuperset(target.needs.split())
    )


TARGET = _chosen()


def target_machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.Target.from_triple(TRIPLE).create_target_machine(TARGET.cpu, opt=3, jit=True)
