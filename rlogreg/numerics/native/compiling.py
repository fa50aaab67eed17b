"""Mark functions that become machine code. Numba is imported only if some must be compiled."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from rlogreg.numerics.native import events
from rlogreg.numerics.native.loader import linking, signature, store

Function = TypeVar("Function", bound=Callable[..., Any])

integer: Callable[[Any], int] = cast(Any, np.int64)
"""A plain int64. Given a literal instead, Numba would compile the callee anew for its value."""
boolean: Callable[[Any], bool] = cast(Any, np.bool_)
"""The same for a truth value."""

_lock = threading.RLock()


class Routine:
    """A function that only compiled code calls. Numba looks for its two attributes by name."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self.py_func, self.targetoptions = function, options


def routine(function: Function) -> Function:
    """Compile a function for other compiled code. It may not allocate."""
    # Left unsaid, inlining would be inherited from whichever caller is compiled first.
    return cast(Function, Routine(function, forceinline=False))


def inlined(function: Function) -> Function:
    """Compile a small routine into each of its callers."""
    return cast(Function, Routine(function, forceinline=True))


def merged(function: Function) -> Function:
    """Merge a thin layer over large routines into its callers before it is compiled.

    Numba optimises all of a routine's callees again at every layer, which is slow.
    """
    return cast(Function, Routine(function, inline="always"))


class Kernel:
    """A function of a module that Python calls, with the very types of its annotations.

    It may not allocate, and returns nothing, a number or a tuple of numbers.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = f"{function.__module__}.{function.__name__}"
        self._function = function
        self._linked: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._linked or self.prepare())(*arguments)

    def prepare(self) -> Callable[..., Any]:
        """Load or compile the code, without running it."""
        if self._linked is None:
            with _lock:
                self._linked = self._linked or self._link()
        return self._linked

    def compile(self) -> bytes:
        events.announce_compilation()
        from rlogreg.numerics.native.compiler.objects import object_code

        return object_code(self._function, self.name, signature.fields_of(self._function))

    def _link(self) -> Callable[..., Any]:
        code = store.find(self.name)
        if code is None:
            store.keep(self.name, code := self.compile())
        constants = signature.constants_for(signature.fields_of(self._function))
        return linking.link(code, self.name, tuple(constants.values()))


def _forget_the_parents_threads() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents_threads)
