"""One input for both sides."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.model import alignment, labels
from rlogreg.model.optim_call import ORIGINAL, OptimCall


@dataclass(frozen=True, eq=False)
class Case:
    X: Floats
    y: Any
    """Labels for OneVsAllFunction, or else numbers from 0 to 1 for TrainLogisticReg."""
    Lambda: float
    probe: Floats
    """The Theta for the direct calls of CostFunction and GradFunction."""
    is_one_vs_all: bool
    kinds: tuple[str, ...] = ()
    """Each as "aspect: kind"."""
    features: tuple[str, ...] | None = None
    """The names of the columns, if they have any."""
    call: OptimCall = ORIGINAL
    """What the port is told of the script's call of optim."""
    raw: RawRows | None = None
    """What X and y were made from, if the port is to fit that."""
    storage: Literal["double", "integer", "logical"] = "double"
    """The type in which both sides get X."""
    form: Literal["matrix", "data frame", "vector"] = "matrix"
    """How the fit gets X. The original takes no data frame, and a vector only for a single fit."""
    is_fitted: bool = True
    """False where only the cost and the gradient are to be called."""
    direct_calls: tuple[str, ...] = ("cost", "gradient")
    """Those for which both sides have a function."""

    @classmethod
    def of_data(cls, X: Any, y: Any, Lambda: float, call: OptimCall = ORIGINAL) -> Case:
        """With a probe whose scores are moderate, whatever the features' units."""
        features, X = alignment.column_names(X), np.asarray(X, np.float64)
        largest = np.abs(X).max(axis=0, initial=0.0)
        sizes = np.concatenate([[1.0], np.where(largest > 0, largest, 1.0)])
        probe = np.cos(np.arange(len(sizes))) / (sizes * np.sqrt(len(sizes)))
        return cls(X, y, float(Lambda), probe, True, features=features, call=call)

    @property
    def typed_X(self) -> Any:
        kinds = {"double": np.float64, "integer": np.int64, "logical": np.bool_}
        return self.X.astype(kinds[self.storage], copy=False)

    @property
    def framed_X(self) -> pd.DataFrame:
        """Columns without names get those of R's as.data.frame."""
        names = self.features or [f"V{j + 1}" for j in range(self.X.shape[1])]
        return pd.DataFrame(self.typed_X, columns=pd.Index(names, object))

    @cached_property
    def design(self) -> Floats:
        return np.column_stack([np.ones(len(self.X)), self.X])

    @cached_property
    def codes(self) -> Any:
        return labels.encode(self.y, allow_missing=True)[1]

    @property
    def fit_count(self) -> int:
        return int(self.codes.max()) + 1 if self.is_one_vs_all else 1

    def target(self, k: int) -> Floats:
        """The y of fit k. The direct calls use that of fit 0."""
        return np.asarray(self.codes == k if self.is_one_vs_all else self.y, np.float64)

    def fingerprint(self) -> bytes:
        """A digest of all that the four functions are given."""
        y = self.y
        levels = (y.categories.tolist(), y.ordered) if isinstance(y, pd.Categorical) else None
        of_X = self.X.shape, self.features, self.storage, self.form
        described = of_X, np.asarray(y).tolist(), levels, self.is_one_vs_all, vars(self.call)
        digest = hashlib.sha256(ascii(described).encode())
        for numbers in (self.X, self.probe, self.Lambda):
            digest.update(np.asarray(numbers, "<f8").tobytes())
        return digest.digest()
