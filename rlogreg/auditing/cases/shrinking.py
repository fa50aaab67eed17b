"""Cut a failing case down to one that a person can read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rlogreg.auditing.cases.case import Case

_MOST_TRIES = 200
_MOST_WORK = 12_000_000  # in cells of X, for each fit: a few seconds in R
_WORK_PER_ROW = 8
_MOST_PARTS = 16
_FEW_ROWS = 16


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    search, before = _Search(case, still_fails), None
    while search.case is not before:
        before = search.case
        search.try_few_rows()
        search.simplify(_with_fewer_fits)
        search.simplify(_with_fewer_columns)
        search.bisect_rows()
        search.simplify(_with_fewer_rows)
        for plainer in (_of_plainer_types, _with_plainer_numbers):
            search.simplify(plainer)
    return search.case


class _Search:
    def __init__(self, case: Case, still_fails: Callable[[Case], bool]) -> None:
        self.case, self._still_fails = case, still_fails
        self._tries = self._work = 0
        self._passing: set[bytes] = set()

    def simplify(self, simpler: Callable[[Case], Iterator[Case]]) -> None:
        while any(map(self._take, simpler(self.case))):
            pass

    def try_few_rows(self) -> None:
        """From below, so that a large case is seldom run whole."""
        count = _FEW_ROWS
        while count < len(self.case.X) and not self._take(_rows(self.case, slice(count))):
            count *= 4

    def bisect_rows(self) -> None:
        """For a failure that needs more than some number of rows."""
        too_few = 0
        while (count := (too_few + len(self.case.X)) // 2) > too_few:
            if not self._take(_rows(self.case, slice(count))):
                too_few = count

    def _take(self, case: Case) -> bool:
        if self._tries >= _MOST_TRIES or self._work >= _MOST_WORK:
            return False
        if (fingerprint := case.fingerprint()) in self._passing:
            return False
        self._tries += 1
        self._work += (case.X.size + _WORK_PER_ROW * len(case.X)) * case.fit_count
        if fails := self._still_fails(case):
            self.case = case
        else:
            self._passing.add(fingerprint)
        return fails


def _rows(case: Case, kept: Any) -> Case:
    return replace(case, X=case.X[kept], y=case.y[kept])


def _without_a_part(count: int) -> Iterator[np.ndarray]:
    """The positions left after dropping a half, then a quarter, and so on."""
    size = count // 2
    while size and count // size <= _MOST_PARTS:
        for start in range(0, count, size):
            yield np.delete(np.arange(count), slice(start, start + size))
        size //= 2


def _with_fewer_fits(case: Case) -> Iterator[Case]:
    if case.is_one_vs_all:
        yield replace(case, y=case.target(0), is_one_vs_all=False)
    if case.fit_count > 2:
        _, first_rows = np.unique(case.codes, return_index=True)
        yield replace(case, y=case.y[first_rows[case.codes % (case.fit_count // 2 + 1)]])


def _with_fewer_columns(case: Case) -> Iterator[Case]:
    for kept in _without_a_part(case.X.shape[1]):
        features = case.features and tuple(case.features[j] for j in kept)
        yield replace(
            case, X=case.X[:, kept], probe=case.probe[[0, *(kept + 1)]], features=features
        )


def _with_fewer_rows(case: Case) -> Iterator[Case]:
    return (_rows(case, kept) for kept in _without_a_part(len(case.X)))


def _of_plainer_types(case: Case) -> Iterator[Case]:
    if case.form != "matrix":
        yield replace(case, form="matrix")
    if case.storage != "double":
        yield replace(case, storage="double")
    if case.features:
        yield replace(case, features=None)
    if not isinstance(case.y, np.ndarray):
        yield replace(case, y=np.asarray(case.y))
    if case.is_one_vs_all:
        plain = np.array([f"class {k + 1}" for k in range(case.fit_count)], object)[case.codes]
        if list(plain) != list(case.y):
            yield replace(case, y=plain)


def _with_plainer_numbers(case: Case) -> Iterator[Case]:
    if not (case.probe == 0.5).all():
        yield replace(case, probe=np.full(len(case.probe), 0.5))
    if case.Lambda not in (0, 1):
        yield replace(case, Lambda=1.0)
    for name in ("X", "probe"):
        values = getattr(case, name)
        distinct, places = np.unique(values, return_inverse=True)
        rounded: Any = np.array([float(f"{value:.2g}") for value in distinct])
        if not np.array_equal(rounded, distinct):
            yield replace(case, **{name: rounded[places].reshape(values.shape)})
