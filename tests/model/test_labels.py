import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rlogreg.model import labels

DRAWN = np.random.default_rng(1).integers(0, 300, 2000)


@pytest.mark.parametrize(
    "y",
    [
        DRAWN,
        DRAWN[::-3].astype(np.uint16),
        DRAWN > 100,
        DRAWN / 7,
        np.array([-0.0, 1, 0], np.float32),
        np.array([2.0, np.nan, 2]),
        np.char.add("a long beginning ", DRAWN.astype(str)),
        ["b", "", "a", "b"],
        [2, 1.5, 2.0],
        [True, 2, 1],
        [2**63, 1],
        [2**70, 0.5],
    ],
)
def test_classes_and_codes_are_those_of_pandas(y):
    column = pd.Series(y, dtype=object).infer_objects() if isinstance(y, list) else y
    expected_codes, expected = pd.factorize(column)
    classes, codes = labels.encode(y, allow_missing=True)
    assert repr(classes) == repr(np.asarray(expected))
    assert codes.tolist() == expected_codes.tolist()


def test_plain_labels_need_no_pandas():
    script = """
import sys, numpy as np
from rlogreg.model import labels
for y in (["b", "a", "b"], [3, 1, 3], [0.5, 1, 0.5], [True, False, True]):
    for given in (y, np.array(y), np.array(y, object) if y[0] == "b" else tuple(y)):
        classes, codes = labels.encode(given)
        assert (classes.tolist(), codes.tolist()) == (y[:2], [0, 1, 0])
        assert labels.positions(classes, labels.from_values(y[1:])).tolist() == [1, 0]
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
