"""R's sample with `prob`. Positions count from 0."""

from __future__ import annotations

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError
from rlogreg.numerics.native.compiling import Kernel, inlined, integer, routine
from rlogreg.rlang.random_stream.equal_chances import next_below
from rlogreg.rlang.random_stream.generator import State, next_uniform

_ALIASES_ABOVE = 200  # items with more than a tenth of an equal share


def positions(
    state: State, rounds: bool, n: int, size: int, replace: bool, weights: Floats
) -> Integers:
    chances = _as_chances(weights, n, 1 if replace else size)
    drawn, items = np.empty(size, np.int64), np.arange(n, dtype=np.int64)
    if replace and n > _ALIASES_ABOVE and np.count_nonzero(n * chances > 0.1) > _ALIASES_ABOVE:
        shares = n * chances
        is_short = shares < 1
        queue = np.concatenate([items[is_short], items[~is_short][::-1]])
        _find_aliases(shares, queue, int(is_short.sum()), items)
        _by_aliases(state, rounds, shares + np.arange(n), items, drawn)
    else:
        _by_search(state, replace, chances, items, drawn)
    return drawn


def _as_chances(weights: Floats, n: int, needed: int) -> Floats:
    if len(weights) != n:
        raise InputError(f"prob has {len(weights):,} values, but there are {n:,} items")
    is_sound = (weights >= 0) & (weights < np.inf)
    if not is_sound.all():
        i = int(is_sound.argmin())
        raise InputError(f"prob must be finite and 0 or more, but value {i + 1} is {weights[i]}")
    positive = np.count_nonzero(weights)
    if positive < max(1, needed):
        raise InputError(f"prob needs {max(1, needed):,} or more values above 0, not {positive:,}")
    with np.errstate(over="ignore"):
        chances: Floats = weights / weights.cumsum()[-1]  # sum() would add in another order
    return chances


@inlined
def _swap(chances: Floats, items: Integers, i: int, j: int) -> None:
    chances[i], chances[j] = chances[j], chances[i]
    items[i], items[j] = items[j], items[i]


@routine
def _sink(chances: Floats, items: Integers, parent: int, end: int) -> None:
    while 2 * parent + 1 < end:
        child = 2 * parent + 1
        if child + 1 < end and chances[child + 1] < chances[child]:
            child += 1
        if chances[child] >= chances[parent]:
            return
        _swap(chances, items, parent, child)
        parent = child


@inlined
def _sort_downwards(chances: Floats, items: Integers) -> None:
    """By heapsort, because any other sort would leave equal chances in another order than R's."""
    for parent in range(len(items) // 2 - 1, -1, -1):
        _sink(chances, items, parent, len(items))
    for end in range(len(items) - 1, 0, -1):
        _swap(chances, items, integer(0), end)
        _sink(chances, items, integer(0), end)


@Kernel
def _by_search(
    state: State, replace: bool, chances: Floats, items: Integers, drawn: Integers
) -> None:
    """Take the first item at which the running sum of the chances reaches a uniform draw."""
    _sort_downwards(chances, items)
    total, last = 1.0, len(items) - 1
    for i in range(len(drawn)):
        goal = total * next_uniform(state)
        found, reached = 0, chances[0]
        while found < last and reached < goal:
            found += 1
            reached += chances[found]
        drawn[i] = items[found]
        if not replace:
            total -= chances[found]
            later_chances, later_items = chances[found:], items[found:]
            for j in range(last - found):
                later_chances[j], later_items[j] = later_chances[j + 1], later_items[j + 1]
            last -= 1


@Kernel
def _find_aliases(shares: Floats, queue: Integers, short: int, aliases: Integers) -> None:
    """Walker's method: each item with a share below 1 is topped up by one that has more.

    The queue starts with the `short` items that lack something. Donors that fall short join them.
    """
    if short == 0:
        return
    for taker in queue[:-1]:
        if short == len(queue):
            return
        donor = aliases[taker] = queue[short]
        shares[donor] += shares[taker] - 1
        short += shares[donor] < 1


@Kernel
def _by_aliases(
    state: State, rounds: bool, limits: Floats, aliases: Integers, drawn: Integers
) -> None:
    """Item k owns the stretch from k to limits[k], and its alias the rest up to k + 1."""
    for i in range(len(drawn)):
        if rounds:
            point = len(limits) * next_uniform(state)
            k = int(point)
            is_kept = point < limits[k]
        else:
            k = next_below(state, rounds, len(limits))
            is_kept = next_uniform(state) < limits[k] - k
        drawn[i] = k if is_kept else aliases[k]
