"""R's set.seed and sample."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlogreg.errors import InputError

_SEED_STEPS_SKIPPED = 51
_KEY_LENGTH = 624
_REDRAW_ABOVE = 10**7  # from here R discards repeats rather than keep a list of all items
_LARGEST_POPULATION = 4.5e15


class RRandom:
    """The random stream of an R session after set.seed(seed).

    Parameters
    ----------
    seed : int
        At most 2147483647 in size, as in R.
    sample_kind : {"Rejection", "Rounding"}, default="Rejection"
        How `sample` draws. R has used "Rejection" since version 3.6, and "Rounding" before.
    """

    def __init__(self, seed: int, sample_kind: str = "Rejection") -> None:
        if sample_kind not in ("Rejection", "Rounding"):
            raise InputError(f"sample_kind must be 'Rejection' or 'Rounding', not {sample_kind!r}")
        seed = _whole(seed, "seed")
        if abs(seed) >= 2**31:
            raise InputError(f"seed must fit R's integers, up to 2147483647 in size, not {seed}")
        steps = []
        for _ in range(_SEED_STEPS_SKIPPED + _KEY_LENGTH):
            seed = (69069 * seed + 1) % 2**32
            steps.append(seed)
        self._generator = np.random.MT19937()
        key = np.array(steps[_SEED_STEPS_SKIPPED:], np.uint32)
        self._generator.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": len(key)}}
        self._rounds = sample_kind == "Rounding"
        self._words: Iterator[int] = iter(())

    def sample(
        self, n_or_items: Any, size: int | None = None, replace: bool = False
    ) -> NDArray[Any]:
        """Draw as R's sample does.

        Parameters
        ----------
        n_or_items : int or sequence
            A number n stands for 1 to n. A sequence stands for its items, even if it holds just one
            number.
        size : int, optional
            How many to draw. By default, as many as there are items.
        replace : bool, default=False
            Whether an item may be drawn more than once.

        Returns
        -------
        array of shape (size,)
            The items drawn. Subtract 1 from draws of 1 to n to use them as Python indices.
        """
        items = None if np.ndim(n_or_items) == 0 else _as_items(n_or_items)
        n = _whole(n_or_items, "n") if items is None else len(items)
        size = n if size is None else _whole(size, "size")
        if not 0 <= n <= _LARGEST_POPULATION or size < 0:
            raise InputError(f"cannot draw {size} from {n} items")
        if size > n and not (replace and n):
            raise InputError(f"cannot draw {size} from {n} items without replace=True")
        drawn = np.array(self._positions(n, size, replace), np.int64)
        return drawn + 1 if items is None else items[drawn]

    def _positions(self, n: int, size: int, replace: bool) -> list[int]:
        if replace:
            return [self._below(n) for _ in range(size)]
        if n > _REDRAW_ABOVE and size <= n / 2:
            seen: dict[int, None] = {}
            while len(seen) < size:
                seen[self._below(n)] = None
            return list(seen)
        refilled: dict[int, int] = {}
        drawn = []
        for left in range(n, n - size, -1):
            slot = self._below(left)
            drawn.append(refilled.get(slot, slot))
            refilled[slot] = refilled.get(left - 1, left - 1)
        return drawn

    def _below(self, n: int) -> int:
        if self._rounds:
            uniform = self._word() / 2**32
            if n >= 2**31:  # one draw has too few bits
                uniform = (int(uniform * 2**25) + self._word() / 2**32) / 2**25
            return int(n * uniform)
        bits: int = (n - 1).bit_length()
        while True:
            value: int = 0
            for _ in range(bits // 16 + 1):
                value = value << 16 | self._word() >> 16
            value &= (1 << bits) - 1
            if value < n:
                return value

    def _word(self) -> int:
        word = next(self._words, None)
        if word is None:
            self._words = iter(self._generator.random_raw(_KEY_LENGTH).tolist())
            word = next(self._words)
        return int(word)


def _as_items(values: Any) -> NDArray[Any]:
    is_mixed = isinstance(values, list | tuple) and len(set(map(type, values))) > 1
    return np.asarray(values, dtype=object if is_mixed else None)


def _whole(value: Any, name: str) -> int:
    try:
        return int(value) if isinstance(value, float) and value % 1 == 0 else operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
