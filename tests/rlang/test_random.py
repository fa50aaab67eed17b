import contextlib
import math
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits
from hypothesis import given, settings
from hypothesis import strategies as st

from rlogreg import InputError, RRandom
from rlogreg.parity import RError

KINDS = ["Rejection", "Rounding"]
DRAWS = [(150, 150, False), (1, 1, False), (6, 700, True), (70_000, 9, False), (65_536, 5, True)]
DRAWS += [
    (10**7 + 1, 9000, False),
    (2**31 + 5, 20, True),
    (10**12, 20, False),
    (2**31 - 1, 5, True),
]


@contextlib.contextmanager
def both_streams(r, seed, kind="Rejection"):
    """Our stream, which at the end must stand where R's does."""
    r.call("set.seed", seed, **{"sample.kind": kind})
    stream = RRandom(seed, kind)
    try:
        yield stream
        assert_same_bits(stream.runif(2), r.call("runif", 2))
    finally:
        r.call("RNGkind", **{"sample.kind": "Rejection"})


def assert_same_draws(r, stream, name, *arguments):
    """Both sides refuse the call, or both give the same numbers and warn alike."""
    try:
        theirs = r.call_raw(name, *arguments)
    except RError:
        with pytest.raises(InputError):
            getattr(stream, name)(*arguments)
        return
    expected = theirs.data
    if theirs.kind == "integer":
        expected = np.where(expected == -(2**31), math.nan, expected)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ours = getattr(stream, name)(*arguments)
    assert_same_bits(ours.astype(float), expected)
    assert len(caught) == np.isnan(expected).any()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", [0, 1, 42, -7, 2**31 - 1])
def test_one_stream_of_samples_is_rs(r, seed, kind):
    with both_streams(r, seed, kind) as stream:
        for draw in DRAWS:
            assert_same_bits(stream.sample(*draw), r.call("sample", *draw))
        assert list(stream.sample(list("abcde"))) == list(r.call("sample", list("abcde")))


def recyclable(values):
    return values | st.lists(values, min_size=1, max_size=5)


@st.composite
def weights(draw):
    """With ties and zeros, and on both sides of the 200 likely items where R changes its method."""
    n = draw(st.integers(1, 12) | st.integers(199, 203) | st.integers(204, 900))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shapes = [
        np.ones(n),
        np.full(n, 0.1),
        random.integers(4, size=n),
        random.integers(1, 3, size=n),
        random.random(n),
        random.random(n) ** 12,
        10.0 ** random.integers(-300, 300, size=n),
    ]
    return draw(st.sampled_from(shapes))


@st.composite
def samples(draw, prob):
    prob = draw(prob)
    many = st.sampled_from([2**15, 2**16 + 1, 10**7, 10**7 + 1, 2**31, 2**32 + 1, 4 * 10**15])
    n = draw(st.integers(1, 1000) | many) if prob is None else len(prob)
    most = min(n, 1000)
    size = draw(st.integers(0, most + 2) | st.floats(-1, most + 1) | st.just(most))
    return "sample", n, size, draw(st.booleans()), prob


ODD = st.sampled_from([0.0, -0.0, 1.0, 0.5, math.inf, -math.inf, math.nan, 1e308, -1e308, 5e-324])
NUMBERS = recyclable(st.floats(-9, 9) | st.floats(0, 9) | ODD)
COUNTS = st.integers(0, 700) | st.floats(-1, 9) | st.lists(st.integers(0, 9), max_size=3)
CALLS = {
    "runif": st.tuples(st.just("runif"), COUNTS, NUMBERS, NUMBERS),
    "rnorm": st.tuples(st.just("rnorm"), COUNTS, NUMBERS, NUMBERS),
    "rbinom": st.tuples(st.just("rbinom"), COUNTS, st.just(1), recyclable(st.floats(0, 1) | ODD)),
    "sample": samples(st.none()),
    "weighted": samples(weights()),
}
CALLS["mixed"] = st.one_of(*CALLS.values())


@pytest.mark.parametrize("calls", CALLS)
@settings(max_examples=150)
@given(st.data(), st.integers(1 - 2**31, 2**31 - 1), st.sampled_from(KINDS))
def test_any_sequence_of_calls_stays_in_step(r, calls, data, seed, kind):
    with both_streams(r, seed, kind) as stream:
        for call in data.draw(st.lists(CALLS[calls], min_size=1, max_size=6)):
            assert_same_draws(r, stream, *call)


