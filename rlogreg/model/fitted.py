"""A fitted one-vs-all model, and its predictions for new rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError, listing
from rlogreg.model import inputs, limits
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.model.outcome import Outcome
from rlogreg.model.solvers.table import Solver, solver_named
from rlogreg.numerics import prediction
from rlogreg.numerics.native.threads import Workers


@dataclass(frozen=True, eq=False)
class Training:
    """What a model remembers of the rows it was fitted on."""

    probabilities: Floats  # classes by rows
    winners: Integers
    index: Any = None
    # The labels and a private copy of X, for the comparison with the optimum.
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
    theta: Floats  # a row per class, intercept first
    Lambda: float | None
    solver: str
    outcomes: tuple[Outcome, ...] | None
    training: Training | None
    # Older pickles lack what follows, and so find these defaults.
    call: OptimCall = ORIGINAL

    @property
    def fitted_by(self) -> Solver:
        return solver_named(self.solver)

    @property
    def feature_count(self) -> int:
        return int(self.theta.shape[1]) - 1

    @property
    def coefficient_names(self) -> list[str]:
        numbered = (f"x{j + 1}" for j in range(self.feature_count))
        return ["(Intercept)", *(self.features or numbered)]

    def predict(self, X: Any, *, want_scores: bool = False) -> prediction.Prediction:
        X = self._matched(X)
        matrix = inputs.as_matrix(X)
        if matrix.shape[1] != self.feature_count:
            hint = "; give a single row as [row]" if np.ndim(X) == 1 else ""
            raise InputError(
                f"X has {matrix.shape[1]} features, but the model has {self.feature_count}{hint}"
            )
        limits.check_prediction_size(len(matrix), len(self.classes))
        result = prediction.predict(
            matrix,
            self.theta,
            Workers(),
            want_scores=want_scores,
            rank_by_score=self.fitted_by.ranks_by_score,
        )
        if not result.is_finite:
            inputs.check_finite(matrix, "X", inputs.column_names(X))
            overflowed = np.isnan(result.values).any(axis=0)
            if overflowed.any():
                raise InputError(f"the score of row {overflowed.argmax() + 1} of X overflows")
        return result

    def _matched(self, X: Any) -> Any:
        """A frame's columns in the model's order."""
        names = inputs.column_names(X)
        if names is None or self.features is None or names == self.features:
            return X
        if missing := [name for name in self.features if name not in names]:
            raise InputError(
                f"X lacks the model's features {listing(missing)}; it has {listing(names)}"
            )
        repeated = [
            name
            for name in dict.fromkeys(self.features)
            if names.count(name) > 1 or self.features.count(name) > 1
        ]
        if repeated:
            raise InputError(
                f"X cannot be matched by name, because {listing(repeated)} is repeated"
            )
        by_name = dict(zip(names, X.columns, strict=True))
        return X[[by_name[name] for name in self.features]]
