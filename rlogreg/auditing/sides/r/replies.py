"""What the harness replies, as the audit's own types."""

from __future__ import annotations

import math
from pathlib import Path as FilePath
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.sides import optim_failures
from rlogreg.auditing.sides.interfaces import Code, Unrun
from rlogreg.auditing.sides.observation import Observation, Path, Reading, ResultNames
from rlogreg.auditing.sides.seen_call import SeenCall
from rlogreg.parity.r_build import RBuild
from rlogreg.rlang.conversion import to_python
from rlogreg.rlang.values import RValue

HEAD = 6  # single numbers at the start of a run
POINTS_DIGEST = "points"  # the attribute that stands for a run's points in a recording


def parts_of(value: RValue) -> dict[str, RValue]:
    """Of a named list, without those that are NULL."""
    named = zip(value.attribute("names") or (), value.data or (), strict=True)
    return {name: part for name, part in named if part.kind != "NULL"}


def _texts(value: RValue) -> tuple[str, ...]:
    return tuple("NA" if text is None else text for text in value.data)


def _singles(value: RValue) -> dict[str, Any]:
    return {name: to_python(part) for name, part in parts_of(value).items()}


def as_build(reply: RValue, *, is_live: bool = False) -> RBuild:
    return RBuild.of(to_python(reply), is_live=is_live)


def as_code(reply: RValue, script: FilePath) -> Code:
    parts = parts_of(reply)
    return Code(
        script,
        _singles(parts["functions"]),
        {name: _singles(own) for name, own in parts_of(parts["arguments"]).items()},
        tuple(map(FilePath, parts["helpers"].data)),
        _texts(parts["notes"]),
        _texts(parts["doubts"]),
        to_python(parts["standalone"]),
    )


def as_unrun(reply: RValue) -> list[Unrun]:
    return sorted(Unrun(**_singles(site)) for site in reply.data)


def as_reading(reply: RValue) -> Reading:
    parts = parts_of(reply)
    X, y = to_python(parts["X"]), to_python(parts["y"])
    if np.ndim(y) == 0:
        y = np.array([y], object if isinstance(y, str) else None)
    reading = Reading(
        X,
        y,
        is_positive=parts["is_positive"].data if "is_positive" in parts else None,
        storage=to_python(parts["storage"]),
        r_names=_texts(parts["r_names"]) if "r_names" in parts else None,
    )
    if "rows" not in parts:
        return reading
    return reading._replace(
        names=tuple(parts["names"].data),
        rows=parts["rows"].data - 1,
        sorts_in_english=to_python(parts["sorts_in_english"]),
    )


def as_observation(reply: RValue) -> Observation:
    parts = parts_of(reply)
    error = parts["error"].data[0] if "error" in parts else ""
    paths = [
        as_path(run.data, has_points=POINTS_DIGEST not in run.attributes)
        for run in parts["runs"].data
    ]
    has_given_up = bool(paths) and math.isnan(paths[-1].code)
    if failure := optim_failures.of_r(error) if has_given_up else "":
        paths[-1] = paths[-1]._replace(failure=failure)
    values = {
        name: to_python(part) if "dim" in part.attributes else part.data
        for name, part in parts_of(parts["values"]).items()
    }
    if paths and "theta" in values:
        values.update(
            value=np.array([path.value for path in paths]),
            counts=np.array([path.counts for path in paths]),
            code=np.array([path.code for path in paths]),
        )
    names = {kind: _texts(given) for kind, given in parts_of(parts["names"]).items()}
    return Observation(
        values,
        error,
        paths=tuple(paths),
        settings=_as_seen_call(parts["settings"].data),
        optim_failure=failure,
        names=ResultNames(names.get("coefficients"), names.get("columns"), names.get("rows")),
        notes=_texts(parts["notes"]),
        altered_data="its cost gets another X" if "altered" in parts else "",
        single_theta=parts["single_theta"].data if "single_theta" in parts else None,
    )


def _as_seen_call(distinct: list[RValue]) -> SeenCall | None:
    if not distinct:
        return None
    parts = parts_of(distinct[-1])
    control = {name: tuple(part.data.tolist()) for name, part in parts_of(parts["control"]).items()}
    return SeenCall(
        to_python(parts["method"]),
        tuple(parts["start"].data.tolist()),
        {name: values[0] if len(values) == 1 else values for name, values in control.items()},
        to_python(parts["gradient"]),
        to_python(parts["is_bounded"]),
        varies=len(distinct) > 1,
    )


def as_path(flat: Floats, *, has_points: bool = True) -> Path:
    """Each optim call arrives as one flat vector, which is quick to bring over."""
    head, body = flat[:HEAD], flat[HEAD:]
    parameters, evaluations, value, cost_calls, gradient_calls, code = head.tolist()
    n, calls = int(parameters), int(evaluations)
    kept = calls if has_points else 0
    par, kinds, points, results = np.split(body, np.cumsum([n, calls, kept * n]))
    costs, gradients = np.split(results, [calls - int(kinds.sum())])
    if len(gradients) % n:  # optim stopped at a gradient of the wrong length
        gradients = np.full(n * int(kinds.sum()), np.nan)
    counts = cost_calls, math.nan if math.isnan(gradient_calls) else gradient_calls
    points, gradients = points.reshape(kept, n), gradients.reshape(-1, n)
    return Path(kinds > 0, points, costs, gradients, par, value, counts, code)
