"""One record per solver, so that no other file needs to ask which one it has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from rlogreg.errors import InputError
from rlogreg.model.solvers import as_r, to_optimum
from rlogreg.model.solvers.task import Progress, Solution, Task
from rlogreg.numerics.native.threads import Workers


@dataclass(frozen=True)
class Solver:
    name: str
    """What users choose it by, and what models store."""
    solve: Callable[[Task, Workers, Progress], Solution]
    seeks_optimum: bool
    """If not, its distance from the optimum is worth measuring."""
    mirrors_two_classes: bool
    """Whether the second of two classes is the first with its signs turned."""
    ranks_by_score: bool
    """If not, it ranks by probability as R does, and saturated classes tie."""


R = Solver(
    name="r",
    solve=as_r.solve,
    seeks_optimum=False,
    mirrors_two_classes=False,
    ranks_by_score=False,
)
CONVERGED = Solver(
    name="converged",
    solve=to_optimum.solve,
    seeks_optimum=True,
    mirrors_two_classes=True,
    ranks_by_score=True,
)


def solver_named(name: object) -> Solver:
    for solver in (R, CONVERGED):
        if isinstance(name, str) and name == solver.name:
            return solver
    raise InputError(f'solver must be "r" or "converged", not {name!r}')
