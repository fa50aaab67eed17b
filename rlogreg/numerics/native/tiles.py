"""The layout that the kernels read X in.

tiles[t, j] holds column j of LANES consecutive rows, so one vector load serves that many
rows and a block of rows is one stretch of memory. Rows past the last are zero.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats, InputMatrix, Tiles
from rlogreg.numerics.native.compiling import Kernel, routine
from rlogreg.numerics.native.instructions.simd import (
    LANES,
    if_greater,
    lane,
    lane_sum,
    load,
    load_transposed,
    magnitude,
    prefetch,
    spread,
    store,
)
from rlogreg.numerics.native.threads import Workers

STRIP = 4 * LANES
"""Rows are padded to a multiple of this, so that four tiles can be in flight at once."""
MAX_ROWS = 2048
"""In a block. The stable loss and the proof of the cost's bounds both rely on it."""
_BLOCK_CELLS = 32768  # a block stays in the second-level cache between its uses


def padded(rows: int) -> int:
    return -(-rows // STRIP) * STRIP


def block_rows(rows: int, columns: int, cells: int = _BLOCK_CELLS) -> int:
    """How many rows to work on at a time."""
    return padded(min(rows, MAX_ROWS, cells // columns) or 1)


def aligned(*shape: int) -> Floats:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    size = 1
    for extent in shape:
        size *= extent
    space = np.empty(size + 8)
    skip = -space.ctypes.data % 64 // 8
    return space[skip : skip + size].reshape(shape)


@routine
def pack(X: InputMatrix, start: int, rows: int, tiles: Tiles) -> None:
    """Copy rows of X to the front of `tiles`, behind a column of ones if there is room."""
    columns = X.shape[1]
    ones = tiles.shape[1] - columns
    whole = rows // LANES
    if X.strides[1] == 8 and columns >= LANES:
        for t in range(whole):
            for corner in range(0, columns, LANES):
                j = min(corner, columns - LANES)
                square = load_transposed(X, (start + t * LANES, j), X.strides[0])
                for k in range(LANES):
                    store(tiles, (t, ones + j + k, 0), square[k])
                    prefetch(X, (start + (t + 2) * LANES + k, j))
    elif X.strides[0] == 8:
        for j in range(columns):
            for t in range(whole):
                store(tiles, (t, ones + j, 0), load(X, (start + t * LANES, j)))
    else:
        whole = 0
    if ones:
        for t in range(whole):
            store(tiles, (t, 0, 0), spread(1.0))
    for i in range(whole * LANES, (rows + STRIP - 1) // STRIP * STRIP):
        t, k = i // LANES, i % LANES
        if ones:
            tiles[t, 0, k] = 1.0 if i < rows else 0.0
        for j in range(columns):
            tiles[t, ones + j, k] = X[start + i, j] if i < rows else 0.0


class ColumnSizes(NamedTuple):
    """The magnitudes in each column of [1 X]."""

    mean: Floats  # not finite if any value in the column is not
    largest: Floats


@Kernel
def _survey(
    X: InputMatrix,
    start: int,
    stop: int,
    block: int,
    tiles: Tiles,
    keep: bool,
    sums: Floats,
    peaks: Floats,
) -> None:
    for first in range(start, stop, block):
        rows = min(block, stop - first)
        part = tiles[first // LANES if keep else 0 :]
        pack(X, first, rows, part)
        for j in range(tiles.shape[1]):
            total = largest = spread(0.0)
            for t in range((rows + LANES - 1) // LANES):
                size = magnitude(load(part, (t, j, 0)))
                total = total + size
                largest = if_greater(size, largest, size, largest)
            sums[j] += lane_sum(total)
            for k in range(LANES):
                peaks[j] = max(peaks[j], lane(largest, k))


def survey(X: InputMatrix, workers: Workers, tiles: Floats | None = None) -> ColumnSizes:
    """If `tiles` is given, [1 X] is left packed in it."""
    rows, columns = X.shape[0], X.shape[1] + 1
    block = block_rows(rows, columns)

    def part(start: int, stop: int) -> ColumnSizes:
        sums, peaks = np.zeros(columns), np.zeros(columns)
        space = aligned(block // LANES, columns, LANES) if tiles is None else tiles
        _survey(X, start, stop, block, space, tiles is not None, sums, peaks)
        return ColumnSizes(sums / rows, peaks)

    def combine(a: ColumnSizes, b: ColumnSizes) -> ColumnSizes:
        return ColumnSizes(a.mean + b.mean, np.maximum(a.largest, b.largest))

    return workers.over_rows(part, combine, rows, columns, block)


def unpack(tiles: Floats, rows: int) -> Floats:
    """X again, from the tiles of [1 X]. Those in a pickle may have another processor's lanes."""
    count, columns, lanes = tiles.shape
    flat = tiles[:, 1:].transpose(0, 2, 1).reshape(count * lanes, columns - 1)
    return flat[:rows]
