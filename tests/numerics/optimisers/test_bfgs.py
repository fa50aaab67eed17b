import math

import numpy as np
import pytest

from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.optimisers import bfgs
from rlogreg.numerics.optimisers.call import RELTOL


@pytest.mark.parametrize("doubt", [1e-12, 1e-6, 1e-2, 10])
def test_the_loop_takes_the_same_path_however_wide_the_intervals(random, doubt):
    def cost(_, x):
        return 100 * (x[1] - x[0] * x[0]) ** 2 + (1 - x[0]) ** 2

    def gradient(_, x, out):
        out[:] = -400 * x[0] * (x[1] - x[0] * x[0]) - 2 * (1 - x[0]), 200 * (x[1] - x[0] * x[0])

    def blurred(_, origin, trial, step, ceiling):
        value = cost(None, trial)
        return max(0, value - doubt * random.random()), value + doubt * random.random()

    minimise = bfgs.minimiser(blurred, cost, gradient, lambda *_: True, Kernel)
    result = minimise(None, bfgs.new_space(np.array([-1.2, 1]), False), 100, RELTOL, -math.inf)
    assert result[1:3] == (110, 43)  # as R's manual has it
