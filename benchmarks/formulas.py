"""model_matrix, beside R's model.matrix."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import rlogreg
from benchmarks.measuring import Row, agreement, measured, timed_in_r

ROWS = 100_000
FORMULAS = {
    "numbers": "~ a + b + c",
    "factors": "~ f + factor(k)",
    "text": "~ g",
    "interactions": "~ (a + b + f + g)^2",
    "powers": "~ I(c^3) + poly(a, b, degree = 6, raw = TRUE)",
    "log and scale": "~ log(c) + exp(a) + scale(b)",
}


def model_matrix() -> Iterator[Row]:
    random = np.random.default_rng(ROWS)
    data = pd.DataFrame(
        {
            "a": random.normal(size=ROWS),
            "b": random.normal(size=ROWS),
            "c": random.lognormal(size=ROWS),
            "k": random.integers(1, 6, ROWS),
            "f": pd.Categorical(random.choice(["low", "mid", "high"], ROWS)),
            "g": random.choice(["north", "south", "east", "west", "centre"], ROWS),
        }
    )
    for name, formula in FORMULAS.items():
        seconds, theirs = timed_in_r(f"model.matrix({formula}, data)", data=data)
        timing, ours = measured(partial(rlogreg.model_matrix, formula, data))
        same = agreement(ours.to_numpy(), theirs.to_numpy())
        yield Row("model_matrix", f"{ROWS:,} rows, {name}", timing, "R", seconds, same)
