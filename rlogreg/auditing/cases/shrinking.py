"""Cut a failing case down to one that a person can read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rlogreg.auditing.cases.case import Case

_MOST_TRIES = 150


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    tries = 0
    while True:
        for simpler in _simpler(case):
            tries += 1
            if tries > _MOST_TRIES:
                return case
            if still_fails(simpler):
                case = simpler
                break
        else:
            return case


def _without_a_part(count: int) -> Iterator[np.ndarray]:
    """The positions left after dropping a half, then a quarter, and so on."""
    size = count // 2
    while size:
        for start in range(0, count, size):
            yield np.delete(np.arange(count), slice(start, start + size))
        size //= 2


def _simpler(case: Case) -> Iterator[Case]:
    rows, columns = case.X.shape
    if not (case.probe == 0.5).all():
        yield replace(case, probe=np.full(columns + 1, 0.5))
    for kept in _without_a_part(columns):
        yield replace(case, X=case.X[:, kept], probe=case.probe[[0, *(kept + 1)]], features=None)
    for kept in _without_a_part(rows):
        yield replace(case, X=case.X[kept], y=case.y[kept])
    if case.Lambda not in (0, 1):
        yield replace(case, Lambda=1.0)
    for name in ("X", "probe"):
        values = getattr(case, name)
        rounded = np.array([float(f"{value:.2g}") for value in values.flat]).reshape(values.shape)
        if not np.array_equal(rounded, values):
            yield replace(case, **{name: rounded})  # type: ignore[arg-type]
