from dataclasses import replace

import numpy as np
import pandas as pd

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.reach import Reach
from rlogreg.model.optim_call import OptimCall

X = np.array([[1.0, 0], [0, 1], [1, 1], [0, 0]])
PLAIN = Case(X, np.array(list("abca"), object), 1.0, np.zeros(3), True)


def test_the_reach_is_put_in_plain_words():
    reach = Reach()
    assert reach.as_rows() == []
    reach.add(replace(PLAIN, storage="integer", features=("age", "dose")))
    reach.add(replace(PLAIN, y=pd.Categorical(list("abab"), ordered=True), Lambda=0.0))
    reach.add(Case(np.full((2500, 1), -2e12), np.full(2500, 0.5), 1e6, np.zeros(2), False))
    *rows, (_, thresholds) = reach.as_rows()
    assert dict(rows) == {
        "Rows": "4 to 2,500, median 4",
        "Columns": "1 to 2, median 2",
        "Classes": "2 to 3, median 2",
        "Lambda": "0 to 1e6",
        "Largest magnitude in a column": "1 to 2e12",
        "Types of X": "double matrix (2), integer matrix (1)",
        "Types of y": "text (1), ordered factor (1), fractions (1)",
        "Column names": "without (2), with names (1)",
    }
    assert "a pass that threads share," in thresholds
    assert "several blocks" not in thresholds


def test_the_fingerprint_covers_every_input():
    changes = [
        {},
        {"X": -X},
        {"X": X.reshape(2, 4)},
        {"y": np.array(list("abcb"), object)},
        *({"y": np.array([0, 1, 0, 1], kind)} for kind in (int, float, bool)),
        {"y": pd.Categorical(PLAIN.y)},
        {"y": pd.Categorical(PLAIN.y, ordered=True)},
        {"y": pd.Categorical(PLAIN.y, list("cba"))},
        {"Lambda": 2.0},
        {"probe": np.ones(3)},
        {"is_one_vs_all": False},
        {"features": ("a", "b")},
        {"storage": "logical"},
        {"form": "data frame"},
        {"call": OptimCall.of("BFGS", {"maxit": 5}, None, True)},
    ]
    assert len({replace(PLAIN, **change).fingerprint() for change in changes}) == len(changes)
    assert replace(PLAIN, X=np.asfortranarray(X)).fingerprint() == PLAIN.fingerprint()
