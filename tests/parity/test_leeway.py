"""What the options of compare let pass, and what they do not."""

import numpy as np
import pandas as pd
import pytest

from rlogreg.errors import InputError
from rlogreg.parity import NA, assert_parity, compare

MEANS = pd.DataFrame({"g": ["a", "b", None], "year": [1, 1, 2], "mean": [1.0, 2.0, 3.0]})


def test_a_tolerance_holds_for_its_own_field_alone():
    ours, theirs = {"a": 1.01, "b": {"c": 1.01, "d": 1.0}}, {"a": 1.0, "b": {"c": 1.0, "d": 1.0}}
    assert compare(ours, theirs, rtol={"a": 0.1}, atol={"b": 0.1}).verdict == "equivalent"
    assert compare(ours, theirs, rtol={"a": 0.1}).differences == [
        "value['b']['c']: Python 1.01, R 1"
    ]
    assert not compare(ours, theirs, rtol={"a": 0.1, "b": 0.1, "c": 0})
    assert_parity(MEANS.assign(mean=MEANS["mean"] + 0.01), MEANS, atol={"mean": 0.1})
    assert not compare(MEANS.assign(year=MEANS["year"] + 0.01), MEANS, atol={"mean": 0.1})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rtol": {"maen": 1}}, "rtol names the field 'maen'.*'mean'"),
        ({"atol": {"maen": 1}}, "atol names the field 'maen'"),
        ({"keys": ["g", "yaer"]}, "no data frame has such columns"),
        ({"atol": np.nan}, "atol must be a number of 0 or more"),
        ({"rtol": {"mean": "1"}}, "rtol must be a number"),
    ],
)
def test_an_option_that_cannot_apply_is_an_error(options, message):
    with pytest.raises(InputError, match=message):
        compare(MEANS, MEANS, **options)


def test_a_field_that_one_side_lacks_is_a_difference():
    assert not compare({"a": 1}, {"b": 1}, rtol={"b": 0.1})
    assert not compare(MEANS.drop(columns="g"), MEANS, keys="g")


def test_nan_may_stand_for_na_on_request():
    assert compare([np.nan, NA, 1], [NA, np.nan, 1], nan_equals_na=True).verdict == "equivalent"
    assert compare([NA, 1], [NA, 1], nan_equals_na=True).verdict == "identical"
    assert not compare([np.nan, 1], [0, 1], nan_equals_na=True)


def test_keys_match_rows_in_any_order():
    assert not compare(MEANS[::-1], MEANS)
    assert compare(MEANS[::-1], MEANS, keys="g").verdict == "equivalent"
    assert compare(MEANS, MEANS, keys=["g", "year"]).verdict == "identical"
    assert not compare(MEANS.assign(g=["b", "a", None]), MEANS, keys="g")


def test_repeated_and_unmatched_keys_are_differences():
    assert "Python has more than one row for 1" in str(compare(MEANS, MEANS, keys="year"))
    assert compare(MEANS.assign(g=["a", "c", None]), MEANS, keys="g").differences == [
        "value: only Python has a row for 'c'",
        "value: only R has a row for 'b'",
    ]
