"""Sizes that are refused at once, before any memory is taken."""

from __future__ import annotations

import os

from rlogreg.errors import InputError, option

MAX_R_FEATURES = 10_000
MAX_PROBABILITIES = 500_000_000


def check_memory(needed: float, purpose: str, remedy: str = "") -> None:
    if not hasattr(os, "sysconf"):
        return
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > installed:
        raise InputError(
            f"{purpose} needs {needed / 2**30:,.1f} GiB, but this machine has "
            f"{installed / 2**30:,.1f} GiB{remedy}"
        )


def check_r_size(rows: int, features: int, fits_at_once: int) -> None:
    remedy = f"; {option('solver', 'converged')} does without"
    if features > MAX_R_FEATURES:
        raise InputError(
            f"X has {features:,} features, past the limit of {MAX_R_FEATURES:,}: R's optimiser "
            f"keeps a square matrix in the number of features{remedy}"
        )
    columns = features + 1
    cells = rows * columns + fits_at_once * (3 * rows + 3 * columns**2)
    check_memory(8 * cells, "R's optimiser, which copies X,", remedy)


def check_prediction_size(rows: int, classes: int) -> None:
    if rows * classes > MAX_PROBABILITIES:
        raise InputError(
            f"{rows:,} rows by {classes:,} classes is past the limit of {MAX_PROBABILITIES:,} "
            "probabilities; use fewer rows at a time, or fewer classes"
        )
    check_memory(8 * rows * (classes + 3), "the table of probabilities")
