"""Boil trials down to the plain data of a record, which holds none of their rows."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import tolerances, verdicts
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.tolerances import excess
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import DEPARTURE, DIFFERENT, IDENTICAL, NO_FIT, VERDICTS
from rlogreg.auditing.reports.provenance import without_folders
from rlogreg.auditing.reports.record import Convergence, CostPaths, Quantity, Values, WorstError
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import QUANTITIES, Observation
from rlogreg.errors import InputError
from rlogreg.model import distance, training
from rlogreg.model.optim_call import OptimCall
from rlogreg.model.outcome import Stop

SPREAD_POWERS = range(-8, 5)
"""Bins of error over tolerance: up to that power of ten, and in the last anything more."""
_PLOTTED_FITS = 3
_UNKNOWN = "not diagnosed"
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
    ours, theirs = trial.ours.values, trial.theirs.values
    if "theta" not in ours or "theta" not in theirs:
        return []
    theta, codes, stops = theirs["theta"], theirs.get("code", ()), []
    is_comparable = _is_comparable(trial)
    for k in range(len(theta)):
        code = codes[k] if len(codes) == len(theta) else None
        if is_comparable and code in (None, ours["code"][k]) and _agree(ours["theta"][k], theta[k]):
            stops.append(trial.ours.stops[k])
        elif code:
            stops.append(_STOPS_BY_CODE.get(code, _UNKNOWN))
        else:
            stops.append(_diagnosed(trial.case, k, theta[k]) if is_comparable else _UNKNOWN)
    return stops


def _is_comparable(trial: Trial) -> bool:
    """Whether R has a finite theta for the same classes and features."""
    ours, theirs = trial.ours.values, trial.theirs.values
    return (
        "theta" in ours
        and "theta" in theirs
        and ours.get("classes") == theirs.get("classes")
        and ours["theta"].shape == theirs["theta"].shape
        and bool(np.isfinite(theirs["theta"]).all())
    )


def _agree(ours: Floats, theirs: Floats) -> bool:
    return bool((excess(ours, theirs, tolerances.THETA * np.abs(theirs).max()) <= 1).all())


def _diagnosed(case: Case, k: int, theta: Floats) -> str:
    """A fit that starts at theta and may take no step is judged where it stands."""
    staying = OptimCall(control={"maxit": 0.0}, start=tuple(theta.tolist()))
    try:
        return str(training.train_one(case.X, case.target(k), case.Lambda, "r", staying)[1].stop)
    except InputError:
        return _UNKNOWN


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
    if not _is_comparable(trial):
        return []
    if trial.theirs.is_saved and "theta" in trial.judgement.having(DIFFERENT):
        return []  # it may be the fit of other data, or at another Lambda
    theta = theirs["theta"]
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
