import pytest
from helpers import assert_same_bits

from rlogreg import InputError, RRandom

DRAWS = [(150, 150, False), (1, 1, False), (6, 700, True), (70_000, 9, False), (65_536, 5, True)]
DRAWS += [
    (10**7 + 1, 9000, False),
    (2**31 + 5, 20, True),
    (10**12, 20, False),
    (2**31 - 1, 5, True),
]


@pytest.mark.parametrize("kind", ["Rejection", "Rounding"])
@pytest.mark.parametrize("seed", [0, 1, 42, -7, 2**31 - 1])
def test_one_stream_of_samples_is_rs(r, seed, kind):
    r.call("set.seed", seed, **{"sample.kind": kind})
    stream = RRandom(seed, kind)
    try:
        for draw in DRAWS:
            assert_same_bits(stream.sample(*draw), r.call("sample", *draw))
        assert list(stream.sample(list("abcde"))) == list(r.call("sample", list("abcde")))
    finally:
        r.call("RNGkind", **{"sample.kind": "Rejection"})


@pytest.mark.parametrize(
    "call",
    [
        lambda: RRandom(1.5),
        lambda: RRandom(2**31),
        lambda: RRandom(1, "x"),
        lambda: RRandom(1).sample(3, 4),
        lambda: RRandom(1).sample([], 1, True),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(InputError):
        call()
