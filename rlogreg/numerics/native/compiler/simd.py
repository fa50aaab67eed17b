"""The LLVM behind instructions/simd.py."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from rlogreg.numerics.native.compiler.defining import defines
from rlogreg.numerics.native.compiler.intrinsics import emit_product_plus
from rlogreg.numerics.native.instructions import simd
from rlogreg.numerics.native.instructions.simd import FUSES, LANES

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_WORDS = ir.VectorType(ir.IntType(64), LANES)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def _shuffle(builder: Any, left: Any, right: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INDEX, LANES), order))


def _widen(builder: Any, value: Any) -> Any:
    if value.type == _DOUBLES:
        return value
    first = builder.insert_element(ir.Constant(_DOUBLES, None), value, _INDEX(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _words(value: int) -> Any:
    return ir.Constant(_WORDS, [value] * LANES)


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(_DOUBLES, [_DOUBLES] * len(values))
    callee = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(callee, values)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Apply `emit` to the arguments, with each scalar repeated in every lane."""
    return lambda context, builder, signature, values: emit(
        builder, *(_widen(builder, value) for value in values)
    )


def _define_binary(function: Any, emit: Callable[..., Any]) -> None:
    pairs = [(_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)]
    type_callable(function)(lambda context: lambda a, b: _lanes if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(function, *pair)(_lowering(emit))


for _function, _emit in [
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
]:
    _define_binary(_function, _emit)


@defines(simd.spread)
def _spread(value: Any) -> Any:
    return _lanes(value if value == _lanes else types.float64), _lowering(
        lambda builder, wide: wide
    )


@defines(simd.magnitude)
def _magnitude(a: Any) -> Any:
    return _lanes(a), _lowering(lambda builder, a: _call(builder, "fabs", a))


@defines(simd.square_root)
def _square_root(a: Any) -> Any:
    return _lanes(a), _lowering(lambda builder, a: _call(builder, "sqrt", a))


@defines(simd.multiply_add)
def _multiply_add(a: Any, b: Any, c: Any) -> Any:

    def emit(builder: Any, a: Any, b: Any, c: Any) -> Any:
        return _call(builder, "fma", a, b, c) if FUSES else builder.fadd(builder.fmul(a, b), c)

    return _lanes(a, b, c), _lowering(emit)


@defines(simd.products_plus)
def _products_plus(a: Any, b: Any, c: Any, is_fused: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, c = (_widen(builder, each) for each in values[:3])
        return emit_product_plus(builder, a, b, c, values[3])

    return _lanes(a, b, c, types.boolean), emit


@defines(simd.if_greater)
def _if_greater(a: Any, b: Any, then: Any, otherwise: Any) -> Any:

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return _lanes(a, b, then, otherwise), _lowering(emit)


@defines(simd.lanes_not_below)
def _lanes_not_below(a: Any, b: Any) -> Any:

    def emit(builder: Any, a: Any, b: Any) -> Any:
        flags = builder.bitcast(builder.fcmp_unordered(">=", a, b), ir.IntType(LANES))
        return builder.zext(flags, ir.IntType(64))

    return types.uint64(a, b), _lowering(emit)


@defines(simd.add_to_exponent)
def _add_to_exponent(a: Any, holder: Any) -> Any:

    def emit(builder: Any, a: Any, holder: Any) -> Any:
        power = builder.shl(builder.bitcast(holder, _WORDS), _words(52))
        return builder.bitcast(builder.add(builder.bitcast(a, _WORDS), power), _DOUBLES)

    return _lanes(a, holder), _lowering(emit)


@defines(simd.shifted_right)
def _shifted_right(holder: Any, places: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(_WORDS, None), values[1], _INDEX(0))
        each = _shuffle(builder, first, first, [0] * LANES)
        return builder.bitcast(builder.lshr(builder.bitcast(values[0], _WORDS), each), _DOUBLES)

    return _lanes(holder, types.int64), emit


@defines(simd.look_up)
def _look_up(table: Any, holder: Any) -> Any:
    both = types.UniTuple(_lanes, 2)
    pair = ir.VectorType(ir.DoubleType(), 2)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(table)(context, builder, values[0])
        last = builder.sub(builder.extract_value(array.shape, 0), ir.IntType(64)(1))
        rows, words = (
            builder.bitcast(array.data, pair.as_pointer()),
            builder.bitcast(values[1], _WORDS),
        )
        pieces = []
        for k in (*range(0, LANES, 2), *range(1, LANES, 2)):
            row = builder.and_(builder.extract_element(words, _INDEX(k)), last)
            pieces.append(builder.load(builder.gep(rows, [row]), align=8))
        while len(pieces) > 2:
            size = 2 * pieces[0].type.count
            order = ir.Constant(ir.VectorType(_INDEX, size), list(range(size)))
            pieces = [
                builder.shuffle_vector(*two, order)
                for two in zip(pieces[::2], pieces[1::2], strict=True)
            ]
        even, odd = pieces
        columns = [
            _shuffle(builder, even, odd, [k - k % 2 + k % 2 * LANES + column for k in range(LANES)])
            for column in range(2)
        ]
        return context.make_tuple(builder, both, columns)

    return both(table, holder), emit


@defines(simd.rounded_to_odd)
def _rounded_to_odd(a: Any, error: Any) -> Any:

    def emit(builder: Any, a: Any, error: Any) -> Any:
        word, other = builder.bitcast(a, _WORDS), builder.bitcast(error, _WORDS)
        is_above = builder.lshr(builder.xor(word, other), _words(63))  # in magnitude
        odd = builder.bitcast(builder.or_(builder.sub(word, is_above), _words(1)), _DOUBLES)
        return builder.select(
            builder.fcmp_ordered("!=", error, ir.Constant(_DOUBLES, None)), odd, a
        )

    return _lanes(a, error), _lowering(emit)


@defines(simd.binade)
def _binade(a: Any) -> Any:

    def emit(builder: Any, a: Any) -> Any:
        exponent_bits = _words(0x7FF << 52)
        return builder.bitcast(builder.and_(builder.bitcast(a, _WORDS), exponent_bits), _DOUBLES)

    return _lanes(a), _lowering(emit)


@defines(simd.exponent_of)
def _exponent_of(a: Any) -> Any:

    def emit(builder: Any, a: Any) -> Any:
        biased = builder.lshr(builder.bitcast(a, _WORDS), _words(52))
        held = builder.or_(biased, _words(0x433 << 52))  # in 2**52
        offset = ir.Constant(_DOUBLES, [2.0**52 + 1023] * LANES)
        return builder.fsub(builder.bitcast(held, _DOUBLES), offset)

    return _lanes(a), _lowering(emit)


@defines(simd.rough_reciprocal)
def _rough_reciprocal(a: Any) -> Any:

    def emit(builder: Any, a: Any) -> Any:
        twice_one = _words(2 * 0x3FF << 52)
        return builder.bitcast(builder.sub(twice_one, builder.bitcast(a, _WORDS)), _DOUBLES)

    return _lanes(a), _lowering(emit)


@defines(simd.lane)
def _lane(a: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.float64(a, types.intp), emit


@defines(simd.lane_sum)
def _lane_sum(a: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, gap = values[0], LANES
        while gap := gap // 2:
            partner = _shuffle(builder, total, total, [i ^ gap for i in range(LANES)])
            total = builder.fadd(total, partner)
        return builder.extract_element(total, _INDEX(0))

    return types.float64(a), emit


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The address of array[index], from a call's first two arguments."""
    kind, index_kind = signature.args[:2]
    is_tuple = isinstance(index_kind, types.BaseTuple)
    index = cgutils.unpack_tuple(builder, values[1]) if is_tuple else [values[1]]
    array = context.make_array(kind)(context, builder, values[0])
    element = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(element, _DOUBLES.as_pointer())


@defines(simd.load)
def _load(array: Any, index: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, index), emit


@defines(simd.store)
def _store(array: Any, index: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, index, a), emit


@defines(simd.prefetch)
def _prefetch(array: Any, index: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        callee = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(callee, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # read, nearest, data

    return types.void(array, index), emit


@defines(simd.load_transposed)
def _load_transposed(array: Any, index: Any, stride: Any) -> Any:
    square = types.UniTuple(_lanes, LANES)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        corner = _address(context, builder, signature, values)
        offsets = [builder.mul(values[2], values[2].type(i)) for i in range(LANES)]
        rows = [builder.load(cgutils.pointer_add(builder, corner, at), align=8) for at in offsets]
        gap = LANES
        while gap := gap // 2:  # swap the off-diagonal blocks of side `gap`
            upper = [LANES + i - gap if i & gap else i for i in range(LANES)]
            lower = [LANES + i if i & gap else i + gap for i in range(LANES)]
            rows = [
                _shuffle(builder, rows[i & ~gap], rows[i | gap], lower if i & gap else upper)
                for i in range(LANES)
            ]
        return context.make_tuple(builder, square, rows)

    return square(array, index, types.intp), emit
