"""Full-batch gradient descent on the mean log loss."""

from __future__ import annotations

import numpy as np

from rlogreg.arrays import Floats, Input, InputMatrix, Matrix, Tiles
from rlogreg.numerics.arithmetic import products, r_arithmetic
from rlogreg.numerics.elementwise import loss_sum
from rlogreg.numerics.native.compiling import Kernel, boolean, integer
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.native.tiles import aligned, block_rows, pack, padded

_CELLS_PER_CALL = 50_000_000  # Ctrl-C is seen between calls


@Kernel
def _pack(X: InputMatrix, tiles: Tiles) -> None:
    pack(X, integer(0), len(X), tiles)


@Kernel
def _step(
    tiles: Tiles, y: Input, alpha: float, steps: int, theta: Floats, totals: Floats, work: Matrix
) -> None:
    z, h = work[0], work[1]
    for _ in range(steps):
        for j in range(len(theta)):
            totals[j] = 0.0
        for start in range(0, len(y), len(z)):
            rows, block = min(len(z), len(y) - start), tiles[start // LANES :]
            products.scores_in_order(block, rows, theta, z, boolean(False))
            r_arithmetic.sigmoid(z, rows, h)
            r_arithmetic.to_residuals(h, y[start:], rows)
            products.add_gradient_in_order(block, rows, h, totals, len(z) // LANES, boolean(False))
        for j in range(len(theta)):
            theta[j] -= alpha * (totals[j] / len(y))


@Kernel
def _probabilities(tiles: Tiles, rows: int, theta: Floats, work: Matrix) -> None:
    products.scores_in_order(tiles, rows, theta, work[0], boolean(False))
    r_arithmetic.sigmoid(work[0], rows, work[1])


class Descent:
    """The state of a descent from zeros."""

    def __init__(self, X: Floats, y: Floats, alpha: float) -> None:
        rows, columns = X.shape
        self.theta = np.zeros(columns)
        self._y, self._alpha = y, alpha
        self._tiles = aligned(padded(rows) // LANES, columns, LANES)
        self._space = aligned(columns), aligned(2, block_rows(rows, columns))
        _pack(X, self._tiles)

    def advance(self, steps: int) -> None:
        stint = max(1, _CELLS_PER_CALL // (self._tiles.size + 16 * len(self._y)))
        for done in range(0, steps, stint):
            now = min(stint, steps - done)
            _step(self._tiles, self._y, self._alpha, now, self.theta, *self._space)

    def loss(self) -> float:
        rows = len(self._y)
        work = np.empty((2, padded(rows)))
        _probabilities(self._tiles, rows, self.theta, work)
        return loss_sum(work[1, :rows], self._y) / rows
