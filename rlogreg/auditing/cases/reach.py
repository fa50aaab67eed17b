"""How far a run of cases reached, in words for the report."""

from __future__ import annotations

import statistics
from collections import Counter

import numpy as np
import pandas as pd

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.thresholds import THRESHOLDS, Size

_TYPES_OF_Y = {"b": "logical", "i": "integer", "f": "double"}


class Reach:
    def __init__(self) -> None:
        self._sizes: list[Size] = []
        self._classes: list[int] = []
        self._lambdas: list[float] = []
        self._magnitudes: list[float] = []
        self._types_of_X: Counter[str] = Counter()
        self._types_of_y: Counter[str] = Counter()
        self._names: Counter[str] = Counter()

    def add(self, case: Case) -> None:
        rows, features = case.X.shape
        self._sizes.append(Size(rows, features, case.fit_count))
        if case.is_one_vs_all:
            self._classes.append(case.fit_count)
        self._lambdas.append(case.Lambda)
        largest = np.abs(case.X).max(axis=0, initial=0.0)
        self._magnitudes += largest[largest > 0].tolist()
        self._types_of_X[f"{case.storage} {case.form}"] += 1
        self._types_of_y[_type_of_y(case)] += 1
        self._names["with names" if case.features else "without"] += 1

    def as_rows(self) -> list[tuple[str, str]]:
        """Each aspect, and what was reached in it."""
        if not self._sizes:
            return []
        return [
            ("Rows", _counts([size.rows for size in self._sizes])),
            ("Columns", _counts([size.features for size in self._sizes])),
            ("Classes", _counts(self._classes)),
            ("Lambda", _span(self._lambdas)),
            ("Largest magnitude in a column", _span(self._magnitudes)),
            ("Types of X", _tally(self._types_of_X)),
            ("Types of y", _tally(self._types_of_y)),
            ("Column names", _tally(self._names)),
            ("Thresholds in rlogreg's fast path", self._thresholds()),
        ]

    def one_sided(self) -> list[str]:
        """The thresholds that lack a case on one side."""
        return [each.name for each in THRESHOLDS if len(set(map(each.is_passed, self._sizes))) < 2]

    def _thresholds(self) -> str:
        missed, count = self.one_sided(), len(THRESHOLDS)
        if not missed:
            return f"both sides of all {count}"
        return f"both sides of {count - len(missed)} of {count}; one side of: {', '.join(missed)}"


def _type_of_y(case: Case) -> str:
    if isinstance(case.y, pd.Categorical):
        return "ordered factor" if case.y.ordered else "factor"
    if case.is_one_vs_all:
        return _TYPES_OF_Y.get(np.asarray(case.y).dtype.kind, "text")
    return "0 and 1" if np.isin(case.y, (0, 1)).all() else "fractions"


def _counts(values: list[int]) -> str:
    if len(set(values)) < 2:
        return f"{values[0]:,}" if values else "none"
    return f"{min(values):,} to {max(values):,}, median {statistics.median_low(values):,}"


def _span(values: list[float]) -> str:
    ends = (min(values), max(values)) if values else ()
    return " to ".join(dict.fromkeys(map(_short, ends))) or "none"


def _short(value: float) -> str:
    digits, _, power = f"{value:.3g}".partition("e")
    return f"{digits}e{int(power)}" if power else digits


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())
