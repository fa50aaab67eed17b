"""The steps from raw rows to a model's features: a formula's columns, and then R's scale()."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Floats
from rlogreg.errors import InputError

if TYPE_CHECKING:
    from rlogreg.rlang.formulas.design import Design


@dataclass(frozen=True, eq=False)
class Recipe:
    """Pickles name this class."""

    design: Design | None = None
    centres: Floats | None = None
    scales: Floats | None = None

    @property
    def is_empty(self) -> bool:
        return self.design is None and self.centres is None

    def scaled(self, X: Floats) -> Floats:
        if self.centres is None or self.scales is None:
            return X
        with np.errstate(all="ignore"):
            return (X - self.centres) / self.scales


NO_RECIPE = Recipe()


def check_no_infinity(X: Floats, names: tuple[str, ...], kept: NDArray[np.bool_]) -> None:
    """For a formula's matrix, whose rows are those `kept` of the user's."""
    if not np.isfinite(X).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        raise InputError(
            f"{names[column]} is {X[row, column]} at row {np.flatnonzero(kept)[row] + 1}; remove "
            "the row, or change the formula"
        )


def spread_over(kept: NDArray[np.bool_], values: NDArray[Any], missing: Any) -> NDArray[Any]:
    """Values for the kept rows, along their last axis, put back among all rows."""
    whole = np.full((*values.shape[:-1], len(kept)), missing, values.dtype)
    whole[..., kept] = values
    return whole
