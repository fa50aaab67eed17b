"""Where a theta stands, checked against SciPy's optimisers and against minima known by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.seeded import generate
from rlogreg.auditing.judging.objective import stand
from rlogreg.auditing.judging.tolerances import Tolerances

LIMITS = Tolerances()


def textbook(theta, X, y, Lambda):
    h, slopes = expit(X @ theta), np.r_[0, theta[1:]]
    cost = -y @ np.log(h) - (1 - y) @ np.log(1 - h) + Lambda / 2 * slopes @ slopes
    return cost / len(y), (X.T @ (h - y) + Lambda * slopes) / len(y)


@np.errstate(all="ignore")
def fitted(case, method, factor=1):
    start = np.zeros(len(case.probe))
    data = ((case.design, case.target(k), factor * case.Lambda) for k in range(case.fit_count))
    return np.array([minimize(textbook, start, each, method, jac=True).x for each in data])


def test_the_gap_is_the_cost_above_a_known_minimum_for_fractional_y():
    case = Case(np.array([[1.0], [-1]]), np.array([0.25, 0.25]), 1.0, np.zeros(2), False)
    best = np.array([[np.log(1 / 3), 0]])
    standing = stand(case, best, np.zeros((1, 2)), LIMITS)
    assert standing.is_at_minimum
    assert standing.theirs == pytest.approx([np.log(2) + np.log(0.25) / 4 + np.log(0.75) * 3 / 4])
    assert np.isnan(stand(case, best, None, LIMITS).theirs).all()


@pytest.mark.parametrize("theta", [[[np.nan, 0]], [[np.inf, 0]], [[0.0]], [[0.0, 0], [0, 0]]])
def test_what_is_no_theta_is_far_from_the_minimum(theta):
    case = Case(np.array([[1.0], [-1]]), np.array([0.5, 0.5]), 1.0, np.zeros(2), False)
    standing = stand(case, np.array(theta), None, LIMITS)
    assert not standing.is_at_minimum
    assert standing.ours.tolist() == [np.inf]


@pytest.mark.parametrize("method", ["BFGS", "L-BFGS-B"])
@pytest.mark.parametrize("Lambda", [0, 1])
def test_default_scipy_is_at_the_minimum_on_iris_even_where_it_is_separable(iris, method, Lambda):
    case = Case.of_data(*iris, Lambda)
    assert stand(case, fitted(case, method), None, LIMITS).is_at_minimum


def test_a_tenth_more_lambda_is_not_and_a_users_table_is_never_excused(iris):
    case = Case.of_data(*iris, 1)
    assert not stand(case, fitted(case, "BFGS", 1.1), None, LIMITS).is_at_minimum
    harsh, zeros = replace(case, X=case.X * 1e6), np.zeros((3, 5))
    assert not stand(harsh, zeros, None, LIMITS).is_too_hard
    assert stand(replace(harsh, kinds=("scale: huge",)), zeros, None, LIMITS).is_too_hard


def test_default_scipy_is_at_the_minimum_of_every_case_that_is_not_too_hard():
    cases = [case for case in generate(100, 5) if case.X.size * case.fit_count < 20_000]
    judged = 0
    for case in cases:
        for method in ("BFGS", "L-BFGS-B"):
            standing = stand(case, fitted(case, method), None, LIMITS)
            assert standing.is_at_minimum or standing.is_too_hard, case.kinds
        judged += not standing.is_too_hard
    assert judged > len(cases) / 5
