"""The centres and scales that R's scale() finds, with R's roundings on every processor."""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from rlogreg.arrays import Floats, Input, InputMatrix, Layout, Record
from rlogreg.numerics.arithmetic import long_double, long_sum
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native.compiling import Kernel

_COLUMN = np.dtype([("total", long_sum.STATE), ("count", "i8")])
_ROWS_AT_A_TIME = 512
_NO_CENTRES = np.empty(0)


def centres_and_scales(
    X: Floats, *, center: bool = True, arithmetic: Arithmetic = REFERENCE
) -> tuple[Floats, Floats]:
    """For a matrix, such that (X - centres) / scales is R's scale(X, center).

    Missing values are skipped. Without `center`, the centres are zeros.
    """
    centres = column_means(X, arithmetic) if center else np.zeros(X.shape[1])
    return centres, scales_about(X, centres, arithmetic)


def column_means(X: Floats, arithmetic: Arithmetic = REFERENCE) -> Floats:
    """R's colMeans(X, na.rm = TRUE)."""
    return _by_column(X, _NO_CENTRES, arithmetic)


def scales_about(X: Floats, centres: Floats, arithmetic: Arithmetic = REFERENCE) -> Floats:
    """Each column's root mean square about its centre, with one degree of freedom taken off."""
    return _by_column(X, np.ascontiguousarray(centres), arithmetic)


def _by_column(X: Floats, centres: Floats, arithmetic: Arithmetic) -> Floats:
    found, columns = np.empty(X.shape[1]), np.zeros(X.shape[1], _COLUMN)
    _summarise(X, centres, arithmetic.long_bits, columns, np.empty(_ROWS_AT_A_TIME), found)
    return found


@Kernel
def _summarise(
    X: InputMatrix,
    centres: Input,
    bits: int,
    columns: Annotated[Record, Layout(_COLUMN)],
    terms: Floats,
    found: Floats,
) -> None:
    """Finds the scales about `centres` or, if that is empty, the means."""
    for first in range(0, len(X), len(terms)):
        for j in range(len(columns)):
            count = 0
            for term in X[first : first + len(terms), j]:
                if len(centres):
                    term = (term - centres[j]) * (term - centres[j])
                terms[count] = term
                count += not math.isnan(term)
            long_sum.add_terms(terms, count, columns[j].total, bits)
            columns[j].count += count
    for j in range(len(columns)):
        column = columns[j]
        if len(centres):
            found[j] = math.sqrt(long_sum.take(column.total) / max(1, column.count - 1))
        elif column.total.not_finite != 0.0:
            found[j] = column.total.not_finite
        elif column.count == 0:
            found[j] = math.nan
        else:
            total, rows = (
                long_sum.finite_part(column.total),
                long_double.from_double(float(column.count)),
            )
            found[j] = long_double.to_double(long_double.divide(total, rows, bits))
