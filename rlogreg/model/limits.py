"""Sizes that are refused at once, before any memory is taken."""

from __future__ import annotations

import os

from rlogreg.errors import InputError, option
from rlogreg.numerics.native import container

MAX_R_FEATURES = 10_000
MAX_PROBABILITIES = 500_000_000

_ALWAYS_THERE = 2**26  # bytes; Python and its libraries alone take more


def check_memory(needed: float, purpose: str, remedy: str = "") -> None:
    if needed < _ALWAYS_THERE or not hasattr(os, "sysconf"):
        return
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    allowed = min(installed, container.memory())
    if needed > allowed:
        whose = "this machine has" if allowed == installed else "this container is limited to"
        raise InputError(
            f"{purpose} needs {needed / 2**30:,.2f} GiB, but {whose} {allowed / 2**30:,.2f} GiB"
            f"{remedy}"
        )


def check_r_size(rows: int, features: int, fits_at_once: int, copies_of_X: int = 1) -> None:
    remedy = f"; {option('solver', 'converged')} does without"
    if features > MAX_R_FEATURES:
        raise InputError(
            f"X has {features:,} features, past the limit of {MAX_R_FEATURES:,}: R's optimiser "
            f"keeps a square matrix in the number of features{remedy}"
        )
    columns = features + 1
    cells = copies_of_X * rows * columns + fits_at_once * (3 * rows + 3 * columns**2)
    check_memory(8 * cells, "R's optimiser, which copies X,", remedy)


def check_prediction_size(rows: int, classes: int) -> None:
    if rows * classes > MAX_PROBABILITIES:
        raise InputError(
            f"{rows:,} rows by {classes:,} classes is past the limit of {MAX_PROBABILITIES:,} "
            "probabilities; use fewer rows at a time, or fewer classes"
        )
    check_memory(8 * rows * (classes + 3), "the table of probabilities")
