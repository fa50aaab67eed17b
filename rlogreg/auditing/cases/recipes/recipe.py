"""The choices that make a case, and the Hypothesis strategy that draws them.

Hypothesis draws each case's recipe and, for the smallest, every number. Larger matrices are
filled from a drawn seed, because drawing thousands of elements one by one is slow.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from hypothesis import strategies as st

from rlogreg.auditing.cases.recipes import words

SCALES = {"unit": (0, 0), "mixed": (-3, 3), "extreme": (-12, 12), "huge": (5, 18)}  # powers of ten
PROBE_SCORES = {
    "moderate": 2.0,
    "zero": 0.0,
    "large": 25.0,
    "at the wall": 36.7,
    "saturated": 800.0,
}
_SHAPES = {  # the ranges of rows and of features
    "small": ((2, 30), (1, 4)),
    "tall": ((30, 500), (1, 12)),
    "wide": ((2, 12), (13, 40)),
    "one row": ((1, 1), (1, 6)),
    "drawn by element": ((1, 6), (1, 3)),
}
_LONG = (2049, 4500), (1, 10)  # more than one block of rows
_ORDINARY = (40, 600), (1, 8)
_USUAL_ROWS = 100
_COLUMNS = ("normal", "integer", "binary", "constant", "duplicate", "offset", "outlier", "skewed")
_CLASSES = ("noisy", "random", "separable", "imbalanced") * 3 + ("tied",)
_LAMBDAS = (
    st.just(0.0),
    st.just(1.0),
    st.floats(0.0, 1.0, exclude_min=True, exclude_max=True),
    st.floats(1.0, 1e3, exclude_min=True),
    st.floats(1e3, 1e6, exclude_min=True),
)
_LABELS = {
    "text": st.sampled_from(words.AWKWARD_LABELS),
    "factor": st.sampled_from(words.AWKWARD_LABELS),
    "any text": st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8),
    "integer": st.sampled_from([3, 1, 2, 0, -1, 7, 10, 100000, 2**31 - 1, -5, 42, 12]),
    "double": st.sampled_from(
        [2.0, 1.0, 0.0, -1.0, 0.1, 1e5, 1e-4, 110000.0, 1 / 3, 2.5, 1e15, -1e-20]
    ),
    "logical": st.booleans(),
}
_LEVELS = ("sorted", "unsorted", "unused", "ordered")


class Recipe(NamedTuple):
    """The defaults make a case like measured data."""

    rows: int
    columns: int
    seed: int = 0
    features: str = "ordinary"
    """Or "harsh", or "few values", which keeps a large case small on disk."""
    storage: Literal["double", "integer", "logical"] = "double"
    """Harsh features take it only if their values allow."""
    form: Literal["matrix", "data frame", "vector"] = "matrix"
    names: str = "none"
    shape: str = ""
    """This and the next three are for harsh features."""
    elements: tuple[float, ...] = ()
    scale: str = ""
    palette: tuple[str, ...] = ()
    Lambda: float = 1.0
    probe: str = "moderate"
    call: str = "one-vs-all"
    classes: str = "noisy"
    label_kind: str = "everyday"
    labels: tuple[Any, ...] = ("yes", "no")
    """One for each class."""
    levels: str = ""
    """How those of a factor stand, if y is one."""
    purpose: str = ""
    """Why it is scheduled, if it is."""


def _pick(draw: st.DrawFn, options: Iterable[Any]) -> Any:
    return draw(st.sampled_from(list(options)))


@st.composite
def recipes(draw: st.DrawFn) -> Recipe:
    seed = draw(st.integers(0, 2**32 - 1))
    is_ordinary = _pick(draw, [False, False, True])
    recipe = _sized(draw, _ORDINARY) if is_ordinary else _harsh(draw)
    recipe = recipe._replace(
        seed=seed,
        storage=_pick(draw, ["double"] * 5 + ["integer"] * 2 + ["logical"]),
        names=_pick(draw, ["none", "everyday", "none", "numbered", "awkward"]),
        Lambda=draw(_pick(draw, _LAMBDAS)),
        probe=_pick(draw, PROBE_SCORES),
        call=_pick(draw, ["one-vs-all"] * 4 + ["binary y", "fractional y"]),
        classes=_pick(draw, _CLASSES),
    )
    return _labelled(draw, recipe) if recipe.call == "one-vs-all" else recipe


def _sized(draw: st.DrawFn, ranges: tuple[tuple[int, int], ...]) -> Recipe:
    (fewest, most), columns = ranges
    # Hypothesis favours the first choice, so the rows begin at a usual number and wrap round.
    first = _USUAL_ROWS if fewest < _USUAL_ROWS < most else fewest
    rows = _pick(draw, [*range(first, most + 1), *range(fewest, first)])
    return Recipe(rows, draw(st.integers(*columns)))


def _harsh(draw: st.DrawFn) -> Recipe:
    shape = _pick(draw, [*_SHAPES, "tall", "tall", "small"])
    ranges = _SHAPES[shape]
    if shape == "tall" and _pick(draw, [False] * 19 + [True]):
        shape, ranges = "very tall", _LONG
    recipe = _sized(draw, ranges)._replace(features="harsh", shape=shape)
    if shape == "drawn by element":
        size, element = recipe.rows * recipe.columns, st.floats(-100, 100) | st.floats(-1e9, 1e9)
        elements = draw(st.lists(element, min_size=size, max_size=size))
        return recipe._replace(elements=tuple(elements))
    return recipe._replace(
        scale=_pick(draw, ["unit"] * 3 + ["mixed"] * 3 + ["extreme", "huge"]),
        palette=tuple(_pick(draw, _COLUMNS) for _ in range(min(recipe.columns, 4))),
    )


def _labelled(draw: st.DrawFn, recipe: Recipe) -> Recipe:
    count = 2 if recipe.classes == "tied" else _pick(draw, [3, 2, 1, *range(4, 11)])
    kind = _pick(draw, [*_LABELS, "everyday", "everyday factor"])
    if kind in _LABELS:
        count = min(count, 2) if kind == "logical" else count
        labels = draw(st.lists(_LABELS[kind], min_size=count, max_size=count, unique=True))
    else:
        labels = _pick(draw, words.everyday_labels(count, may_be_numbers=kind == "everyday"))
    levels = _pick(draw, _LEVELS) if kind.endswith("factor") else ""
    return recipe._replace(label_kind=kind, labels=tuple(labels), levels=levels)
