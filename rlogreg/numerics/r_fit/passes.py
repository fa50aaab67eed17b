"""Run a pass of any kind over all blocks, with whichever threads come to help."""

from __future__ import annotations

from rlogreg.numerics.native import relay
from rlogreg.numerics.native.compiling import Kernel, merged, routine
from rlogreg.numerics.native.instructions.intrinsics import yield_processor
from rlogreg.numerics.r_fit import blended_pass, cost_bounds, exact_pass, fresh_pass
from rlogreg.numerics.r_fit.workspace import Workspace, block_at, block_count, is_rejected

FRESH, BLENDED, EXACT = range(3)
_Prepared = tuple[tuple[float, float], bool]


@merged
def _prepare(fit: Workspace, number: int, has_turn: bool) -> _Prepared:
    """Returns bounds on the sum of the block's losses, if they are wanted, and `has_turn`."""
    state, block = fit.state[0], block_at(fit, number)
    z = block.z
    if state.kind == FRESH:
        z = fresh_pass.prepare(fit, block, has_turn)
    elif state.kind == BLENDED:
        z = blended_pass.prepare(fit, block)
    else:
        exact_pass.prepare(fit, block)
    bounds = 0.0, 0.0
    if state.wants_bounds and not is_rejected(fit):
        bounds = cost_bounds.loss_bounds(z, block.y, block.rows, state.largest_drift, block.decay)
    return bounds, has_turn


@merged
def _add(fit: Workspace, number: int, prepared: _Prepared, gap: int) -> None:
    if not is_rejected(fit):
        state, block = fit.state[0], block_at(fit, number)
        (low, high), had_turn = prepared
        state.low += low
        state.high += high
        if state.kind == FRESH and not had_turn:
            fresh_pass.add(fit, block, gap)
        elif state.kind == EXACT:
            exact_pass.add(fit, block)


_take_blocks = relay.ordered_pass(_prepare, _add)


@routine
def _take_part(fit: Workspace) -> None:
    _take_blocks(fit, fit.relay, block_count(fit))


@merged
def run(fit: Workspace, kind: int, give_up_above: float) -> None:
    """The pass skips what it can once the sum of the losses is surely above `give_up_above`."""
    state = fit.state[0]
    state.kind, state.give_up_above, state.low, state.high = kind, give_up_above, 0.0, 0.0
    relay.offer(fit.relay, block_count(fit))
    _take_part(fit)
    relay.await_pass(fit.relay)


@Kernel
def help_while_open(fit: Workspace) -> None:
    """Take part in the passes of a fit that another thread runs."""
    while relay.is_open(fit.relay):
        _take_part(fit)
        yield_processor()
