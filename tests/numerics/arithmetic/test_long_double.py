"""Both long doubles, against exact fractions."""

import sys
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from helpers import assert_same_bits
from numba_for_tests import compiled

from rlogreg.numerics.arithmetic import long_double, long_sum
from rlogreg.numerics.native.instructions.wide import low_word, wide

both_widths = pytest.mark.parametrize("bits", [64, 113])


def halves(m, e):
    return m >> 60, m % 2**60, e


def fraction(high, low, e):
    return (high * 2**60 + low) * Fraction(2) ** e if high or low else 0


@compiled
def joined(a):
    return long_double.exactly((wide(a[0]) << 60) + a[1], a[2])


@compiled
def split(a):
    return low_word(a[0] >> 60), low_word(a[0]) & 2**60 - 1, a[1]


@compiled
def operations(a, b, size_of_b, bits):
    return (
        split(long_double.add(joined(a), joined(b), bits)),
        split(long_double.multiply(joined(a), joined(b), bits)),
        split(long_double.divide(joined(a), joined(size_of_b), bits)),
    )


def nearest(x, bits):
    x = Fraction(x)
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - bits - 1)
    while abs(x) / unit >= 2**bits:
        unit *= 2
    return round(x / unit) * unit


def significands(bits):
    top, random = 2 ** (bits - 1), Random(1)
    edges = [top, top + 1, 2 * top - 1, 2 * top - 2, 3 * top // 2, top + 2**32 - 1, 2 * top - 2**32]
    sizes = edges + [top | random.getrandbits(bits) for _ in range(7)]
    return sizes + [-size for size in sizes]


@both_widths
def test_each_operation_is_correctly_rounded(bits):
    shifts = [*range(-bits - 3, -bits + 2), -200, -11, -8, -7, -2, -1, 0, 1, 2, 33, bits, 121, 123]
    for a in [0, *significands(bits)]:
        for b in significands(bits):
            for shift in shifts:
                x, y = Fraction(a), b * Fraction(2) ** shift
                found = operations(halves(a, 0), halves(b, shift), halves(abs(b), shift), bits)
                expected = [nearest(z, bits) for z in (x + y, x * y, x / abs(y))]
                assert [fraction(*each) for each in found] == expected


@compiled
def as_double(a):
    return long_double.to_double(joined(a))


@both_widths
def test_a_double_is_rounded_once_even_if_it_is_subnormal(bits):
    near_ties = [2 ** (bits - 1) + 2 ** (bits - 54) * k + d for k in (1, 2, 6) for d in (-1, 0, 1)]
    for m in [*significands(bits), *near_ties]:
        for e in [*range(-1078 - bits, -1019 - bits), -5000, 0, 1023 - bits]:
            assert_same_bits(as_double(halves(m, e)), float(m * Fraction(2) ** e))
        assert as_double(halves(m, 1025 - bits)) == as_double(halves(m, 5000)) == m * np.inf


@compiled
def sums(terms, states, bits):
    """In runs, and one term at a time."""
    long_sum.add_terms(terms, len(terms), states[0], bits)
    plain = long_double.from_double(0.0)
    for term in terms:
        plain = long_double.add(plain, long_double.from_double(term), bits)
    return split(long_sum.finite_part(states[0])), split(plain), long_sum.take(states[0])


@both_widths
@pytest.mark.parametrize("negative", [0, 0.5, 0.9])
@pytest.mark.parametrize("digits", [1, 3, 12, 53])
def test_a_sum_in_runs_keeps_every_bit(random, digits, negative, bits):
    """Terms of few digits make many ties."""
    for powers in [(0, 1), (-70, 0), (-120, 0), (-15, 3), (-1074, -800), (800, 1000)]:
        for _ in range(100):
            sizes = np.floor(random.random(3000) * 2**digits) / 2**digits
            terms = np.ldexp(sizes, random.integers(*powers, 3000))
            terms[random.random(3000) < negative] *= -1
            quick, plain, _ = sums(terms, np.zeros(1, long_sum.STATE), bits)
            assert quick == plain
        total = 0
        for term in terms[:300]:
            total = nearest(total + Fraction(term), bits)
        assert fraction(*sums(terms[:300], np.zeros(1, long_sum.STATE), bits)[0]) == total


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("extra", [0, 2.0**965, -(2.0**965), np.inf, np.nan])
def test_a_sum_overflows_where_rs_does(r, sign, extra):
    terms = sign * np.array([sys.float_info.max, extra])
    assert_same_bits(sums(terms, np.zeros(1, long_sum.STATE), 64)[2], r.call("sum", terms))
