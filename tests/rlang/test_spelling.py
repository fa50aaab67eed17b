import numpy as np

from rlogreg.rlang.spelling import spell_number


def test_numbers_are_spelt_as_by_r(r, random):
    x = np.concatenate(
        [
            random.random(20_000) * 10.0 ** random.integers(-20, 20, 20_000),
            [0, 1e-4, 0.00012, 1e5, 110000, -1.5, np.inf, np.nan],
        ]
    )
    assert list(map(spell_number, x)) == list(r.call("paste", x))
