import warnings

import numpy as np
import pytest
from helpers import assert_same_bits, logistic_data
from sklearn import exceptions
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import rlogreg
from rlogreg import InputError, OneVsAllClassifier


def peer(**options):
    return LogisticRegression(solver="newton-cholesky", tol=1e-12, **options)


@pytest.mark.parametrize("class_weight", [None, "balanced", {1.0: 7.5}])
@pytest.mark.parametrize("shape", [(200, 3), (3000, 150), (40, 700)])
def test_weights_mean_what_they_do_in_scikit_learn(random, shape, class_weight):
    X, y = logistic_data(random, *shape)
    y[::3], weights = 0, random.exponential(size=len(y)) * (random.random(len(y)) < 0.9)
    with warnings.catch_warnings(action="error"):
        ours = OneVsAllClassifier(class_weight=class_weight).fit(X, y, weights)
    theirs = peer(class_weight=class_weight).fit(X, y, weights)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)


@pytest.mark.parametrize("Lambda", [0, 1])
@pytest.mark.parametrize("cell", [3, 1e13, -1e30])
def test_a_weight_is_a_repeated_row_even_beside_an_outlier(random, Lambda, cell):
    X, y = logistic_data(random, 150, 3)
    X[0, 0], counts = cell, random.integers(1, 5, 150)
    with warnings.catch_warnings(action="error"):
        weighted = OneVsAllClassifier(Lambda).fit(X, y, counts)
        repeated = OneVsAllClassifier(Lambda).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert weighted.theta_ == pytest.approx(repeated.theta_, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "weights", "message"),
    [
        ({"solver": "r"}, np.arange(150), "take no weights"),
        ({"solver": "r", "class_weight": {"setosa": 2}}, None, "take no weights"),
        ({}, np.arange(150) - 1, "is -1.0 at row 1"),
        ({}, [1, 2], "2 values for 150 rows"),
        ({"class_weight": "auto"}, None, "a dict or"),
    ],
)
def test_refusals(iris, options, weights, message):
    with pytest.raises(InputError, match=message):
        OneVsAllClassifier(**options).fit(*iris, weights)


def test_after_a_default_one_hot_encoder(random):
    X, y = random.choice(list("abcd"), (300, 3)), random.integers(2, size=300)
    ours, theirs = (
        make_pipeline(OneHotEncoder(), m).fit(X, y) for m in (OneVsAllClassifier(), peer())
    )
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-6)


@pytest.mark.parametrize("category", [exceptions.ConvergenceWarning, rlogreg.ConvergenceWarning])
def test_the_script_call_and_either_filter(iris, category):
    call = {"method": "Nelder-Mead", "control": {"maxit": 40}, "start": 0.1}
    with pytest.warns(category, match="Nelder-Mead"):
        model = OneVsAllClassifier(solver="r", **call).fit(*iris)
    assert_same_bits(model.theta_, rlogreg.OneVsAllFunction(*iris, 1, **call).Theta.to_numpy())
    assert (model.n_iter_ > 40).all()
