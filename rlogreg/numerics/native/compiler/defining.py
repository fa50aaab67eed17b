"""Give an instruction its meaning."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

Definition = Callable[..., tuple[Any, Callable[..., Any]]]
"""From the types of the arguments, a signature and the function that emits its LLVM."""


def defines(instruction: Callable[..., Any]) -> Callable[[Definition], None]:
    def register(definition: Definition) -> None:
        # Numba binds a call to the parameters of the function that types it.
        @functools.wraps(definition)
        def typer(*kinds: Any) -> Any:
            return definition(*map(types.unliteral, kinds))[0]

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = definition(*signature.args)[1](context, builder, signature, values)
            return context.get_dummy_value() if result is None else result

        type_callable(instruction)(lambda context: typer)
        lower_builtin(instruction, types.VarArg(types.Any))(emit)

    return register
