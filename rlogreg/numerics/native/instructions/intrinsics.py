"""Single instructions and C library calls that Numba does not offer."""

from __future__ import annotations

import ctypes
import sys
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from rlogreg.numerics.native.compiling import intrinsic
from rlogreg.numerics.native.openblas import AS_IT_IS, COLUMN_MAJOR

_WORD = ir.IntType(64)
_DOUBLE = ir.DoubleType()

# Under its own name, LLVM could swap it for a vector library's, whose last bit differs.
_C_LIBRARY = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
binding.add_symbol("rlogreg_log", ctypes.cast(_C_LIBRARY.log, ctypes.c_void_p).value)


@intrinsic
def c_log(typing: Any, x: Any) -> Any:
    """The C library's log, which R calls too."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_DOUBLE, [_DOUBLE])
        function = cgutils.get_or_insert_function(builder.module, kind, "rlogreg_log")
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


@intrinsic
def product_plus(typing: Any, a: Any, b: Any, c: Any, is_fused: Any) -> Any:
    """a * b + c, rounded once if `is_fused`, and else twice.

    A processor without the instruction gets the same result from the C library's fma.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_product_plus(builder, *values)

    return types.float64(types.float64, types.float64, types.float64, types.boolean), emit


@intrinsic
def double_of(typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], _DOUBLE)

    return types.float64(types.int64), emit


@intrinsic
def bits_of(typing: Any, x: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], _WORD)

    return types.int64(types.float64), emit


@intrinsic
def leading_zeros(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctlz(values[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


def _slot(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


@intrinsic
def acquire(typing: Any, array: Any, index: Any) -> Any:
    """Read array[index], and with it all that the writer did before its `release`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_slot(context, builder, signature, values), "acquire", 8)

    return types.int64(array, types.intp), emit


@intrinsic
def release(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store_atomic(values[2], _slot(context, builder, signature, values), "release", 8)

    return types.void(array, types.intp, types.int64), emit


@intrinsic
def exchange_if_equal(typing: Any, array: Any, index: Any, old: Any, new: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slot = _slot(context, builder, signature, values)
        return builder.extract_value(builder.cmpxchg(slot, *values[2:], "seq_cst", "seq_cst"), 1)

    return types.boolean(array, types.intp, types.int64, types.int64), emit


@intrinsic
def call_dgemv(typing: Any, address: Any, rows: Any, matrix: Any, vector: Any, out: Any) -> Any:
    """out = matrix vector, by the cblas_dgemv at `address`. The matrix is flat, by columns."""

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


@intrinsic
def yield_processor(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])

    return types.void(), emit
