"""The sizes at which rlogreg's fast path changes its way of working."""

from __future__ import annotations

import bisect
from collections.abc import Callable
from typing import NamedTuple

from rlogreg.numerics import cost_and_gradient, prediction
from rlogreg.numerics.arithmetic import products
from rlogreg.numerics.native import threads, tiles
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.r_fit import r_fits, workspace

LANE_COUNTS = (4, 8)
"""Those of every processor, because a seed must give the same cases on each."""
STRIPS = tuple(tiles.STRIP // LANES * lanes for lanes in LANE_COUNTS)
_USUAL_ITERATIONS = 100
_MOST_ROWS = 2**20


class Size(NamedTuple):
    rows: int
    features: int
    fits: int

    @property
    def columns(self) -> int:
        return self.features + 1


class Threshold(NamedTuple):
    name: str
    """What happens past it."""
    is_passed: Callable[[Size], bool]
    step: int = 1
    """In rows. A whole number of strips is padded alike on every processor."""

    def neighbours(self, features: int, fits: int) -> tuple[Size, Size]:
        """The last size before it, and the first one past it."""
        counts = range(self.step, _MOST_ROWS, self.step)
        at = bisect.bisect(counts, False, key=lambda n: self.is_passed(Size(n, features, fits)))
        return Size(counts[at - 1], features, fits), Size(counts[at], features, fits)


def _work(size: Size) -> int:
    return r_fits.iteration_work(tiles.padded(size.rows), size.columns, size.fits)


def _has_short_blocks(size: Size) -> bool:
    return tiles.block_rows(size.rows, size.columns) < min(size.rows, tiles.MAX_ROWS)


def _prediction_work(size: Size) -> float:
    return size.rows * prediction.row_work(size.columns, size.fits)


_STRIP = max(STRIPS)
SLICES = Threshold("several slices of rows", lambda size: size.rows > workspace.SLICE)
BLOCKS = Threshold("several blocks of rows", lambda size: size.rows > tiles.MAX_ROWS)
SHORT_BLOCKS = Threshold("shorter blocks for many columns", _has_short_blocks)
THREADED_FITS = Threshold(
    "classes fitted side by side",
    lambda size: size.fits > 1 and _work(size) >= r_fits.THREADED_WORK,
    _STRIP,
)
SHARED_PASS = Threshold(
    "a pass that threads share",
    lambda size: tiles.padded(size.rows) * size.columns >= r_fits.HELPED_CELLS,
    _STRIP,
)
SHARED_EXACT_PASS = Threshold(
    "a pass that threads share under other settings of optim",
    lambda size: tiles.padded(size.rows) >= r_fits.HELPED_ROWS,
    _STRIP,
)
THREADED_COST = Threshold(
    "cost and gradient on threads", lambda size: size.rows >= cost_and_gradient.THREADED_ROWS
)
THREADED_PACKING = Threshold(
    "X packed on threads", lambda size: size.rows * size.columns >= threads.SHARED_WORK
)
THREADED_PREDICTION = Threshold(
    "probabilities on threads", lambda size: _prediction_work(size) >= threads.SHARED_WORK
)
WATCHED_FIT = Threshold(
    "a long fit that another thread watches",
    lambda size: _work(size) * _USUAL_ITERATIONS > r_fits.LONG_WORK,
    _STRIP,
)
THRESHOLDS = (
    Threshold("a whole tile of rows", lambda size: size.rows >= LANES),
    Threshold("a last tile that is not full", lambda size: size.rows % LANES > 0),
    Threshold("a whole tile of features", lambda size: size.features >= LANES),
    Threshold("columns beyond whole tiles", lambda size: size.columns % LANES > 0),
    Threshold(
        "left-over columns taken as a tile",
        lambda size: size.columns > LANES and size.columns % LANES > products.FEW_COLUMNS,
    ),
    Threshold("several strips of rows", lambda size: size.rows > tiles.STRIP),
    SLICES,
    BLOCKS,
    SHORT_BLOCKS,
    THREADED_FITS,
    SHARED_PASS,
    SHARED_EXACT_PASS,
    THREADED_COST,
    THREADED_PACKING,
    THREADED_PREDICTION,
    WATCHED_FIT,
)
