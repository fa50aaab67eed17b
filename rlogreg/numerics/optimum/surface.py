"""The regularised objective on the stable loss, with its gradient and curvature.

It is taken in standard coordinates, z = b[0] + sum(b[j] * (x[j] - centre[j]) * scale[j]), so
that no offset or magnitude of a feature costs digits. X is read by blocks and never copied.
"""

from __future__ import annotations

import contextlib
import copy
import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from rlogreg.arrays import Floats, InputMatrix, Matrix, Tiles
from rlogreg.numerics.arithmetic import products
from rlogreg.numerics.arithmetic.stable_loss import decay_from_scores, stable_loss, weighted_loss
from rlogreg.numerics.native import blas
from rlogreg.numerics.native.compiling import Kernel, boolean, inlined, routine
from rlogreg.numerics.native.instructions.simd import (
    LANES,
    Lanes,
    if_greater,
    lane_sum,
    load,
    multiply_add,
    spread,
    square_root,
    store,
)
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import aligned, block_rows, pack, padded

NO_CURVATURE, OUTLINE, HESSIAN = range(3)
"""OUTLINE is the Hessian's first row and its diagonal."""

LARGEST_CELL = 2.0
"""No value in standard coordinates is larger."""

Result = TypeVar("Result")

_SMALL_PASS = 100_000  # cell visits; below this the passes are mostly Python, which cannot share
_LARGE_PASS = 20_000_000
_TINY_COLUMNS, _TINY_CELLS = 12, 2000  # no BLAS shares out so little
_SAMPLE_ROWS = 64
_UNWEIGHTED = np.empty(0)
_FIRST_LEVEL_CELLS = 3072  # without a Hessian, a block should stay in the nearest cache
_HESSIAN_ROWS = 256  # with one, adding up the lanes must be a small share of the work


class Point(NamedTuple):
    b: Floats
    cost: float
    mean_weight: float  # of h (1 - h)
    gradient: Floats
    curvature: Floats  # no rows, the two rows of OUTLINE, or the Hessian's lower triangle


@inlined
def _add_row(sums: tuple[Lanes, ...], a: Lanes, b: tuple[Lanes, ...]) -> tuple[Lanes, ...]:
    return (
        multiply_add(a, b[0], sums[0]),
        multiply_add(a, b[1], sums[1]),
        multiply_add(a, b[2], sums[2]),
    )


@routine
def _add_gram(tiles: Floats, count: int, gram: Floats) -> None:
    """gram += X'X on and below the diagonal, in squares of three by three."""
    last = tiles.shape[1] - 1
    zero = spread(0.0)
    for j in range(0, last + 1, 3):
        j1, j2 = min(j + 1, last), min(j + 2, last)
        for k in range(0, j + 1, 3):
            k1, k2 = min(k + 1, last), min(k + 2, last)
            top = middle = bottom = (zero, zero, zero)
            for t in range(count):
                b = load(tiles, (t, k, 0)), load(tiles, (t, k1, 0)), load(tiles, (t, k2, 0))
                top = _add_row(top, load(tiles, (t, j, 0)), b)
                middle = _add_row(middle, load(tiles, (t, j1, 0)), b)
                bottom = _add_row(bottom, load(tiles, (t, j2, 0)), b)
            for c in range(min(3, last + 1 - k)):
                gram[j, k + c] += lane_sum(top[c])
                if j + 1 <= last:
                    gram[j + 1, k + c] += lane_sum(middle[c])
                if j + 2 <= last:
                    gram[j + 2, k + c] += lane_sum(bottom[c])


@Kernel
def _accumulate(
    X: InputMatrix,
    y: Floats,
    weights: Floats,
    start: int,
    stop: int,
    frame: Matrix,
    b: Floats,
    level: int,
    tiles: Tiles,
    scratch: Matrix,
    gradient: Floats,
    curvature: Matrix,
) -> tuple[float, float]:
    """The share of rows start to stop in the mean loss, the mean weight and the derivatives."""
    z, decay = scratch[0], scratch[1]
    share, loss, weight = 1.0 / len(X), 0.0, spread(0.0)
    for first in range(start, stop, len(z)):
        rows, targets = min(len(z), stop - first), y[first:]
        count = (rows + LANES - 1) // LANES
        pack(X, first, rows, tiles)
        for t in range(count):
            for j in range(1, len(b)):
                store(tiles, (t, j, 0), (load(tiles, (t, j, 0)) - frame[0, j]) * frame[1, j])
        products.scores_in_order(tiles, rows, b, z, boolean(False))
        decay_from_scores(z, rows, decay)
        if len(weights):
            loss += weighted_loss(z, targets, weights[first:], rows, decay)
        else:
            loss += stable_loss(z, targets, rows, decay)

        residuals, roots = z, decay  # roots of the weights h (1 - h)
        for i in range(0, rows, LANES):
            e, target = load(decay, i), load(targets, i)
            larger = 1.0 / (1.0 + e)
            own_share = load(weights, first + i) * share if len(weights) else spread(share)
            smaller = e * larger
            residual = if_greater(load(z, i), 0.0, (1.0 - target) - smaller, smaller - target)
            store(residuals, i, residual * own_share)
            weight = multiply_add(smaller * larger, own_share, weight)
            if level:
                store(roots, i, square_root(smaller * larger * own_share))
        for j in range(len(b)):
            total = spread(0.0)
            for t in range(count):
                total = multiply_add(load(tiles, (t, j, 0)), load(residuals, t * LANES), total)
            gradient[j] += lane_sum(total)
            if level:
                mixed = squares = spread(0.0)
                for t in range(count):
                    weighted = load(tiles, (t, j, 0)) * load(roots, t * LANES)
                    store(tiles, (t, j, 0), weighted)
                    mixed = multiply_add(weighted, load(roots, t * LANES), mixed)
                    squares = multiply_add(weighted, weighted, squares)
                if level == OUTLINE:
                    curvature[0, j] += lane_sum(mixed)
                    curvature[1, j] += lane_sum(squares)
        if level == HESSIAN:
            _add_gram(tiles, count, curvature)
    return loss * share, lane_sum(weight)


