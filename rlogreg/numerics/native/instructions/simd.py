"""A SIMD vector of doubles for compiled code.

Each lane is rounded exactly as the scalar operation would be, so lanes change the speed and
never the bits. The exceptions, `multiply_add` and `lane_sum`, stay out of R's arithmetic.
"""

from __future__ import annotations

import operator
import platform
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from rlogreg.numerics.native.compiling import intrinsic
from rlogreg.numerics.native.instructions.intrinsics import emit_product_plus
from rlogreg.numerics.native.processor import FEATURES

LANES = 8 if "+avx512f" in FEATURES else 4
FUSES = "+fma" in FEATURES or platform.machine() in ("aarch64", "arm64")
"""Whether `multiply_add` rounds only once."""

Lanes: TypeAlias = Any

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


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One double in every lane. Lanes stay as they are."""
    return _lanes(value if value == _lanes else types.float64), _lowering(
        lambda builder, wide: wide
    )


@intrinsic
def magnitude(typing: Any, a: Any) -> Any:
    return _lanes(a), _lowering(lambda builder, a: _call(builder, "fabs", a))


@intrinsic
def square_root(typing: Any, a: Any) -> Any:
    return _lanes(a), _lowering(lambda builder, a: _call(builder, "sqrt", a))


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, fused where the processor can."""

    def emit(builder: Any, a: Any, b: Any, c: Any) -> Any:
        return _call(builder, "fma", a, b, c) if FUSES else builder.fadd(builder.fmul(a, b), c)

    return _lanes(a, b, c), _lowering(emit)


@intrinsic
def products_plus(typing: Any, a: Any, b: Any, c: Any, is_fused: Any) -> Any:
    """intrinsics.product_plus in each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, c = (_widen(builder, each) for each in values[:3])
        return emit_product_plus(builder, a, b, c, values[3])

    return _lanes(a, b, c, types.boolean), emit


@intrinsic
def if_greater(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, and `otherwise` in the rest."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return _lanes(a, b, then, otherwise), _lowering(emit)


@intrinsic
def lanes_not_below(typing: Any, a: Any, b: Any) -> Any:
    """A word whose bit k is set unless a < b in lane k."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        flags = builder.bitcast(builder.fcmp_unordered(">=", a, b), ir.IntType(LANES))
        return builder.zext(flags, ir.IntType(64))

    return types.uint64(a, b), _lowering(emit)


@intrinsic
def add_to_exponent(typing: Any, a: Any, holder: Any) -> Any:
    """a * 2**k, where the integer k stands in the low bits of `holder`."""

    def emit(builder: Any, a: Any, holder: Any) -> Any:
        power = builder.shl(builder.bitcast(holder, _WORDS), _words(52))
        return builder.bitcast(builder.add(builder.bitcast(a, _WORDS), power), _DOUBLES)

    return _lanes(a, holder), _lowering(emit)


@intrinsic
def shifted_right(typing: Any, holder: Any, places: Any) -> Any:
    """The lanes' bits, as if they were integers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(_WORDS, None), values[1], _INDEX(0))
        each = _shuffle(builder, first, first, [0] * LANES)
        return builder.bitcast(builder.lshr(builder.bitcast(values[0], _WORDS), each), _DOUBLES)

    return _lanes(holder, types.int64), emit


@intrinsic
def look_up(typing: Any, table: Any, holder: Any) -> Any:
    """Both columns of the rows of `table` that the low bits of `holder` name.

    The number of rows is a power of two. Pairs of doubles load faster than a gather would.
    """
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


@intrinsic
def rounded_to_odd(typing: Any, a: Any, error: Any) -> Any:
    """Of the two doubles around a + error, the one whose last bit is 1; a if the error is 0."""

    def emit(builder: Any, a: Any, error: Any) -> Any:
        word, other = builder.bitcast(a, _WORDS), builder.bitcast(error, _WORDS)
        is_above = builder.lshr(builder.xor(word, other), _words(63))  # in magnitude
        odd = builder.bitcast(builder.or_(builder.sub(word, is_above), _words(1)), _DOUBLES)
        return builder.select(
            builder.fcmp_ordered("!=", error, ir.Constant(_DOUBLES, None)), odd, a
        )

    return _lanes(a, error), _lowering(emit)


@intrinsic
def binade(typing: Any, a: Any) -> Any:
    """The largest power of two that is not above |a|, or 0 if a is not normal."""

    def emit(builder: Any, a: Any) -> Any:
        exponent_bits = _words(0x7FF << 52)
        return builder.bitcast(builder.and_(builder.bitcast(a, _WORDS), exponent_bits), _DOUBLES)

    return _lanes(a), _lowering(emit)


@intrinsic
def exponent_of(typing: Any, a: Any) -> Any:
    """k, for a positive a from 2**k up to 2**(k + 1)."""

    def emit(builder: Any, a: Any) -> Any:
        biased = builder.lshr(builder.bitcast(a, _WORDS), _words(52))
        held = builder.or_(biased, _words(0x433 << 52))  # in 2**52
        offset = ir.Constant(_DOUBLES, [2.0**52 + 1023] * LANES)
        return builder.fsub(builder.bitcast(held, _DOUBLES), offset)

    return _lanes(a), _lowering(emit)


@intrinsic
def rough_reciprocal(typing: Any, a: Any) -> Any:
    """From 1 / a up to 1.125 / a, for a positive normal a, by negating its bits.

    It is exact for a power of two.
    """

    def emit(builder: Any, a: Any) -> Any:
        twice_one = _words(2 * 0x3FF << 52)
        return builder.bitcast(builder.sub(twice_one, builder.bitcast(a, _WORDS)), _DOUBLES)

    return _lanes(a), _lowering(emit)


@intrinsic
def lane(typing: Any, a: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.float64(a, types.intp), emit


@intrinsic
def lane_sum(typing: Any, a: Any) -> Any:
    """The lanes added pairwise."""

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


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The doubles that follow one another in memory from array[index] on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, index), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, index, a), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring array[index] into the cache. The index may lie past the end."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        callee = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(callee, [address, _INDEX(0), _INDEX(2), _INDEX(1)])  # read, keep, data

    return types.void(array, index), emit


@intrinsic
def load_transposed(typing: Any, array: Any, index: Any, stride: Any) -> Any:
    """The columns of the square at array[index] whose rows lie `stride` bytes apart."""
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
