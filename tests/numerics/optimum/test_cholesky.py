"""The factor's solutions and its estimate of the least curvature, against LAPACK's."""

import numpy as np
import pytest
from scipy.linalg import lapack

from rlogreg.numerics.native.threads import Workers
from rlogreg.numerics.native.tiles import survey
from rlogreg.numerics.optimum.cholesky import FIRST_DAMPING, Cholesky
from rlogreg.numerics.optimum.row_space import RowSpace
from rlogreg.numerics.optimum.surface import HESSIAN, Surface


@pytest.mark.parametrize("n", [1, 2, 7, 8, 9, 40, 131])
@pytest.mark.parametrize("noise", [1, 1e-2, 1e-4])
def test_it_agrees_with_lapack(random, n, noise):
    for _ in range(20):
        X = random.normal(size=(3 * n, 1 + n // 2)) @ random.normal(size=(1 + n // 2, n))
        X += noise * random.normal(size=X.shape)
        X /= np.linalg.norm(X, axis=0)
        hessian, gradient = X.T @ X, random.normal(size=n)
        ours = Cholesky(np.tril(hessian))
        theirs = lapack.dpotrf(hessian + FIRST_DAMPING * np.eye(n))[0]
        step = lapack.dpotrs(theirs, gradient)[0]
        np.testing.assert_allclose(ours.solve(gradient), step, atol=1e-4 * abs(step).max())
        least = lapack.dpocon(theirs, 1.0)[0]
        assert ours.is_accurate(0.5 * least)
        assert not ours.is_accurate(1.001 * least)


@pytest.mark.parametrize("cell", [np.nan, np.inf, 5.0])
def test_a_hessian_that_is_none_is_not_trusted(cell):
    with np.errstate(all="ignore"):
        assert not Cholesky(np.array([[1.0, 0.0], [cell, 1.0]])).is_accurate()


@pytest.mark.parametrize(("spread", "is_trusted"), [(0.01, True), (1, True), (1e4, False)])
def test_the_space_of_the_rows_gives_newtons_step_or_says_that_it_cannot(
    random, spread, is_trusted
):
    X = 1e3 + random.normal(size=(30, 90)) * spread * random.uniform(0.1, 3, 90)
    surface = Surface(X, survey(X, Workers()).largest, 0.7, Workers())
    b = surface.from_theta(random.normal(size=91) / (10 * spread))
    b[0] = 0.5
    point = surface.at(b, surface.padded_target(X[:, 0] > 1e3), HESSIAN)
    by_rows = RowSpace(surface, b)
    assert by_rows.is_accurate() == is_trusted
    if is_trusted:
        hessian = np.tril(point.curvature) + np.tril(point.curvature, -1).T
        step = np.linalg.solve(hessian, point.gradient)
        np.testing.assert_allclose(by_rows.solve(point.gradient), step, atol=1e-8 * abs(step).max())
