"""Scores, probabilities and the winning class for every row, with R's roundings."""

from __future__ import annotations

import math
import operator
from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats, InputMatrix, Integers, Matrix, Tiles
from rlogreg.numerics.arithmetic import products, r_arithmetic
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native import openblas
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import aligned, block_rows, pack


class Prediction(NamedTuple):
    values: Floats  # classes by rows
    winners: Integers  # from 0; a tie goes to the first
    is_finite: bool  # whether every score was


@Kernel
def _predict(
    X: InputMatrix,
    start: int,
    stop: int,
    theta: Matrix,
    is_fused: bool,
    has_scores: bool,
    want_scores: bool,
    rank_by_score: bool,
    tiles: Tiles,
    scratch: Matrix,
    values: Matrix,
    winners: Integers,
) -> bool:
    """If it `has_scores`, a BLAS has left them in `values`."""
    z, h, best = scratch[0], scratch[1], scratch[2]
    kept = z if want_scores else h
    ranked = z if rank_by_score or want_scores else h
    is_finite = True
    for first in range(start, stop, len(z)):
        rows, winner = min(len(z), stop - first), winners[first:]
        if not has_scores:
            pack(X, first, rows, tiles)
        for k in range(len(theta)):
            out = values[k][first:]
            if has_scores:
                for i in range(rows):
                    z[i] = out[i]
            else:
                products.scores_in_order(tiles, rows, theta[k], z, is_fused)
            if not want_scores:
                r_arithmetic.sigmoid(z, rows, h)
            for i in range(rows):
                out[i] = kept[i]
                is_finite &= abs(z[i]) < math.inf
                wins = (k == 0) | (ranked[i] > best[i])
                best[i] = ranked[i] if wins else best[i]
                winner[i] = k if wins else winner[i]
    return is_finite


def row_work(columns: int, classes: int) -> float:
    """In visits to a cell of X."""
    return columns + classes * (columns / 4 + 8)


def predict(
    X: Floats,
    theta: Floats,
    workers: Workers,
    *,
    want_scores: bool = False,
    rank_by_score: bool = False,
    is_binary: bool = False,
    arithmetic: Arithmetic = REFERENCE,
) -> Prediction:
    """Apply each row of theta to X, behind a column of ones if theta has room for one.

    If a single row `is_binary`, its class wins from a probability of 0.5 up, and else class 1.
    """
    rows, (classes, columns) = len(X), theta.shape
    block = block_rows(rows, columns)
    theta = np.array(theta, order="C")
    values, winners = np.empty((classes, rows)), np.empty(rows, np.int64)
    if arithmetic.blas:
        library, design = openblas.load(arithmetic.blas), products.design(X, columns, "F")
        for k in range(classes if rows else 0):
            values[k] = library.product(design, theta[k])
    settings = arithmetic.is_fused, bool(arithmetic.blas), want_scores, rank_by_score

    def part(start: int, stop: int) -> bool:
        space = aligned(block // LANES, columns, LANES), aligned(3, block)
        return bool(_predict(X, start, stop, theta, *settings, *space, values, winners))

    is_finite = workers.over_rows(part, operator.and_, rows, row_work(columns, classes), block)
    if is_binary:
        winners[:] = values[0] < (0.0 if want_scores else 0.5)
    return Prediction(values, winners, is_finite)


def scores(X: Floats, theta: Floats, workers: Workers) -> Floats:
    """The scores of a single theta."""
    values: Floats = predict(X, theta[np.newaxis], workers, want_scores=True).values[0]
    return values
