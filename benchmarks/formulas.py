"""model_matrix and fit, beside R's model.matrix and the script."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import rlogreg
from benchmarks.measuring import Row, agreement, beside_r, measured, timed_in_r

ROWS = 100_000
FORMULAS = {
    "numbers": "~ a + b + c",
    "factors": "~ f + factor(k)",
    "text": "~ g",
    "interactions": "~ (a + b + f + g)^2",
    "powers": "~ I(c^3) + poly(a, b, degree = 6, raw = TRUE)",
    "log and scale": "~ log(c) + exp(a) + scale(b)",
}


def _table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "a": random.normal(size=rows),
            "b": random.normal(size=rows),
            "c": random.lognormal(size=rows),
            "k": random.integers(1, 6, rows),
            "f": pd.Categorical(random.choice(["low", "mid", "high"], rows)),
            "g": random.choice(["north", "south", "east", "west", "centre"], rows),
        }
    )


def model_matrix() -> Iterator[Row]:
    data = _table(ROWS)
    for name, formula in FORMULAS.items():
        seconds, theirs = timed_in_r(f"model.matrix({formula}, data)", data=data)
        timing, ours = measured(partial(rlogreg.model_matrix, formula, data))
        same = agreement(ours.to_numpy(), theirs.to_numpy(copy=True))
        yield Row("model_matrix", f"{ROWS:,} rows, {name}", timing, "R", seconds, same)


def fit() -> Iterator[Row]:
    formula = "f ~ a * b + log(c) + g + factor(k)"
    code = f"OneVsAllFunction(scale(model.matrix({formula}, data)[, -1]), data$f, 1)$Theta"

    def theta(data: pd.DataFrame) -> np.ndarray:
        return rlogreg.fit(formula, data, scale=True).Theta.to_numpy()

    for rows in (200, ROWS):
        data = _table(rows)
        yield beside_r("fit", f"{rows:,} rows, scaled", partial(theta, data), code, data=data)
