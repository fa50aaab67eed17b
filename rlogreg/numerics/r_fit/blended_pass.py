"""The pass for a line search's later trials, which does not read X.

Scores are linear in theta, so it blends those stored for the near and the far point. The blend
is not R's to the last bit; `cost_bounds.score_drift` says how far off it can be.
"""

from __future__ import annotations

from rlogreg.arrays import Floats
from rlogreg.numerics.arithmetic import stable_loss
from rlogreg.numerics.native.compiling import merged
from rlogreg.numerics.native.instructions.simd import LANES, load, store
from rlogreg.numerics.r_fit.workspace import Block, Workspace, is_rejected


@merged
def prepare(fit: Workspace, block: Block) -> Floats:
    """Returns the block's scores, and leaves their decay in `decay`."""
    state = fit.state[0]
    if not is_rejected(fit):
        near, far = fit.scores[state.near][block.start :], fit.scores[state.far][block.start :]
        step = state.step
        for i in range(0, block.rows, LANES):
            store(block.z, i, load(near, i) + step * (load(far, i) - load(near, i)))
        stable_loss.decay_from_scores(block.z, block.rows, block.decay)
    return block.z
