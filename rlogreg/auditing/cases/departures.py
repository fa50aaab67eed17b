"""Inputs that the port refuses on purpose."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.model.optim_call import ORIGINAL, OptimCall


def odd_cases(call: OptimCall) -> Iterator[tuple[str, Case]]:
    X = np.array([[1.0], [3], [2], [5], [4], [6]])
    y = np.array([0.0, 0, 1, 0, 1, 1])
    plain = Case(X, y, 1.0, np.zeros(2), is_one_vs_all=False, call=call)
    yield "y shorter than X", replace(plain, y=y[:3])
    yield "y coded as 1 and 2", replace(plain, y=y + 1)
    yield "Negative Lambda", replace(plain, Lambda=-0.5)
    yield "A missing value in X", replace(plain, X=np.where(X == 2, np.nan, X))
    if call == ORIGINAL:  # other calls may well take a step
        yield "Features near 1e17", replace(plain, X=X * 1e17)
    yield "A missing label", replace(plain, y=np.array(["a", None, *"baba"]), is_one_vs_all=True)
