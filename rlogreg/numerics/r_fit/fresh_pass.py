"""The pass that takes the far point's scores from X, and stores them.

While a block is in the cache it also yields, if they are wanted, bounds on the cost and R's
gradient. So a line search whose first trial is accepted reads X only once.
"""

from __future__ import annotations

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic import products, r_arithmetic, stable_loss
from rlogreg.numerics.arithmetic.exponential import exp
from rlogreg.numerics.native.compiling import inlined, merged
from rlogreg.numerics.native.instructions.simd import LANES, load, store
from rlogreg.numerics.r_fit.workspace import Block, Workspace, is_rejected, slice_rows


@inlined
def _find_residuals(z: Floats, y: Floats, rows: int, h: Floats, decay: Floats) -> None:
    """And the decay, from the same exp. In one loop, its two divisions cost little."""
    for i in range(0, rows, LANES):
        e = exp(0.0 - load(z, i))
        store(decay, i, stable_loss.decay_from_exp(e))
        store(h, i, r_arithmetic.probability(e) - load(y, i))
    r_arithmetic.clear_padding(h, rows)


@merged
def prepare(fit: Workspace, block: Block, has_turn: bool) -> Floats:
    """Returns the block's scores, and leaves its residuals in `h` and its decay in `decay`.

    If the block `has_turn`, each slice is added to the gradient while it is in the nearest cache.
    """
    state = fit.state[0]
    scores: Floats = fit.scores[state.far][block.start :]
    # Even a rejected trial needs all its scores, for the later trials to blend.
    is_open = not is_rejected(fit)
    wants_gradient = is_open & (state.wants_gradient != 0)
    wants_bounds = is_open & (state.wants_bounds != 0)
    theta, size = fit.points[state.far], slice_rows(fit)
    for i in range(0, block.rows, size):
        rows, tiles, z, h = (
            min(size, block.rows - i),
            block.tiles[i // LANES :],
            scores[i:],
            block.h[i:],
        )
        products.scores(fit.products, tiles, block.start + i, rows, theta, z)
        if wants_gradient:
            _find_residuals(z, block.y[i:], rows, h, block.decay[i:])
            if has_turn:
                start, ahead = block.start + i, size // LANES
                products.add_gradient(fit.products, tiles, start, rows, h, fit.totals, ahead)
        elif wants_bounds:
            stable_loss.decay_from_scores(z, rows, block.decay[i:])
    return scores


@merged
def add(fit: Workspace, block: Block, gap: int) -> None:
    """For a block that did not have its turn when it was prepared."""
    if fit.state[0].wants_gradient:
        ahead = gap * len(block.z) // LANES
        products.add_gradient(
            fit.products, block.tiles, block.start, block.rows, block.h, fit.totals, ahead
        )
