"""What one fit keeps between its passes over X, and shares with the threads that help it.

A fit stores the scores at two points: the *near* one, where a line search starts, and the
*far* one, its first trial. When a trial is accepted, the two swap their names.
"""

from __future__ import annotations

import math
from typing import Annotated, NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Integers, Layout, Matrix, Record, Tiles
from rlogreg.numerics.arithmetic import long_sum
from rlogreg.numerics.arithmetic.products import Multiplier, Products
from rlogreg.numerics.native import relay
from rlogreg.numerics.native.compiling import inlined
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.native.tiles import STRIP, ColumnSizes, aligned, block_rows, padded

SLICE = 64
"""The most rows that a pass takes at a time within a block."""
WIDE_COLUMNS = 38
"""From here it takes a single strip, so that the rows stay in the nearest cache."""

_STATE = np.dtype(
    [
        ("Lambda", "f8"),
        ("rows", "i8"),
        ("long_bits", "i8"),
        ("near", "i8"),  # the near point's row in `points` and `scores`
        ("far", "i8"),
        ("has_gradient", "i8"),  # whether `totals` belongs to the far point
        # The pass that is running:
        ("kind", "i8"),
        ("wants_bounds", "i8"),
        ("wants_gradient", "i8"),
        ("step", "f8"),
        ("largest_drift", "f8"),
        ("give_up_above", "f8"),
        ("low", "f8"),  # bounds on the sum of the losses so far
        ("high", "f8"),
        ("losses", long_sum.STATE),
        # For whoever watches the fit:
        ("rounds", "i8"),  # as maxit counts them
        ("exact_costs", "i8"),
        ("cancelled", "i8"),
    ],
    align=True,
)
EXACT_POINT = 2
"""The row of `points` that holds the theta of an exact cost."""
MEAN, LARGEST = range(2)
"""The rows of `sizes`."""


class Workspace(NamedTuple):
    tiles: Tiles
    sizes: Matrix
    y: Floats
    points: Matrix
    scores: Matrix
    totals: Floats  # X' (h - y)
    state: Annotated[Record, Layout(_STATE)]
    relay: Integers
    products: Products
    scratch: Matrix  # a Block's z, h and decay; each thread has its own


def new_workspace(
    tiles: Floats,
    sizes: ColumnSizes,
    y: Floats,
    Lambda: float,
    multiplier: Multiplier,
    blocks: int = 1,
) -> Workspace:
    """The rows are cut into at least about so many `blocks`."""
    rows, columns = len(y), tiles.shape[1]
    vectors = aligned(3, padded(rows))
    targets, scores = vectors[0], vectors[1:]
    targets[:rows], targets[rows:] = y, 0.0
    near, far = 0, 1
    points = np.full((3, columns), math.nan)
    points[near] = scores[near] = 0.0
    state = np.zeros(1, _STATE)
    state["Lambda"], state["rows"], state["step"], state["far"] = Lambda, rows, 1.0, far
    state["long_bits"] = multiplier.arithmetic.long_bits
    return Workspace(
        tiles,
        np.array(sizes),
        targets,
        points,
        scores,
        aligned(columns),
        state,
        relay.new_relay(),
        multiplier.new_products(),
        aligned(3, block_rows(-(-rows // blocks), columns)),
    )


class Block(NamedTuple):
    """Some consecutive rows, and this thread's room to work on them."""

    start: int
    rows: int
    tiles: Floats
    y: Floats
    z: Floats
    h: Floats
    decay: Floats  # exp(-|z|)


@inlined
def block_count(fit: Workspace) -> int:
    size: int = fit.scratch.shape[1]
    return (len(fit.y) + size - 1) // size


@inlined
def block_at(fit: Workspace, number: int) -> Block:
    z, h, decay = fit.scratch[0], fit.scratch[1], fit.scratch[2]
    start = number * len(z)
    rows = min(len(z), fit.state[0].rows - start)
    return Block(start, rows, fit.tiles[start // LANES :], fit.y[start:], z, h, decay)


@inlined
def slice_rows(fit: Workspace) -> int:
    return STRIP if fit.tiles.shape[1] >= WIDE_COLUMNS else SLICE


@inlined
def is_rejected(fit: Workspace) -> bool:
    """No loss is negative, so a part of the sum can reject a trial.

    A thread may ask before its turn: the sum only rises, and its turn asks again.
    """
    state = fit.state[0]
    return bool(state.low > state.give_up_above)