class Surface:
    """The objective for one X and Lambda, and any target."""

    def __init__(
        self,
        X: Floats,
        largest: Floats,
        Lambda: float,
        workers: Workers,
        weights: Floats | None = None,
    ) -> None:
        """`largest` is the largest magnitude in each column of [1 X].

        `weights` are the rows', above 0 and with a mean of 1.
        """
        self.X, self.Lambda, self.workers = X, Lambda, workers
        self.rows, self.columns = len(X), int(X.shape[1]) + 1
        self.weights = weights
        self._weights = _UNWEIGHTED if weights is None else self.padded_target(weights)
        # A median, because an outlier that the fit ignores must not drag the centre away.
        sample = np.sort(X[:: max(1, self.rows // _SAMPLE_ROWS)], axis=0)
        self._frame = np.zeros((2, self.columns))
        self.centre, self.scale = self._frame
        self.centre[1:] = sample[len(sample) // 2]
        exponents = np.frexp(np.maximum(largest, math.sqrt(Lambda)))[1]
        np.ldexp(1.0, -np.maximum(exponents, -900), out=self.scale)
        self.scale[0] = 1.0
        self.penalty = (math.sqrt(Lambda / self.rows) * self.scale) ** 2
        self.penalty[0] = 0.0

    def for_each(
        self, job: Callable[[Surface, int], Result], count: int, passes: int
    ) -> list[Result]:
        """job(surface, k) for each of `count` targets, each worth about `passes` Hessians.

        Large passes are shared between the threads; otherwise the targets are.
        """
        with self.repeatably():
            if not self.shares_targets(count):
                return [job(self, k) for k in range(count)]
            alone, work = self.for_one_thread(), self.rows * self.row_work(HESSIAN)
            return self.workers.map(lambda k: job(alone, k), range(count), work * count * passes)

    def shares_targets(self, count: int) -> bool:
        return count > 1 and _SMALL_PASS <= self.rows * self.row_work(HESSIAN) <= _LARGE_PASS

    def for_one_thread(self) -> Surface:
        alone = copy.copy(self)
        alone.workers = Workers(1)
        return alone

    def repeatably(self) -> contextlib.AbstractContextManager[None]:
        """Within it, no result depends on the number of threads."""
        is_tiny = self.columns <= _TINY_COLUMNS and self.rows * self.columns <= _TINY_CELLS
        return contextlib.nullcontext() if is_tiny else blas.on_one_thread()

    def padded_target(self, y: Floats) -> Floats:
        target = np.zeros(padded(self.rows))
        target[: self.rows] = y
        return target

    def to_theta(self, b: Floats) -> Floats:
        theta: Floats = b * self.scale
        theta[0] -= theta @ self.centre
        return theta

    def from_theta(self, theta: Floats) -> Floats:
        b: Floats = theta / self.scale
        b[0] += theta @ self.centre
        return b

    def row_work(self, level: int) -> float:
        """The work of one row, in visits to a cell of X."""
        return 8 + self.columns + (self.columns**2 / 12 if level == HESSIAN else 0)

    def at(self, b: Floats, target: Floats, level: int) -> Point:
        n = self.columns
        cells = _HESSIAN_ROWS * n if level == HESSIAN else max(_FIRST_LEVEL_CELLS, 64 * n)
        block = block_rows(self.rows, n, cells)

        def part(start: int, stop: int) -> Point:
            space = aligned(block * (n + 2))
            scratch = space[: 2 * block].reshape(2, -1)
            tiles = space[2 * block :].reshape(-1, n, LANES)
            sums = np.zeros(n), np.zeros(((0, 2, n)[level], n))
            loss, weight = _accumulate(
                self.X,
                target,
                self._weights,
                start,
                stop,
                self._frame,
                b,
                level,
                tiles,
                scratch,
                *sums,
            )
            return Point(b, loss, weight, *sums)

        def combine(total: Point, more: Point) -> Point:
            return Point(
                b,
                total.cost + more.cost,
                total.mean_weight + more.mean_weight,
                np.add(total.gradient, more.gradient, out=total.gradient),
                np.add(total.curvature, more.curvature, out=total.curvature),
            )

        _, cost, weight, gradient, curvature = self.workers.over_rows(
            part, combine, self.rows, self.row_work(level), block
        )
        if self.Lambda:
            pull = self.penalty * b
            cost += 0.5 * float(pull @ b)
            gradient += pull
            if level:
                diagonal = curvature[1] if level == OUTLINE else curvature.reshape(-1)[:: n + 1]
                diagonal += self.penalty
        return Point(b, cost, weight, gradient, curvature)
