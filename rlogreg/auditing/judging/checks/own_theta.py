"""Whether one side's probabilities and labels follow from its own theta."""

from __future__ import annotations

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.matching import with_probabilities
from rlogreg.auditing.judging.tolerances import Tolerances, excess
from rlogreg.auditing.sides.observation import Observation
from rlogreg.numerics import prediction
from rlogreg.numerics.native.threads import Workers


def objections(case: Case, side: Observation, limits: Tolerances) -> dict[str, str]:
    """By quantity, a clause that lacks only the side's name in front."""
    theta, given, labels = map(side.values.get, ("theta", "probabilities", "Final"))
    rows, fits = len(case.X), with_probabilities(side)
    if theta is None or theta.shape[1] != case.design.shape[1] or not len(theta):
        return {}
    if given is None and labels is None:
        return {}
    found, allowed = {}, limits.for_probabilities(case.design, theta)
    expected = prediction.predict(case.X, theta, Workers()).values.T
    if given is not None and not (
        given.shape == (rows, len(fits))
        and (excess(expected[:, fits], given, allowed[:, fits]) <= 1).all()
    ):
        found["probabilities"] = "probabilities are not those of its own theta"
    if labels is None or not np.isfinite(expected).all():
        return found
    if labels.shape != (rows,) or not np.isin(labels, np.arange(len(theta)) + 1).all():
        return {**found, "Final": "Final does not number the classes from 1"}
    chosen = np.arange(rows), labels.astype(np.int64) - 1
    is_wrong = expected[chosen] + allowed[chosen] < (expected - allowed).max(axis=1)
    if is_wrong.any():
        found["Final"] = "labels are not those of its own theta"
    elif (
        given is not None
        and given.shape == expected.shape
        and not found
        and (given.argmax(axis=1) != chosen[1]).any()
    ):
        found["Final"] = "labels are not the first of its largest probabilities"
    return found
