"""BFGS's symmetric matrix B. With many parameters, reading it takes most of a fit.

So only the squares of side LANES on and below the diagonal are kept, row of squares after row,
and an update shares its pass with the product that follows. Vectors are padded with zeros.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Tiles
from rlogreg.numerics.native.compiling import inlined, routine
from rlogreg.numerics.native.instructions.simd import (
    LANES,
    Lanes,
    if_greater,
    load,
    load_transposed,
    products_plus,
    spread,
    store,
)
from rlogreg.numerics.native.tiles import aligned

_POSITIONS = np.arange(LANES, dtype=np.float64)


class Update(NamedTuple):
    """For j <= i, B[i, j] gains (k s[i] s[j] - u[i] s[j] - s[i] u[j]) / D, if D > 0."""

    s: Floats
    u: Floats
    k: float
    D: float


def new_metric(n: int) -> Tiles:
    side = -(-n // LANES)
    return aligned(side * (side + 1) // 2, LANES, LANES)


@routine
def reset(B: Tiles, n: int) -> None:
    """To the identity."""
    for t in range(len(B)):
        for row in range(LANES):
            store(B, (t, row, 0), spread(0.0))
    for i in range(n):
        side = i // LANES + 1
        B[side * (side + 1) // 2 - 1, i % LANES, i % LANES] = 1.0


@inlined
def _change(k: float, s_i: Lanes, u_i: Lanes, s_j: Lanes, u_j: Lanes, is_fused: bool) -> Lanes:
    # A product with -1 turns the sign of a zero too, as a difference from 0 would not.
    change = products_plus(k * s_i, s_j, -1.0 * u_i * s_j, is_fused)
    return products_plus(-1.0 * s_i, u_j, change, is_fused)


@inlined
def _update_square(B: Tiles, t: int, i: int, j: int, update: Update, is_fused: bool) -> None:
    s, u, k, D = update
    s_j, u_j, size = load(s, j), load(u, j), min(LANES, len(s) - i)
    for row in range(size):
        s_i, u_i = spread(s[np.uint64(i + row)]), spread(u[np.uint64(i + row)])
        change = _change(k, s_i, u_i, s_j, u_j, is_fused)
        if i == j:  # above the diagonal, the mirror image's roundings
            mirrored, column = _change(k, s_j, u_j, s_i, u_i, is_fused), load(_POSITIONS, 0)
            change = if_greater(column, float(row), mirrored, change)
            change = if_greater(float(size), column, change, 0.0)
        store(B, (t, row, 0), load(B, (t, row, 0)) + change / D)


@routine
def multiply(B: Tiles, update: Update, v: Floats, out: Floats, is_fused: bool) -> None:
    """Update B, and then set out = B v, with each sum taken from 0 in ascending order."""
    t = 0
    for i in range(0, len(v), LANES):
        own = spread(0.0)
        for j in range(0, i + 1, LANES):
            if update.D > 0.0:
                _update_square(B, t, i, j, update, is_fused)
            # The square goes on with the sums of its rows and, mirrored, with those of its columns.
            columns, earlier = load_transposed(B, (t, 0, 0), 8 * LANES), load(out, j)
            for k in range(LANES):
                own = products_plus(columns[k], v[np.uint64(j + k)], own, is_fused)
                earlier = products_plus(load(B, (t, k, 0)), v[np.uint64(i + k)], earlier, is_fused)
            store(out, j, earlier)
            t += 1
        store(out, i, if_greater(float(len(v) - i), load(_POSITIONS, 0), own, 0.0))
