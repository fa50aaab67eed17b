"""The steps of an analysis that come before the fit, beside R."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import rlogreg
from benchmarks.measuring import Row, agreement, data, measured, r, timed_in_r


def scale() -> Iterator[Row]:
    tall, _ = data("100,000 x 20")
    inputs = {
        "iris": data("iris")[0],
        "100,000 x 1": tall[:, :1].copy(),
        "100,000 x 20": tall,
        "100,000 x 20, a data frame": pd.DataFrame(tall),
    }
    for name, X in inputs.items():
        peer_seconds, theirs = timed_in_r("scale(X)", X=X)
        timing, ours = measured(partial(rlogreg.scale, X))
        same = agreement(np.array(ours), np.array(theirs))  # copies, without R's attributes
        yield Row("scale", name, timing, "R", peer_seconds, same)


def _random_calls(n: int) -> dict[str, tuple[Any, ...]]:
    """Each function's name and arguments, which are the same in both languages."""
    weights = np.random.default_rng(n).random(n)
    few = min(n, 5000)  # without replacement, the work grows as the square
    return {
        f"{n:,}": ("runif", n),
        f"{n:,}, standard": ("rnorm", n),
        f"{n:,}, each with its own prob": ("rbinom", n, 1, weights),
        f"a shuffle of {n:,}": ("sample", n),
        f"{n:,} with replacement": ("sample", n, n, True),
        f"{n:,} of a billion": ("sample", 10**9, n),
        f"{n:,} of 2, weighted": ("sample", 2, n, True, np.array([0.7, 0.3])),
        f"{n:,} of 1,000, weighted": ("sample", 1000, n, True, np.arange(1000.0)),
        f"a weighted shuffle of {few:,}": ("sample", few, few, False, weights[:few]),
    }


def random_stream() -> Iterator[Row]:
    for name, (function, *arguments) in (_random_calls(100) | _random_calls(10**6)).items():
        variables = {f"a{i}": argument for i, argument in enumerate(arguments)}
        code = f"{function}({', '.join(variables)})"
        peer_seconds, _ = timed_in_r(code, **variables)
        draw = partial(getattr(rlogreg.RRandom(1), function), *arguments)
        same = agreement(draw(), r().eval(f"set.seed(1); {code}"))
        yield Row(f"RRandom.{function}", name, measured(draw)[0], "R", peer_seconds, same)
