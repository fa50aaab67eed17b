"""What one side made of a case."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from rlogreg.arrays import Floats


class Path(NamedTuple):
    """An optimiser's calls in order, and where it ended."""

    is_gradient: Any
    points: Floats  # a row per call
    costs: Floats
    gradients: Floats
    par: Floats
    value: float


@dataclass(frozen=True, eq=False)
class Observation:
    values: dict[str, Any]
    """By quantity. One that this side did not give is absent."""
    error: str = ""
    """Why there is no fit."""
    paths: tuple[Path, ...] = ()
    stops: tuple[str, ...] = ()
    settings: str = ""
    """Those of the last optim call."""


QUANTITIES = (
    "data",
    "cost",
    "gradient",
    "classes",
    "theta",
    "value",
    "counts",
    "code",
    "probabilities",
    "Final",
    "J line",
)
