"""Bring both sides' results into one order, so that like is compared with like."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.observation import Observation
from rlogreg.model import labels
from rlogreg.parity import doubles

_OF_OPTIM = ("value", "counts", "code", "J line")
UNWATCHED = (
    "The script's optimiser could not be watched, so its final cost, its counts of calls and its "
    "convergence code were not compared."
)
_FURTHER_CALLS = "The script calls optim more often than it fits; the other calls were set aside."


def with_a_path_per_fit(side: Observation) -> Observation:
    """Keep the calls of optim that gave R's theta, in the order of its rows."""
    if side.is_saved or "theta" not in side.values or not (side.paths or "value" in side.values):
        is_unwatched = "theta" in side.values and not side.is_saved
        return replace(side, notes=(*side.notes, UNWATCHED)) if is_unwatched else side
    theta, made = side.values["theta"], len(side.paths)
    chosen = _sources(side)
    if chosen is None and made == len(theta):  # the script alters its optimiser's results
        return side
    if chosen is None and not made and len(side.values["value"]):  # recorded without its paths
        return side
    values = {name: value for name, value in side.values.items() if name not in _OF_OPTIM}
    if chosen is None:
        return replace(side, values=values, paths=(), notes=(*side.notes, UNWATCHED))
    for name in _OF_OPTIM:
        if len(side.values.get(name, ())) == made:
            values[name] = _taken(side.values[name], chosen)
    notes = (*side.notes, _FURTHER_CALLS) if made > len(theta) else side.notes
    return replace(side, values=values, paths=tuple(side.paths[k] for k in chosen), notes=notes)


def _sources(side: Observation) -> list[int] | None:
    unused, chosen = dict(enumerate(side.paths)), []
    for row in side.values["theta"]:
        found = next((k for k, path in unused.items() if doubles.are_same(path.par, row)), None)
        if found is None:
            return None
        chosen.append(found)
        del unused[found]
    return chosen


def has_a_class_overwritten(side: Observation) -> bool:
    """As R overwrites the probabilities of a class named Final."""
    classes, given = side.values.get("classes", ()), side.values.get("probabilities")
    return "Final" in classes and given is not None and given.shape[1] == len(classes) - 1


def with_probabilities(side: Observation) -> list[int]:
    """The fits that have a column of probabilities."""
    if has_a_class_overwritten(side):
        return [k for k, name in enumerate(side.values["classes"]) if name != "Final"]
    return list(range(len(side.values.get("theta", side.values.get("classes", ())))))


def with_classes_named(case: Case, ours: Observation, theirs: Observation) -> Observation:
    """A port's bare arrays are in R's order or, as np.unique would have it, in the sorted one."""
    if "classes" in ours.values or not {"classes", "theta"} <= set(theirs.values):
        return ours
    classes = labels.encode(case.y)[0]
    if "theta" not in ours.values or len(ours.values["theta"]) != len(classes):
        return ours
    names = labels.spell_as_dimnames(classes)
    in_order = _taken(names, np.argsort(classes, kind="stable").tolist())
    named = replace(ours, values={**ours.values, "classes": in_order})
    is_sorted = 2 * _distance(_ordered(named, names), theirs) < _distance(ours, theirs)
    return named if is_sorted and list(theirs.values["classes"]) == names else ours


def in_the_cases_order(
    case: Case, ours: Observation, theirs: Observation
) -> tuple[Observation, Observation]:
    """Unless only the names of the classes are out of order, and not their fits."""
    if not all("classes" in side.values and "theta" in side.values for side in (ours, theirs)):
        return ours, theirs
    classes = labels.spell_as_dimnames(labels.encode(case.y)[0])
    ordered = _ordered(ours, classes), _ordered(theirs, classes)
    return (ours, theirs) if _distance(ours, theirs) < _distance(*ordered) else ordered


def _distance(ours: Observation, theirs: Observation) -> float:
    a, b = ours.values["theta"], theirs.values["theta"]
    return float(doubles.measure(a, b).absolute.sum()) if a.shape == b.shape else np.inf


def _ordered(side: Observation, classes: list[str]) -> Observation:
    own, count = list(side.values["classes"]), len(classes)
    is_shuffled = own != classes and set(own) == set(classes) and len(set(own)) == count
    if not (is_shuffled and len(own) == len(side.values["theta"]) == count):
        return side
    order, values = [own.index(name) for name in classes], dict(side.values)
    for name in ("classes", "theta", *_OF_OPTIM):
        if len(values.get(name, ())) == count:
            values[name] = _taken(values[name], order)
    names, fits = side.names, with_probabilities(side)
    columns = [fits.index(k) for k in order if k in fits]
    if "probabilities" in values and values["probabilities"].shape[1] == len(fits):
        values["probabilities"] = values["probabilities"][:, columns]
        if names.columns is not None and len(names.columns) == len(fits):
            names = names._replace(columns=_taken(names.columns, columns))
    if "Final" in values:
        moved = {old + 1.0: new + 1.0 for new, old in enumerate(order)}
        values["Final"] = np.array([moved.get(each, each) for each in values["Final"].tolist()])
    paths = _taken(side.paths, order) if len(side.paths) == count else side.paths
    stops = _taken(side.stops, order) if len(side.stops) == count else side.stops
    return replace(
        side, values=values, paths=paths, stops=stops, names=names, own_classes=tuple(own)
    )


def _taken(items: Any, positions: list[int]) -> Any:
    if isinstance(items, np.ndarray):
        return items[positions]
    return type(items)(items[k] for k in positions)
