"""How functions become machine code: never with fastmath, and cached on disk where possible."""

from __future__ import annotations

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[2]
_njit: Callable[..., Any] = numba.njit  # its stubs lack some of these options
_OPTIONS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True, "_nrt": False}

integer: Callable[[Any], int] = cast(Any, np.int64)
"""A plain int64. Given a literal instead, Numba would compile the callee anew for its value."""


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by the LLVM that it emits. Callers leave out the first argument."""
    return cast(Callable[..., Any], numba.extending.intrinsic(definition))


def routine(function: Function) -> Function:
    """Compile a function that only other compiled code calls. It may not allocate.

    Without Numba's runtime there is no reference counting, which threads would contend for.
    """
    return cast(Function, _njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small routine into each of its callers."""
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def merged(function: Function) -> Function:
    """Merge a thin layer over large routines into its callers before it is compiled.

    Numba optimises all of a routine's callees again at every layer, which is slow.
    """
    return cast(Function, numba.njit(inline="always")(function))


class Kernel:
    """A function that Python calls, compiled once, at its first use. It may not allocate."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._compiled or self.prepare(*arguments))(*arguments)

    @property
    def is_prepared(self) -> bool:
        return self._compiled is not None

    def prepare(self, *arguments: Any) -> Callable[..., Any]:
        """Compile or load the code for arguments like these, without running it."""
        if self._compiled is None:
            parameters = inspect.signature(self._function).parameters.values()
            signature = tuple(map(_type_of, arguments, parameters))
            compile_now = functools.partial(_njit, [signature], **_OPTIONS)
            # Numba names its cache files after the function and watches only the function's
            # own file. With the digest in the name, a change to any callee is noticed too.
            _, folder, *_ = self._function.__module__.split(".")
            self._function.__qualname__ = f"{self._function.__name__}_{_source_digest(folder)}"
            try:
                self._compiled = compile_now(cache=True)(self._function)
            except (RuntimeError, OSError):  # no folder takes the cache
                self._compiled = compile_now(cache=False)(self._function)
        return self._compiled


def _type_of(argument: Any, parameter: inspect.Parameter) -> Any:
    found = numba.typeof(argument)
    if parameter.annotation == "Input":  # one compilation serves every layout
        return found.copy(layout="C" if found.ndim == 1 else "A", readonly=True)
    return found


@functools.cache
def _source_digest(folder: str) -> str:
    """Of the code that a kernel in this folder of the package can call: its own, and numerics.

    The import contracts in pyproject.toml keep compiled code out of all folders between them.
    """
    folders = (_PACKAGE / name for name in {folder, "numerics"})
    sources = sorted(path for each in folders for path in each.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
