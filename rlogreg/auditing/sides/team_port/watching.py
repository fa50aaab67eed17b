"""See which data a port's fit hands to its own cost, without changing the port."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.team_port.functions import Function


@contextmanager
def watching_data(case: Case, functions: Iterable[Function]) -> Iterator[list[str]]:
    """Gives a list that gets a clause if the first call of one of these has other data."""
    watched = {getattr(inspect.unwrap(f.code), "__code__", None): f for f in functions}
    alterations: list[str] = []

    def on_event(frame: FrameType, event: str, _: Any) -> None:
        if event != "call" or frame.f_code not in watched:
            return
        sys.setprofile(None)
        function = watched[frame.f_code]
        with suppress(KeyError, TypeError, ValueError):  # the arguments are no arrays
            X, y = (np.asarray(frame.f_locals[function.arguments[role]]) for role in ("X", "y"))
            if what := _of_features(case, X) or _of_target(case, y.astype(float).ravel()):
                alterations.append(f"{function.name} gets {what}")

    sys.setprofile(on_event if watched else None)
    try:
        yield alterations
    finally:
        sys.setprofile(None)


def _of_features(case: Case, X: Any) -> str:
    design = case.design
    if X.shape == design.shape and np.array_equal(X, design, equal_nan=True):
        return ""
    if X.ndim != 2:
        return f"an X of the shape {X.shape}"
    if len(X) != len(design):
        return "an X with fewer rows" if len(X) < len(design) else "an X with more rows"
    if np.array_equal(X, case.X):
        return "an X without the column of ones"
    if X.shape != design.shape:
        return "an X with other columns"
    if np.array_equal(X, design.astype(np.float32)):
        return "an X that was rounded to single precision"
    for axis, what in enumerate(("rows", "columns")):
        if np.array_equal(np.sort(X, axis), np.sort(design, axis)):
            return f"an X with its {what} in another order"
    return "an X with other values, as after scaling or rounding"


def _of_target(case: Case, y: Floats) -> str:
    if any(np.array_equal(y, case.target(k), equal_nan=True) for k in range(case.fit_count)):
        return ""
    return (
        "a y that is not 1 for one class and 0 for the rest" if case.is_one_vs_all else "another y"
    )
