"""A fitted one-vs-all model, and its predictions for new rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError
from rlogreg.model import alignment, inputs, limits
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.model.outcome import Outcome
from rlogreg.model.recipe import NO_RECIPE, Recipe, check_no_infinity, spread_over
from rlogreg.model.rounding import AS_REFERENCE, Rounding
from rlogreg.model.solvers.table import Solver, solver_named
from rlogreg.numerics import prediction
from rlogreg.numerics.native.threads import Workers


@dataclass(frozen=True, eq=False)
class Training:
    """What a model remembers of the rows it was fitted on."""

    probabilities: Floats  # classes by rows
    winners: Integers
    index: Any = None
    # The labels and a private copy of X, for the comparison with the optimum. A pickle of a fit
    # leaves them out, but those of release 0.1.0 have them.
    codes: Integers | None = None
    tiles: Floats | None = None

    @classmethod
    def without_rows(cls, classes: int) -> Training:
        return cls(np.empty((classes, 0)), np.empty(0, np.int64))


@dataclass(frozen=True, eq=False)
class Model:
    """Whatever a file did not record is None."""

    classes: NDArray[Any]
    features: tuple[str, ...] | None
    theta: Floats  # a row per fit, intercept first
    Lambda: float | None
    solver: str
    outcomes: tuple[Outcome, ...] | None
    training: Training | None
    # Older pickles lack what follows, and so find these defaults.
    call: OptimCall = ORIGINAL
    recipe: Recipe = NO_RECIPE
    target: str | None = None
    """The name of the column of labels."""
    standard_errors: Floats | None = None
    """Shaped as theta, at Lambda 0. NaN where there is none."""
    rest: tuple[str, ...] = ()
    """How R spells the labels that the second class stands for, if a single fit had several."""
    rounding: Rounding = AS_REFERENCE

    def without_X_and_y(self) -> Model:
        if self.training is None:
            return self
        return replace(self, training=replace(self.training, codes=None, tiles=None))

    @property
    def fitted_by(self) -> Solver:
        return solver_named(self.solver)

    @property
    def is_binary(self) -> bool:
        """Whether one fit decides between two classes, the first of which is the positive one."""
        return len(self.theta) < len(self.classes)

    @property
    def fitted_classes(self) -> NDArray[Any]:
        return self.classes[: len(self.theta)]

    @property
    def feature_count(self) -> int:
        return int(self.theta.shape[1]) - 1

    @property
    def coefficient_names(self) -> list[str]:
        numbered = (f"x{j + 1}" for j in range(self.feature_count))
        return ["(Intercept)", *(self.features or numbered)]

    def predict(self, X: Any, *, want_scores: bool = False) -> prediction.Prediction:
        """From raw rows. One that a formula finds incomplete gets NaN, and the winner -1."""
        if (design := self.recipe.design) is None:
            return self._predict(alignment.with_columns(X, self.features), want_scores)
        if alignment.is_named_row(X) or (
            isinstance(X, Mapping) and not any(map(np.ndim, X.values()))
        ):
            X = {name: [value] for name, value in X.items()}
        matrix, kept = design.apply(X, self.rounding.wanted)
        check_no_infinity(matrix, design.columns, kept)
        found = self._predict(matrix, want_scores)
        return found._replace(
            values=spread_over(kept, found.values, np.nan),
            winners=spread_over(kept, found.winners, -1),
        )

    def _predict(self, X: Any, want_scores: bool) -> prediction.Prediction:
        matrix = inputs.as_matrix(X)
        if matrix.shape[1] != self.feature_count:
            hint = "; give a single row as [row]" if inputs.as_doubles(X, "X").ndim == 1 else ""
            raise InputError(
                f"X has {matrix.shape[1]} features, but the model has {self.feature_count}{hint}"
            )
        limits.check_prediction_size(len(matrix), len(self.classes))
        result = prediction.predict(
            self.recipe.scaled(matrix),
            self.theta,
            Workers(),
            want_scores=want_scores,
            rank_by_score=self.fitted_by.ranks_by_score,
            is_binary=self.is_binary,
            arithmetic=self.rounding.here(len(matrix)),
        )
        if not result.is_finite:
            inputs.check_finite(matrix, "X", alignment.column_names(X))
            overflowed = np.isnan(result.values).any(axis=0)
            if overflowed.any():
                raise InputError(f"the score of row {overflowed.argmax() + 1} of X overflows")
        return result
