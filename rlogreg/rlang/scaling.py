"""The centres and scales that R's scale() finds, with R's roundings on every processor."""

from __future__ import annotations

import math

import numpy as np

from rlogreg.arrays import Floats, Input
from rlogreg.numerics.arithmetic import long_double
from rlogreg.numerics.native.compiling import Kernel

_LARGEST_DOUBLE = float(np.finfo(np.float64).max)


def centres_and_scales(X: Floats, *, center: bool = True) -> tuple[Floats, Floats]:
    """For a matrix, such that (X - centres) / scales is R's scale(X, center).

    Missing values are skipped. Without `center`, the centres are zeros.
    """
    centres = column_means(X) if center else np.zeros(X.shape[1])
    return centres, scales_about(X, centres)


def column_means(X: Floats) -> Floats:
    """R's colMeans(X, na.rm = TRUE)."""
    means = np.empty(X.shape[1])
    _find_means(X, means)
    return means


def scales_about(X: Floats, centres: Floats) -> Floats:
    """Each column's root mean square about its centre, with one degree of freedom taken off."""
    scales = np.empty(X.shape[1])
    _find_scales(X, np.ascontiguousarray(centres), scales)
    return scales


@Kernel
def _find_means(X: Input, means: Floats) -> None:
    for j in range(X.shape[1]):
        total, is_negative, infinite, count = long_double.from_double(0.0), False, 0.0, 0
        for i in range(X.shape[0]):
            if math.isfinite(X[i, j]):
                total, is_negative = long_double.add_signed(total, is_negative, X[i, j])
                count += 1
            elif math.isinf(X[i, j]):
                infinite += X[i, j]
        if infinite != 0.0:
            means[j] = infinite
        elif count == 0:
            means[j] = math.nan
        else:
            size = long_double.to_double(
                long_double.divide(total, long_double.from_double(float(count)))
            )
            means[j] = -size if is_negative else size


@Kernel
def _find_scales(X: Input, centres: Input, scales: Floats) -> None:
    for j in range(X.shape[1]):
        total, is_infinite, count = long_double.from_double(0.0), False, 0
        for i in range(X.shape[0]):
            deviation = X[i, j] - centres[j]
            square = deviation * deviation
            if math.isfinite(square):
                total = long_double.add(total, long_double.from_double(square))
                count += 1
            elif math.isinf(square):
                is_infinite = True
        # R's sum() overflows even where rounding would give the largest double.
        if is_infinite or long_double.is_less(long_double.from_double(_LARGEST_DOUBLE), total):
            scales[j] = math.inf
        else:
            scales[j] = math.sqrt(long_double.to_double(total) / max(1, count - 1))
