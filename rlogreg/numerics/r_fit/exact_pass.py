"""The pass that finds R's very cost: a call of the C library's log per row, and a long sum."""

from __future__ import annotations

from rlogreg.numerics.arithmetic import long_sum, products, r_arithmetic
from rlogreg.numerics.native.compiling import merged
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.r_fit.workspace import EXACT_POINT, Block, Workspace, slice_rows


@merged
def prepare(fit: Workspace, block: Block) -> None:
    theta, size = fit.points[EXACT_POINT], slice_rows(fit)
    for i in range(0, block.rows, size):
        rows, z, h = min(size, block.rows - i), block.z[i:], block.h[i:]
        products.scores(fit.products, block.tiles[i // LANES :], block.start + i, rows, theta, z)
        r_arithmetic.sigmoid(z, rows, h)
        r_arithmetic.to_losses(h, block.y[i:], rows)


@merged
def add(fit: Workspace, block: Block) -> None:
    long_sum.add_terms(block.h, block.rows, fit.state[0].losses, fit.state[0].long_bits)
