"""The parts of a record: one for all generated cases, and one for each data set."""

from __future__ import annotations

from dataclasses import replace

from rlogreg.auditing.judging import verdicts
from rlogreg.auditing.judging.findings import Finding, Judgement
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.reports.counting import tally
from rlogreg.auditing.reports.record import (
    DataPart,
    Example,
    GeneratedPart,
    Part,
)
from rlogreg.auditing.sides.interfaces import PythonSide


def generated_part(
    python: PythonSide, counted: tally.Tally, seed: int, digest: str
) -> GeneratedPart:
    quantities = counted.quantities(generated=True)
    # A departure is no pass, but what it leaves comparable can still spoil the verdict.
    found = [verdicts.of_generated(counted.verdicts), *(q["verdict"] for q in quantities.values())]
    return {
        "name": "generated cases",
        "verdict": verdicts.worst(found),
        "seed": seed,
        "sha256": digest,
        "cases": counted.verdicts.total(),
        "counts": dict(counted.verdicts),
        "inconclusive_share": verdicts.inconclusive_share(counted.verdicts),
        "kinds": {kind: dict(counts) for kind, counts in sorted(counted.kinds.items())},
        "departures": dict(counted.departures),
        "shared_failures": dict(counted.shared_failures),
        "stops": dict(counted.stops.most_common()),
        "quantities": quantities,
        "example": _example(python, *counted.featured) if counted.featured else None,
    }


def data_part(
    python: PythonSide, name: str, trial: Trial, features: list[str] | None, *, plotted: bool
) -> DataPart:
    counted = tally.Tally()
    # One data set has to get a verdict, so a departure is noted beside it.
    departure, failure = trial.judgement.departure, trial.judgement.shared_failure
    counted.add(name, trial._replace(judgement=Judgement(trial.judgement.findings)))
    return {
        "name": name,
        "verdict": verdicts.worst(counted.verdicts),
        "departures": {departure: 1} if departure else {},
        "shared_failures": {failure: 1} if failure else {},
        "quantities": counted.quantities(generated=False),
        "example": {**_example(python, name, trial, plotted), "features": features},
        "convergence": tally.convergence(trial),
    }


def needing_a_fit(trial: Trial) -> Trial:
    """For a trial that stands alone, where failing alike leaves nothing to pass."""
    judgement = trial.judgement
    if not judgement.shared_failure:
        return trial
    note = f"both optimisers give up, because {judgement.shared_failure}"
    findings = {**judgement.findings, "theta": Finding(verdicts.INCONCLUSIVE, note=note)}
    return trial._replace(judgement=replace(judgement, findings=findings))


def _example(python: PythonSide, name: str, trial: Trial, plotted: bool = True) -> Example:
    rows, columns = trial.case.X.shape
    return {
        "name": name,
        "rows": rows,
        "feature_count": columns,
        "fits": trial.case.fit_count,
        "lambda": trial.case.Lambda,
        "values": tally.side_by_side(trial),
        "cost_paths": tally.cost_paths(python, trial) if plotted else [],
    }


def by_quantity(parts: list[Part]) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for part in parts:
        for name, entry in part["quantities"].items():
            found.setdefault(name, []).append(entry["verdict"])
    return {name: verdicts.worst(each) for name, each in found.items()}
