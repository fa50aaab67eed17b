"""A table before its formula, its scaling or its choice of one class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from rlogreg.arrays import Integers
from rlogreg.model import labels

if TYPE_CHECKING:
    from rlogreg.rlang.formulas.design import Design


class RawRows(NamedTuple):
    frame: pd.DataFrame
    """Indexed by position."""
    kept: Integers
    """The positions of the complete rows."""
    design: Design | None
    """None where the user chose columns, and the frame is just those and the labels, as y."""
    scale: bool
    positive: Any = None

    @property
    def positive_name(self) -> str | None:
        """As R spells it."""
        return (
            None if self.positive is None else labels.spell(labels.from_values([self.positive]))[0]
        )

    @property
    def formula(self) -> str:
        return "y ~ ." if self.design is None else self.design.formula
