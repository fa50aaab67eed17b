"""From a table to the features and labels of a fit, by a formula and by R's scale()."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlogreg.errors import InputError, listing, warn_of_input
from rlogreg.model import alignment, inputs, training
from rlogreg.model.fitted import Model
from rlogreg.model.optim_call import OptimCall
from rlogreg.model.recipe import NO_RECIPE, Recipe, check_no_infinity
from rlogreg.model.solvers.task import Progress
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.rlang.scaling import centres_and_scales


class Prepared(NamedTuple):
    """A DataFrame and a Series or, from a text table's plain columns, their stand-ins."""

    X: Any
    y: Any
    recipe: Recipe = NO_RECIPE

    def scaled(self, arithmetic: Arithmetic = REFERENCE) -> Prepared:
        """As scale(X) on the rows that are fitted."""
        matrix = inputs.as_matrix(self.X)
        centres, scales = centres_and_scales(matrix, arithmetic=arithmetic)
        is_unscalable = ~((scales > 0) & np.isfinite(scales))
        if unscalable := list(itertools.compress(self.X.columns, is_unscalable)):
            raise InputError(
                f"{listing(unscalable)} cannot be scaled, being constant or too large. Leave it "
                "out or, for a factor, remove the levels that no row has"
            )
        recipe = replace(self.recipe, centres=centres, scales=scales)
        X = alignment.like(self.X, recipe.scaled(matrix), self.X.columns)
        return Prepared(X, self.y, recipe)

    def train(
        self,
        Lambda: Any,
        solver: str,
        call: OptimCall,
        positive: Any,
        progress: Progress | None = None,
        arithmetic: Arithmetic = REFERENCE,
    ) -> Model:
        model = training.train_one_vs_all(
            self.X,
            self.y,
            Lambda,
            solver,
            progress,
            call=call,
            positive=positive,
            arithmetic=arithmetic,
        )
        return replace(model, recipe=self.recipe)


def by_formula(formula: str, data: Any, arithmetic: Arithmetic = REFERENCE) -> Prepared:
    """As model.matrix(formula, data)[, -1], and the response of its rows."""
    import pandas as pd

    from rlogreg.rlang.formulas.design import Design
    from rlogreg.rlang.formulas.vectors import as_frame

    frame = as_frame(data)
    design, X, y, kept = Design.learn(formula, frame, arithmetic)
    if y is None:
        raise InputError(f'the formula needs the labels on its left, as in "y {formula[:60]}"')
    if not design.has_intercept:
        raise InputError(
            "the fits always add an intercept, so the formula cannot remove it. If your script "
            "adds one to such columns, give rlogreg.model_matrix's result to OneVsAllFunction"
        )
    check_no_infinity(X, design.columns, kept)
    warn_of_dropped(kept)
    for name, kind in design.kinds:
        if kind == "text" and not isinstance(frame[name].dtype, pd.CategoricalDtype):
            _warn_if_mostly_numbers(name, frame[name])
    columns = pd.Index(design.columns, object)
    return Prepared(pd.DataFrame(X, y.index, columns, copy=False), y, Recipe(design))


def warn_of_dropped(kept: Any) -> None:
    if dropped := len(kept) - int(kept.sum()):
        warn_of_input(
            f"dropped {dropped:,} of {len(kept):,} rows as incomplete, as R's na.omit does; the "
            f"first is row {kept.argmin() + 1}"
        )


def _warn_if_mostly_numbers(name: str, column: Any) -> None:
    """One stray cell turns a column of numbers into a factor, in R too."""
    import pandas as pd

    texts = pd.Series(column.dropna().unique(), dtype=object)
    is_text = pd.to_numeric(texts, errors="coerce").isna()
    if 0 < 4 * is_text.sum() < len(texts):
        warn_of_input(
            f"column {name!r} holds {listing(texts[is_text], 3)} among numbers, so as in R it is a "
            f"factor with {len(texts):,} levels. If such cells are missing values, write them as NA"
        )
