"""The LLVM behind instructions/intrinsics.py."""

from __future__ import annotations

import math
import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from rlogreg.numerics.native.compiler.defining import defines
from rlogreg.numerics.native.compiler.python_api import OBJECT, PythonApi
from rlogreg.numerics.native.instructions import intrinsics
from rlogreg.numerics.native.loader.linking import C_LOG
from rlogreg.numerics.native.openblas import AS_IT_IS, COLUMN_MAJOR

_WORD = ir.IntType(64)
_DOUBLE = ir.DoubleType()


@defines(intrinsics.c_log)
def _c_log(x: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_DOUBLE, [_DOUBLE])
        function = cgutils.get_or_insert_function(builder.module, kind, C_LOG)
        return builder.call(function, values)

    return types.float64(types.float64), emit


def emit_product_plus(builder: Any, a: Any, b: Any, c: Any, is_fused: Any) -> Any:
    """For doubles or vectors of them. LLVM moves the test out of the loops around it."""
    kind = a.type
    suffix = f"v{kind.count}f64" if isinstance(kind, ir.VectorType) else "f64"
    fma = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(kind, [kind] * 3), f"llvm.fma.{suffix}"
    )
    result = cgutils.alloca_once(builder, kind)
    with builder.if_else(is_fused) as (fused, plain):
        with fused:
            builder.store(builder.call(fma, [a, b, c]), result)
        with plain:
            builder.store(builder.fadd(builder.fmul(a, b), c), result)
    return builder.load(result)


@defines(intrinsics.product_plus)
def _product_plus(a: Any, b: Any, c: Any, is_fused: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_product_plus(builder, *values)

    return types.float64(types.float64, types.float64, types.float64, types.boolean), emit


@defines(intrinsics.double_of)
def _double_of(bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], _DOUBLE)

    return types.float64(types.int64), emit


@defines(intrinsics.bits_of)
def _bits_of(x: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], _WORD)

    return types.int64(types.float64), emit


@defines(intrinsics.leading_zeros)
def _leading_zeros(word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctlz(values[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


def _slot(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


@defines(intrinsics.acquire)
def _acquire(array: Any, index: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_slot(context, builder, signature, values), "acquire", 8)

    return types.int64(array, types.intp), emit


@defines(intrinsics.release)
def _release(array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store_atomic(values[2], _slot(context, builder, signature, values), "release", 8)

    return types.void(array, types.intp, types.int64), emit


@defines(intrinsics.exchange_if_equal)
def _exchange_if_equal(array: Any, index: Any, old: Any, new: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slot = _slot(context, builder, signature, values)
        return builder.extract_value(builder.cmpxchg(slot, *values[2:], "seq_cst", "seq_cst"), 1)

    return types.boolean(array, types.intp, types.int64, types.int64), emit


@defines(intrinsics.call_dgemv)
def _call_dgemv(address: Any, rows: Any, matrix: Any, vector: Any, out: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        number = ir.IntType(32)
        A, x, y = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[2:], values[2:], strict=True)
        )
        m, n = builder.trunc(values[1], number), builder.trunc(x.nitems, number)
        layout, step = [number(COLUMN_MAJOR), number(AS_IT_IS)], number(1)
        arguments = [*layout, m, n, _DOUBLE(1), A.data, m, x.data, step, _DOUBLE(0), y.data, step]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.inttoptr(values[0], kind.as_pointer()), arguments)

    return types.void(types.int64, types.int64, matrix, vector, out), emit


@defines(intrinsics.yield_processor)
def _yield_processor() -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])

    return types.void(), emit


@defines(intrinsics.call_python)
def _call_python(callback: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python, value = PythonApi(builder), cgutils.alloca_once_value(builder, _DOUBLE(math.nan))
        with builder.if_then(builder.not_(python.has_raised())):
            result = python.call(OBJECT, "PyObject_CallNoArgs", values[0])
            with builder.if_then(cgutils.is_not_null(builder, result)):
                builder.store(python.call(_DOUBLE, "PyFloat_AsDouble", result), value)
                python.call(None, "Py_DecRef", result)
        return builder.load(value)

    return types.float64(callback), emit


@defines(intrinsics.python_has_raised)
def _python_has_raised() -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return PythonApi(builder).has_raised()

    return types.boolean(), emit
