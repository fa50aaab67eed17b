"""No fit is called converged while another solver finds a clearly lower cost."""

import warnings

import numpy as np
import pytest
from helpers import logistic_data, objective, python
from hypothesis import event, given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_info

from rlogreg import ConvergenceWarning, OneVsAllFunction, TrainLogisticReg
from rlogreg.errors import FeaturesTooLargeError

LONG = np.longdouble
SENTINELS = [-999, 99999, 999999999, -(2.0**31), 1e13, 2.0**63, -3.4028235e38, 9.97e36, 1e150]


def eliminated(matrix, vector):
    """Gauss's method on a positive matrix, leaving out what rounding has made flat."""
    unit = 1 / np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    rows = np.column_stack([matrix * unit * unit[:, None], vector * unit])
    for j in range(len(rows)):
        rows[j] = rows[j] / rows[j, j] if rows[j, j] > 1e-17 else 0
        rows -= np.outer(rows[:, j] * (np.arange(len(rows)) != j), rows[j])
    return rows[:, -1] * unit


def long_double_newton(X, y, Lambda):
    """It shares nothing with the package, and never stops for a small step."""
    design = np.column_stack([np.ones(len(X)), X]).astype(LONG)
    penalty = np.r_[0, np.full(X.shape[1], Lambda)]
    theta = np.zeros(design.shape[1], LONG)
    cost = objective(X, y, theta, Lambda)
    for _ in range(80):
        z = design @ theta
        h, rest = 1 / (1 + np.exp(-z)), 1 / (1 + np.exp(z))
        gradient = design.T @ np.where(z > 0, 1 - y - rest, h - y) + penalty * theta
        step = eliminated(design.T * (h * rest) @ design + np.diag(penalty), gradient)
        for length in 0.25 ** np.arange(12):
            if (lower := objective(X, y, theta - length * step, Lambda)) <= cost * (1 + 1e-15):
                theta, cost = theta - length * step, lower
                break
        else:
            break
    return theta


def lowest_cost(X, y, Lambda):
    """Huge cells can stall that solver too, so it also tries without their rows."""
    ordinary = (np.abs(X) < 500).all(axis=1)
    with np.errstate(all="ignore"):
        thetas = [long_double_newton(X, y, Lambda)]
        if ordinary.any() and not ordinary.all():
            thetas.append(long_double_newton(X[ordinary], y[ordinary], Lambda))
        # A coefficient must be a double, as ours are.
        return np.nanmin([objective(X, y, theta.astype(float), Lambda) for theta in thetas])


