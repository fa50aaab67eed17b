"""The parts that stand in for the C library."""

import math
from fractions import Fraction

import numpy as np
import pytest
from helpers import assert_same_bits
from numba_for_tests import compiled

from rlogreg.numerics import elementwise
from rlogreg.numerics.arithmetic import fusing
from rlogreg.numerics.arithmetic.r_arithmetic import to_losses
from rlogreg.numerics.native.instructions.simd import LANES, load, store


def test_the_loss_sum_is_rs(r, random):
    h, y = random.random(100_000) ** 9, random.random(100_000).round(1)
    r.assign("h", h)
    r.assign("y", y)
    assert_same_bits(elementwise.loss_sum(h, y), r.eval("sum(-y * log(h) - (1 - y) * log(1 - h))"))


@pytest.mark.parametrize("spread", [1e-300, 1e-12, 1e-3, 1, 30, 760])
def test_exp_in_lanes_is_rs(r, random, spread):
    x = random.uniform(-spread, spread, 4_000_000)
    x[:6] = 0, -0.0, np.inf, -np.inf, np.nan, 5e-324
    x[6:12] = 709.782712893384, 709.7827128933841, 710, 1e308, -745.1, -500
    assert_same_bits(elementwise.exp(x), r.call("exp", x))


@compiled
def emulated_fma(a, b, c, out):
    for i in range(0, len(a), LANES):
        store(out, i, fusing.emulated(load(a, i), load(b, i), load(c, i)))


@pytest.mark.parametrize("digits", [27, 30, 53])
def test_a_fused_operation_is_rounded_once_without_the_instruction(random, digits):
    """With few digits, the product often ends on a tie that only a tiny c breaks."""
    a, b, c = np.round(random.uniform(-1, 1, (3, 16_000)) * 2**digits)
    c = np.ldexp(c, random.integers(-120, 120, len(c)))
    c[::5] = -(a * b)[::5]
    found = np.empty(len(a))
    emulated_fma(a, b, c, found)
    exact = [Fraction(x) * Fraction(y) + Fraction(z) for x, y, z in zip(a, b, c, strict=True)]
    assert found.tolist() == list(map(float, exact))


@compiled
def log_mismatches(h, y):
    ours = h.copy()
    to_losses(ours, y, len(y))
    return sum([ours[i] != -math.log(h[i] if y[i] else 1 - h[i]) for i in range(len(h))])


@pytest.mark.parametrize("spread", [1e-9, 0.3, 2, 30, 700])
def test_log_in_lanes_is_the_c_librarys(random, spread):
    h = 1 / (1 + np.exp(-np.minimum(random.uniform(-spread, spread, 4_000_003), 36)))
    h[:6] = 0.5, 0.25, np.sqrt(0.5), np.nextafter(np.sqrt(0.5), 0), np.exp(-1), 5e-324
    assert log_mismatches(h, 1.0 * (random.random(len(h)) < 0.5)) == 0
