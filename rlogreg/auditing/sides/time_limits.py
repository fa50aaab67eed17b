"""How long a side may take over a case."""

from __future__ import annotations

from rlogreg.auditing.cases.case import Case
from rlogreg.model.optim_call import ORIGINAL

SECONDS_PER_CELL_AND_FIT = 1e-4  # some fifty times what R needs
_MOST_SECONDS = 1e6


def for_case(timeout: float, case: Case, fits: int | None = None) -> float:
    """`timeout` is the limit for the smallest. `fits` is their number, if the case cannot tell."""
    work = (case.X.size + 10 * len(case.X) + case.X.shape[1] ** 2) * (fits or case.fit_count)
    return min(timeout + SECONDS_PER_CELL_AND_FIT * work * _effort(case), _MOST_SECONDS)


def _effort(case: Case) -> float:
    """The work that the case's call may take, in those of the original's."""
    rounds = min(max(case.call.maxit / ORIGINAL.maxit, 1), 100)
    takes_differences = case.call.method == ORIGINAL.method and not case.call.gradient
    return rounds * (len(case.probe) if takes_differences else 1)
