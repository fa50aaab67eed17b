"""Compile every kernel into the package, as the build of a wheel does. It needs only Numba."""

from __future__ import annotations

import importlib
import re
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rlogreg.numerics.native.loader import store
from rlogreg.numerics.native.processor import thread_count

_MOST_PROCESSES = 4


def kernels() -> list[list[str]]:
    """Their names, by folder, because those of a folder share most of their routines."""
    package, found = Path(store.PACKAGE), dict[Path, list[str]]()
    for path in sorted(package.rglob("*.py")):
        module = ".".join(path.relative_to(package.parent).with_suffix("").parts)
        for function in re.findall(r"(?m)^@Kernel\ndef (\w+)", path.read_text("utf-8")):
            found.setdefault(path.parent, []).append(f"{module}.{function}")
    return list(found.values())


def _build(names: list[str]) -> None:
    for name in names:
        module, _, function = name.rpartition(".")
        store.write(store.BUILT, name, getattr(importlib.import_module(module), function).compile())


if __name__ == "__main__":
    shutil.rmtree(store.BUILT, ignore_errors=True)
    with ProcessPoolExecutor(min(thread_count(), _MOST_PROCESSES)) as pool:
        list(pool.map(_build, kernels()))
