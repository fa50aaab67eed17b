"""What one side made of a case."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.auditing.sides.seen_call import SeenCall
from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic


class Call(NamedTuple):
    is_gradient: bool
    point: Floats
    result: Floats


class Path(NamedTuple):
    """An optimiser's calls in order, and where it ended."""

    is_gradient: Any
    points: Floats  # a row per call
    costs: Floats
    gradients: Floats
    par: Floats
    value: float
    counts: tuple[float, float]
    """As the optimiser reports them, with NaN for R's NA. They leave out finite differences."""
    code: float
    failure: str = ""
    """Why it ended with an error, and so without the four above."""

    def calls(self) -> list[Call]:
        costs, gradients = iter(self.costs), iter(self.gradients)
        return [
            Call(is_gradient, point, np.atleast_1d(next(gradients if is_gradient else costs)))
            for is_gradient, point in zip(self.is_gradient.tolist(), self.points, strict=True)
        ]


class Reading(NamedTuple):
    """What one side made of a user's file, before the fit. What it does not tell is None."""

    X: Floats
    y: Any = None
    names: tuple[str, ...] | None = None
    rows: Integers | None = None
    """The positions of the rows that were kept."""
    is_positive: Floats | None = None
    sorts_in_english: bool = True
    error: str = ""
    """Why there is no X."""
    storage: Literal["double", "integer", "logical"] = "double"
    """The type that X has in a user's R."""
    r_names: tuple[str, ...] | None = None
    """The names that its columns have there."""


class ResultNames(NamedTuple):
    """The names in a fit's result, other than the classes. None where it gives none."""

    coefficients: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    """Of the probabilities in Predict, in their order."""
    rows: tuple[str, ...] | None = None
    """Of Predict. None also where they merely count the rows, or repeat those of X."""
    is_by_column: bool = False
    """Whether Theta has a column for each class, and was turned over to be compared."""


@dataclass(frozen=True, eq=False)
class Observation:
    values: dict[str, Any]
    """By quantity. One that this side did not give is absent."""
    error: str = ""
    """Why there is no fit."""
    refusal: type[InputError] | None = None
    """The kind of that error, if it was raised on purpose."""
    paths: tuple[Path, ...] = ()
    optim_arithmetic: Arithmetic | None = REFERENCE
    """How the optimiser behind those paths rounds. None if in no way that is known."""
    long_double_bits: int | None = None
    """If this side is an R that was probed. The last digit of a J line can depend on them."""
    stops: tuple[str, ...] = ()
    settings: SeenCall | None = None
    """Those of the optim call behind the last fit, if one was watched."""
    optim_failure: str = ""
    """The reason for the error, if it is one for which R's optim gives up."""
    is_saved: bool = False
    """Whether it comes from a file, and so has no paths."""
    names: ResultNames = field(default_factory=ResultNames)
    feature_names: tuple[str, ...] | None = None
    """Those that this side got, where it spells them otherwise than the case does."""
    notes: tuple[str, ...] = ()
    """Whole sentences on what is no difference, such as an extra column. Cases repeat them."""
    altered_data: str = ""
    """How the X or y that its fit handed to its own cost differ from what it was given."""
    single_theta: Floats | None = None
    """What TrainLogisticReg gives for the first class, if the whole fit does not vouch for it."""
    own_classes: tuple[str, ...] = ()
    """In the order that this side gave, if its values have since been put into the case's."""


FUNCTIONS = ("CostFunction", "GradFunction", "TrainLogisticReg", "OneVsAllFunction")
QUANTITIES = (
    "data",
    "refusals",
    "cost",
    "gradient",
    "classes",
    "names",
    "theta",
    "value",
    "counts",
    "code",
    "probabilities",
    "Final",
    "J line",
)


def j_lines(printed: Iterable[str]) -> list[str]:
    """Whatever else a fit prints is its own affair."""
    return [line for line in printed if line.startswith('[1] "J ')]
