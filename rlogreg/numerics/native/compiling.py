"""How functions become machine code: never with fastmath, and cached on disk where possible."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np

from rlogreg.errors import RlogregError
from rlogreg.numerics.native import cache

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Callable[..., Any] = numba.njit  # its stubs lack some of these options
_OPTIONS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True, "_nrt": False}

integer: Callable[[Any], int] = cast(Any, np.int64)
"""A plain int64. Given a literal instead, Numba would compile the callee anew for its value."""
boolean: Callable[[Any], bool] = cast(Any, np.bool_)
"""The same for a truth value."""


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
            if vars(numba.config)["DISABLE_JIT"]:
                raise RlogregError(
                    "NUMBA_DISABLE_JIT is set, but rlogreg's arithmetic exists only as compiled "
                    "code; unset the variable"
                )
            parameters = inspect.signature(self._function).parameters.values()
            signature = tuple(map(_type_of, arguments, parameters))
            jit = functools.partial(_njit, **_OPTIONS)
            try:
                self._compiled = cache.load_or_compile(self._function, jit, signature)
            except (RuntimeError, OSError):  # no folder takes the cache
                self._compiled = jit([signature])(self._function)
        return self._compiled


def _type_of(argument: Any, parameter: inspect.Parameter) -> Any:
    found = numba.typeof(argument)
    if parameter.annotation == "Input":  # one compilation serves every layout
        return found.copy(layout="C" if found.ndim == 1 else "A", readonly=True)
    return found
