"""A kernel checks each argument before its code sees it."""

import sys
from typing import Annotated, NamedTuple

import numpy as np
import pytest

from rlogreg.arrays import Floats, InputMatrix, Layout, Record
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.native.instructions.intrinsics import Callback, call_python
from rlogreg.numerics.native.loader import store

STATE = np.dtype([("total", "f8")])


class Pair(NamedTuple):
    out: Floats
    state: Annotated[Record, Layout(STATE)]


@Kernel
def sum_rows(X: InputMatrix, step: int, factor: float, pair: Pair) -> tuple[float, int, bool]:
    for i in range(0, len(X), step):
        pair.out[i] = factor * (X[i, 0] + X[i, 1])
        pair.state[0].total += pair.out[i]
    return pair.state[0].total, len(X), factor > 0


@Kernel
def call_twice(callback: Callback) -> float:
    return call_python(callback) + call_python(callback)


@pytest.fixture(autouse=True)
def nothing_on_disk(monkeypatch):
    monkeypatch.setattr(store, "find", lambda name: None)
    monkeypatch.setattr(store, "keep", lambda name, code: None)


def arguments(**changes):
    X = np.arange(12.0).reshape(3, 4)[::-1, ::2]
    X.flags.writeable = False
    given = {"X": X, "step": 1, "factor": 2, "out": np.zeros(3), "state": np.zeros(1, STATE)}
    X, step, factor, *pair = {**given, **changes}.values()
    return X, step, factor, Pair(*pair)


def test_sound_arguments_arrive_and_no_reference_is_kept():
    given = arguments()
    watched = given[0], given[3].out, STATE
    assert sum_rows(*given) == (60.0, 3, True)
    assert given[3].out.tolist() == [36, 20, 4]
    before = list(map(sys.getrefcount, watched))
    sum_rows(*given)
    assert list(map(sys.getrefcount, watched)) == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("X", np.zeros((3, 2), np.float32)),
        ("X", np.zeros((3, 2), np.int64)),
        ("X", np.zeros((3, 2), ">f8")),
        ("X", np.zeros(6)),
        ("X", np.zeros(49, np.uint8)[1:].view(float).reshape(3, 2)),
        ("X", [[0.0, 1.0]]),
        ("step", 1.0),
        ("step", 2**63),
        ("factor", "2"),
        ("out", np.zeros(6)[::2]),
        ("out", np.frombuffer(bytes(24))),
        ("out", np.float64(1)),
        ("state", np.zeros(1, [("total", "i8")])),
    ],
)
def test_a_wrong_argument_is_refused_by_name(name, value):
    with pytest.raises(TypeError, match=f"{name} must be"):
        sum_rows(*arguments(**{name: value}))


def test_a_wrong_count_is_refused():
    with pytest.raises(TypeError, match="a call must hold 4 values"):
        sum_rows(*arguments()[:3])
    with pytest.raises(TypeError, match="pair must hold 2 values"):
        sum_rows(*arguments()[:3], None)


def test_an_error_in_compiled_code_is_raised():
    with pytest.raises(RuntimeError, match="raised an error"):
        sum_rows(*arguments(step=0))


def test_a_callback_that_raises_is_not_called_again():
    assert call_twice(iter([1.5, 2.0]).__next__) == 3.5
    calls = []

    def interrupted():
        calls.append(1)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        call_twice(interrupted)
    assert calls == [1]
