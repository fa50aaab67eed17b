"""Compile a kernel to an object file that needs only CPython and the C library."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import binding

from rlogreg.errors import RlogregError
from rlogreg.numerics.native.compiler.entry import Entry, numba_type
from rlogreg.numerics.native.compiler.routines import OPTIONS
from rlogreg.numerics.native.loader.signature import Fields
from rlogreg.numerics.native.loader.target import target_machine

_OF_NUMBA = ("numba_", "NRT_", "nrt_")


def object_code(function: Callable[..., Any], name: str, parameters: Fields) -> bytes:
    """Its only symbol is the entry, under this name."""
    if vars(numba.config)["DISABLE_JIT"]:
        raise RlogregError(
            "NUMBA_DISABLE_JIT is set, but rlogreg's arithmetic exists only as compiled code; "
            "unset the variable"
        )
    kinds = tuple(map(numba_type, parameters.kinds.values()))
    dispatcher: Any = numba.njit([kinds], **OPTIONS)(function)
    compiled = dispatcher.overloads[kinds]
    entry = Entry(name, parameters, compiled.target_context)
    entry.call(compiled.fndesc)

    whole = binding.parse_assembly(str(entry.module))
    whole.link_in(binding.parse_assembly(dispatcher.inspect_llvm(kinds)))
    for symbol in (*whole.functions, *whole.global_variables):
        if symbol.is_declaration and symbol.name.startswith(_OF_NUMBA):
            raise TypeError(f"{name} calls {symbol.name}, which exists only beside Numba")
        if not symbol.is_declaration and symbol.name != name:
            symbol.linkage = "internal"
    return bytes(target_machine().emit_object(whole))
