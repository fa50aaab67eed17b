"""The cases that every seed must reach, and their places among those that Hypothesis draws.

Only their sizes and kinds are fixed. The seed chooses their numbers.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlogreg.auditing.cases import thresholds
from rlogreg.auditing.cases.recipes import words
from rlogreg.auditing.cases.recipes.recipe import Recipe
from rlogreg.auditing.cases.thresholds import Size

ROUND = 450
"""The schedule starts again after so many cases."""
_ROUNDS_PER_LARGE = 4
_QUICK_START = 40
_MOST_ROWS, _MOST_COLUMNS, _MOST_CLASSES = 50_000, 200, 40


def scheduled(count: int) -> dict[int, Recipe]:
    """By position, in a run of so many cases."""
    types, sizes, large = list(_types()), list(_sizes()), list(_large())
    places: dict[int, Recipe] = {}
    for number, start in enumerate(range(0, count, ROUND)):
        later = sizes + large * (number % _ROUNDS_PER_LARGE == 0)
        for first, stop, recipes in ((12, _QUICK_START, types), (_QUICK_START, ROUND, later)):
            gap = (stop - first) // len(recipes)
            places.update({start + first + (i + 1) * gap - 1: r for i, r in enumerate(recipes)})
    return {position: recipe for position, recipe in places.items() if position < count}


def _types() -> Iterator[Recipe]:
    plain = Recipe(90, 4, purpose="types and names", labels=("low", "medium", "high"))
    factor = plain._replace(label_kind="everyday factor")
    yield factor._replace(storage="integer", names="everyday", levels="ordered")
    yield factor._replace(storage="logical", names="numbered", levels="unused")
    yield factor._replace(columns=len(words.AWKWARD_NAMES), names="awkward", levels="unsorted")
    yield plain._replace(columns=len(words.EVERYDAY_NAMES), names="everyday", labels=("yes", "no"))
    yield plain._replace(storage="integer", names="everyday", call="binary y", labels=(0, 1))
    for shaped in (
        plain._replace(form="data frame", names="everyday"),
        plain._replace(form="vector", columns=1),
    ):
        yield shaped
        yield shaped._replace(call="binary y", labels=(0, 1))


def _sizes() -> Iterator[Recipe]:
    """On both sides of the thresholds that small cases reach."""
    for lanes, strip in zip(thresholds.LANE_COUNTS, thresholds.STRIPS, strict=True):
        for off in (-1, 0, 1):
            yield _at_threshold(Size(lanes + off, lanes + off, 1))
            yield _at_threshold(Size(strip + off, lanes + off - 1, 2))
    for threshold, features, fits in (
        (thresholds.SLICES, 3, 2),
        (thresholds.THREADED_FITS, 5, 3),
        (thresholds.SHARED_EXACT_PASS, 2, 1),
        (thresholds.BLOCKS, 3, 1),
    ):
        yield from map(_at_threshold, threshold.neighbours(features, fits))


def _large() -> Iterator[Recipe]:
    """The larger Lambdas end the costliest fits in a few steps."""
    yield _few_valued(Size(600, 3, _MOST_CLASSES), names="everyday", Lambda=10.0)
    yield _few_valued(Size(_MOST_ROWS, 3, 3), storage="integer", names="everyday")
    yield _few_valued(Size(150, _MOST_COLUMNS, 2), names="numbered")
    yield _few_valued(Size(1200, 60, 3), classes="imbalanced", Lambda=10.0)
    yield _few_valued(Size(300, 2, 24), label_kind="everyday factor", levels="sorted")
    yield _few_valued(Size(12_000, 2, 2), classes="imbalanced", Lambda=0.0)
    for size in thresholds.SHARED_PASS.neighbours(_MOST_COLUMNS, 1):
        yield _few_valued(size, Lambda=10.0)
    yield from map(_few_valued, thresholds.THREADED_COST.neighbours(2, 1))
    costliest = thresholds.WATCHED_FIT, thresholds.THREADED_PACKING
    past_both = max(each.neighbours(_MOST_COLUMNS, 3)[1] for each in costliest)
    yield _few_valued(past_both, storage="logical", names="everyday", Lambda=1000.0)


def _of_size(size: Size) -> Recipe:
    recipe = Recipe(size.rows, size.features)
    if size.fits == 1:
        return recipe._replace(call="binary y")
    return recipe._replace(labels=words.everyday_labels(size.fits)[0])


def _at_threshold(size: Size) -> Recipe:
    return _of_size(size)._replace(purpose="thresholds")


def _few_valued(size: Size, **choices: Any) -> Recipe:
    return _of_size(size)._replace(features="few values", purpose="size", **choices)
