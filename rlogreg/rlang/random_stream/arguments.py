"""The arguments of the random functions, read as R reads them."""

from __future__ import annotations

import math
import operator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Floats
from rlogreg.errors import InputError

LARGEST_COUNT = 4.5e15


def as_items(values: Any) -> NDArray[Any] | None:
    """None for a single value, which stands for a number of items."""
    if isinstance(values, int):
        return None
    is_mixed = isinstance(values, list | tuple) and len(set(map(type, values))) > 1
    items = np.asarray(values, dtype=object if is_mixed else None)
    return items if items.ndim else None


def as_whole(value: Any, name: str) -> int:
    try:
        return int(value) if isinstance(value, float) and value % 1 == 0 else operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None


def as_size(value: Any, name: str) -> float:
    """How many to draw, with any fraction still on it."""
    if type(value) is not int:
        if not isinstance(value, Real | np.ndarray) or getattr(value, "size", 1) != 1:
            raise InputError(f"{name} must be a single number, not {value!r:.60}")
        value = as_numbers(value, name).item()
    if not -1 < value <= LARGEST_COUNT:
        raise InputError(f"{name} must be from 0 to {LARGEST_COUNT:g}, not {value}")
    return float(value)


def as_count(n: Any) -> int:
    """The `n` of runif and its kin, where a vector stands for its length."""
    if isinstance(n, tuple):
        raise InputError(f"n must be a number, not the shape {n}; draw them all, then reshape")
    if not isinstance(n, int | float) and np.ndim(n) > 0:
        if np.size(n) != 1:
            return int(np.size(n))
        n = np.asarray(n)
    size = as_size(n, "n")
    if size < 0:
        raise InputError(f"n must be 0 or more, not {size}")
    return int(size)


def as_numbers(values: Any, name: str) -> Floats:
    """A vector, with NaN for what is masked. A matrix is read down its columns, as in R."""
    try:
        array = np.asarray(values)
        if values is None or array.dtype.kind not in "biufO":
            raise TypeError
        numbers: Floats = array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be one or more numbers, not {values!r:.60}") from None
    if type(values) is not np.ndarray and hasattr(values, "filled"):
        numbers = np.where(np.ma.getmaskarray(values), math.nan, numbers)
    return numbers.ravel(order="F")


def recycled(values: Any, name: str, count: int) -> Any:
    """One float that serves every draw, or else an array with a value for each."""
    if isinstance(values, int | float):
        return float(values)
    numbers = as_numbers(values, name)
    if len(numbers) == 0 < count:
        raise InputError(f"{name} has no values")
    if len(numbers) == 1:
        return numbers.item()
    return (
        np.tile(numbers, -(-count // len(numbers)))[:count]
        if 0 < len(numbers) < count
        else numbers[:count]
    )
