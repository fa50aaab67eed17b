"""The converged solver against R's glm, glmnet and scikit-learn."""

import tracemalloc
import warnings

import numpy as np
import pytest
from helpers import assert_same_bits, logistic_data, objective
from sklearn.linear_model import LogisticRegression

from rlogreg import ConvergenceWarning, OneVsAllFunction, TrainLogisticReg
from rlogreg.auditing.cases.public_data import PUBLIC_DATA

AGREEMENT = 1e-9


def solve(X, y, Lambda):
    return TrainLogisticReg(X, y, Lambda, solver="converged", verbose=False)


def best_peer_cost(r, X, y, Lambda):
    r.eval("""peers <- function(X, y, Lambda) {
        found <- list()
        if (Lambda == 0) {
          found$glm <- glm.fit(cbind(1, X), y, family = binomial(),
                               control = list(epsilon = 1e-14, maxit = 200))$coefficients
        }
        if (ncol(X) > 1) try(silent = TRUE, {
          fit <- glmnet::glmnet(X, cbind(1 - y, y), "binomial",
                                alpha = 0, lambda = Lambda / nrow(X),
                                standardize = FALSE, thresh = 1e-14, maxit = 5000)
          found$glmnet <- as.numeric(coef(fit))
        })
        lapply(found, function(theta) unname(ifelse(is.na(theta), 0, theta)))
    }""")
    thetas = list(dict(r.call("peers", X, y, Lambda)).values())
    with warnings.catch_warnings(action="ignore"):
        peer = LogisticRegression(
            C=1 / Lambda if Lambda else np.inf, solver="newton-cholesky", tol=1e-12
        )
        thetas.append(np.r_[peer.fit(X, y).intercept_, peer.coef_[0]])
    return min(objective(X, y, theta, Lambda) for theta in thetas)


@pytest.mark.parametrize("Lambda", [0, 1])
@pytest.mark.parametrize("name", list(PUBLIC_DATA)[:8])
def test_public_data(r, public_data, name, Lambda):
    X, labels = public_data(name)
    fit = OneVsAllFunction(X, labels, Lambda, solver="converged")
    for label, theta, (_, row) in zip(
        fit.classes, fit.Theta.to_numpy(), fit.summary().iterrows(), strict=True
    ):
        y = np.asarray(labels == label, float)
        ours, best = objective(X, y, theta, Lambda), best_peer_cost(r, X, y, Lambda)
        assert ours <= best + AGREEMENT
        assert row["cost"] == pytest.approx(ours, abs=1e-12)
        if row["stop"] == "converged":
            assert best <= ours + AGREEMENT


def outlier(X):
    X[0, 0] = 1e15
    return X


HARD = {
    "mixed scales": lambda X: X * 10.0 ** np.linspace(-7, 7, X.shape[1]),
    "offset": lambda X: X + 1e6,
    "duplicate": lambda X: np.column_stack([X, X[:, :2], X[:, 0] - 2 * X[:, 1]]),
    "constant": lambda X: np.column_stack([X, np.full(len(X), 7.1), np.zeros(len(X))]),
    "nearly collinear": lambda X: X[:, :1] + 1e-6 * X,
    "powers": lambda X: (5 + X[:, :1]) ** np.arange(1, 8),
    "heavy tails": lambda X: np.sinh(4 * X),
    "outlier": outlier,
}


@pytest.mark.parametrize("Lambda", [0, 1e-6, 1, 1e9])
@pytest.mark.parametrize("shape", [(400, 5), (3000, 60)])
@pytest.mark.parametrize("kind", HARD)
def test_hard_data(r, random, kind, shape, Lambda):
    X, y = logistic_data(random, *shape)
    X = HARD[kind](X)
    with warnings.catch_warnings(action="error"):
        theta = solve(X, y, Lambda)
    assert objective(X, y, theta, Lambda) <= best_peer_cost(r, X, y, Lambda) + AGREEMENT


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_units_do_not_matter_without_a_penalty(random, scale):
    X, y = logistic_data(random, 300, 4)
    assert solve(X * scale, y, 0) * [1, *[scale] * 4] == pytest.approx(solve(X, y, 0), rel=1e-9)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_outlier_on_the_right_side_changes_nothing(random, sign):
    X, y = logistic_data(random, 300, 3)
    expected = solve(X, y, 0)
    far = np.vstack([X, [sign * 1e18, 0, 0]])
    with warnings.catch_warnings(action="error"):
        theta = solve(far, np.append(y, sign * expected[1] > 0), 0)
    assert theta == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("Lambda", [1e-3, 1])
