"""The points that R's optimiser visited, which would be most of a recording.

They follow from the costs and gradients that it saw, so a digest stands for those that rlogreg's
optimiser is seen to retrace.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases import calls
from rlogreg.auditing.sides.observation import Observation, Path
from rlogreg.auditing.sides.r import replies
from rlogreg.auditing.sides.r.replies import HEAD, POINTS_DIGEST
from rlogreg.errors import InputError
from rlogreg.model.optim_call import OptimCall
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.rlang.values import RValue, characters


def without_points(reply: RValue, call: OptimCall, arithmetic: Arithmetic | None) -> RValue:
    def thinned(run: RValue) -> RValue:
        if POINTS_DIGEST in run.attributes:
            return run
        path = replies.as_path(run.data)
        if _digest(_retraced(path, call, arithmetic)) != (digest := _digest(path.points)):
            return run
        start = HEAD + len(path.par) + len(path.points)
        flat = np.delete(run.data, slice(start, start + path.points.size))
        return RValue("double", flat, {POINTS_DIGEST: characters([digest])})

    runs = replies.parts_of(reply)["runs"]
    thin = runs._replace(data=list(map(thinned, runs.data)))
    return reply._replace(data=[thin if part is runs else part for part in reply.data])


def with_points(seen: Observation, reply: RValue, call: OptimCall) -> Observation:
    digests = (run.text(POINTS_DIGEST) for run in replies.parts_of(reply)["runs"].data)
    arithmetic = seen.optim_arithmetic
    paths = (
        path._replace(points=_Points(path, call, arithmetic, digest))  # type: ignore[arg-type]
        if digest
        else path
        for path, digest in zip(seen.paths, digests, strict=True)
    )
    return replace(seen, paths=tuple(paths))


class _Points:
    """Retraced at first use, which for a fit with R's bits never comes."""

    def __init__(
        self, path: Path, call: OptimCall, arithmetic: Arithmetic | None, digest: str
    ) -> None:
        self._path, self._call, self._arithmetic, self._digest = path, call, arithmetic, digest

    @cached_property
    def _values(self) -> Floats:
        """NaN if our optimiser no longer takes R's path, so that no replay can succeed."""
        points = _retraced(self._path, self._call, self._arithmetic)
        is_rs = _digest(points) == self._digest
        return points if is_rs else np.full((len(self), len(self._path.par)), np.nan)

    def __len__(self) -> int:
        return len(self._path.is_gradient)

    def __getitem__(self, where: Any) -> Any:
        return self._values[where]

    def __iter__(self) -> Iterator[Floats]:
        return iter(self._values)


def _retraced(path: Path, call: OptimCall, arithmetic: Arithmetic | None) -> Floats:
    points: list[Floats] = []
    costs, gradients = iter(path.costs), iter(path.gradients)

    def recalled(results: Iterator[Any], point: Floats) -> Any:
        result = next(results)
        points.append(point)
        return result

    with suppress(StopIteration, InputError):
        calls.minimise(
            call,
            len(path.par),
            lambda x: recalled(costs, x),
            lambda x: recalled(gradients, x),
            arithmetic or REFERENCE,
        )
    return np.array(points)


def _digest(points: Floats) -> str:
    return hashlib.sha256(np.asarray(points, "<f8").tobytes()).hexdigest()[:32]
