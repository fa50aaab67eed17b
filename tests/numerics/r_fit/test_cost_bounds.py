"""The shortcut to the cost."""

import math

import numpy as np
import pytest
from helpers import assert_same_bits, logistic_data
from hypothesis import given, settings
from numba_for_tests import compiled

import rlogreg
from rlogreg.auditing.cases.generation import cases
from rlogreg.faces.optim import saturation_expected
from rlogreg.numerics.arithmetic import builds
from rlogreg.numerics.arithmetic.products import Multiplier
from rlogreg.numerics.native import tiles
from rlogreg.numerics.native.instructions.simd import LANES
from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.call import Limits
from rlogreg.numerics.r_fit.objective import _bounds, run_bfgs
from rlogreg.numerics.r_fit.workspace import new_workspace

LIMITS = Limits(100, 2.0**-26, -math.inf)


each_arithmetic = pytest.mark.parametrize("arithmetic", ["reference", "openblas", "arm64"])


def objective_for(X, y, Lambda, arithmetic):
    multiplier = Multiplier(builds.named(arithmetic), X, X.shape[1] + 1)
    packed = tiles.aligned(tiles.padded(len(X)) // LANES, X.shape[1] + 1, LANES)
    return new_workspace(packed, tiles.survey(X, Workers(1), packed), y, Lambda, multiplier)


@compiled
def bounds(objective, origin, trial, step, ceiling):
    return _bounds(objective, origin, trial, step, ceiling)


@each_arithmetic
@settings(max_examples=300)
@given(case=cases())
def test_the_bounds_hold_the_exact_cost(arithmetic, case):
    y = case.target(0)
    objective = objective_for(case.X, y, case.Lambda, arithmetic)
    for origin, direction in ((case.probe, -case.probe[::-1]), (0 * case.probe, 5 * case.probe)):
        for ceiling in (math.inf, 0.5):
            for step in 0.2 ** np.arange(14):
                trial = origin + step * direction
                low, high = bounds(objective, origin, trial, step, ceiling)
                with saturation_expected():
                    cost = rlogreg.CostFunction(
                        case.design, y, trial, case.Lambda, arithmetic=arithmetic
                    )
                assert low <= cost <= high if math.isfinite(cost) else high == math.inf


@each_arithmetic
def test_the_bounds_are_tight_enough_to_be_of_use(random, arithmetic):
    X, y = logistic_data(random, 5000, 8)
    objective = objective_for(X, y, 1.0, arithmetic)
    _, costs, _, _ = run_bfgs(
        objective, bfgs.new_space(np.zeros(9), objective.products.is_fused), LIMITS
    )
    assert objective.state["exact_costs"][0] == 1 < costs  # the reported value


@each_arithmetic
def test_close_calls_fall_back_to_the_exact_cost(random, arithmetic):
    """Rows on the wrong side near the wall leave R's cost uncertain in its leading digits."""
    fallbacks = 0
    for _ in range(40):
        X, y = logistic_data(random, 4000, 2, strength=30)
        X[0], y[0] = X[y == 1].mean(axis=0) * random.uniform(3, 9), 0
        objective = objective_for(X, y, 0.0, arithmetic)
        space = bfgs.new_space(np.zeros(3), objective.products.is_fused)
        value, *counts, _ = run_bfgs(objective, space, LIMITS)
        fallbacks += objective.state["exact_costs"][0] - 1

        design = np.column_stack([np.ones(len(X)), X])
        plain = rlogreg.optim(
            np.zeros(3),
            rlogreg.CostFunction,
            rlogreg.GradFunction,
            X=design,
            y=y,
            Lambda=0,
            method="BFGS",
            arithmetic=arithmetic,
        )
        assert_same_bits([*space.x, value, *counts], [*plain.par, plain.value, *plain.counts])
    assert fallbacks > 100
