import math

import numpy as np
import pytest
from numba_for_tests import compiled

from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.call import RELTOL, Limits


@compiled
def cost(_, x):
    return 100 * (x[1] - x[0] * x[0]) ** 2 + (1 - x[0]) ** 2


@compiled
def gradient(_, x, out):
    out[0], out[1] = -400 * x[0] * (x[1] - x[0] * x[0]) - 2 * (1 - x[0]), 200 * (x[1] - x[0] * x[0])


@compiled
def blurred(objective, origin, trial, step, ceiling):
    doubt, random = objective
    value = cost(None, trial)
    return max(0, value - doubt * random.random()), value + doubt * random.random()


minimise = compiled(bfgs.minimiser(blurred, cost, gradient, compiled(lambda *_: True)))


@pytest.mark.parametrize("doubt", [1e-12, 1e-6, 1e-2, 10.0])
def test_the_loop_takes_the_same_path_however_wide_the_intervals(random, doubt):
    space = bfgs.new_space(np.array([-1.2, 1]), False)
    result = minimise((doubt, random), space, Limits(100, RELTOL, -math.inf))
    assert result[1:3] == (110, 43)  # as R's manual has it
