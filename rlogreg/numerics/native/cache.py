"""Numba's cache of a kernel on disk, kept from going stale and from being used when damaged."""

from __future__ import annotations

import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from rlogreg.numerics.native.processor import FEATURES

_PACKAGE = Path(__file__).parents[2]


def load_or_compile(function: Callable[..., Any], jit: Callable[..., Any], signature: Any) -> Any:
    """`jit` is numba.njit with its options. Raises RuntimeError or OSError if no folder serves."""
    # Numba names its files after the function, and watches only the function's own file. With
    # the digest in the name, a change to any callee is noticed too.
    _, folder, *_ = function.__module__.split(".")
    # A closure's variants get files of their own, so that none writes to another's.
    variant = "".join(f"_{cell.cell_contents:d}" for cell in function.__closure__ or ())
    label = f"{function.__name__}{variant}_{_digest(folder)}"
    function.__qualname__ = label
    dispatcher = jit(cache=True)(function)
    place, stem = (
        Path(dispatcher.stats.cache_path),
        f"{Path(function.__code__.co_filename).stem}.{label}",
    )

    def files() -> list[Path]:
        return sorted(place.glob(f"{stem}-*.nb[ic]"))

    # Numba would unpickle whatever it finds, and run it.
    seal = place / f"{stem}.sha256"
    if not (seal.exists() and seal.read_bytes() == _checksum(files())):
        for path in files():
            path.unlink(missing_ok=True)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    if dispatcher.stats.cache_misses:
        seal.write_bytes(_checksum(files()))
    return dispatcher


def _checksum(paths: list[Path], *more: str) -> bytes:
    content = b"".join([*(path.read_bytes() for path in paths), *map(str.encode, more)])
    return hashlib.sha256(content).hexdigest().encode()


@functools.cache
def _digest(folder: str) -> str:
    """Of the code that a kernel in this folder of the package can call: its own, and numerics.

    The import contracts in pyproject.toml keep compiled code out of all folders between them.
    Each processor and Python gets files of its own, so that none writes to another's.
    """
    folders = (_PACKAGE / name for name in {folder, "numerics"})
    sources = sorted(path for each in folders for path in each.rglob("*.py"))
    return _checksum(sources, *FEATURES, sys.version, numba.__version__)[:12].decode()
