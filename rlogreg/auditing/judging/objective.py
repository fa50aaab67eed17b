"""How far each side's fit is from the minimum of R's objective."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.model import distance


class Standing(NamedTuple):
    ours: Floats
    theirs: Floats
    is_at_minimum: bool
    is_too_hard: bool


def stand(case: Case, ours: Floats, theirs: Floats | None, limits: Tolerances) -> Standing:
    def above(theta: Floats | None) -> Floats:
        if theta is None or not case.is_one_vs_all:
            return np.full(len(ours), np.nan)
        return distance.measure(case.X, case.codes, theta, case.Lambda).cost_above_optimum

    gaps = above(ours)
    return Standing(gaps, above(theirs), bool((gaps <= limits.minimum).all()), False)
