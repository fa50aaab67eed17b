"""Compare what the two sides made of a user's file before the fit.

A note names the place of a difference but never a value or a level, which are the user's.
"""

from __future__ import annotations

from enum import Enum, auto
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.verdicts import DIFFERENT, EQUIVALENT, IDENTICAL, INCONCLUSIVE
from rlogreg.auditing.sides.observation import Reading
from rlogreg.parity import compare

_TINY = 1e-12  # of a column's largest value; it parts `inconclusive` from `different`


class LongDouble(Enum):
    """What R did to the features in another long double than the port read them in."""

    NOTHING = auto()
    READ = auto()
    PREPARED = auto()


def judge_reading(
    ours: Reading, theirs: Reading, other: LongDouble = LongDouble.NOTHING
) -> Finding:
    if note := ours.error or _other_rows(ours, theirs) or _other_columns(ours, theirs):
        return Finding(DIFFERENT, note=note)
    numbers = compare(ours.X, theirs.X)
    found = Finding(IDENTICAL)
    if not numbers:
        worst = numbers.worst["ulps"]
        row, feature = worst.index
        row = row if ours.rows is None else ours.rows[row]
        note = f"row {row + 1}, feature {feature + 1} is {worst.error:g} last places off"
        if other is LongDouble.READ and worst.error <= 1:
            found = Finding(
                EQUIVALENT, note=f"{note}, as this R reads decimals in another precision"
            )
        elif other is LongDouble.PREPARED and _are_close(ours.X, theirs.X):
            cause = "this R prepares the features in another precision"
            found = Finding(INCONCLUSIVE, note=note, cause=cause)
        else:
            return Finding(DIFFERENT, note=note)
    elif not numbers.is_identical:
        found = Finding(EQUIVALENT, note="the sign of a zero")
    if _differ(ours.y, theirs.y):
        return Finding(DIFFERENT, note="the two sides read different labels")
    if _differ(ours.is_positive, theirs.is_positive):
        return Finding(DIFFERENT, note="the two sides take different rows for the positive class")
    return found


def _are_close(ours: Floats, theirs: Floats) -> bool:
    return bool((np.abs(ours - theirs) <= _TINY * np.abs(ours).max(axis=0)).all())


def _other_rows(ours: Reading, theirs: Reading) -> str:
    if ours.rows is None or theirs.rows is None:
        count, r_count = len(ours.X), len(theirs.X)
        return "" if count == r_count else f"Python reads {count} rows, R {r_count}"
    if np.array_equal(ours.rows, theirs.rows):
        return ""
    if not len(odd := np.setxor1d(ours.rows, theirs.rows)):
        return "the two sides have the rows in another order"
    return f"only {'Python' if odd[0] in ours.rows else 'R'} keeps row {odd[0] + 1}"


def _other_columns(ours: Reading, theirs: Reading) -> str:
    count, r_count = ours.X.shape[1], theirs.X.shape[1]
    if count != r_count:
        return f"Python makes {count} columns, R {r_count}"
    if ours.names is None or theirs.names is None or ours.names == theirs.names:
        return ""
    j = next(j for j in range(count) if ours.names[j] != theirs.names[j])
    if sorted(ours.names) == sorted(theirs.names):
        return f"the columns stand in another order, from feature {j + 1}"
    return f"feature {j + 1} has another name"


def _differ(ours: Any, theirs: Any) -> bool:
    return ours is not None and not compare(np.asarray(ours), np.asarray(theirs))
