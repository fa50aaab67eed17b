"""The Hypothesis strategy for logistic cases.

Hypothesis draws each case's recipe and, for the smallest, every number. Larger matrices are
filled from a drawn seed, because drawing thousands of elements one by one is slow.
"""

from __future__ import annotations

import pickle
import sys
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.parity import strategies

_BATCH = 100  # fixed, so that a shorter run is the start of a longer one
_SHAPES = {  # the ranges of rows and of features
    "small": ((2, 30), (1, 4)),
    "tall": ((30, 300), (1, 12)),
    "wide": ((2, 12), (13, 40)),
    "one row": ((1, 1), (1, 6)),
    "drawn by element": ((1, 6), (1, 3)),
}
_LONG = (2049, 4500), (1, 10)  # more than one block of rows
_SCALES = {"unit": (0, 0), "mixed": (-3, 3), "extreme": (-12, 12), "huge": (5, 18)}  # powers of ten
_COLUMNS = ("normal", "integer", "binary", "constant", "duplicate", "offset", "outlier", "skewed")
_CLASSES = ("noisy", "random", "separable", "imbalanced", "tied")
_LAMBDAS = {
    "0": st.just(0.0),
    "1": st.just(1.0),
    "below 1": st.floats(0.0, 1.0, exclude_min=True, exclude_max=True),
    "1 to 1000": st.floats(1.0, 1e3, exclude_min=True),
    "1000 to 1e6": st.floats(1e3, 1e6, exclude_min=True),
}
_PROBE_SCORES = {
    "moderate": 2.0,
    "zero": 0.0,
    "large": 25.0,
    "at the wall": 36.7,
    "saturated": 800.0,
}
_AWKWARD = [
    "b",
    "a",
    "",
    " ",
    "NA",
    "None",
    "TRUE",
    "1",
    "01",
    "é",
    "雪",
    "<script>",
    'a"); stop("x',
]
_AWKWARD += ["=1+1", "a,b", "x\ny", "\\", "`", "V1", "Final", "setosa", "Setosa", "-", "%s", "z z"]
_LABELS = {
    "text": st.sampled_from(_AWKWARD),
    "factor": st.sampled_from(_AWKWARD),
    "any text": strategies.strings(),
    "integer": st.sampled_from([3, 1, 2, 0, -1, 7, 10, 100000, 2**31 - 1, -5, 42, 12]),
    "double": st.sampled_from(
        [2.0, 1.0, 0.0, -1.0, 0.1, 1e5, 1e-4, 110000.0, 1 / 3, 2.5, 1e15, -1e-20]
    ),
    "logical": st.booleans(),
}


def _pick(draw: st.DrawFn, kinds: list[str], aspect: str, options: Any) -> str:
    choice: str = draw(st.sampled_from(list(options)))
    kinds.append(f"{aspect}: {choice}")
    return choice


@st.composite
def cases(draw: st.DrawFn) -> Case:
    kinds: list[str] = []
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    is_ordinary = _pick(draw, kinds, "features", ["harsh", "harsh", "ordinary"]) == "ordinary"
    X = _ordinary_features(draw, random) if is_ordinary else _harsh_features(draw, kinds, random)
    Lambda = draw(_LAMBDAS[_pick(draw, kinds, "Lambda", _LAMBDAS)])

    largest = np.abs(X).max(axis=0)
    units = np.where(largest > 1e-100, largest, 1.0)
    probe = random.normal(size=X.shape[1] + 1) / np.concatenate([[1.0], units])
    probe *= (
        _PROBE_SCORES[_pick(draw, kinds, "probe", _PROBE_SCORES)]
        / np.abs(probe[0] + X @ probe[1:]).max()
    )

    call = _pick(draw, kinds, "call", ["one-vs-all"] * 4 + ["binary y", "fractional y"])
    count = draw(st.sampled_from([3, 2, 1, *range(4, 11)])) if call == "one-vs-all" else 2
    centred = X / units - (X / units).mean(axis=0)
    scores = centred @ random.normal(size=(X.shape[1], count)) * 4
    pattern = _pick(draw, kinds, "classes", _CLASSES[:-1] * 3 + _CLASSES[-1:])
    if pattern != "separable":
        scores = scores * (pattern != "random") + random.gumbel(size=scores.shape)
    if pattern == "imbalanced":
        scores[:, 0] += 5
    y: Any = scores.argmax(axis=1)
    if pattern != "separable":  # so that the classes asked for all occur, rows permitting
        y[random.permutation(len(y))[:count]] = np.arange(min(count, len(y)))
    if pattern == "tied":  # each row once in each of two classes, so that their fits are equal
        X, y, count = np.repeat(X, 2, axis=0), np.tile([0, 1], len(X)), 2
    if call == "one-vs-all":
        y = _labelled(draw, kinds, y, count)
    else:
        y = np.abs(y - random.random(len(y)) ** 3 * (call == "fractional y"))
    return Case(X, y, Lambda, probe, call == "one-vs-all", tuple(dict.fromkeys(kinds)))


