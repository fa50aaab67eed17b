"""The one record that every report is made from. docs/audit.md lists its fields."""

from __future__ import annotations

import hashlib
import math
import platform
import re
from pathlib import Path
from typing import Any

from rlogreg import __version__
from rlogreg.auditing.judging import tolerances, verdicts
from rlogreg.auditing.judging.findings import Judgement
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import (
    DEPARTURE,
    DIFFERENT,
    EQUIVALENT,
    IDENTICAL,
    INCONCLUSIVE,
)
from rlogreg.auditing.reports import tally
from rlogreg.model import distance
from rlogreg.model.outcome import Stop
from rlogreg.numerics.optimisers import bfgs
from rlogreg.parity.locating import installed_version

Record = dict[str, Any]

_PACKAGES = ("numpy", "scipy", "numba", "pandas", "pyarrow", "rpy2", "hypothesis", "rdata")
_FOLDERS = re.compile(r"(?<![\w.)\]/<])(?:~|[A-Za-z]:)?/(?:[^/\n'\"]+/)+")


def fingerprint(path: Path) -> dict[str, str]:
    with path.open("rb") as stream:
        return {"name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}


def without_folders(message: str) -> str:
    return _FOLDERS.sub("", message)


def environment() -> dict[str, Any]:
    return {
        "rlogreg": __version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "c_library": " ".join(platform.libc_ver()).strip() or "unknown",
        "packages": {name: version for name in _PACKAGES if (version := installed_version(name))},
    }


def criteria() -> dict[str, float]:
    return {
        "arithmetic": tolerances.ARITHMETIC,
        "theta": tolerances.THETA,
        "fitted": tolerances.FITTED,
        "inconclusive_share": tolerances.INCONCLUSIVE_SHARE,
    }


def settings(trial: Trial | None) -> dict[str, Any]:
    """R's are those that the script really passed to optim."""
    ours = (
        f'method = "BFGS", maxit = {bfgs.MAXIT}, reltol = {bfgs.RELTOL:.15g}, '
        "gradient given, start at zeros"
    )
    return {"python": ours, "r": without_folders(trial.theirs.settings) if trial else ""}


def generated_part(counted: tally.Tally, seed: int, digest: str) -> dict[str, Any]:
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
        "stops": dict(counted.stops.most_common()),
        "quantities": _scrubbed(quantities),
        "example": counted.featured and _example(*counted.featured),
    }


def data_part(
    name: str, trial: Trial, features: list[str] | None, *, plotted: bool
) -> dict[str, Any]:
    counted = tally.Tally()
    # One data set has to get a verdict, so a departure is noted beside it.
    departure = trial.judgement.departure
    counted.add(name, trial._replace(judgement=Judgement(trial.judgement.findings)))
    return {
        "name": name,
        "verdict": verdicts.worst(counted.verdicts),
        "departures": {departure: 1} if departure else {},
        "quantities": _scrubbed(counted.quantities(generated=False)),
        "example": {**_example(name, trial, plotted), "features": features},
        "convergence": tally.convergence(trial),
    }


def _example(name: str, trial: Trial, plotted: bool = True) -> dict[str, Any]:
    rows, columns = trial.case.X.shape
    return {
        "name": name,
        "rows": rows,
        "feature_count": columns,
        "fits": trial.case.fit_count,
        "lambda": trial.case.Lambda,
        "values": tally.side_by_side(trial),
        "cost_paths": tally.cost_paths(trial) if plotted else [],
    }


def _scrubbed(quantities: dict[str, Any]) -> dict[str, Any]:
    """R's error messages may name files."""
    return {
        name: {**entry, "note": without_folders(entry["note"])}
        for name, entry in quantities.items()
    }


def parts_of(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The generated cases, if there are any, and then each data set."""
    return [*filter(None, [record["generated"]]), *record["data_sets"]]


def by_quantity(parts: list[dict[str, Any]]) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for part in parts:
        for name, entry in part["quantities"].items():
            found.setdefault(name, []).append(entry["verdict"])
    return {name: verdicts.worst(each) for name, each in found.items()}


def sentence(record: dict[str, Any]) -> str:
    """The verdict in words."""
    generated, data_sets = record["generated"], record["data_sets"]
    judged = record["script"] or record["saved_result"]
    scope = []
    if generated:
        compared = generated["cases"] - generated["counts"].get(DEPARTURE, 0)
        scope.append(f"{compared:,} generated cases")
    if data_sets:
        scope.append(
            data_sets[0]["name"] if len(data_sets) == 1 else f"{len(data_sets)} fits of real data"
        )
    subject = f"on {' and '.join(scope)}, rlogreg"
    named = ", ".join(
        name for name, verdict in record["quantities"].items() if verdict == record["verdict"]
    )
    return {
        IDENTICAL: f"Identical: {subject} gives the same bits as {judged['name']}.",
        EQUIVALENT: f"Equivalent: {subject} agrees with {judged['name']} "
        "within the stated criteria, though not in every bit.",
        INCONCLUSIVE: f"Inconclusive: {subject} is not shown to agree with {judged['name']}"
        + (f" in {named}, although only rounding separates the two." if named else "."),
        DIFFERENT: f"Different: {subject} disagrees with {judged['name']} in {named}.",
    }[record["verdict"]]


def convergence_sentence(part: dict[str, Any]) -> str:
    fits = part["convergence"]
    if not fits:
        return "Not measured: R's result does not have this data's classes and features."
    return distance.in_words(
        sum(fit["stop"] == Stop.CONVERGED for fit in fits),
        [float(fit["cost_above_optimum"]) for fit in fits],
        sum(fit["labels_changed"] for fit in fits),
        part["example"]["rows"],
        all(fit["minimum_exists"] for fit in fits),
    )


def as_json(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become R's words for them."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    return value
