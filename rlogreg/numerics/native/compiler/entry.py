"""The function that Python calls: it checks and unpacks the arguments, and runs the kernel.

Arrays are read through Python's buffer protocol. The entry gets the tuple of `constants_for` its
parameters as its `self`, because machine code on disk cannot hold Python objects.
"""

from __future__ import annotations

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from rlogreg.arrays import Layout
from rlogreg.numerics.native.compiler.python_api import INT, OBJECT, SIZE, PythonApi
from rlogreg.numerics.native.instructions.intrinsics import Callback
from rlogreg.numerics.native.loader.signature import Fields, Kind, constants_for, leaves

_WORD, _DOUBLE = ir.IntType(64), ir.DoubleType()
_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}
_EQUAL = 2
_WRITABLE, _STRIDES, _C_CONTIGUOUS = 0x1, 0x18, 0x38
_BUFFER = {
    "buf": OBJECT,
    "obj": OBJECT,
    "len": SIZE,
    "itemsize": SIZE,
    "readonly": INT,
    "ndim": INT,
    "format": OBJECT,
    "shape": SIZE.as_pointer(),
    "strides": SIZE.as_pointer(),
    "suboffsets": OBJECT,
    "internal": OBJECT,
}


def numba_type(kind: Kind) -> Any:
    if isinstance(kind, Fields):
        return types.BaseTuple.from_types(list(map(numba_type, kind.kinds.values())), kind.holder)
    if isinstance(kind, Layout):
        order: Any = "A" if kind.is_input and kind.dimensions > 1 else "C"
        element = numba.from_dtype(np.dtype(kind.dtype))
        return types.Array(element, kind.dimensions, order, readonly=kind.is_input)
    return types.voidptr if kind == Callback else _NUMBERS[kind]


