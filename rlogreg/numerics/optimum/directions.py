"""Which directions of theta the rows of [1 X] tell apart, to the limit of double precision.

A Hessian squares the rows, and so loses columns that agree in their first seven digits. A QR
factor of the rows themselves keeps those that agree in fourteen.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Floats

ROUNDING = 8 * math.ulp(1.0)
"""A direction as weak as this is one along which the columns are collinear."""

_BLOCK_ROWS = 2048
_SAMPLE_ROWS = 1000


class Directions(NamedTuple):
    """The singular vectors of some rows, whose columns were first divided by their `lengths`."""

    lengths: Floats
    strengths: Floats
    vectors: Floats  # a row each


def blocks(X: Floats) -> Iterator[tuple[slice, Floats]]:
    """[1 X], some rows at a time, with their place."""
    size = max(_BLOCK_ROWS, X.shape[1])
    for start in range(0, len(X), size):
        part = X[start : start + size]
        rows = np.empty((len(part), X.shape[1] + 1))
        rows[:, 0], rows[:, 1:] = 1.0, part
        yield slice(start, start + size), rows


def _triangle(*parts: Floats) -> Floats:
    return np.asarray(np.linalg.qr(np.vstack(parts), "r"))


def of_rows(parts: Iterable[Floats], columns: int) -> Directions:
    # Factors are joined in pairs, so that rounding does not grow with the number of rows.
    factors: list[Floats] = []
    for count, part in enumerate(parts, 1):
        factors.append(_triangle(part))
        while count % 2 == 0:
            factors[-2:] = [_triangle(*factors[-2:])]
            count //= 2
    triangle = _triangle(*factors, np.zeros((columns, columns)))
    lengths = np.hypot.reduce(triangle, axis=0, initial=0.0)
    lengths[lengths < 1e-300] = 1.0
    # Empty columns are set aside, because the SVD would blur their exact zeros.
    is_used = triangle.any(axis=0)
    used = int(is_used.sum())
    strengths, vectors = np.zeros(columns), np.zeros((columns, columns))
    _, strengths[:used], vectors[:used, is_used] = np.linalg.svd((triangle / lengths)[:, is_used])
    vectors[used:, ~is_used] = np.eye(columns - used)
    return Directions(lengths, strengths, vectors)


def levelled(X: Floats, chosen: NDArray[np.bool_]) -> Iterator[tuple[slice, Floats]]:
    """The chosen rows of [1 X], all brought to about one size, so that none drowns the others.

    Powers of two do this without rounding. A column's unit is a small value of its own, since
    any share of its values may be a huge stand-in for a missing one.
    """
    sample = np.sort(np.abs(X[:: max(1, len(X) // _SAMPLE_ROWS)]), axis=0)
    zeros = (sample == 0).sum(axis=0)
    places = np.minimum(zeros + (len(sample) - zeros) // 50, len(sample) - 1)
    _, units = np.frexp(np.append(1.0, sample[places, np.arange(X.shape[1])]))
    for span, rows in blocks(X):
        fractions, powers = np.frexp(rows[chosen[span]])
        powers = np.where(fractions == 0, -(2**20), powers - units)
        yield span, np.ldexp(fractions, powers - powers.max(axis=1, keepdims=True))


def unseen_by(X: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """The directions that move no chosen row's score: a column each, in `levelled` units."""
    found = _unweighted((rows for _, rows in levelled(X, chosen)), X.shape[1] + 1)
    unseen: Floats = (found.vectors[found.strengths <= ROUNDING] / found.lengths).T
    return unseen


def count_collinear(X: Floats, chosen: NDArray[np.bool_]) -> int:
    """How many directions move no chosen row's score, with the rows as large as they are."""
    found = _unweighted((rows[chosen[span]] for span, rows in blocks(X)), X.shape[1] + 1)
    return int((found.strengths <= ROUNDING).sum())


def _unweighted(parts: Iterable[Floats], columns: int) -> Directions:
    # Made a little uneven, because the roundings in a sum of equal terms pile up.
    uneven = (rows * (0.5 + np.cos(np.arange(len(rows))) / 4)[:, np.newaxis] for rows in parts)
    return of_rows(uneven, columns)
