"""A signed integer of 128 bits for compiled code. It wraps around, and shifts by 0 to 127."""

from __future__ import annotations

from typing import Any, TypeAlias

Wide: TypeAlias = Any
"""It has +, -, *, &, |, <<, >>, < and ==, with a Wide or an int on the right."""


def wide(word: int) -> Wide: ...


def low_word(a: Wide) -> int:
    """The low 64 bits, as a signed integer."""


def bit_length(a: Wide) -> int:
    """Of the magnitude."""


def shifted_product(a: Wide, b: Wide, shift: int) -> Wide:
    """(a * b) >> shift, from all 256 bits of the product."""
