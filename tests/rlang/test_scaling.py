import numpy as np
import pytest
from helpers import assert_same_bits
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rlogreg.rlang.conversion import NA
from rlogreg.rlang.scaling import centres_and_scales

CELLS = [
    st.floats() | st.just(NA),
    st.floats(-1e3, 1e3),
    st.floats(-1e-307, 1e-307),
    st.integers(-3, 3).map(float),
]
SHAPES = st.tuples(st.integers(0, 12), st.integers(1, 4))
MATRICES = st.one_of(arrays(float, SHAPES, elements=cells, fill=st.nothing()) for cells in CELLS)


def assert_as_in_r(r, X, center=True):
    theirs = r.call_raw("scale", X, center)
    centres, scales = centres_and_scales(X, center=center)
    assert_same_bits(scales, theirs.attribute("scaled:scale"))
    assert_same_bits(centres, theirs.attribute("scaled:center") if center else np.zeros(X.shape[1]))


@settings(max_examples=300)
@given(MATRICES, st.booleans())
def test_centres_and_scales_are_rs(r, X, center):
    assert_as_in_r(r, X, center)


@pytest.mark.parametrize("order", "CF")
def test_long_columns_that_cancel(r, random, order):
    X = random.normal(size=(5000, 40)) * 10.0 ** random.integers(-6, 7, (5000, 40))
    X[2500:, :20] = -random.permutation(X[:2500, :20])  # all that is left is rounding
    assert_as_in_r(r, np.asarray(X, order=order))


def test_a_sum_of_squares_just_above_the_largest_double(r):
    root = np.sqrt(np.finfo(float).max)
    assert_as_in_r(r, np.array([[root, root], [2.0**485 * 1.5, 2.0**485 * 1.4]]), center=False)
