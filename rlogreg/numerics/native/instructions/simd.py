"""A SIMD vector of doubles for compiled code.

Each lane is rounded exactly as the scalar operation would be, so lanes change the speed and
never the bits. The exceptions, `multiply_add` and `lane_sum`, stay out of R's arithmetic.
"""

from __future__ import annotations

from typing import Any, TypeAlias

from rlogreg.arrays import Floats, Matrix
from rlogreg.numerics.native.loader.target import TARGET

LANES = TARGET.lanes
FUSES = TARGET.fuses
"""Whether `multiply_add` rounds only once."""

Lanes: TypeAlias = Any
"""It has +, -, * and /. Wherever lanes are taken, a float stands for itself in each."""
Index: TypeAlias = int | tuple[int, ...]


def spread(value: Lanes) -> Lanes:
    """One double in every lane. Lanes stay as they are."""


def magnitude(a: Lanes) -> Lanes: ...


def square_root(a: Lanes) -> Lanes: ...


def multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """a * b + c, fused where the processor can."""


def products_plus(a: Lanes, b: Lanes, c: Lanes, is_fused: bool) -> Lanes:
    """intrinsics.product_plus in each lane."""


def if_greater(a: Lanes, b: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    """`then` in the lanes where a > b, and `otherwise` in the rest."""


def lanes_not_below(a: Lanes, b: Lanes) -> Any:
    """A word whose bit k is set unless a < b in lane k."""


def add_to_exponent(a: Lanes, holder: Lanes) -> Lanes:
    """a * 2**k, where the integer k stands in the low bits of `holder`."""


def shifted_right(holder: Lanes, places: int) -> Lanes:
    """The lanes' bits, as if they were integers."""


def look_up(table: Matrix, holder: Lanes) -> tuple[Lanes, Lanes]:
    """Both columns of the rows of `table` that the low bits of `holder` name.

    The number of rows is a power of two. Pairs of doubles load faster than a gather would.
    """


def rounded_to_odd(a: Lanes, error: Lanes) -> Lanes:
    """Of the two doubles around a + error, the one whose last bit is 1; a if the error is 0."""


def binade(a: Lanes) -> Lanes:
    """The largest power of two that is not above |a|, or 0 if a is not normal."""


def exponent_of(a: Lanes) -> Lanes:
    """k, for a positive a from 2**k up to 2**(k + 1)."""


def rough_reciprocal(a: Lanes) -> Lanes:
    """From 1 / a up to 1.125 / a, for a positive normal a, by negating its bits.

    It is exact for a power of two.
    """


def lane(a: Lanes, position: int) -> float: ...


def lane_sum(a: Lanes) -> float:
    """The lanes added pairwise."""


def load(array: Floats, index: Index) -> Lanes:
    """The doubles that follow one another in memory from array[index] on."""


def store(array: Floats, index: Index, a: Lanes) -> None: ...


def prefetch(array: Floats, index: Index) -> None:
    """Start to bring array[index] into the cache. The index may lie past the end."""


def load_transposed(array: Floats, index: Index, stride: int) -> tuple[Lanes, ...]:
    """The columns of the square at array[index] whose rows lie `stride` bytes apart."""
