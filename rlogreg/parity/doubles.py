"""Element-by-element errors between two arrays of doubles."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.rlang.conversion import is_na


@dataclass(frozen=True)
class Worst:
    """The largest error of one kind, and where it is. Positions count from 0."""

    error: float
    path: str
    index: tuple[int, ...]
    python: float
    r: float


@dataclass(frozen=True, eq=False)
class Errors:
    same_bits: Any
    absolute: Floats
    """Infinite where only one side is NA, NaN or infinite."""
    relative: Floats
    ulps: Floats

    def worst(self, kind: str, python: Floats, r: Floats, path: str) -> Worst:
        errors = getattr(self, kind)
        index = tuple(map(int, np.unravel_index(errors.argmax(), errors.shape)))
        return Worst(float(errors[index]), path, index, float(python[index]), float(r[index]))


def same_bits(python: Floats, r: Floats) -> Any:
    """All NaNs count as one, apart from NA: R itself does not tell their signs apart."""
    both_nan = np.isnan(python) & np.isnan(r) & (is_na(python) == is_na(r))
    return both_nan | ((python == r) & (np.signbit(python) == np.signbit(r)))


def are_same(python: Any, r: Any) -> bool:
    """In shape and in every bit."""
    python, r = np.asarray(python, np.float64), np.asarray(r, np.float64)
    return python.shape == r.shape and bool(same_bits(python, r).all())


def measure(python: Floats, r: Floats) -> Errors:
    same = same_bits(python, r)
    are_finite = np.isfinite(python) & np.isfinite(r)

    def where_apart(errors: Any) -> Floats:
        return np.where(same | (python == r), 0.0, np.where(are_finite, errors, np.inf))

    with np.errstate(all="ignore"):
        absolute = np.abs(python - r)
        relative = absolute / np.abs(r)
    a, b = _rank(python), _rank(r)
    ulps = np.maximum(a, b) - np.minimum(a, b)
    return Errors(same, where_apart(absolute), where_apart(relative), where_apart(ulps))


def _rank(values: Floats) -> Any:
    """Each double's place among all doubles."""
    size, middle = np.abs(values).view(np.uint64), np.uint64(2**63)
    return np.where(values < 0, np.subtract(middle, size), np.add(middle, size))


def show_apart(python: float, r: float) -> tuple[str, str]:
    """Both numbers, with just enough digits to differ."""
    for digits in range(3, 18):
        pair = show(python, digits), show(r, digits)
        if pair[0] != pair[1]:
            break
    return pair


def show(value: float, digits: int) -> str:
    if np.isnan(value):
        return "NA" if is_na(value) else "NaN"
    return f"{value:.{digits}g}" if digits < 17 else repr(float(value))
