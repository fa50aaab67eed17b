"""An R with a 113-bit long double. The numbers are those of R 4.2.2 on x86-64 and on arm64."""

from dataclasses import replace

import numpy as np
import pytest

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.checks.readings import LongDouble, judge_reading
from rlogreg.auditing.judging.pair import Pair
from rlogreg.auditing.judging.tolerances import Tolerances
from rlogreg.auditing.sides.observation import Observation, Reading
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.numerics.arithmetic.builds import ARM64


@pytest.mark.parametrize(
    ("spelt", "is_other", "verdict"),
    [
        ("0.568491744550431", True, "equivalent"),
        ("0.568491744550431", False, "different"),
        ("0.568491744550432", True, "different"),
        ("0.5684917445504", True, "different"),
    ],
)
def test_only_a_correctly_rounded_15th_digit_is_excused(iris, spelt, is_other, verdict):
    value = np.array([float.fromhex("0x1.23115995c7b94p-1")])
    ours = Observation({"value": value, "J line": ['[1] "J 0.56849174455043"']})
    theirs = Observation({"value": value, "J line": [f'[1] "J {spelt}"']})
    theirs = replace(theirs, long_double_bits=113 if is_other else 64)
    pair = Pair(PortSide(), Case.of_data(*iris, 1), ours, theirs, Tolerances())
    assert pair.finding("J line").verdict == verdict


def test_nothing_is_excused_in_rs_own_long_double(iris):
    value = np.array([float.fromhex("0x1.23115995c7b94p-1")])
    ours = Observation({"value": value, "J line": ['[1] "J 0.56849174455043"']})
    theirs = Observation({"value": value, "J line": ['[1] "J 0.568491744550431"']})
    theirs = replace(theirs, long_double_bits=113)
    pair = Pair(PortSide(ARM64), Case.of_data(*iris, 1), ours, theirs, Tolerances())
    assert pair.finding("J line").verdict == "different"


@pytest.mark.parametrize(
    ("places", "other", "verdict"),
    [
        (1, LongDouble.NOTHING, "different"),
        (1, LongDouble.READ, "equivalent"),
        (2, LongDouble.READ, "different"),
        (77, LongDouble.PREPARED, "inconclusive"),
        (1e6, LongDouble.PREPARED, "different"),
    ],
)
def test_features_that_are_a_few_places_off(places, other, verdict):
    X, y = np.array([[0.149224387], [0.2]]), np.array([0.0, 1.0])
    moved = X + [[places], [0]] * np.spacing(X)
    assert judge_reading(Reading(X, y), Reading(moved, y), other).verdict == verdict
    assert judge_reading(Reading(X, y), Reading(moved, 1 - y), other).verdict == "different"