@pytest.mark.parametrize("kind", KINDS)
def test_long_runs(r, random, kind):
    with both_streams(r, 3, kind) as stream:
        for call in [
            ("runif", 200_000),
            ("rnorm", 200_000),
            ("rbinom", 200_000, 1, random.random(200_000)),
            ("sample", 200_000),
            ("sample", 200_000, 30_000),
            ("sample", 20_000, 200_000, True, random.random(20_000)),
        ]:
            assert_same_draws(r, stream, *call)


def test_the_method_is_chosen_before_a_fraction_is_cut(r):
    with both_streams(r, 1) as stream:
        last = stream.sample(10**7 + 2, 5_000_001.5)[-99:]
        assert_same_bits(last, r.eval("tail(sample(1e7 + 2, 5000001.5), 99)"))


@pytest.mark.parametrize("name", ["runif", "rnorm"])
def test_the_rarest_words(r, name):
    """The far tails, a word of 0 and a uniform of 1 are too rare for any seed to show."""
    all_ones = 0x12DD9BB3  # what the generator's tempering turns into 2**32 - 1
    key = np.resize(np.array([0, 0, all_ones, all_ones, 0], np.uint32), 624)
    key[100::2] = np.resize([0, all_ones], 262)
    key[101::2] = np.random.default_rng(1).integers(2**31, size=262)
    stream = RRandom(1)
    stream._state[:] = [*key, 2]
    r.call("set.seed", 1)
    r.assign("key", key.view(np.int32))
    r.eval(".Random.seed[-1] <- c(2L, key)")
    theirs = r.call(name, 300)
    assert_same_bits(getattr(stream, name)(300), theirs)
    assert theirs.max() == (math.inf if name == "rnorm" else 1 - 2**-32)


def test_items_and_weights_may_be_columns(r):
    table = pd.DataFrame({"part": ["train", "test"], "share": [0.7, 0.3]}, index=[5, 2])
    with both_streams(r, 123) as stream:
        ours = stream.sample(table["part"], 0.7 * 33, replace=True, prob=table["share"])
        theirs = r.eval('sample(c("train", "test"), 0.7 * 33, TRUE, c(0.7, 0.3))')
        assert list(ours) == list(theirs)
        assert stream.rbinom(3, 1, table["share"]).dtype == r.call("rbinom", 3, 1, 0.5).dtype


def test_a_pickle_carries_on():
    stream = RRandom(1)
    stream.rnorm(5)
    assert_same_bits(pickle.loads(pickle.dumps(stream)).runif(3), stream.runif(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: RRandom(1.5), "whole number"),
        (lambda _: RRandom(2**31), "must fit"),
        (lambda _: RRandom(1, "x"), "sample_kind"),
        (lambda stream: stream.sample(3, 4), "without replace=True"),
        (lambda stream: stream.sample([], 1, True), "from 0 items"),
        (lambda stream: stream.sample(3, math.nan), "size must be from 0"),
        (lambda stream: stream.sample(3, "2"), "size must be a single number"),
        (lambda stream: stream.sample(3, prob=[1, 2]), "2 values, but there are 3 items"),
        (lambda stream: stream.sample(2, prob=[1, -1]), "value 2 is -1"),
        (lambda stream: stream.sample(2, prob=np.ma.array([1, 1], mask=[0, 1])), "2 is nan"),
        (lambda stream: stream.sample(2, prob=[1, 0]), "2 or more values above 0"),
        (lambda stream: stream.runif((3, 4)), "not the shape"),
        (lambda stream: stream.runif(2, []), "min has no values"),
        (lambda stream: stream.rnorm(2, sd="1"), "sd must be one or more numbers"),
        (lambda stream: stream.rbinom(2, 10, 0.5), "only for size=1, not size=10"),
        (lambda stream: stream.rbinom(2, [1, 0], 0.5), "only for size=1"),
    ],
)
def test_bad_arguments_are_named_and_draw_nothing(r, call, message):
    with both_streams(r, 1) as stream, pytest.raises(InputError, match=message):
        call(stream)


@pytest.mark.parametrize("likely", [200, 201])
@pytest.mark.parametrize("last", [0.09, 0.1, 0.11])
def test_where_the_aliases_begin(r, likely, last):
    prob = np.zeros(256)
    prob[: likely - 1] = 1
    prob[likely - 1], prob[-1] = 257 - likely - last, last
    assert prob.cumsum()[-1] == 256  # so that n * p is exactly `last`
    with both_streams(r, 1) as stream:
        assert_same_draws(r, stream, "sample", 256, 50, True, prob)
