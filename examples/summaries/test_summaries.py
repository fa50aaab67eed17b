import pytest
from hypothesis.strategies import sampled_from
from summaries import group_mean, sd

from rlogreg.parity import assert_parity, check, strategies

pytestmark = pytest.mark.r_script("summaries.R")
values = strategies.doubles(-1000, 1000)


def test_sd():
    # R adds in long double and NumPy does not, so their last digits differ.
    check(sd, "sd", strategies.vectors(values), rtol=1e-12, atol=1e-12, nan_equals_na=True)


def test_group_mean():
    frames = strategies.data_frames({"group": sampled_from(["a", "b", "c"]), "value": values})
    check(group_mean, "group_mean", frames, rtol=1e-12, atol=1e-12)


def test_sd_of_known_values(r):
    assert_parity(sd([1.0, 3.0, 5.0]), r.call("sd", [1.0, 3.0, 5.0]))
