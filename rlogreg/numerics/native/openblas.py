"""A private instance of OpenBLAS, with the kernels and the thread count that were asked for.

The library reads both once, as it loads, and keeps them for the whole process. So the port loads
a copy of its own, and NumPy and SciPy go on as they were.
"""

from __future__ import annotations

import ctypes
import os
import platform
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, listing
from rlogreg.numerics.native.loader.target import HOST_FEATURES

FAMILIES = {
    "Prescott": "sse3",
    "Core2": "ssse3",
    "Nehalem": "sse4.2",
    "Sandybridge": "avx",
    "Haswell": "avx2",
    "Zen": "avx2",
    "SkylakeX": "avx512vl",
    "Cooperlake": "avx512bf16",
    "SapphireRapids": "amx-bf16",
}
"""The kernel families that can be asked for, and what each needs of the processor."""
MAX_THREADS = 1024
COLUMN_MAJOR, AS_IT_IS = 102, 111  # in CBLAS

_ALIASES = {"Katmai": "Prescott"}  # builds without the older kernels give them this name
_loading = threading.Lock()
_loaded: dict[Choice, Library] = {}


class UnavailableError(InputError):
    """This machine cannot run the OpenBLAS that was asked for."""


class Choice(NamedTuple):
    """Which OpenBLAS. The defaults are SciPy's file, the kernels that it picks, and one thread."""

    kernels: str | None = None
    threads: int = 1
    library: str | None = None


class Library:
    def __init__(self, handle: ctypes.CDLL, threads: int) -> None:
        self._handle, self.threads = handle, threads
        kernels = _text(handle, "openblas_get_corename")
        self.kernels = _ALIASES.get(kernels, kernels)
        _, self.version, *options = _text(handle, "openblas_get_config").split()
        self.families = list(FAMILIES) if "DYNAMIC_ARCH" in options else [self.kernels]
        self._dgemv = _function(handle, "cblas_dgemv")
        self._set_threads = _function(handle, "openblas_set_num_threads")

    def dgemv(self) -> int:
        """The address of cblas_dgemv, for this thread: OpenMP builds keep a count for each."""
        self._set_threads(self.threads)
        return _address(self._dgemv)

    def most_threads(self) -> int:
        """How many of the threads that were asked for it runs."""
        self._set_threads(self.threads)
        return int(_function(self._handle, "openblas_get_num_threads")())

    def product(self, matrix: Floats, vector: Floats) -> Floats:
        """R's matrix %*% vector, for finite values."""
        matrix, vector = np.asfortranarray(matrix, float), np.ascontiguousarray(vector, float)
        rows, columns = matrix.shape
        out = np.zeros(rows)
        A, x, y = (ctypes.c_void_p(array.ctypes.data) for array in (matrix, vector, out))
        one, zero = ctypes.c_double(1), ctypes.c_double(0)
        self._set_threads(self.threads)
        self._dgemv(COLUMN_MAJOR, AS_IT_IS, rows, columns, one, A, rows, x, 1, zero, y, 1)
        return out


def load(choice: Choice) -> Library:
    """Raises UnavailableError if the file, the processor or the system does not serve."""
    with _loading:
        if choice not in _loaded:
            library = _loaded[choice] = _load(choice)
            _loaded.setdefault(choice._replace(kernels=library.kernels), library)
        return _loaded[choice]


def _load(choice: Choice) -> Library:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        raise UnavailableError("the arithmetic of OpenBLAS is matched on x86-64 Linux only")
    path = _file_of(choice.library)
    settings = {"OPENBLAS_NUM_THREADS": str(choice.threads)}
    if choice.kernels in FAMILIES:
        if FAMILIES[choice.kernels] not in HOST_FEATURES:
            raise UnavailableError(f"this processor cannot run OpenBLAS's {choice.kernels} kernels")
        settings["OPENBLAS_CORETYPE"] = choice.kernels
    # The file stays open, so that no later copy gets its name.
    copy = f"/proc/self/fd/{os.memfd_create('openblas')}"
    shutil.copyfile(path, copy)
    with _environment(settings):
        library = Library(ctypes.CDLL(copy, os.RTLD_DEEPBIND), choice.threads)
    if choice.kernels not in (None, library.kernels, *library.families):
        raise UnavailableError(
            f"this OpenBLAS has no kernels {choice.kernels!r:.60}, only {listing(library.families)}"
        )
    if (most := library.most_threads()) < choice.threads:
        raise UnavailableError(f"this OpenBLAS runs at most {most} threads, not {choice.threads}")
    return library


def _file_of(library: str | None) -> str:
    """The file that holds the kernels, which the one that is named may only link to."""
    if library is None:
        from scipy.linalg import cython_blas

        path, whose = cython_blas.__file__, "SciPy's BLAS"
    else:
        path, whose = os.path.abspath(library), repr(library)
    try:
        handle = ctypes.CDLL(path)  # this also finds the libraries that the copy will need
        settings = _text(handle, "openblas_get_config")
        _function(handle, "cblas_dgemv")
    except OSError as error:
        raise UnavailableError(f"{whose} cannot be loaded: {error}") from None
    except AttributeError:
        raise UnavailableError(
            f"{whose} is not OpenBLAS; name R's own file, as in 'openblas:library=FILE'"
        ) from None
    if "USE64BITINT" in settings:
        raise UnavailableError(f"{whose} counts in 64 bits, which R's OpenBLAS does not")
    place = (ctypes.c_char_p * 4)()  # a Dl_info, which starts with the file's name
    ctypes.CDLL(None).dladdr(_function(handle, "openblas_get_config"), place)
    return os.fsdecode(place[0] or path)


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in settings if name in os.environ}
    try:
        os.environ.update(settings)
        yield
    finally:
        for name in settings:
            os.environ.pop(name, None)
        os.environ.update(before)


def _function(handle: ctypes.CDLL, name: str) -> Any:
    return getattr(handle, f"scipy_{name}", None) or getattr(handle, name)


def _text(handle: ctypes.CDLL, name: str) -> str:
    return str(ctypes.CFUNCTYPE(ctypes.c_char_p)(_address(_function(handle, name)))().decode())


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
