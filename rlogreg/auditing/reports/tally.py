"""Boil trials down to the plain data of a record, which holds none of their rows."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from rlogreg.auditing.judging import tolerances, verdicts
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.replay import excess
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import DEPARTURE, DIFFERENT, IDENTICAL, NO_FIT, VERDICTS
from rlogreg.auditing.reports.provenance import without_folders
from rlogreg.auditing.reports.record import Convergence, CostPaths, Quantity, Values, WorstError
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import QUANTITIES, Observation
from rlogreg.model import distance
from rlogreg.model.outcome import Stop

SPREAD_POWERS = range(-8, 5)
"""Bins of error over tolerance: up to that power of ten, and in the last anything more."""
_PLOTTED_FITS = 3
_STOPS_BY_CODE = {1: str(Stop.CAP), 10: str(Stop.DEGENERATE)}


class Featured(NamedTuple):
    name: str
    trial: Trial


class Tally:
    """Counts and worst errors over any number of trials."""

    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()
        self.departures: Counter[str] = Counter()
        self.shared_failures: Counter[str] = Counter()
        self.stops: Counter[str] = Counter()
        self.kinds: dict[str, Counter[str]] = defaultdict(Counter)
        self.failures: dict[str, Trial] = {}
        """The first different trial for each quantity that is the first to go wrong in one."""
        self.featured: Featured | None = None
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._spread: dict[str, Counter[str]] = defaultdict(Counter)
        self._worst: dict[str, dict[str, WorstError]] = defaultdict(dict)
        self._notes: dict[str, str] = {}
        """For each quantity, on the first of its worst findings."""

    def add(self, name: str, trial: Trial) -> None:
        judgement = trial.judgement
        self.verdicts[judgement.verdict] += 1
        for kind in trial.case.kinds:
            self.kinds[kind][judgement.verdict] += 1
        for quantity, finding in judgement.findings.items():
            self._add_finding(name, quantity, finding)
        if judgement.verdict == DEPARTURE:
            self.departures[judgement.departure] += 1
            return
        if judgement.verdict == NO_FIT:
            self.shared_failures[judgement.shared_failure] += 1
            return
        self.stops.update(r_stops(trial))
        if different := judgement.having(DIFFERENT):
            self.failures.setdefault(different[0], trial)
        if self.featured is None or _interest(trial) > _interest(self.featured.trial):
            self.featured = Featured(name, trial)

    def _add_finding(self, name: str, quantity: str, finding: Finding) -> None:
        so_far = verdicts.worst([IDENTICAL, *self._counts[quantity]])
        if VERDICTS.index(finding.verdict) > VERDICTS.index(so_far):
            self._notes[quantity] = without_folders(f"{name}: {finding.note}")  # R may name files
        self._counts[quantity][finding.verdict] += 1
        if finding.verdict == IDENTICAL:
            self._spread[quantity]["same bits"] += 1
        elif finding.excess is not None:
            clipped = min(max(finding.excess, 10.0 ** SPREAD_POWERS[0]), 10.0 ** SPREAD_POWERS[-1])
            self._spread[quantity][str(math.ceil(math.log10(clipped)))] += 1
        for measure, worst in finding.worst.items():
            known = self._worst[quantity].get(measure)
            if known is None or worst.error >= float(known["error"]):
                position = [i + 1 for i in worst.index]
                self._worst[quantity][measure] = {
                    "error": worst.error,
                    "case": name,
                    "position": position,
                    "python": worst.python,
                    "r": worst.r,
                }

    def quantities(self, *, generated: bool) -> dict[str, Quantity]:
        return {
            quantity: {
                "verdict": verdicts.of_generated(counts) if generated else verdicts.worst(counts),
                "counts": dict(counts),
                "worst": self._worst[quantity],
                "spread": dict(self._spread[quantity]),
                "note": self._notes.get(quantity, ""),
            }
            for quantity in QUANTITIES
            if (counts := self._counts.get(quantity))
        }


def _interest(trial: Trial) -> tuple[int, bool]:
    """The case to show is the first of the worst, and if all is well an ordinary one."""
    is_ordinary = (
        trial.case.is_one_vs_all and 1 < trial.case.fit_count < 4 and len(trial.case.X) > 20
    )
    return VERDICTS.index(trial.judgement.verdict), is_ordinary


def r_stops(trial: Trial) -> list[str]:
    """How R's fits ended. Where R's theta and code are ours, so is the diagnosis."""
    ours, theirs = trial.ours.values.get("theta"), trial.theirs.values.get("theta")
    if ours is None or theirs is None:
        return []
    agree: Any = np.zeros(len(theirs), bool)
    if ours.shape == theirs.shape:
        agree = (excess(ours, theirs, tolerances.for_theta(theirs)) <= 1).all(axis=1)
    by_code = ["not diagnosed"] * len(theirs)
    if len(codes := trial.theirs.values.get("code", ())) == len(theirs):
        by_code = [_STOPS_BY_CODE.get(code, "not diagnosed") for code in codes]
        agree = agree & (codes == np.resize(trial.ours.values["code"], len(codes)))
    return [trial.ours.stops[k] if agree[k] else stop for k, stop in enumerate(by_code)]


def side_by_side(trial: Trial) -> Values:
    def shown(side: Observation) -> dict[str, Any]:
        per_row = ("probabilities", "Final")
        return {
            q: np.asarray(v, object).tolist() for q, v in side.values.items() if q not in per_row
        }

    return {"python": shown(trial.ours), "r": shown(trial.theirs)}


def cost_paths(python: PythonSide, trial: Trial) -> list[CostPaths]:
    """Every cost that each side's optimiser saw, for the first fits."""
    if "theta" not in trial.ours.values:
        return []
    paths = trial.theirs.paths
    return [
        {
            "python": python.trace(trial.case, k).costs.tolist(),
            "r": paths[k].costs.tolist() if k < len(paths) else [],
        }
        for k in range(min(trial.case.fit_count, _PLOTTED_FITS))
    ]


def convergence(trial: Trial) -> list[Convergence]:
    """How far R's own theta is from the optimum; empty if it is no theta for this data."""
    case, theirs = trial.case, trial.theirs.values
    ours, theta = trial.ours.values, theirs.get("theta", np.empty(0))
    is_comparable = "theta" in ours and theirs.get("classes") == ours.get("classes")
    if not (is_comparable and theta.shape == ours["theta"].shape and np.isfinite(theta).all()):
        return []
    if case.raw is None or case.raw.positive is None:
        classes, codes = theirs["classes"], case.codes
    else:
        classes, codes = [case.raw.positive_name], (case.y == 0).astype(np.int64)
    far = distance.measure(case.X, codes, theta, case.Lambda, is_binary=not case.is_one_vs_all)
    return [
        {
            "class": name,
            "stop": stop,
            "cost_above_optimum": float(far.cost_above_optimum[k]),
            "labels_changed": int(far.labels_changed[k]),
            "minimum_exists": far.minimum_exists[k],
        }
        for k, (name, stop) in enumerate(zip(classes, r_stops(trial), strict=True))
    ]