def _ordinary_features(draw: st.DrawFn, random: np.random.Generator) -> Floats:
    """Like measured data: many rows, and a few correlated columns with two decimals."""
    rows, columns = draw(st.integers(40, 300)), draw(st.integers(1, 8))
    shared = random.normal(size=(rows, 1)) * random.normal(size=columns)
    return np.round(random.normal(size=(rows, columns)) + shared + random.normal(size=columns), 2)


def _harsh_features(draw: st.DrawFn, kinds: list[str], random: np.random.Generator) -> Floats:
    shape = _pick(draw, kinds, "shape", [*_SHAPES, "tall", "small"])
    ranges = _SHAPES[shape]
    if shape == "tall" and random.random() < 0.05:
        kinds[-1], ranges = "shape: very tall", _LONG
    rows, columns = (draw(st.integers(*limits)) for limits in ranges)
    if shape == "drawn by element":
        size = rows * columns
        elements = strategies.doubles(-100, 100) | strategies.doubles(-1e9, 1e9)
        X: Floats = draw(strategies.vectors(elements, min_size=size, max_size=size))
        return X.reshape(rows, columns)

    powers = _SCALES[
        _pick(
            draw,
            kinds,
            "scale",
            ["unit", "unit", "unit", "mixed", "mixed", "mixed", "extreme", "huge"],
        )
    ]
    palette = [_pick(draw, kinds, "columns", _COLUMNS) for _ in range(min(columns, 4))]
    X = np.empty((rows, columns))
    for j in range(columns):
        kind = palette[j % len(palette)]
        if kind == "duplicate" and j:
            X[:, j] = X[:, random.integers(j)]
        else:
            unit = 1.0 if kind in ("integer", "binary") else 10 ** random.uniform(*powers)
            X[:, j] = _column(kind, rows, random) * unit
    return X


def _column(kind: str, rows: int, random: np.random.Generator) -> Any:
    normal = random.normal(size=rows)
    if kind == "outlier":
        normal[random.integers(rows)] *= 10 ** random.uniform(1, 5)
    others = {
        "integer": np.round(5 * normal),
        "binary": normal > 0.5,
        "constant": np.round(normal[0], 1),
        "offset": normal + 10 ** random.uniform(1, 4),
        "skewed": np.exp(np.minimum(2 * normal, 20)),
    }
    return others.get(kind, normal)


def _labelled(draw: st.DrawFn, kinds: list[str], codes: Any, count: int) -> Any:
    kind = _pick(draw, kinds, "labels", _LABELS)
    count = min(count, 2) if kind == "logical" else count
    names = draw(st.lists(_LABELS[kind], min_size=count, max_size=count, unique=True))
    y = np.array(names, object if isinstance(names[0], str) else None)[codes % count]
    kinds.append(f"class count: {len(set(y.tolist())):2}")
    return pd.Categorical(y, sorted(names)) if kind == "factor" else y


def distinct_cases(count: int, first_seed: int) -> list[Case]:
    """Hypothesis sometimes repeats itself, so draw until there are enough."""
    found: dict[bytes, Case] = {}

    def collect(case: Case) -> None:
        inputs = case.X.shape, case.X.tobytes(), list(case.y), case.Lambda, case.probe.tobytes()
        found.setdefault(pickle.dumps(inputs), case)

    batch = 0
    while len(found) < count:
        options = settings(
            max_examples=_BATCH,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        seed(f"{first_seed}/{batch}")(options(given(cases())(collect)))()
        batch += 1
    return list(found.values())[:count]


if __name__ == "__main__":
    pickle.dump(distinct_cases(int(sys.argv[1]), int(sys.argv[2])), sys.stdout.buffer)
