"""The digests that build.R takes, as a library here gives them, and those of known builds.

Recordings keep R's digests, so the inputs and the shapes must never change.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable

import numpy as np

from rlogreg.arrays import Floats, Integers

SHAPES = {
    "small": (
        *((1, 40), (2, 3), (7, 19), (150, 5), (5, 150)),
        *((63, 31), (30, 62), (1003, 9), (9, 1003)),
    ),
    "row": tuple((1, n) for n in (*range(16, 32), 201, 1001, 5003)),
    "middle": ((1001, 33), (33, 1001), (3, 5003), (14001, 31), (31, 14001)),
    "large": ((15013, 31), (31, 15013), (3, 154001), (1021, 457)),
}

# All of these were seen in a live R: Debian's 4.2.2 with glibc 2.36, on x86-64 and on arm64.
PORTS_EXP = "glibc's, with FMA"
EXPS = {"73199823320986": PORTS_EXP, "73199823080998": "glibc's, without FMA"}
IN_ORDER = {
    "small": "5233617297658",
    "row": "62198621049",
    "middle": "62722254907420",
    "large": "66530932528527",
}
IN_ORDER_FUSED = {
    "small": "5233620910250",
    "row": "62197302523",
    "middle": "62722275883757",
    "large": "66530827829227",
}
KERNELS = {
    "5233611459256": "Haswell",
    "5233619644271": "SkylakeX",
    "5233612922653": "Nehalem",
    IN_ORDER["small"]: "Prescott",  # only threads take these out of order
}
"""A family of OpenBLAS's kernels for each digest of the small shapes, which no threads share."""

_POOL = 4099


def of_products(product: Callable[[Floats, Floats], Floats], size: str) -> str:
    """`product` multiplies a matrix by a vector, and `size` is a key of SHAPES."""
    results = [
        product(_irregular(m * n).reshape((m, n), order="F"), _irregular(n)[::-1])
        for m, n in SHAPES[size]
    ]
    return _digest(np.concatenate(results))


@functools.cache
def of_this_machines_log() -> str:
    """That of the C library, which the port calls."""
    return _digest(math.log(k / 40009) for k in range(1, 40001))


def _scrambled() -> Integers:
    k = np.arange(1, _POOL + 1, dtype=np.int64)
    return (k * k * 7919 + k * 104729) % 65521


def _irregular(count: int) -> Floats:
    pool = (_scrambled() - 32760) / 12347 * np.resize([1 / 64, 1 / 8, 1, 8, 64], _POOL)
    return np.resize(pool, count)


def _digest(values: Iterable[float]) -> str:
    words = np.fromiter(values, "<f8").view("<u2")
    return str(words @ np.resize(_scrambled() + 1, len(words)))
