import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import rlogreg
from rlogreg import InputError, scale
from rlogreg.rlang.conversion import NA

CELLS = st.floats() | st.floats(-100, 100) | st.sampled_from([NA, 0.0, 1.0])


def in_r(r, *arguments):
    theirs = r.call_raw("scale", *arguments)
    return theirs.data.reshape(theirs.attribute("dim"), order="F")


@pytest.mark.filterwarnings("ignore:scale")
@settings(max_examples=300)
@given(st.data(), st.integers(0, 8), st.integers(1, 3))
def test_the_values_are_rs(r, data, rows, columns):
    X = data.draw(arrays(float, (rows, columns), elements=CELLS, fill=st.nothing()))
    setting = st.booleans() | arrays(float, columns, elements=CELLS)
    arguments = X, data.draw(setting), data.draw(setting)
    result = scale(*arguments)
    assert_same_bits(np.asarray(result), in_r(r, *arguments))
    assert_same_bits(np.asarray(scale(X, result.center, result.scale)), np.asarray(result))


def test_new_rows_are_scaled_by_name(r, iris):
    train, test = iris[0].iloc[:100], iris[0].iloc[100:, [3, 0, 2]]
    first = scale(train)
    result = scale(test, center=first.center, scale=first.scale.to_dict())
    r.assign("iris4", iris[0])
    theirs = r.eval("""local({
        first <- scale(iris4[1:100, ])
        new <- scale(iris4[101:150, ], attr(first, "scaled:center"), attr(first, "scaled:scale"))
        unname(new[, c(4, 1, 3)])
    })""")
    assert_same_bits(np.asarray(result), theirs)
    assert result.index.equals(test.index)
    assert list(result.columns) == list(result.center.index) == list(test.columns)


def test_a_vector_is_one_column(r):
    ages = pd.Series([3, None, 4, 10], list("abcd"), "Int64", name="age")
    expected = in_r(r, [3, np.nan, 4, 10])
    assert_same_bits(np.asarray(scale([3, None, 4, 10])), expected)
    pd.testing.assert_frame_equal(
        scale(ages).copy(), pd.DataFrame(expected, ages.index, ["age"]), check_exact=True
    )


@pytest.fixture(params=["frame", "array"])
def scaled(request, iris):
    return scale(iris[0] if request.param == "frame" else iris[0].to_numpy())


def test_the_result_goes_straight_into_a_fit(r, scaled, iris):
    X, y, theta = in_r(r, iris[0]), iris[1] == "virginica", np.arange(4) / 9
    for use in (
        lambda X: rlogreg.CostFunction(X, y, theta, 1),
        lambda X: rlogreg.GradFunction(X, y, theta, 1),
        lambda X: rlogreg.TrainLogisticReg(X, y, 1),
        lambda X: rlogreg.OneVsAllFunction(X, iris[1], 1).predict(X[40:110]),
        lambda X: rlogreg.OneVsAllClassifier(solver="r").fit(X, iris[1]).predict_proba(X),
    ):
        assert_same_bits(np.asarray(use(scaled)), np.asarray(use(X)))


@pytest.mark.parametrize(
    "derive",
    [
        lambda X: X[:5],
        lambda X: X.take([3, 2, 1, 0], axis=1),
        lambda X: X.T,
        lambda X: X * 2,
        lambda X: np.exp(X),
        lambda X: X.copy(),
        copy.deepcopy,
    ],
)
def test_what_is_derived_has_no_centres(scaled, derive):
    assert not hasattr(derive(scaled), "center")
    assert not hasattr(derive(scaled), "scale")


def test_a_pickle_keeps_the_centres(scaled):
    again = pickle.loads(pickle.dumps(scaled))
    assert_same_bits(np.asarray(again), np.asarray(scaled))
    assert_same_bits([again.center, again.scale], [scaled.center, scaled.scale])


def test_nothing_is_shared_with_the_caller():
    X, centres = np.eye(2), np.array([1.0, 2.0])
    result = scale(X, centres, False)
    centres[0] = result.center[1] = result[0, 0] = 9
    assert list(result.center) == [1, 2]
    assert X[0, 0] == 1
    assert type(result.sum()) is np.float64


def test_columns_may_be_called_center_and_scale():
    result = scale(pd.DataFrame({"center": [1, 3], "scale": [0, 8]}))
    assert result.center.to_dict() == {"center": 2, "scale": 4}


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        ([2, 2, np.nan], "all values are the same.*NaN"),
        ([0.1] * 100_000, "only the rounding error"),
        ([2], "one value has no spread"),
        ([1, np.inf], "a value is infinite"),
        ([-1e200, 1e200], "scale is not finite"),
        ([-1e-200, 1e-200], "the scale is 0"),
    ],
)
def test_a_lost_column_is_named_with_the_reason(r, column, reason):
    X = pd.DataFrame({"dose": column})
    with pytest.warns(RuntimeWarning, match=f"column 'dose'.*{reason}"):
        assert_same_bits(np.asarray(scale(X)), in_r(r, X))


@pytest.mark.filterwarnings("error")
def test_usable_columns_bring_no_warning():
    first = scale([[1e12, np.nan, 1], [1e12 + 1, np.nan, 2]])
    scale([[1e12, 0, 5]] * 2, [1e12, 0, 1], [1, 1, 1])
    scale([[1e12, np.nan, 5]] * 2, first.center, first.scale)
    scale([3, 3], scale=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"center": [1, 2, 3]}, "which has 2, but it holds 3"),
        ({"scale": 1}, "which has 2, but it holds 1"),
        ({"center": None}, "not None"),
        ({"center": [True, False]}, "True, False or one number"),
        ({"scale": "yes"}, "scale must be numeric"),
        ({"center": {"a": 1, "c": 2}}, "no value for 'b'"),
        ({"center": pd.Series([1, 2, 3], list("aab"))}, "more than one value for 'a'"),
        ({"X": np.eye(2), "center": {"a": 1}}, "no column names"),
        ({"X": pd.DataFrame({"a": ["x", "y"]})}, "column 'a' of X must be numeric"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        scale(**{"X": pd.DataFrame({"a": [1, 2], "b": [3, 5]}), **options})