class Entry:
    def __init__(self, name: str, parameters: Fields, context: Any) -> None:
        self._name, self._parameters, self._context = name, parameters, context
        self._constants = list(constants_for(parameters))
        self.module = context.create_module(name)
        self._function = ir.Function(self.module, ir.FunctionType(OBJECT, [OBJECT, OBJECT]), name)
        self._builder = ir.IRBuilder(self._function.append_basic_block())
        self._python = PythonApi(self._builder)

    def call(self, kernel: Any) -> None:
        """Emit the whole entry, for Numba's description of a compiled function."""
        context, builder, python = self._context, self._builder, self._python
        values = self._items(self._parameters, self._function.args[1], "")
        runs_alone = Callback not in leaves(self._parameters)
        thread = python.call(OBJECT, "PyEval_SaveThread") if runs_alone else None
        callee = context.declare_function(self.module, kernel)
        status, result = context.call_conv.call_function(
            builder, callee, kernel.restype, kernel.argtypes, values
        )
        if thread:
            python.call(None, "PyEval_RestoreThread", thread)
        with builder.if_then(python.has_raised()):
            builder.ret(OBJECT(None))
        self._require(builder.not_(status.is_error), "its code raised an error", RuntimeError)
        builder.ret(self._to_python(kernel.restype, result))

    def _require(self, holds: Any, complaint: str, error: type = TypeError) -> None:
        with self._builder.if_then(self._builder.not_(holds), likely=False):
            text = self._text(f"{self._name}: {complaint}")
            self._python.call(None, "PyErr_SetString", self._constant(error), text)
            self._builder.ret(OBJECT(None))

    def _text(self, text: str) -> Any:
        return self._context.insert_const_string(self.module, text)

    def _constant(self, value: Any) -> Any:
        return self._python.item(self._function.args[0], self._constants.index(value))

    def _items(self, fields: Fields, items: Any, path: str) -> list[Any]:
        size, count = self._python.call(SIZE, "PyTuple_Size", items), len(fields.kinds)
        self._require(self._is(size, count), f"{path[:-1] or 'a call'} must hold {count} values")
        return [
            self._from_python(kind, self._python.item(items, position), path + name)
            for position, (name, kind) in enumerate(fields.kinds.items())
        ]

    def _is(self, value: Any, number: int) -> Any:
        return self._builder.icmp_signed("==", value, value.type(number))

    def _from_python(self, kind: Kind, given: Any, name: str) -> Any:
        if isinstance(kind, Fields):
            items = self._items(kind, given, f"{name}.")
            return self._context.make_tuple(self._builder, numba_type(kind), items)
        if isinstance(kind, Layout):
            return self._array(kind, given, name)
        if kind == Callback:
            return given
        if kind is float:
            value = self._python.call(_DOUBLE, "PyFloat_AsDouble", given)
        elif kind is int:
            value = self._python.call(_WORD, "PyLong_AsLongLong", given)
        else:
            value = self._is(self._python.call(INT, "PyObject_IsTrue", given), 1)
        is_read = self._builder.not_(self._python.has_raised())
        self._require(is_read, f"{name} must be of type {kind.__name__}")
        return value

    def _array(self, layout: Layout, given: Any, name: str) -> Any:
        builder, python, dtype = self._builder, self._python, np.dtype(layout.dtype)
        kind = numba_type(layout)
        complaint = f"{name} must be an aligned {kind}"
        its_dtype = python.call(OBJECT, "PyObject_GetAttr", given, self._constant("dtype"))
        self._require(cgutils.is_not_null(builder, its_dtype), complaint)
        wanted = self._constant(layout)
        is_same = python.call(INT, "PyObject_RichCompareBool", its_dtype, wanted, INT(_EQUAL))
        python.call(None, "Py_DecRef", its_dtype)
        self._require(self._is(is_same, 1), complaint)

        flags = (_STRIDES if kind.layout == "A" else _C_CONTIGUOUS) | _WRITABLE * kind.mutable
        view = cgutils.alloca_once(builder, ir.LiteralStructType(_BUFFER.values()))
        view_bytes = builder.bitcast(view, OBJECT)
        failure = python.call(INT, "PyObject_GetBuffer", given, view_bytes, INT(flags))
        self._require(self._is(failure, 0), complaint)
        buffer = dict(zip(_BUFFER, cgutils.unpack_tuple(builder, builder.load(view)), strict=True))

        array = self._context.make_array(kind)(self._context, builder)
        has_shape = self._is(buffer["ndim"], kind.ndim)
        with builder.if_then(has_shape):
            shape, strides = (
                [builder.load(builder.gep(buffer[field], [SIZE(k)])) for k in range(kind.ndim)]
                for field in ("shape", "strides")
            )
            data = builder.bitcast(buffer["buf"], array.data.type)
            populate_array(array, data, shape, strides, dtype.itemsize, None)
        # The caller's tuple keeps the array alive, and NumPy does not move one that is held.
        python.call(None, "PyBuffer_Release", view_bytes)
        misfit = builder.and_(builder.ptrtoint(buffer["buf"], SIZE), SIZE(dtype.alignment - 1))
        is_aligned = builder.or_(self._is(misfit, 0), self._is(buffer["len"], 0))
        self._require(builder.and_(has_shape, is_aligned), complaint)
        return array._getvalue()

    def _to_python(self, kind: Any, value: Any) -> Any:
        builder, python = self._builder, self._python
        if kind == types.none:
            return python.call(OBJECT, "Py_BuildValue", self._text(""), fixed=1)
        if isinstance(kind, types.Tuple | types.UniTuple):
            items = map(self._to_python, kind.types, cgutils.unpack_tuple(builder, value))
            form = self._text(f"({'N' * len(kind)})")
            return python.call(OBJECT, "Py_BuildValue", form, *items, fixed=1)
        if isinstance(kind, types.Float):
            return python.call(OBJECT, "PyFloat_FromDouble", value)
        word = self._context.cast(builder, value, kind, types.int64)
        maker = "PyBool_FromLong" if isinstance(kind, types.Boolean) else "PyLong_FromLongLong"
        return python.call(OBJECT, maker, word)
