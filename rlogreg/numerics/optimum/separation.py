"""Decide whether an unpenalised cost has no minimum because some rows can be split off.

At a point where the gradient has all but vanished, a separating direction cannot move any
row that still has a say. So it lies in the null space of those rows, where a small linear
programme looks for it among the rest.
"""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.numerics.optimum.surface import Surface

_BLOCK_CELLS = 1_000_000
_NULL_EIGENVALUE = 1e-13
_NOISE = 1e-6


def is_partly_separable(surface: Surface, y: Floats, b: Floats) -> bool:
    """`b` is where the solver came to rest."""
    sides = np.where(y == 1, 1.0, np.where(y == 0, -1.0, 0.0))
    block = max(1, _BLOCK_CELLS // surface.columns)
    spans = [slice(start, start + block) for start in range(0, surface.rows, block)]
    margins = sides * np.concatenate([surface.standardised(s.start, s.stop) @ b for s in spans])
    settled = margins > 25 - math.log(surface.rows)
    if not settled.any():
        return False

    gram = np.zeros((surface.columns, surface.columns))
    for span in spans:
        active = surface.standardised(span.start, span.stop)[~settled[span]]
        gram += active.T @ active
    lengths = np.sqrt(gram.diagonal())
    unit = 1 / np.where(lengths > 0, lengths, 1.0)
    eigenvalues, eigenvectors = np.linalg.eigh(gram * unit * unit[:, np.newaxis])
    null_space = eigenvectors[:, eigenvalues < _NULL_EIGENVALUE * eigenvalues[-1] + 1e-300]
    if not null_space.size:
        return False

    moves = []
    for span in spans:
        rows = surface.standardised(span.start, span.stop)[settled[span]] * unit
        rows *= (sides[span][settled[span]] / np.linalg.norm(rows, axis=1))[:, np.newaxis]
        move = rows @ null_space
        moves.append(move[np.abs(move).max(axis=1) > _NOISE])
    return _can_all_gain(np.concatenate(moves))


def _can_all_gain(moves: Floats) -> bool:
    """Whether some direction helps a row and harms none."""
    from scipy.optimize import linprog

    if not len(moves):
        return False
    moves = np.where(np.abs(moves) > 1e-4 * _NOISE, moves, 0.0)
    moves /= np.abs(moves).max(axis=1, keepdims=True)
    best = linprog(-moves.sum(axis=0), A_ub=-moves, b_ub=np.zeros(len(moves)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-3)
