"""Inputs that the port refuses on purpose."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.rlang.conversion import NA

_ROWS = 60  # enough for a script that guards against small tables


def plain_case(call: OptimCall, *, is_one_vs_all: bool) -> Case:
    """What each odd case is made from."""
    i = np.arange(_ROWS)
    X = np.column_stack([i % 7 - 3, i * 5 % 11 - 5]) / 4
    is_high = X[:, 0] + i % 5 / 2 > 1
    y = np.where(is_high, "yes", "no").astype(object) if is_one_vs_all else is_high * 1.0
    return Case(X, y, 1.0, np.zeros(3), is_one_vs_all, features=("age", "dose"), call=call)


def odd_cases(plain: Case) -> Iterator[tuple[str, Case]]:
    X, y = plain.X, plain.y
    is_odd_row = np.arange(len(X)) == 4
    for name, value in (("NA", NA), ("NaN", np.nan), ("Inf", np.inf)):
        yield f"{name} in X", replace(plain, X=np.where(np.outer(is_odd_row, [1, 0]), value, X))
    yield "y shorter than X", replace(plain, y=y[: len(y) // 2])
    if plain.is_one_vs_all:
        yield "A missing label", replace(plain, y=np.where(is_odd_row, None, y))
    else:
        yield "NA in y", replace(plain, y=np.where(is_odd_row, NA, y))
        yield "y coded as 1 and 2", replace(plain, y=y + 1)
        yield "y coded as -1 and 1", replace(plain, y=2 * y - 1)
    yield "Negative Lambda", replace(plain, Lambda=-0.5)
    yield "NA as Lambda", replace(plain, Lambda=NA)
    if plain.call == ORIGINAL:  # other calls may well take a step
        yield "Features near 1e17", replace(plain, X=X * 1e17)
