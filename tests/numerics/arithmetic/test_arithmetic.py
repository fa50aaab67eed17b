"""The parts that stand in for the C library."""

import math

import numba
import numpy as np
import pytest
from helpers import assert_same_bits

from rlogreg.numerics import elementwise
from rlogreg.numerics.arithmetic.exponential import exp_of_negated
from rlogreg.numerics.arithmetic.r_arithmetic import to_losses


def test_the_loss_sum_is_rs(r, random):
    h, y = random.random(100_000) ** 9, random.random(100_000).round(1)
    r.assign("h", h)
    r.assign("y", y)
    assert_same_bits(elementwise.loss_sum(h, y), r.eval("sum(-y * log(h) - (1 - y) * log(1 - h))"))


@numba.njit
def exp_mismatches(z):
    ours = np.empty(len(z))
    exp_of_negated(z, len(z), ours)
    return sum([ours[i] != math.exp(-z[i]) and z[i] == z[i] for i in range(len(z))])


@pytest.mark.parametrize("spread", [1e-12, 1e-3, 1, 30, 760])
def test_exp_in_lanes_is_the_c_librarys(random, spread):
    z = random.uniform(-spread, spread, 4_000_000)
    z[:8] = 0, -0.0, np.inf, -np.inf, 709.78, -709.79, 745.1, 5e-324
    assert exp_mismatches(z) == 0


@numba.njit
def log_mismatches(h, y):
    ours = h.copy()
    to_losses(ours, y, len(y))
    return sum([ours[i] != -math.log(h[i] if y[i] else 1 - h[i]) for i in range(len(h))])


@pytest.mark.parametrize("spread", [1e-9, 0.3, 2, 30, 700])
def test_log_in_lanes_is_the_c_librarys(random, spread):
    h = 1 / (1 + np.exp(-np.minimum(random.uniform(-spread, spread, 4_000_003), 36)))
    h[:6] = 0.5, 0.25, np.sqrt(0.5), np.nextafter(np.sqrt(0.5), 0), np.exp(-1), 5e-324
    assert log_mismatches(h, 1.0 * (random.random(len(h)) < 0.5)) == 0
