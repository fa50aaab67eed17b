"""Object files on disk: those that came with the package, and those compiled on this machine.

A file starts with a seal over its code and over all that the code was made from. So one that is
damaged, stale, or made for another processor is never run, whatever its name.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os

from rlogreg.numerics.native.loader.target import TARGET, TRIPLE

_HERE = os.path.dirname(__file__)
PACKAGE = _HERE.rsplit(os.sep, 3)[0]
BUILT = os.path.join(_HERE, "built")
"""The folder that the package's build fills."""
_SEAL_BYTES = hashlib.sha256().digest_size


def find(name: str) -> bytes | None:
    for folder in (BUILT, *_caches()):
        with contextlib.suppress(OSError), open(_path(folder, name), "rb") as file:
            seal, code = file.read(_SEAL_BYTES), file.read()
            if seal == _seal(name, code):
                return code
    return None


def keep(name: str, code: bytes) -> None:
    """In the first cache that takes it, if any does."""
    for folder in _caches():
        with contextlib.suppress(OSError):
            return write(folder, name, code)


def write(folder: str, name: str, code: bytes) -> None:
    os.makedirs(folder, exist_ok=True)
    path = _path(folder, name)
    draft = f"{path}.{os.getpid()}"
    try:
        with open(draft, "wb") as file:
            file.write(_seal(name, code) + code)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)


def _caches() -> list[str]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [os.path.join(chosen, "rlogreg")]
    of_user = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return [os.path.join(_HERE, "__pycache__"), os.path.join(of_user, "rlogreg")]


def _path(folder: str, name: str) -> str:
    """Versions and processors that share a folder each get files of their own."""
    return os.path.join(folder, f"{name}.{TARGET.cpu}.{_origin(name).hex()[:12]}.o")


def _seal(name: str, code: bytes) -> bytes:
    return hashlib.sha256(_origin(name) + code).digest()


def _origin(name: str) -> bytes:
    """A digest of the kernel, its target, and the source that it can reach.

    That is its own folder of the package, and the numerics: the import contracts in pyproject.toml
    keep compiled code out of all folders between them.
    """
    sources = b"".join(map(_digest, ("arrays.py", "numerics", name.split(".")[1])))
    return hashlib.sha256(f"{name} {TRIPLE} {TARGET.cpu}".encode() + sources).digest()


@functools.cache
def _digest(part: str) -> bytes:
    """Of a file of the package, or of the Python files below a folder."""
    path = os.path.join(PACKAGE, part)
    if part.endswith(".py"):
        with open(path, "rb") as file:
            return hashlib.sha256(file.read()).digest()
    inside = sorted(
        entry.name
        for entry in os.scandir(path)
        if entry.name.endswith(".py") or os.path.exists(os.path.join(entry, "__init__.py"))
    )
    return hashlib.sha256(b"".join(_digest(os.path.join(part, name)) for name in inside)).digest()
