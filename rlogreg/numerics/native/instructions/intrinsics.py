"""Single instructions and C library calls that Numba does not offer."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from rlogreg.arrays import Floats, Input, Integers

Callback: TypeAlias = Callable[[], float]
"""A kernel that is given one keeps Python's lock while it runs."""


def c_log(x: float) -> float:
    """The C library's log, which R calls too."""


def product_plus(a: float, b: float, c: float, is_fused: bool) -> float:
    """a * b + c, rounded once if `is_fused`, and else twice.

    A processor without the instruction gets the same result from the C library's fma.
    """


def double_of(bits: int) -> float: ...


def bits_of(x: float) -> int: ...


def leading_zeros(word: Any) -> int: ...


def acquire(array: Integers, index: int) -> int:
    """Read array[index], and with it all that the writer did before its `release`."""


def release(array: Integers, index: int, value: int) -> None: ...


def exchange_if_equal(array: Integers, index: int, old: int, new: int) -> bool: ...


def call_dgemv(address: int, rows: int, matrix: Floats, vector: Input, out: Floats) -> None:
    """out = matrix vector, by the cblas_dgemv at `address`. The matrix is flat, by columns."""


def yield_processor() -> None: ...


def call_python(callback: Callback) -> float:
    """Once a callback has raised, this only gives NaN, and the kernel raises when it ends."""


def python_has_raised() -> bool: ...
