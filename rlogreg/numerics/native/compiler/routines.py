"""Let Numba see a Routine as a function of its own making, never with fastmath."""

from __future__ import annotations

import functools
from typing import Any

import numba
from numba.extending import typeof_impl

from rlogreg.numerics.native.compiling import Routine

# Without Numba's runtime there is no reference counting, which threads would contend for.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


@functools.cache
def _dispatcher(routine: Routine) -> Any:
    return numba.njit(**routine.targetoptions, **OPTIONS)(routine.py_func)


@typeof_impl.register(Routine)
def _type_of(routine: Routine, context: Any) -> Any:
    return numba.typeof(_dispatcher(routine))
