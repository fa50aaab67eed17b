import numpy as np
import pyarrow as pa
import pytest

from rlogreg.rlang.shortest_digits import spell_probabilities

RANDOM = np.random.default_rng(1)
POWERS_OF_TWO = 2.0 ** -np.arange(1076)
VALUES = {
    "even": RANDOM.random(20_000),
    "any exponent": RANDOM.integers(0, np.float64(1).view(np.int64), 50_000).view(float),
    "powers of two": np.r_[POWERS_OF_TWO, *np.nextafter(POWERS_OF_TWO, [[0], [1]])],
    "subnormal": np.arange(2000).view(float),
    "ties": RANDOM.integers(1, 2**20, 20_000) * 2.0 ** -RANDOM.integers(20, 60, 20_000),
    "few digits": RANDOM.integers(1, 1000, 20_000) / 10.0 ** RANDOM.integers(3, 30, 20_000),
}


@pytest.mark.parametrize("name", VALUES)
def test_the_spelling_is_arrows(name):
    expected = pa.array(VALUES[name]).cast(pa.string()).to_pylist()
    assert list(spell_probabilities(VALUES[name])) == expected


def test_what_is_no_probability():
    assert list(spell_probabilities(np.array([np.nan, 0.5]))) == ["NA", "0.5"]
    with pytest.raises(ValueError, match="between 0 and 1"):
        spell_probabilities(np.array([1.5]))
