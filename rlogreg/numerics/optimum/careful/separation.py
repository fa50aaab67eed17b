"""Decide whether an unpenalised cost has no minimum because some rows can be split off.

Near the lowest cost, a separating direction cannot move any row that still has a say. So it is
among the directions that those rows do not see, where a small linear programme looks for it.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Floats
from rlogreg.numerics.optimum import directions

_NOISE = 1e-12  # of a move, relative to the row and the direction


def margin_moves(X: Floats, y: Floats, settled: NDArray[np.bool_], unseen: Floats) -> Floats:
    """How far each direction takes a settled row to its own side, for the rows that any moves."""
    moves = []
    for span, rows in directions.levelled(X, settled):
        sides = 2.0 * y[span][settled[span]] - 1.0
        move = (rows @ unseen) * sides[:, np.newaxis]
        move[np.abs(move) <= _NOISE * np.abs(unseen).max(axis=0)] = 0.0
        moves.append(move[move.any(axis=1)])
    return np.concatenate(moves)


def can_all_gain(moves: Floats) -> bool:
    """Whether some direction helps a row and harms none."""
    from scipy.optimize import linprog

    if not len(moves):
        return False
    moves /= np.abs(moves).max(axis=1, keepdims=True)
    best = linprog(-moves.sum(axis=0), A_ub=-moves, b_ub=np.zeros(len(moves)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-3)
