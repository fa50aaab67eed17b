"""Single cases for a report: which one is worth showing, and what is shown of it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import PASSING, VERDICTS
from rlogreg.auditing.reports.counting.r_fits import cost_at
from rlogreg.auditing.reports.provenance import without_folders
from rlogreg.auditing.reports.record import CostPaths, Example
from rlogreg.auditing.sides.interfaces import PythonSide
from rlogreg.auditing.sides.observation import Observation

_PLOTTED_FITS = 3
_PER_ROW = ("probabilities", "Final")
_REAL_FALLS = 8  # of the cost, in one fit
_READABLE_COEFFICIENTS = 24
_REAL_ROWS = 30
_VISIBLE = 1e-3


def interest(trial: Trial) -> tuple[float, ...]:
    """Highest for the worst verdict, and then for a fit like those that people make."""
    case, paths = trial.case, trial.theirs.paths[:_PLOTTED_FITS]
    theta = trial.theirs.values.get("theta", np.zeros((1, 1)))
    lowest = (np.fmin.accumulate(path.costs) for path in paths)
    falls = min((int((costs[1:] < costs[:-1]).sum()) for costs in lowest), default=0)
    return (
        max(map(VERDICTS.index, (f.verdict for f in trial.judgement.findings.values())), default=0),
        "theta" in trial.ours.values and bool(np.isfinite(theta).all() and theta.all()),
        min(falls, _REAL_FALLS),
        min(case.fit_count, _PLOTTED_FITS),
        bool(np.isfinite(trial.theirs.values.get("cost", 0.0)).all()),
        theta.size <= _READABLE_COEFFICIENTS,
        len(case.X) >= _REAL_ROWS and case.X.shape[1] > 1,
        bool((np.abs(theta) > _VISIBLE).all()),
        case.Lambda > 0,
    )


def note_on(finding: Finding) -> str:
    """R's messages may name files."""
    parts = [finding.note, *([] if finding.cause in finding.note else [finding.cause])]
    return without_folders("; ".join(filter(None, parts)))


def example(
    python: PythonSide,
    name: str,
    trial: Trial,
    features: list[str] | None = None,
    *,
    plotted: bool = True,
) -> Example:
    rows, columns = trial.case.X.shape
    fits = min(trial.case.fit_count, _PLOTTED_FITS) if plotted else 0
    has_fit = "theta" in trial.ours.values or "theta" in trial.theirs.values
    return {
        "name": name,
        "rows": rows,
        "feature_count": columns,
        "fits": trial.case.fit_count if trial.case.is_fitted else 0,
        "lambda": trial.case.Lambda,
        "values": {"python": _shown(trial.ours), "r": _shown(trial.theirs)},
        "cost_paths": [_cost_paths(python, trial, k) for k in range(fits) if has_fit],
        "features": features,
        "notes": {
            quantity: note_on(finding)
            for quantity, finding in trial.judgement.findings.items()
            if finding.verdict not in PASSING
        },
    }


def _shown(side: Observation) -> dict[str, Any]:
    return {q: np.asarray(v, object).tolist() for q, v in side.values.items() if q not in _PER_ROW}


def _cost_paths(python: PythonSide, trial: Trial, k: int) -> CostPaths:
    """Every cost that each side's optimiser saw in fit k."""
    case, paths = trial.case, trial.theirs.paths
    found: CostPaths = {
        "python": [],
        "r": paths[k].costs.tolist() if k < len(paths) else [],
        "python_end": math.nan,
    }
    theta = trial.ours.values.get("theta")
    if theta is None or theta.shape != (case.fit_count, len(case.probe)):
        return found
    found["python_end"] = cost_at(case, k, theta[k])
    if python.code.path is None:
        found["python"] = python.trace(case, k).costs.tolist()
    return found
