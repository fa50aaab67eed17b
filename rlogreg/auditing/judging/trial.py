"""One case, what both sides made of it, and the verdict."""

from __future__ import annotations

from typing import NamedTuple

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.findings import Judgement
from rlogreg.auditing.sides.observation import Observation


class Trial(NamedTuple):
    case: Case
    ours: Observation
    theirs: Observation
    judgement: Judgement
