"""An R session's random stream, from set.seed on."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Floats, Input
from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic import builds
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.native.instructions.intrinsics import product_plus
from rlogreg.rlang.random_stream import equal_chances, weighted
from rlogreg.rlang.random_stream.arguments import (
    LARGEST_COUNT,
    as_count,
    as_items,
    as_numbers,
    as_size,
    as_whole,
    recycled,
)
from rlogreg.rlang.random_stream.generator import fill_uniform, seeded_state
from rlogreg.rlang.random_stream.normal import fill_normal


class RRandom:
    """The random stream of an R session after set.seed(seed).

    Parameters
    ----------
    seed : int
        At most 2147483647 in size, as in R.
    sample_kind : {"Rejection", "Rounding"}, default="Rejection"
        How `sample` draws. R has used "Rejection" since version 3.6, and "Rounding" before.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R to match. On "arm64", `rnorm` and `runif` round in another way.
    """

    _is_fused = False  # for pickles that hold no arithmetic

    def __init__(
        self, seed: int, sample_kind: str = "Rejection", *, arithmetic: str = "reference"
    ) -> None:
        if sample_kind not in ("Rejection", "Rounding"):
            raise InputError(f"sample_kind must be 'Rejection' or 'Rounding', not {sample_kind!r}")
        seed = as_whole(seed, "seed")
        if abs(seed) >= 2**31:
            raise InputError(f"seed must fit R's integers, up to 2147483647 in size, not {seed}")
        self._state = seeded_state(seed)
        self._rounds = sample_kind == "Rounding"
        self._is_fused = builds.named(arithmetic).is_fused

    def sample(
        self, n_or_items: Any, size: float | None = None, replace: bool = False, prob: Any = None
    ) -> NDArray[Any]:
        """Draw as R's sample does.

        Parameters
        ----------
        n_or_items : int or sequence
            A number n stands for 1 to n. A sequence stands for its items, even if it holds just one
            number.
        size : number, optional
            How many to draw; a fraction is cut off. By default, as many as there are items.
        replace : bool, default=False
            Whether an item may be drawn more than once.
        prob : sequence of numbers, optional
            A weight for each item. The weights need not add up to 1.

        Returns
        -------
        array of shape (size,)
            The items drawn. Subtract 1 from draws of 1 to n to use them as Python indices.
        """
        items = as_items(n_or_items)
        n = as_whole(n_or_items, "n") if items is None else len(items)
        if not 0 <= n <= LARGEST_COUNT:
            raise InputError(f"cannot draw from {n} items")
        size = n if size is None else as_size(size, "size")
        count, replace = int(size), bool(replace)
        if count > n and not (replace and n):
            remedy = " without replace=True" if n else ""
            raise InputError(f"cannot draw {count} from {n} items{remedy}")
        if prob is None:
            drawn = equal_chances.positions(self._state, self._rounds, n, size, replace)
        else:
            weights = as_numbers(prob, "prob")
            drawn = weighted.positions(self._state, self._rounds, n, count, replace, weights)
        if items is not None:
            return items[drawn]
        drawn += 1
        return drawn

    def runif(self, n: Any, min: Any = 0, max: Any = 1) -> Floats:
        """Draw uniform numbers as R's runif does.

        Parameters
        ----------
        n : number or sequence
            How many to draw; a fraction is cut off. Several values stand for their count.
        min, max : number or sequence, default=0 and 1
            The limits. Sequences are recycled.

        Returns
        -------
        array of shape (n,)
            NaN, with a warning, where the limits are not finite or are in the wrong order.
        """
        count = as_count(n)
        low, high = recycled(min, "min", count), recycled(max, "max", count)
        is_sound = (-math.inf < low) & (low <= high) & (high < math.inf)
        is_random = is_sound & (low != high)
        values = self._draws(fill_uniform, count, is_random)
        with np.errstate(all="ignore"):
            width = high - low
        self._stretch(values, low, width, is_random)
        return _nan_unless(is_sound, values, "min and max must be finite, and in that order")

    def rnorm(self, n: Any, mean: Any = 0, sd: Any = 1) -> Floats:
        """Draw normal numbers as R's rnorm does.

        Parameters
        ----------
        n : number or sequence
            How many to draw, as for `runif`.
        mean, sd : number or sequence, default=0 and 1
            The mean and the standard deviation. Sequences are recycled.

        Returns
        -------
        array of shape (n,)
            NaN, with a warning, where `mean` is missing, or `sd` is negative or not finite.
        """
        count = as_count(n)
        mean, sd = recycled(mean, "mean", count), recycled(sd, "sd", count)
        is_sound = (abs(mean) <= math.inf) & (sd >= 0) & (sd < math.inf)
        is_random = is_sound & (abs(mean) < math.inf) & (sd > 0)
        values = self._draws(fill_normal, count, is_random, self._is_fused)
        self._stretch(values, mean, sd, is_random)
        return _nan_unless(is_sound, values, "mean must be a number, and sd finite and 0 or more")

    def rbinom(self, n: Any, size: Any, prob: Any) -> NDArray[Any]:
        """Draw zeros and ones as R's rbinom does.

        Parameters
        ----------
        n : number or sequence
            How many to draw, as for `runif`.
        size : int
            The number of trials, which must be 1.
        prob : number or sequence
            The chance of a 1. A sequence is recycled.

        Returns
        -------
        array of shape (n,)
            Integers. If a `prob` is not from 0 to 1, they are floats with NaN there, and it warns.
        """
        count = as_count(n)
        is_single = recycled(size, "size", count) == 1
        if not (is_single is True or np.all(is_single)):
            raise InputError(f"rbinom is ported only for size=1, not size={size!r:.60}")
        prob = recycled(prob, "prob", count)
        is_random = (prob > 0) & (prob < 1)
        uniform = self._draws(fill_uniform, count, is_random)
        is_rarer_outcome = uniform >= 1 - np.minimum(prob, 1 - prob)
        values = (is_rarer_outcome != (prob > 0.5)).astype(np.int64)
        return _nan_unless((prob >= 0) & (prob <= 1), values, "prob must be from 0 to 1")

    def _draws(self, fill: Kernel, count: int, is_random: Any, *settings: Any) -> Floats:
        """Zeros where the parameters leave nothing to chance: there R does not use the stream."""
        if is_random is True or np.all(is_random):
            values = np.empty(count)
            fill(self._state, values, *settings)
        else:
            values, places = np.zeros(count), np.broadcast_to(is_random, count)
            values[places] = self._draws(fill, int(places.sum()), True, *settings)
        return values

    def _stretch(self, draws: Floats, origin: Any, width: Any, is_random: Any) -> None:
        """Turn draws into origin + width * draws, or just the origin where nothing was drawn."""
        origins, widths = np.ascontiguousarray(origin), np.ascontiguousarray(width)
        _stretch_each(draws, origins, widths, self._is_fused)
        if is_random is not True:
            np.copyto(draws, origin, where=np.logical_not(is_random))


@Kernel
def _stretch_each(draws: Floats, origins: Input, widths: Input, is_fused: bool) -> None:
    """A single origin or width serves every draw."""
    for i in range(len(draws)):
        origin = origins[i] if len(origins) > 1 else origins[0]
        width = widths[i] if len(widths) > 1 else widths[0]
        draws[i] = product_plus(width, draws[i], origin, is_fused)


def _nan_unless(is_sound: Any, values: NDArray[Any], rule: str) -> NDArray[Any]:
    if is_sound is True or np.all(is_sound) or len(values) == 0:
        return values
    first = np.argmin(is_sound) + 1
    warnings.warn(f"NaN produced, first at draw {first}: {rule}", RuntimeWarning, stacklevel=3)
    return np.where(is_sound, values, math.nan)
