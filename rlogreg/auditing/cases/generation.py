"""Make the case that a recipe describes, with the same bits on every machine."""

from __future__ import annotations

import bisect
from typing import Any

import numpy as np
import pandas as pd
from hypothesis.strategies import SearchStrategy
from numpy.random import Generator

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.recipes import words
from rlogreg.auditing.cases.recipes.recipe import PROBE_SCORES, SCALES, Recipe, recipes

_NORMAL_TAIL = 3.6  # further out, NumPy makes its normal numbers with the C library's logarithm


def cases() -> SearchStrategy[Case]:
    return recipes().map(build)


def build(recipe: Recipe) -> Case:
    random = np.random.default_rng(recipe.seed)
    X = _FEATURES[recipe.features](recipe, random)
    storage = recipe.storage if _can_hold(recipe.storage, X) else "double"
    if storage != "double":
        X = X + 0.0  # an integer has no negative zero

    largest = np.abs(X).max(axis=0)
    units = np.where(largest > 1e-100, largest, 1.0)
    probe = _normal(random, X.shape[1] + 1) / np.concatenate([[1.0], units])
    # Not by a matrix product, whose rounding depends on the BLAS.
    probe *= PROBE_SCORES[recipe.probe] / np.abs(probe[0] + (X * probe[1:]).sum(axis=1)).max()

    if recipe.classes == "tied":  # each row once in each of two classes, so their fits are equal
        X, codes = np.repeat(X, 2, axis=0), np.tile([0, 1], len(X))
    else:
        codes = _classes(recipe, X / units, random)
    is_one_vs_all = recipe.call == "one-vs-all"
    if is_one_vs_all:
        y = _labels(recipe, codes, random)
    else:
        doubt = random.random(len(codes)) * (recipe.call == "fractional y")
        y = np.abs(codes - doubt * doubt * doubt)
    return Case(
        X,
        y,
        recipe.Lambda,
        probe,
        is_one_vs_all,
        _kinds(recipe._replace(storage=storage), len(np.unique(codes))),
        _names(recipe, random),
        storage=storage,
        form=recipe.form,
    )


def _portable(values: Any) -> Any:
    """Without the last bits, in which one library's exp, log or pow differs from another's."""
    return np.asarray(values, np.float32).astype(np.float64)


def _normal(random: Generator, *shape: int) -> Floats:
    values = random.standard_normal(shape)
    return np.where(np.abs(values) < _NORMAL_TAIL, values, _portable(values))


def _power_of_ten(random: Generator, lowest: int, highest: int) -> float:
    return float(_portable(10 ** random.uniform(lowest, highest)))


def _can_hold(storage: str, X: Floats) -> bool:
    if storage == "logical":
        return bool(np.isin(X, (0, 1)).all())
    return bool((np.round(X) == X).all() and np.abs(X).max() < 2**31)


def _ordinary_features(recipe: Recipe, random: Generator) -> Any:
    """Like measured data: correlated columns with two decimals, or counts, or flags."""
    rows, columns = recipe.rows, recipe.columns
    shared = _normal(random, rows, 1) * _normal(random, columns)
    X = _normal(random, rows, columns) + shared + _normal(random, columns)
    if recipe.storage == "integer":  # the squares of the largest overflow R's integers
        return np.round(X * random.choice([1, 3, 10, 30_000], columns, p=[0.3, 0.3, 0.3, 0.1]))
    return (X > 0) * 1.0 if recipe.storage == "logical" else np.round(X, 2)


def _few_values(recipe: Recipe, random: Generator) -> Any:
    shape = recipe.rows, recipe.columns
    if recipe.storage == "logical":
        return (random.random(shape) < 0.05) * 1.0
    return random.integers(-6, 7, shape) / (1 if recipe.storage == "integer" else 10)


