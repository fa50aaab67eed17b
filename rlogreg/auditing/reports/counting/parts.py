"""The parts of a record: one for all generated cases, and one for each data set."""

from __future__ import annotations

from dataclasses import replace

from rlogreg.auditing.cases.reach import Reach
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import INCONCLUSIVE, VERDICTS
from rlogreg.auditing.reports.counting import r_fits, single_cases
from rlogreg.auditing.reports.counting.tally import Tally
from rlogreg.auditing.reports.record import DataPart, Example, GeneratedPart
from rlogreg.auditing.sides.interfaces import PythonSide


def generated_part(
    python: PythonSide, counted: Tally, reach: Reach, seed: int, digest: str
) -> GeneratedPart:
    featured, outcomes = counted.featured, counted.outcomes
    judged = sum(outcomes[verdict] for verdict in VERDICTS)
    return {
        **counted.as_part("generated cases"),
        "seed": seed,
        "sha256": digest,
        "inconclusive_share": outcomes[INCONCLUSIVE] / max(judged, 1),
        "kinds": {kind: dict(counts) for kind, counts in sorted(counted.kinds.items())},
        "reach": dict(reach.as_rows()),
        "example": featured and single_cases.example(python, featured.name, featured.trial),
    }


def data_part(counted: Tally, trial: Trial, example: Example) -> DataPart:
    return {
        **counted.as_part(example["name"]),
        "example": example,
        "convergence": r_fits.convergence(trial),
    }


def needing_a_fit(trial: Trial) -> Trial:
    """For a trial that stands alone, where failing alike leaves nothing to pass."""
    judgement = trial.judgement
    if not judgement.shared_failure:
        return trial
    no_fit = Finding(INCONCLUSIVE, note="neither side has a fit", cause=judgement.shared_failure)
    findings = {**judgement.findings, "theta": no_fit}
    return trial._replace(judgement=replace(judgement, findings=findings))
