import numpy as np
import pytest
from helpers import assert_as_r_gives

from rlogreg import InputError
from rlogreg.logistic_regression import (
    cost_function,
    iris,
    log_likelihood,
    logistic_reg,
    sigmoid_function,
)

X, Y = iris.data[:, :2], (iris.target != 0) * 1


# The values are those published with The Algorithms' machine_learning.logistic_regression.
@pytest.mark.parametrize(
    ("z", "y", "cost"),
    [
        ([0.3, -4.3, 8.1], [1, 0, 1], 0.18937868932131605),
        ([4, 3, 1], [1, 0, 0], 1.459999655669926),
        ([4, -3, -1], [1, 0, 0], 0.1266663223365915),
        (0, [1], 0.6931471805599453),
    ],
)
def test_published_costs(z, y, cost):
    assert repr(cost_function(h=sigmoid_function(np.array(z)), y=np.array(y))) == repr(cost)


def test_published_sigmoids():
    assert sigmoid_function(4) == 0.9820137900379085
    published = {
        -3: 0.04742587, 3: 0.95257413, 1: 0.73105858, -0.01: 0.49750002, -2: 0.11920292,
        -1.9: 0.13010847, -1.3: 0.21416502, 5.3: 0.9950332, 12: 0.99999386, 0.01: 0.50249998,
        0.02: 0.50499983, 4.1: 0.9836975, 0.8: 0.68997448,
    }  # fmt: skip
    assert sigmoid_function(np.array(list(published))).round(8).tolist() == list(published.values())
    assert sigmoid_function([[-1e4], [1e4]]).tolist() == [[0], [1]]


def test_descent_is_a_plain_loop_in_r(r, r_side, capsys):
    r.eval("""descend <- function(x, y, alpha, steps) {
        w <- numeric(ncol(x)); losses <- c()
        for (step in seq_len(steps)) {
          w <- w - alpha * (drop(t(x) %*% (1 / (1 + exp(-drop(x %*% w))) - y)) / length(y))
          h <- 1 / (1 + exp(-drop(x %*% w)))
          if (step %% 100 == 1)
            losses <- c(losses, sum(-y * log(h) - (1 - y) * log(1 - h)) / length(y))
        }
        list(w = w, losses = losses)
    }""")
    theirs = r.call("descend", X, Y, 0.1, 1250)
    assert_as_r_gives(r_side, logistic_reg(0.1, X, Y, max_iterations=1250), theirs["w"])
    printed = [float(line.removeprefix("loss: ")) for line in capsys.readouterr().out.splitlines()]
    assert_as_r_gives(r_side, printed, theirs["losses"])
    assert_as_r_gives(r_side, logistic_reg(0.1, X, Y, 1250, verbose=False), theirs["w"])
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("weights", [[0.5, -1], [300, -20], [-1e6, 4]])
def test_log_likelihood_is_rs(r, weights):
    r.eval("""likelihood <- function(x, y, w) {
        total <- 0
        for (i in seq_along(y))
          total <- total + plogis((2 * y[i] - 1) * sum(x[i, ] * w), log.p = TRUE)
        total
    }""")
    assert log_likelihood(X, Y, weights) == pytest.approx(
        r.call("likelihood", X, Y, weights), rel=1e-13
    )


def test_iris():
    assert iris.data.shape == (150, 4)
    assert iris.target.tolist() == [0] * 50 + [1] * 50 + [2] * 50


@pytest.mark.parametrize(
    "arguments",
    [(0.1, X, iris.target), (0.1, X, Y[:5]), (np.nan, X, Y), (0.1, X, Y, -1), (0.1, X * np.inf, Y)],
)
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        logistic_reg(*arguments)
