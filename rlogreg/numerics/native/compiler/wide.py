"""The LLVM behind instructions/wide.py."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from rlogreg.numerics.native.compiler.defining import defines
from rlogreg.numerics.native.instructions import wide

_WORD, _WIDE, _PRODUCT = ir.IntType(64), ir.IntType(128), ir.IntType(256)


class _WideType(types.Type):
    def __init__(self) -> None:
        super().__init__("Wide")


_wide = _WideType()


@register_model(_WideType)
class _WideModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _WIDE)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Apply `emit` to the arguments, with each plain integer widened."""
    return lambda context, builder, signature, values: emit(
        builder, *(builder.sext(value, _WIDE) for value in values)
    )


def _define_binary(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    others = (_wide, types.int64)
    type_callable(function)(
        lambda context: lambda a, b: result if a == _wide and b in others else None
    )
    for other in others:
        lower_builtin(function, _wide, other)(_lowering(emit))


def _compare(symbol: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.icmp_signed(symbol, a, b)


for _function, _emit in [
    (operator.add, ir.IRBuilder.add),
    (operator.sub, ir.IRBuilder.sub),
    (operator.mul, ir.IRBuilder.mul),
    (operator.and_, ir.IRBuilder.and_),
    (operator.or_, ir.IRBuilder.or_),
    (operator.lshift, ir.IRBuilder.shl),
    (operator.rshift, ir.IRBuilder.ashr),
]:
    _define_binary(_function, _wide, _emit)
for _function, _symbol in [(operator.lt, "<"), (operator.eq, "==")]:
    _define_binary(_function, types.boolean, functools.partial(_compare, _symbol))


@defines(wide.wide)
def _widened(word: Any) -> Any:
    return _wide(types.int64), _lowering(lambda builder, widened: widened)


@defines(wide.low_word)
def _low_word(a: Any) -> Any:
    return types.int64(_wide), _lowering(lambda builder, a: builder.trunc(a, _WORD))


@defines(wide.bit_length)
def _bit_length(a: Any) -> Any:

    def emit(builder: Any, a: Any) -> Any:
        size = builder.select(builder.icmp_signed("<", a, _WIDE(0)), builder.neg(a), a)
        return builder.sub(_WORD(128), builder.trunc(builder.ctlz(size, ir.IntType(1)(0)), _WORD))

    return types.int64(_wide), _lowering(emit)


@defines(wide.shifted_product)
def _shifted_product(a: Any, b: Any, shift: Any) -> Any:

    def emit(builder: Any, *values: Any) -> Any:
        a, b, shift = (builder.sext(value, _PRODUCT) for value in values)
        return builder.trunc(builder.ashr(builder.mul(a, b), shift), _WIDE)

    return _wide(_wide, _wide, types.int64), _lowering(emit)
