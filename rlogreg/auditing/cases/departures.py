"""Inputs that the port refuses on purpose, tried on both sides so that a report can list them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides import port_side
from rlogreg.auditing.sides.r_side import RSide


def _odd_cases() -> Iterator[tuple[str, Case]]:
    X = np.array([[1.0], [3], [2], [5], [4], [6]])
    y = np.array([0.0, 0, 1, 0, 1, 1])
    plain = Case(X, y, 1.0, np.zeros(2), is_one_vs_all=False)
    yield "y shorter than X", replace(plain, y=y[:3])
    yield "y coded as 1 and 2", replace(plain, y=y + 1)
    yield "Negative Lambda", replace(plain, Lambda=-0.5)
    yield "A missing value in X", replace(plain, X=np.where(X == 2, np.nan, X))
    yield "Features near 1e17", replace(plain, X=X * 1e17)
    yield "A missing label", replace(plain, y=np.array(["a", None, *"baba"]), is_one_vs_all=True)


def try_refused_inputs(r: RSide) -> list[dict[str, str]]:
    rows = []
    for description, case in _odd_cases():
        theirs = r.observe(case, fits=3)
        in_r = (
            f"fails: {theirs.error}"
            if theirs.error
            else "prints " + " ".join(theirs.values["J line"])
        )
        refusal = port_side.observe(case).error
        rows.append({"input": description, "r": in_r, "port": refusal or "NOT REFUSED"})
    return rows
