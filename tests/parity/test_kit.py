"""rlogreg.parity: values there and back, comparison, and an R that misbehaves."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits
from hypothesis import given
from hypothesis import strategies as st

from rlogreg.parity import NA, assert_parity, compare, is_na, strategies

ELEMENTS = [
    strategies.doubles(allow_na=True, allow_nan=True, allow_infinity=True),
    *(
        kind(allow_na=True)
        for kind in (strategies.integers, strategies.logicals, strategies.strings)
    ),
]


@pytest.mark.parametrize(
    "values",
    [
        strategies.scalars(allow_na=True),
        st.one_of([strategies.vectors(kind) for kind in ELEMENTS]),
        st.one_of([strategies.matrices(kind) for kind in ELEMENTS]),
        strategies.data_frames(allow_na=True),
        strategies.named_lists(),
    ],
    ids=["scalars", "vectors", "matrices", "frames", "lists"],
)
@given(data=st.data())
def test_values_come_back_unchanged(r, values, data):
    value = data.draw(values)
    assert_same_bits(value, r.call("identity", value))


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (np.array([1.5, NA, np.nan]), "c(1.5, NA, NaN)"),
        ([1, None], "c(1L, NA)"),
        ([True, pd.NA], "c(TRUE, NA)"),
        (["NA", None], 'c("NA", NA)'),
        (2**40, "2^40"),
        (None, "NULL"),
        (np.array([]), "numeric()"),
        (np.arange(6).reshape(2, 3), "matrix(0:5, 2, byrow = TRUE)"),
        (pd.Series([1.0], ["a"]), "c(a = 1)"),
        (pd.Categorical(["b", None], ["b", "a"]), 'factor(c("b", NA), c("b", "a"))'),
        (
            pd.DataFrame({"a": pd.array([0.5, None]), "b": ["x", "y"]}),
            'data.frame(a = c(0.5, NA), b = c("x", "y"))',
        ),
        ({"a": [1.0, "x"], "b": {"c": True}}, 'list(a = list(1, "x"), b = list(c = TRUE))'),
    ],
)
def test_values_are_what_r_would_write(r, value, code):
    r.assign("sent", value)
    assert r.eval(f"identical(sent, {code})")
    assert_same_bits(value, r.eval(code))


def test_na_is_not_nan(r):
    assert is_na(r.eval("c(NA, NaN, 1)")).tolist() == [True, False, False]
    assert is_na(r.eval("NA_integer_"))


@pytest.mark.parametrize(
    ("python", "in_r", "message"),
    [
        (np.nan, NA, "value: Python NaN, R NA"),
        ([1.0, 2.0000001], [1.0, 2.0], r"value\[1\]: Python 2.0000001, R 2$"),
        (0.1 + 0.2, 0.3, "Python 0.30000000000000004, R 0.3$"),
        ({"a": np.eye(2)}, {"a": np.ones((2, 2))}, r"value\['a'\]\[0, 1\]: Python 0, R 1"),
        ([1.0], ["1"], "types differ: Python number, R character"),
        (True, 1, "types differ"),
        (None, 1, "types differ"),
        (np.zeros(2), np.zeros((2, 1)), "shapes differ"),
        ({"a": 1}, {"b": 1}, "names differ"),
        (pd.Series([1], ["a"]), pd.Series([1], ["b"]), "names differ"),
        (pd.DataFrame({"a": ["x"]}), pd.DataFrame({"a": ["y"]}), "Python 'x', R 'y'"),
        (np.inf, 1e308, "Python inf"),
        (["x"], [None], "Python 'x', R NA"),
    ],
)
def test_a_failure_shows_where_and_both_values(python, in_r, message):
    with pytest.raises(AssertionError, match=message):
        assert_parity(python, in_r)


def test_a_tolerance_applies_to_each_element():
    expected = np.ones(1000)
    found = np.where(np.arange(1000) == 7, 1 + 2**-40, 1)
    assert compare(found, expected, rtol=1e-13).verdict == "different"
    result = compare(found, expected, rtol=1e-12)
    assert result.verdict == "equivalent"
    assert (result.worst["ulps"].error, result.worst["ulps"].index) == (2**12, (7,))
    assert compare(-0.0, 0.0).verdict == "equivalent"
    assert not compare(np.nan, 1.0, atol=np.inf)
