"""What the port does where R is silent, wrong or obscure."""

import datetime
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_as_r_gives, assert_same_bits, logistic_data

from rlogreg import (
    ConvergenceWarning,
    CostFunction,
    GradFunction,
    InputError,
    OneVsAllFunction,
    TrainLogisticReg,
)
from rlogreg.errors import FeaturesTooLargeError

X = np.array([[1.0, 4], [2, 1], [3, 5], [4, 2], [5, 6], [6, 2.5]])
Y = np.array([0.0, 1, 0, 0, 1, 1])
DESIGN = np.column_stack([np.ones(6), X])
THETA = np.array([0.1, -0.2, 0.3])


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def warnings_of(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        function(*arguments, **options)
    assert all(each.category is ConvergenceWarning and each.filename == __file__ for each in caught)
    return [str(each.message) for each in caught]


@pytest.mark.parametrize("solver", ["r", "converged"])
@pytest.mark.parametrize(
    ("features", "y", "Lambda", "message"),
    [
        (changed(X, (2, 1), np.nan), Y, 1, "X has a missing value .* row 3, column 2"),
        (
            pd.DataFrame(changed(X, (0, 1), np.inf), columns=["a", "b"]),
            Y,
            1,
            "infinite .* row 1, column 'b'",
        ),
        (
            pd.DataFrame({"a": pd.array([1, None, 3, 4, 5, 6])}),
            Y,
            1,
            "missing .* row 2, column 'a'",
        ),
        (pl.DataFrame({"a": [1, 2, None, 4, 5, 6]}), Y, 1, "missing .* row 3, column 'a'"),
        (np.ma.masked_equal(X, 5), Y, 1, "missing .* row 3, column 2"),
        (X, changed(Y, 4, np.nan), 1, "y has a missing value .* row 5"),
        (X[:0], Y[:0], 1, "no rows"),
        (X, Y[:3], 1, "6 rows, but y has 3"),
        (X, Y + 1, 1, "is 2 at row 2; recode .* y == 2"),
        (X, 2 * Y - 1, 1, "is -1 at row 1; recode"),
        (X, Y, -1, "Lambda .* 0 or more"),
        (X, Y, [1, 2], "Lambda must be a single number"),
        (X, Y, np.nan, "Lambda must be a finite"),
        (X, Y, "1", "Lambda must be numeric"),
        (
            pd.DataFrame({"a": X[:, 0], "kind": list("uvwxyz")}),
            Y,
            1,
            "column 'kind' of X must be numeric",
        ),
        (pl.DataFrame({"kind": list("123456")}), Y, 1, "column 'kind' of X must be numeric"),
        (
            pd.DataFrame({"kind": pd.Categorical([1, 2] * 3)}),
            Y,
            1,
            "column 'kind' of X holds categories",
        ),
        (
            pd.DataFrame({"day": pd.date_range("2020", periods=6, unit="ns")}),
            Y,
            1,
            "column 'day' of X",
        ),
        ([[1, 2], [3, "x"]], [0, 1], 1, "'x' at row 2, column 2"),
        ([[1, 2], [3]], [0, 1], 1, "row 2 of X has 1 values"),
        (X * 1j, Y, 1, "X must be numeric"),
        (X[..., np.newaxis], Y, 1, "matrix or a vector"),
        (X, list("ababab"), 1, "y must be numeric"),
    ],
)
def test_a_fit_refuses(features, y, Lambda, message, solver):
    with pytest.raises(InputError, match=message):
        TrainLogisticReg(features, y, Lambda, solver=solver)


@pytest.mark.parametrize("function", [CostFunction, GradFunction])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, Y, THETA, 1), "column of ones"),
        ((DESIGN, Y[:2], THETA, 1), "6 rows, but y has 2"),
        ((DESIGN, Y + 1, THETA, 1), "recode"),
        ((DESIGN, Y, THETA, -1), "Lambda"),
        ((DESIGN, Y, np.eye(3), 1), "Theta must be a vector"),
    ],
)
def test_direct_calls_refuse(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("where", range(4))
@pytest.mark.parametrize("function", [CostFunction, GradFunction])
def test_values_that_are_not_finite_propagate(r, r_side, function, where, odd):
    arguments = [DESIGN / 3, Y, THETA, 1.0]
    arguments[where] = (
        abs(odd) if where == 3 else changed(arguments[where], (1,) * arguments[where].ndim, odd)
    )
    r.assign("m", 6)
    ours, theirs = np.ravel(function(*arguments)), np.ravel(r.call(function.__name__, *arguments))
    finite = np.isfinite(theirs)
    assert_same_bits(ours[~finite], theirs[~finite])
    if finite.any():
        assert_as_r_gives(r_side, ours[finite], theirs[finite])


@pytest.mark.parametrize(("score", "y"), [(37, 1), (37, 0), (-710, 0), (-710, 1)])
def test_a_saturated_cost_is_rs_and_says_why(r, score, y):
    arguments = np.array([[1.0, 0], [1, 1]]), np.array([0.0, y]), np.array([0.0, score]), 0
    with pytest.warns(RuntimeWarning, match="row 2 is saturated"):
        cost = CostFunction(*arguments)
    r.assign("m", 2)
    assert_same_bits(cost, r.call("CostFunction", *arguments))


def test_a_vector_is_one_feature_everywhere():
    x = X[:, 0]
    assert_same_bits(TrainLogisticReg(x, Y, 1), TrainLogisticReg(X[:, :1], Y, 1))
    assert_same_bits(
        OneVsAllFunction(x, Y, 1).predict_proba(x),
        OneVsAllFunction(X[:, :1], Y, 1).Predict.iloc[:, :2],
    )
    assert CostFunction(x, Y[:, None], [[0.2]], 0) == CostFunction(X[:, :1], Y, [0.2], 0)


@pytest.mark.parametrize("solver", ["r", "converged"])
def test_an_intercept_alone_has_no_penalty(solver):
    y = [1, 0, 0, 0, 0, 0]
    assert CostFunction(np.ones(6), y, [2.0], 50) == CostFunction(np.ones(6), y, [2.0], 0)
    assert GradFunction(np.ones(6), y, [0.0], 50) == pytest.approx([1 / 2 - 1 / 6])
    assert TrainLogisticReg(X[:, :0], y, 50, solver=solver) == pytest.approx(
        [np.log(1 / 5)], abs=1e-3
    )


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_label_is_refused(missing):
    with pytest.raises(InputError, match="missing label at row 3"):
        OneVsAllFunction(X, ["a", "b", missing, "a", "b", "a"], 1)


def test_huge_features_are_refused_only_by_rs_optimiser():
    with pytest.raises(FeaturesTooLargeError, match=r"column 1 of X reaches 6e\+17.*rescale"):
        TrainLogisticReg(X * 1e17, Y, 1)
    assert np.isfinite(TrainLogisticReg(X * 1e17, Y, 1, solver="converged")).all()


def test_classes_come_in_order_of_appearance():
    y = pd.Categorical(list("cabcab"), list("abcd"))
    assert list(OneVsAllFunction(X, y, 1).Theta.index) == ["c", "a", "b"]


def test_an_exact_tie_goes_to_the_first_class():
    fit = OneVsAllFunction(np.zeros((4, 1)), list("baab"), 1)
    assert fit.Predict["b"].equals(fit.Predict["a"])
    assert list(fit.Predict["Final"]) == [1, 1, 1, 1]


@pytest.mark.parametrize(
    "labels",
    [
        [100000.0, 0.5],
        [7, 3],
        [True, False],
        [datetime.date(2020, 1, 2), datetime.date(1999, 1, 1)],
        [1, "1"],
    ],
)
def test_labels_are_kept_as_given(labels):
    predicted = OneVsAllFunction([-3, 3, -2, 2], labels * 2, 1).predict([-5, 5]).tolist()
    assert [(type(label), label) for label in predicted] == [
        (type(label), label) for label in labels
    ]


def test_a_class_named_final_keeps_its_probabilities():
    fit = OneVsAllFunction(X, ["Final", "b"] * 3, 1)
    assert list(fit.Predict) == ["Final.1", "b", "Final"]
    assert_same_bits(fit.Predict["Final.1"], fit.predict_proba(X)["Final"])


def test_a_continuous_target_is_refused(random):
    with pytest.raises(InputError, match="looks continuous"):
        OneVsAllFunction(random.normal(size=5000), random.normal(size=5000), 1)


def test_sizes_past_the_limits_are_refused():
    with pytest.raises(InputError, match="10,001 features, past the limit of 10,000"):
        TrainLogisticReg(np.zeros((2, 10_001)), [0, 1], 1)
    with pytest.raises(InputError, match="past the limit of 500,000,000 probabilities"):
        OneVsAllFunction(
            np.zeros(10**6),
            pd.Categorical.from_codes(np.arange(10**6) % 600, map(str, range(600))),
            1,
        )
    with pytest.raises(InputError, match="GiB"):
        TrainLogisticReg(np.broadcast_to(np.int8(0), (10**9, 9000)), [0], 1)


def test_spam_warns_once_and_pima_does_not(public_data):
    [message] = warnings_of(OneVsAllFunction, *public_data("spam"), 1)
    assert all(
        part in message for part in ("'spam'", "reported success", "estimate", 'solver="converged"')
    )
    assert warnings_of(OneVsAllFunction, *public_data("Pima"), 1) == []


def test_one_warning_names_each_class_with_its_cause(iris):
    [message] = warnings_of(OneVsAllFunction, *iris, 0)
    assert "Class 'setosa': theta separates" in message
    assert "'virginica': the optimiser reached its cap" in message
    assert "use Lambda > 0" in message


def test_one_class_warns():
    [message] = warnings_of(OneVsAllFunction, X, ["a"] * 6, 1)
    assert "only one class" in message


@pytest.mark.parametrize(
    ("change", "Lambda"),
    [(lambda x: x * 1e-7, 0), (lambda x: x + 1e6, 1), (lambda x: x, 1e12)],
    ids=["tiny", "offset", "Lambda"],
)
def test_stopping_short_warns(random, change, Lambda):
    features, y = logistic_data(random, 200, 2)
    y[:60] = 1
    [message] = warnings_of(TrainLogisticReg, change(features), y, Lambda)
    assert "could still fall" in message


def test_a_nan_cost_after_progress_is_rs_and_warns(random):
    for _ in range(2000):
        features = random.normal(size=(8, 2)) * 10 ** random.uniform(7, 15, 2)
        y = random.integers(2, size=8)
        try:
            fit = OneVsAllFunction(features, y, 0, verbose=False)
        except InputError:
            continue
        if any(np.isnan(outcome.cost) for outcome in fit.model.outcomes):
            assert "J is NaN" in warnings_of(OneVsAllFunction, features, y, 0)[0]
            return
    pytest.fail("no fit ended on NaN")


def test_predict_matches_columns_by_name(iris):
    features, y = iris
    fit = OneVsAllFunction(features, y, 1)
    shuffled = features.iloc[::-1, ::-1].assign(note="text")
    assert_same_bits(fit.predict_proba(shuffled).loc[features.index], fit.Predict.iloc[:, :3])
    assert list(fit.predict(pl.from_pandas(shuffled))[::-1]) == list(
        fit.classes[fit.Predict["Final"] - 1]
    )
    with pytest.raises(InputError, match=r"lacks the model's features 'Petal\.Width'"):
        fit.predict(features.iloc[:, :3])
    with pytest.raises(InputError, match="3 features, but the model has 4"):
        fit.predict(np.zeros((2, 3)))
    with pytest.raises(InputError, match=r"missing value .* row 2, column 1"):
        fit.predict(changed(np.zeros((2, 4)), (1, 0), np.nan))
    assert fit.predict(features[:0]).shape == (0,)
    assert "3 classes, 4 features" in repr(fit)