@st.composite
def hard_fits(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    rows, columns = random.integers(20, 400), random.integers(1, 6)
    X = random.normal(size=(rows, columns))
    X = np.where(random.random(columns) < 0.4, X > 0.7, X)
    rarity = random.choice([0, 0, 4, 8])
    y = 1.0 * (X @ random.normal(0, 2, columns) - rarity > random.logistic(size=rows))
    y[:2] = 0, 1
    X *= 10.0 ** random.integers(-3, 2, columns)
    for _ in range(random.integers(4)):
        value = random.choice(SENTINELS) if random.random() < 0.6 else 10 ** random.uniform(3, 18)
        among = np.flatnonzero([y == 0, y == 1, y >= 0][random.integers(3)])
        count = random.choice([1, 1, 3, rows // 10, 2 * rows // 3])
        places = random.integers(columns, size=random.choice([1, 1, 2]))
        X[np.ix_(random.choice(among, count), places)] = value
    return X, y, draw(st.sampled_from([0, 1, 1, 1e-6, 100]))


def ending(X, y, Lambda, solver):
    """Theta's cost, and the warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        theta = TrainLogisticReg(X, y, Lambda, solver=solver, verbose=False)
    assert all(each.category is ConvergenceWarning for each in caught), caught[0].message
    return objective(X, y, theta, Lambda), "".join(str(each.message) for each in caught)


@settings(max_examples=200)
@given(hard_fits())
def test_silence_means_the_minimum(fit):
    lowest = lowest_cost(*fit)
    cost, warning = ending(*fit, "converged")
    event(warning[:30] or "converged")
    assert "cannot be proved" in warning or cost <= lowest * (1 + 1e-6) + 1e-12
    try:
        cost, warning = ending(*fit, "r")
    except FeaturesTooLargeError:
        return
    assert warning or cost <= lowest + min(1e-4, 1e-3 * cost)


@pytest.mark.parametrize("Lambda", [0, 1])
@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize("cell", [*SENTINELS, -1e300, np.finfo(float).max])
def test_one_huge_cell_hides_nothing(random, cell, label, Lambda):
    """Its row is either pushed far to its own side, or holds its column's slope at nothing."""
    X, y = logistic_data(random, 500, 2)
    X[:, 0] = random.random(500) < 0.1 + 0.7 * y
    is_on_its_side = (cell > 0) == (label == 1)
    theta = long_double_newton(X if is_on_its_side else X[:, 1:], y, Lambda * 1.0)
    lowest = objective(X if is_on_its_side else X[:, 1:], y, theta, Lambda) * 500 / 501
    cost, warning = ending(np.vstack([X, [cell, 0]]), np.append(y, label), Lambda, "converged")
    assert not warning
    assert cost == pytest.approx(lowest, rel=1e-9 if abs(cell) > 1e12 else 1e-2)


def test_r_is_not_called_converged_behind_an_outlier(random):
    x = np.append(random.random(900) < 0.3, 4e10)
    y = np.append(random.random(900) < 0.05 + 0.9 * x[:900], 1)
    fit = OneVsAllFunction(x, y, 1, verbose=False)
    gap = objective(x[:, None], y, fit.Theta.loc[1].to_numpy(), 1) - lowest_cost(x[:, None], y, 1)
    row = fit.summary().loc[1]
    assert row["stop"] == "stopped short"
    assert row["estimated_fall"] == pytest.approx(gap) == row["cost_above_optimum"]
    assert gap > 0.2


def test_a_rare_class_is_judged_on_its_own_scale(random):
    X, y = random.normal(size=(400_000, 2)), np.arange(400_000) < 4
    X[:4, 0] += 3
    X[:, 0] /= 200
    (cost, warning), (lowest, silence) = (ending(X, y, 0, each) for each in ("r", "converged"))
    assert 0.1 * cost < cost - lowest < 1e-4
    assert "short of the minimum" in warning
    assert not silence


def start_and_end(random, span):
    start, wait = np.floor(random.random(600) * span), random.integers(0, 30, 600)
    y = 1.0 * (wait - 15 > 3 * random.logistic(size=600))
    return np.column_stack([start, start + wait]), y, lowest_cost(wait[:, None] * 1.0, y, 0)


@pytest.mark.parametrize("Lambda", [0, 1e-3])
@pytest.mark.parametrize("span", [1e6, 1e9, 1e11, 1e13])
def test_a_signal_in_the_difference_of_two_columns_is_found(random, span, Lambda):
    X, y, reachable = start_and_end(random, span)
    cost, warning = ending(X, y, Lambda, "converged")
    assert not warning
    assert cost <= reachable + 1e-5


def test_what_doubles_cannot_hold_is_not_called_converged(random):
    X, y, _ = start_and_end(random, 2e15)
    assert "cannot be proved" in ending(X, y, 1, "converged")[1]
    assert "cannot be proved" in ending(X[:, 1:] - X[:, :1] + 1e15, y, 1, "converged")[1]
    X, y = logistic_data(random, 300, 2)
    X[:40] = 1e30
    assert "cannot be proved" in ending(X, y, 1, "converged")[1]


@pytest.mark.parametrize("solver", ["r", "converged"])
def test_a_summary_names_no_optimum_that_is_not_proved(random, solver):
    X, y, _ = start_and_end(random, 2e15)
    summary = OneVsAllFunction(X, y, 1, solver=solver, verbose=False).summary()
    assert "converged" not in list(summary["stop"])
    assert summary[["optimum_cost", "cost_above_optimum"]].isna().all(axis=None)


@pytest.mark.parametrize("shape", [(60, 900), (3000, 200)])
@pytest.mark.parametrize("cell", [1e6, 1e13])
def test_an_outlier_among_many_columns(random, shape, cell):
    X, y = logistic_data(random, *shape)
    X[:, 0] = 3 * y + random.normal(size=len(y))
    theta = TrainLogisticReg(X, y, 1, solver="converged", verbose=False)
    X, y = np.vstack([X, np.eye(shape[1])[0] * cell]), np.append(y, 1)
    cost, warning = ending(X, y, 1, "converged")
    assert not warning
    assert cost == pytest.approx(objective(X, y, theta, 1), rel=1e-9)


def test_rs_partly_separable_fit_is_named(random):
    """Its few rows have so little loss that R is satisfied."""
    X, y = logistic_data(random, 50_000, 3, strength=1)
    X[:, 0], y[:2] = np.arange(len(y)) < 2, 1
    assert "Some rows are separable" in ending(X, y, 0, "r")[1]


@pytest.mark.parametrize("seed", range(30))
def test_a_huge_row_keeps_its_margin_when_theta_is_rounded(seed):
    """Its score is the difference of two numbers near 1e20."""
    random = np.random.default_rng(seed)
    base, signal = random.normal(size=(2, 50))
    X, y = (
        np.column_stack([base, base + 1e-6 * signal]),
        1.0 * (2 * signal > random.logistic(size=50)),
    )
    X[0] = 1e14
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = OneVsAllFunction(X, y, 0, solver="converged", verbose=False)
    assert caught or fit.Predict[y[0]][0] > 1 - 1e-9


@pytest.mark.parametrize("seed", range(10))
def test_a_faint_difference_is_not_taken_for_none(seed):
    random = np.random.default_rng(seed)
    X, signal = random.normal(size=(40, 3)), random.normal(size=40)
    X[0, 0], signal[0] = 1e-5, 0  # a row that looks large once the rows are levelled
    X[:, 2] = X[:, 1] + 1e-14 * signal
    assert ending(X, 1.0 * (signal > random.logistic(size=40)), 0, "converged")[1]


@pytest.mark.parametrize("digit", [8, 9])
def test_blank_and_rare_pixels_are_partly_separable(digit):
    X, y = load_digits(return_X_y=True)
    assert "Some rows are separable" in ending(X, y == digit, 0, "converged")[1]


def test_the_threads_of_the_blas_change_no_bit():
    code = """
import numpy as np, rlogreg, threadpoolctl, scipy.linalg
random, fits = np.random.default_rng(0), []
for shape, spread in ((200, 12_000), 0), ((100, 1500), 3), ((3000, 300), 3):
    X = random.normal(size=shape) * 10 ** random.uniform(-spread, spread, shape[1])
    y = X[:, 0] > X[:, 1]
    for threads in (1, 4):
        with threadpoolctl.threadpool_limits(threads):
            fits.append(rlogreg.TrainLogisticReg(X, y, 1, solver="converged", verbose=False))
print([(one == four).all().item() for one, four in zip(fits[::2], fits[1::2])])
"""
    done = python("-W", "error", "-c", code)
    assert done.stdout == "[True, True, True]\n", done.stderr


def test_the_blas_gets_its_threads_back(random):
    X, y = logistic_data(random, 500, 30)
    before = threadpool_info()
    TrainLogisticReg(X, y, 1, solver="converged", verbose=False)
    assert threadpool_info()[: len(before)] == before
