"""Matsumoto and Nishimura's Mersenne Twister, seeded and read as R does.

NumPy has this generator too, but cached machine code cannot call it, and `sample` does not know
beforehand how many words it will use.
"""

from __future__ import annotations

from typing import Annotated, Any, TypeAlias

import numpy as np

from rlogreg.arrays import Floats, Layout
from rlogreg.numerics.native.compiling import Kernel, inlined, routine

State: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.uint32]], Layout(np.uint32)]
"""The words of the key, and then how many of them have been used."""

_KEY_LENGTH, _MIDDLE = 624, 397
_SEED_STEPS_SKIPPED = 51
_IN_PLACE_OF_ZERO = 0.5 * 2.328306437080797e-10


def seeded_state(seed: int) -> State:
    steps = []
    for _ in range(_SEED_STEPS_SKIPPED + _KEY_LENGTH):
        seed = (69069 * seed + 1) % 2**32
        steps.append(seed)
    return np.array([*steps[_SEED_STEPS_SKIPPED:], _KEY_LENGTH], np.uint32)


@routine
def _renew_key(state: State) -> None:
    for i in range(_KEY_LENGTH):
        following = i + 1 if i + 1 < _KEY_LENGTH else 0
        far = i + _MIDDLE if i + _MIDDLE < _KEY_LENGTH else i + _MIDDLE - _KEY_LENGTH
        joined = (state[i] & 0x80000000) | (state[following] & 0x7FFFFFFF)
        state[i] = state[far] ^ (joined >> 1) ^ (joined & 1) * 0x9908B0DF


@inlined
def next_word(state: State) -> int:
    """32 random bits."""
    used = np.int64(state[_KEY_LENGTH])
    if used >= _KEY_LENGTH:
        _renew_key(state)
        used = np.int64(0)
    state[_KEY_LENGTH] = used + 1
    word = np.int64(state[used])
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return int(word ^ (word >> 18))


@inlined
def next_uniform(state: State) -> float:
    """Strictly between 0 and 1."""
    return max(next_word(state) / 2**32, _IN_PLACE_OF_ZERO)


@inlined
def next_fine_uniform(state: State, steps: int) -> float:
    """A uniform with more bits: one draw picks among equal steps, and a second within the step."""
    step = int(steps * next_uniform(state))
    return (step + next_uniform(state)) / steps


@Kernel
def fill_uniform(state: State, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = next_uniform(state)
