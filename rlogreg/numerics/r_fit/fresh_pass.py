"""The pass that takes the far point's scores from X, and stores them.

While a block is in the cache it also yields, if they are wanted, bounds on the cost and R's
gradient. So a line search whose first trial is accepted reads X only once.
"""

from __future__ import annotations

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic import products, r_arithmetic, stable_loss
from rlogreg.numerics.arithmetic.exponential import exp_of_negated
from rlogreg.numerics.native.compiling import merged
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.r_fit.workspace import SLICE, Block, Workspace, is_rejected


@merged
def prepare(fit: Workspace, block: Block) -> Floats:
    """Returns the block's scores, and leaves its residuals in `h` and its decay in `decay`."""
    state = fit.state[0]
    scores: Floats = fit.scores[state.far][block.start :]
    # Even a rejected trial needs all its scores, for the later trials to blend.
    is_open = not is_rejected(fit)
    wants_gradient = is_open & (state.wants_gradient != 0)
    wants_bounds = is_open & (state.wants_bounds != 0)
    theta = fit.points[state.far]
    for i in range(0, block.rows, SLICE):
        rows, z, h = min(SLICE, block.rows - i), scores[i:], block.h[i:]
        products.scores(fit.products, block.tiles[i // LANES :], block.start + i, rows, theta, z)
        if wants_gradient:
            exp_of_negated(z, rows, h)
            if wants_bounds:
                stable_loss.decay_from_exp(h, rows, block.decay[i:])
            r_arithmetic.to_probabilities(h, rows)
            r_arithmetic.to_residuals(h, block.y[i:], rows)
        elif wants_bounds:
            stable_loss.decay_from_scores(z, rows, block.decay[i:])
    return scores


@merged
def add(fit: Workspace, block: Block, gap: int) -> None:
    if fit.state[0].wants_gradient:
        next_tile = gap * len(block.z) // LANES
        products.add_gradient(
            fit.products, block.tiles, block.start, block.rows, block.h, fit.totals, next_tile
        )
