"""The parts that stand in for the C library and the x87."""

import math
from fractions import Fraction

import numba
import numpy as np
import pytest
from helpers import assert_same_bits

from rlogreg.numerics import elementwise
from rlogreg.numerics.arithmetic import long_double
from rlogreg.numerics.arithmetic.exponential import exp_of_negated
from rlogreg.numerics.arithmetic.r_arithmetic import LONG_SUM_FIELDS, add_losses, to_losses


@numba.njit
def arithmetic(word, exponent, other_word, other_exponent):
    a, b = (word, exponent), (other_word, other_exponent)
    return long_double.add(a, b), long_double.multiply(a, b), long_double.divide(a, b)


def nearest_64_bits(x):
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - 65)
    while x / unit >= 2**64:
        unit *= 2
    return round(x / unit) * unit


@pytest.fixture
def words(random):
    edges = [2**63, 2**63 + 1, 2**64 - 1, 2**64 - 2, 3 * 2**62, 2**63 + 2**32 - 1, 2**64 - 2**32]
    return edges + [int(word) | 2**63 for word in random.integers(2**63, size=12)]


def test_extended_arithmetic_is_correctly_rounded(words):
    for a in words:
        for b in words:
            for shift in (-66, -65, -64, -63, -11, -1, 0, 1, 2, 33, 64):
                x, y = Fraction(a), b * Fraction(2) ** shift
                found = arithmetic(np.uint64(a), 0, np.uint64(b), shift)
                expected = [nearest_64_bits(z) for z in (x + y, x * y, x / y)]
                assert [word * Fraction(2) ** power for word, power in found] == expected


@numba.njit
def difference(word, other_word, other_exponent):
    return long_double.subtract((word, 0), (other_word, other_exponent))


def test_a_difference_is_correctly_rounded(words):
    for a in words:
        for b in words:
            for shift in (-66, -65, -64, -63, -11, -2, -1, 0)[: 8 if b <= a else 7]:
                word, power = difference(np.uint64(a), np.uint64(b), shift)
                expected = nearest_64_bits(a - b * Fraction(2) ** shift)
                assert (word * Fraction(2) ** power if word else 0) == expected


@numba.njit
def as_double(word, exponent):
    return long_double.to_double((word, exponent))


def test_a_subnormal_double_is_rounded_once(words):
    for word in [*words, 2**63 + 2**11 + 1, 2**63 + 2**12 + 2**11 - 1]:
        for exponent in range(-1141, -1082):
            assert as_double(np.uint64(word), exponent) == word / 2**-exponent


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


@numba.njit
def summed_words(terms, states):
    """In runs, and one term at a time."""
    add_losses(terms, len(terms), states[0])
    plain = long_double.from_double(0.0)
    for term in terms:
        plain = long_double.add(plain, long_double.from_double(term))
    return states[0].word, plain[0]


@pytest.mark.parametrize("bits", [1, 3, 12, 53])
@pytest.mark.parametrize("powers", [(0, 1), (-70, 0), (-15, 3), (-1074, -800), (800, 1000)])
def test_a_sum_in_runs_keeps_every_bit(random, powers, bits):
    """Terms of few bits make many ties."""
    for _ in range(100):
        terms = np.ldexp(
            np.floor(random.random(3000) * 2**bits) / 2**bits, random.integers(*powers, 3000)
        )
        quick, plain = summed_words(terms, np.zeros(1, LONG_SUM_FIELDS))
        assert quick == plain