@pytest.mark.parametrize("powers", [0, 4])
@pytest.mark.parametrize("shape", [(30, 80), (40, 900)])
def test_more_columns_than_rows(r, random, shape, powers, Lambda):
    X, y = logistic_data(random, *shape)
    X = X * 10 ** random.uniform(-powers, powers, shape[1]) + 3
    assert (
        objective(X, y, solve(X, y, Lambda), Lambda) <= best_peer_cost(r, X, y, Lambda) + AGREEMENT
    )


def test_a_rare_class(r, random):
    X, y = random.normal(size=(50_000, 4)), np.arange(50_000) < 3
    assert objective(X, y, solve(X, y, 0), 0) <= best_peer_cost(r, X, y * 1.0, 0) + 1e-15


@pytest.mark.parametrize("shape", [(100, 3), (2000, 70), (20, 3000)])
def test_a_separable_class_is_named_and_separated(random, shape):
    X = random.normal(size=shape)
    y = np.where(X[:, 0] + X[:, 1] > 0, "up", "down")
    with pytest.warns(ConvergenceWarning, match="'up'.*no minimum exists"):
        fit = OneVsAllFunction(X, y, 0, solver="converged")
    assert np.isfinite(fit.Theta).all(axis=None)
    assert (fit.predict(X) == y).all()


@pytest.mark.parametrize("rare", [False, True])
@pytest.mark.parametrize("rotated", [False, True])
@pytest.mark.parametrize("shape", [(300, 3), (4000, 40)])
def test_partial_separation_is_found(random, shape, rotated, rare):
    X, y = logistic_data(random, *shape)
    y *= np.arange(len(y)) % 10 == 0 if rare else 1
    X[:, 0], y[:5] = np.arange(len(y)) < 5, 1
    if rotated:
        X = X @ random.normal(size=(shape[1],) * 2) + 10
    with pytest.warns(ConvergenceWarning, match="Some rows are separable"):
        assert np.isfinite(solve(X, y, 0)).all()
    y[0] = 0
    with warnings.catch_warnings(action="error"):
        solve(X, y, 0)


def test_two_classes_mirror_and_saturated_probabilities_do_not_tie(iris):
    X, y = iris
    theta = OneVsAllFunction(X[50:], y[50:], 1, solver="converged").Theta.to_numpy()
    assert_same_bits(theta[0], -theta[1])
    fit = OneVsAllFunction(X, y, 1, solver="converged")
    far = np.array([[0, 0, 1e4, 0]])
    assert fit.predict_proba(far).to_numpy().tolist() == [[0, 1, 1]]
    assert fit.predict(far)[0] == "virginica"


def test_summary_measures_rs_distance_from_the_optimum(r, public_data):
    X, labels = public_data("spam")
    fit, best = (OneVsAllFunction(X, labels, 1, solver=solver) for solver in ("r", "converged"))
    y = np.asarray(labels == fit.classes[0], float)
    gap = objective(X, y, fit.Theta.to_numpy()[0], 1) - best_peer_cost(r, X, y, 1)
    summary = fit.summary()
    assert summary["cost_above_optimum"].iloc[0] == pytest.approx(gap, abs=AGREEMENT)
    assert summary["labels_changed"].sum() == (fit.predict(X) != best.predict(X)).sum() > 300
    assert gap / 3 < summary["estimated_fall"].iloc[0] < 3 * gap


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_mapped_array_is_not_copied(random, tmp_path, order):
    X, y = logistic_data(random, 100_000, 50)
    np.save(tmp_path / "X.npy", np.asarray(X, order=order))
    mapped, expected = np.load(tmp_path / "X.npy", mmap_mode="r"), solve(X, y, 1)
    tracemalloc.start()
    fit = OneVsAllFunction(mapped, y, 1, solver="converged")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4
    assert fit.Theta.loc[1.0].to_numpy() == pytest.approx(expected, abs=1e-6)
