"""The parts that stand in for the C library and the x87, and the shortcut to the cost."""

import math
from fractions import Fraction

import numba
import numpy as np
import pytest
from helpers import assert_same_bits, logistic_data
from hypothesis import given, settings

import rlogreg
from rlogreg.auditing.cases.generation import cases
from rlogreg.faces.optim import saturation_expected
from rlogreg.numerics import elementwise
from rlogreg.numerics.arithmetic import long_double
from rlogreg.numerics.arithmetic.exponential import exp_of_negated
from rlogreg.numerics.native import tiles
from rlogreg.numerics.native.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.r_fit.objective import _bounds, work
from rlogreg.numerics.r_fit.workspace import new_workspace
from rlogreg.rlang.spelling import spell_number


@numba.njit
def arithmetic(word, exponent, other_word, other_exponent):
    a, b = (word, exponent), (other_word, other_exponent)
    return long_double.add(a, b), long_double.multiply(a, b), long_double.divide(a, b)


def nearest_64_bits(x):
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - 65)
    while x / unit >= 2**64:
        unit *= 2
    return round(x / unit) * unit


def test_extended_arithmetic_is_correctly_rounded(random):
    edges = [2**63, 2**63 + 1, 2**64 - 1, 2**64 - 2, 3 * 2**62, 2**63 + 2**32 - 1, 2**64 - 2**32]
    words = edges + [int(word) | 2**63 for word in random.integers(2**63, size=12)]
    for a in words:
        for b in words:
            for shift in (-66, -65, -64, -63, -11, -1, 0, 1, 2, 33, 64):
                x, y = Fraction(a), b * Fraction(2) ** shift
                found = arithmetic(np.uint64(a), 0, np.uint64(b), shift)
                expected = [nearest_64_bits(z) for z in (x + y, x * y, x / y)]
                assert [word * Fraction(2) ** power for word, power in found] == expected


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


def test_numbers_are_spelt_as_by_r(r, random):
    x = np.concatenate(
        [
            random.random(20_000) * 10.0 ** random.integers(-20, 20, 20_000),
            [0, 1e-4, 0.00012, 1e5, 110000, -1.5, np.inf, np.nan],
        ]
    )
    assert list(map(spell_number, x)) == list(r.call("paste", x))


def objective_for(X, y, Lambda):
    packed = tiles.aligned(tiles.padded(len(X)) // LANES, X.shape[1] + 1, LANES)
    return new_workspace(packed, tiles.survey(X, Workers(1), packed), y, Lambda)


@numba.njit(error_model="numpy")
def bounds(objective, origin, trial, step, ceiling):
    return _bounds(objective, origin, trial, step, ceiling)


@settings(max_examples=300)
@given(case=cases())
def test_the_bounds_hold_the_exact_cost(case):
    y = case.target(0)
    objective = objective_for(case.X, y, case.Lambda)
    for origin, direction in ((case.probe, -case.probe[::-1]), (0 * case.probe, 5 * case.probe)):
        for ceiling in (math.inf, 0.5):
            for step in 0.2 ** np.arange(14):
                trial = origin + step * direction
                low, high = bounds(objective, origin, trial, step, ceiling)
                with saturation_expected():
                    cost = rlogreg.CostFunction(case.design, y, trial, case.Lambda)
                assert low <= cost <= high if math.isfinite(cost) else high == math.inf


def test_the_bounds_are_tight_enough_to_be_of_use(random):
    X, y = logistic_data(random, 5000, 8)
    objective = objective_for(X, y, 1.0)
    _, costs, _, _ = work(objective, bfgs.new_space(np.zeros(9)), True)
    assert objective.state["exact_costs"][0] == 1 < costs  # the reported value


def test_close_calls_fall_back_to_the_exact_cost(random):
    """Rows on the wrong side near the wall leave R's cost uncertain in its leading digits."""
    fallbacks = 0
    for _ in range(40):
        X, y = logistic_data(random, 4000, 2, strength=30)
        X[0], y[0] = X[y == 1].mean(axis=0) * random.uniform(3, 9), 0
        objective, space = objective_for(X, y, 0.0), bfgs.new_space(np.zeros(3))
        value, *counts, _ = work(objective, space, True)
        fallbacks += objective.state["exact_costs"][0] - 1

        design = np.column_stack([np.ones(len(X)), X])
        plain = rlogreg.optim(
            np.zeros(3), rlogreg.CostFunction, rlogreg.GradFunction, X=design, y=y, Lambda=0
        )
        assert_same_bits([*space.x, value, *counts], [*plain.par, plain.value, *plain.counts])
    assert fallbacks > 100


@pytest.mark.parametrize("doubt", [1e-12, 1e-6, 1e-2, 10])
def test_the_loop_takes_the_same_path_however_wide_the_intervals(random, doubt):
    def cost(_, x):
        return 100 * (x[1] - x[0] * x[0]) ** 2 + (1 - x[0]) ** 2

    def gradient(_, x, out):
        out[:] = -400 * x[0] * (x[1] - x[0] * x[0]) - 2 * (1 - x[0]), 200 * (x[1] - x[0] * x[0])

    def blurred(_, origin, trial, step, ceiling):
        value = cost(None, trial)
        return max(0, value - doubt * random.random()), value + doubt * random.random()

    minimise = bfgs.minimiser(blurred, cost, gradient, lambda *_: True, lambda helper: helper)
    result = minimise(None, bfgs.new_space(np.array([-1.2, 1])), 100, bfgs.RELTOL, -math.inf)
    assert result[1:3] == (110, 43)  # as R's manual has it
