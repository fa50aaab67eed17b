"""Making factors, and finding labels among levels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rlogreg.arrays import Integers
from rlogreg.errors import InputError, listing
from rlogreg.numerics.arithmetic.builds import Arithmetic
from rlogreg.rlang.formulas.collation import sort_text
from rlogreg.rlang.formulas.parsing import read_number
from rlogreg.rlang.formulas.syntax import spell
from rlogreg.rlang.formulas.terms import check_columns
from rlogreg.rlang.formulas.vectors import Labels, Vector

_LOGICALS = {
    text: word for word in ("TRUE", "FALSE") for text in (word, word[0], word.lower(), word.title())
}


def as_labels(x: Vector, arithmetic: Arithmetic) -> Labels:
    """Numbers become a factor in their own order. Those that R spells alike are one level."""
    if isinstance(x, Labels):
        return x
    if x.has_made_nan and x.missing.any():
        raise InputError("the arithmetic gives NaN, of which R would make a level; drop those rows")
    codes, distinct = pd.factorize(np.ravel(x.values), sort=True)
    check_columns(len(distinct) - 1, "a level for each number")
    names = tuple(spell(value, x.kind, arithmetic) for value in distinct.tolist())
    spelled = Labels(codes.reshape(np.shape(x.values)), names, is_from_numbers=True)
    return with_levels(spelled, list(dict.fromkeys(names)))


def with_levels(x: Labels, levels: Sequence[str]) -> Labels:
    """A factor with these levels. Any other label becomes missing."""
    places = {level: place for place, level in enumerate(levels)}
    codes = _recoded(x, [places.get(level, -1) for level in x.levels])
    return replace(x, codes=codes, levels=tuple(levels), is_factor=True)


def _recoded(x: Labels, places: list[int]) -> Integers:
    return np.array([*places, -1])[x.codes]


def levels_present(x: Labels) -> list[str]:
    counts = np.bincount(np.ravel(x.codes) + 1, minlength=len(x.levels) + 1)[1:]
    return [level for level, count in zip(x.levels, counts, strict=True) if count]


def factor(x: Labels) -> Labels:
    """R's factor(x): unused levels go, and text is sorted."""
    present = levels_present(x)
    check_columns(len(present) - 1, "a level for each text")
    return with_levels(x, present if x.is_factor else sort_text(present))


def relabelled(x: Labels, labels: Sequence[str]) -> Labels:
    """Levels that get the same label merge."""
    if len(labels) != len(x.levels):
        raise InputError(f"there are {len(labels)} labels for {len(x.levels)} levels")
    renamed = replace(x, levels=tuple(labels), is_from_numbers=False)
    return with_levels(renamed, list(dict.fromkeys(labels)))


def among(x: Labels, levels: Sequence[str], arithmetic: Arithmetic) -> Labels:
    """As `with_levels`, for levels that a formula spells out."""
    if x.is_from_numbers:
        meanings = {_meaning(level, arithmetic): level for level in levels}
        for level in levels_present(x):
            if level not in levels and (other := meanings.get(_meaning(level, arithmetic))):
                raise InputError(
                    f'R spells a value "{level}", and would not match it with "{other}"; write '
                    f'"{level}" in the formula'
                )
    return with_levels(x, levels)


def _meaning(text: str, arithmetic: Arithmetic) -> str:
    """What is left of text that a reader of tables has taken for a number or a logical."""
    number = read_number(text, arithmetic)
    return _LOGICALS.get(text, text) if number is None else spell(number, "double", arithmetic)


def known_codes(x: Labels, levels: Sequence[str], what: str, arithmetic: Arithmetic) -> Integers:
    """The positions of new labels among stored levels, where each must have just one."""

    def key(level: str) -> str:
        return _meaning(level, arithmetic) if x.is_from_numbers else level

    places: dict[str, list[int]] = {}
    for place, level in enumerate(levels):
        places.setdefault(key(level), []).append(place)
    matches = [places.get(key(level), []) for level in x.levels]
    codes = _recoded(x, [found[0] if len(found) == 1 else -1 for found in matches])
    is_lost = (codes < 0) & ~x.missing
    if not is_lost.any():
        return codes
    row = int(is_lost.argmax())
    place_text = f"{what} has {x.levels[x.codes[row]][:60]!r} at row {row + 1}"
    if found := matches[x.codes[row]]:
        raise InputError(
            f"{place_text}, which could be any of the levels {listing(levels[i] for i in found)}; "
            "give the column as text"
        )
    raise InputError(f"{place_text}, which is not among the levels it had: {listing(levels)}")
