"""Turn an object file into a built-in function of this process."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from typing import Any

from llvmlite import binding

from rlogreg.numerics.native.loader.target import target_machine

C_LOG = "rlogreg_log"
"""Under its own name, LLVM could swap log for a vector library's, whose last bit differs."""
_C_LIBRARY = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
binding.add_symbol(C_LOG, ctypes.cast(_C_LIBRARY.log, ctypes.c_void_p).value)

_TAKES_A_TUPLE = 1  # METH_VARARGS


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))
_keep_for_ever = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))


def link(code: bytes, name: str, constants: tuple[Any, ...]) -> Callable[..., Any]:
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    definition = _MethodDefinition(name.encode(), engine.get_function_address(name), _TAKES_A_TUPLE)
    _keep_for_ever((engine, definition))  # a thread may still run the code as Python ends
    function: Callable[..., Any] = _new_function(ctypes.addressof(definition), constants, None)
    return function
