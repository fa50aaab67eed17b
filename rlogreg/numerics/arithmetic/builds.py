"""How a build of R rounds, as far as its optimisers show it."""

from __future__ import annotations

from typing import NamedTuple


class Arithmetic(NamedTuple):
    is_fused: bool
    """Whether a product and the sum that it goes into are rounded once, together."""


REFERENCE = Arithmetic(is_fused=False)
ARM64 = Arithmetic(is_fused=True)