def _harsh_features(recipe: Recipe, random: Generator) -> Floats:
    if recipe.elements:
        return np.reshape(recipe.elements, (recipe.rows, recipe.columns))
    X = np.empty((recipe.rows, recipe.columns))
    for j in range(recipe.columns):
        kind = recipe.palette[j % len(recipe.palette)]
        if kind == "duplicate" and j:
            X[:, j] = X[:, random.integers(j)]
        else:
            is_whole = kind in ("integer", "binary")
            unit = 1.0 if is_whole else _power_of_ten(random, *SCALES[recipe.scale])
            X[:, j] = _column(kind, recipe.rows, random) * unit
    return X


_FEATURES = {"ordinary": _ordinary_features, "few values": _few_values, "harsh": _harsh_features}


def _column(kind: str, rows: int, random: Generator) -> Any:
    normal = _normal(random, rows)
    match kind:
        case "outlier":
            normal[random.integers(rows)] *= _power_of_ten(random, 1, 5)
        case "integer":
            return np.round(5 * normal)
        case "binary":
            return normal > 0.5
        case "constant":
            return np.round(normal[0], 1)
        case "offset":
            return normal + _power_of_ten(random, 1, 4)
        case "skewed":
            return _portable(np.exp(2 * normal)) * (0.5 + random.random(rows))
    return normal


def _classes(recipe: Recipe, X: Floats, random: Generator) -> Any:
    count, pattern = len(recipe.labels), recipe.classes
    scores = (X - X.mean(axis=0)) @ _normal(random, X.shape[1], count) * 4
    if pattern == "separable":
        return scores.argmax(axis=1)
    scores = scores * (pattern != "random") + random.gumbel(size=scores.shape)
    scores[:, 0] += 5 * (pattern == "imbalanced")
    codes = scores.argmax(axis=1)
    # So that the classes asked for all occur, rows permitting.
    codes[random.permutation(len(X))[:count]] = np.arange(min(count, len(X)))
    return codes


def _labels(recipe: Recipe, codes: Any, random: Generator) -> Any:
    labels = recipe.labels
    y = np.array(labels, object if isinstance(labels[0], str) else None)[codes]
    if not recipe.levels:
        return y
    levels = sorted(labels)
    if recipe.levels == "unused":
        levels.insert(random.integers(len(levels)), "unused")
    elif recipe.levels != "sorted":
        turn = random.integers(1, max(len(levels), 2))
        levels = levels[turn:] + levels[:turn]
    return pd.Categorical(y, levels, ordered=recipe.levels == "ordered")


def _names(recipe: Recipe, random: Generator) -> tuple[str, ...] | None:
    if recipe.names == "none":
        return None
    known = {"everyday": words.EVERYDAY_NAMES, "awkward": words.AWKWARD_NAMES}.get(recipe.names, ())
    names = [known[j] for j in random.permutation(len(known))[: recipe.columns]]
    stem = words.NAME_STEMS[random.integers(len(words.NAME_STEMS))]
    return (*names, *(f"{stem}{j + 1}" for j in range(len(names), recipe.columns)))


def _kinds(recipe: Recipe, class_count: int) -> tuple[str, ...]:
    sizes = "below 1", "1 to 1000", "1000 to 1e6"
    Lambda = sizes[bisect.bisect_left((1, 1000), recipe.Lambda)]
    aspects = "features", "shape", "scale", "probe", "call", "classes", "storage", "form", "names"
    kinds = [
        *((aspect, getattr(recipe, aspect)) for aspect in aspects),
        *(("columns", kind) for kind in dict.fromkeys(recipe.palette)),
        ("Lambda", f"{recipe.Lambda:g}" if recipe.Lambda in (0, 1) else Lambda),
        ("scheduled for", recipe.purpose),
    ]
    if recipe.call == "one-vs-all":
        count = f"{class_count:2}" if class_count <= 10 else "over 10"
        kinds += [("labels", recipe.label_kind), ("levels", recipe.levels), ("class count", count)]
    return tuple(f"{aspect}: {kind}" for aspect, kind in kinds if kind)
