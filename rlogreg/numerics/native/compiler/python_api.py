"""Calls of CPython's stable interface, so that compiled code serves every Python from 3.11."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba.core import cgutils

OBJECT = cgutils.voidptr_t
INT, SIZE = ir.IntType(32), cgutils.intp_t


class PythonApi:
    def __init__(self, builder: Any) -> None:
        self._builder = builder

    def call(self, result: Any, name: str, *values: Any, fixed: int | None = None) -> Any:
        """With `fixed`, the function takes any number of arguments after so many."""
        kinds = [value.type for value in values[:fixed]]
        kind = ir.FunctionType(result or ir.VoidType(), kinds, var_arg=fixed is not None)
        function = cgutils.get_or_insert_function(self._builder.module, kind, name)
        return self._builder.call(function, values)

    def has_raised(self) -> Any:
        return cgutils.is_not_null(self._builder, self.call(OBJECT, "PyErr_Occurred"))

    def item(self, items: Any, position: int) -> Any:
        return self.call(OBJECT, "PyTuple_GetItem", items, SIZE(position))
