"""Which columns of a file a command fits, and how it prepares them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rlogreg.errors import InputError, option
from rlogreg.files.tables import columns
from rlogreg.files.tables.opening import Table
from rlogreg.model.analysis import preparing
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic


class Analysis(NamedTuple):
    target: str | None = None
    features: Sequence[str] = ()
    drop: Sequence[str] = ()
    formula: str | None = None
    scale: bool = False

    def check(self) -> None:
        if (self.target is None) == (self.formula is None):
            raise InputError(f"give either {option('target')} or {option('formula')}")
        if self.formula is not None and (self.features or self.drop):
            raise InputError(
                f"a formula names its columns; leave out {option('features')} and {option('drop')}"
            )

    def prepare(self, table: Table, arithmetic: Arithmetic = REFERENCE) -> preparing.Prepared:
        self.check()
        if self.target is not None:
            X, y = columns.split_table(table, self.target, self.features, self.drop)
            prepared = preparing.Prepared(X, y)
        else:
            prepared = preparing.by_formula(str(self.formula), table.frame, arithmetic)
            assert prepared.recipe.design is not None
            columns.check_for_formula(table, prepared.recipe.design)
        return prepared.scaled(arithmetic) if self.scale else prepared
