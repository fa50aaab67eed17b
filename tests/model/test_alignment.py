import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import assert_same_bits, python

import rlogreg
from rlogreg import InputError, OneVsAllClassifier
from rlogreg import logistic_regression as descent

TABLES = {
    "table": lambda X: pa.Table.from_batches(pa.table(X).to_batches(max_chunksize=40)),
    "batch": lambda X: pa.RecordBatch.from_pandas(X),
    "records": lambda X: X.to_records(index=False),
    "structured": lambda X: np.asarray(X.to_records(index=False)),
    "dict": lambda X: X.to_dict("list"),
    "dict of Series": dict,
    "rows": lambda X: [row for _, row in X.iterrows()],
    "polars": lambda X: pl.DataFrame(X.to_dict("list")),
}
PREDICTORS = ["predict", "predict_proba", "predict_log_proba", "decision_function"]


def fit(X, y):
    return rlogreg.OneVsAllFunction(X, y, 1, verbose=False)


@pytest.mark.parametrize("kind", TABLES)
def test_columns_are_matched_by_name(iris, kind):
    (X, y), table = iris, TABLES[kind]
    plain, named = fit(X, y), fit(table(X), y)
    assert named.features == list(X)
    assert_same_bits(named.Theta, plain.Theta)
    turned = X.iloc[:, ::-1].assign(note="text")
    assert_same_bits(plain.predict_proba(table(turned)), plain.predict_proba(X))
    with pytest.raises(InputError, match=r"lacks the model's features 'Sepal\.Length'"):
        plain.predict(table(turned.drop(columns="Sepal.Length")))


@pytest.mark.parametrize("kind", sorted(set(TABLES) - {"polars"}))
def test_the_estimator_matches_them_too(iris, kind):
    (X, y), table = iris, TABLES[kind]
    plain, named = OneVsAllClassifier().fit(X, y), OneVsAllClassifier().fit(table(X), y)
    assert list(named.feature_names_in_) == list(X)
    for method in PREDICTORS:
        expected = getattr(plain, method)(X)
        assert np.array_equal(getattr(named, method)(table(X.iloc[:, ::-1])), expected)


@pytest.mark.parametrize("kind", TABLES)
def test_scale_matches_them_too(iris, kind):
    X, table = iris[0], TABLES[kind]
    first = rlogreg.scale(table(X))
    again = rlogreg.scale(table(X.iloc[:, ::-1]), first.center, first.scale)
    assert_same_bits(again[list(X)].to_numpy(), rlogreg.scale(X).to_numpy())


def test_a_single_row_is_matched_by_name(iris):
    X, y = iris
    turned = X.iloc[:, ::-1].assign(Species=y)
    for model in (fit(X, y), fit(X[["Petal.Width"]], y)):
        expected = model.predict_proba(X).to_numpy()[[60]]
        for row in (turned.iloc[60], dict(turned.iloc[60]), turned.to_records()[60]):
            assert_same_bits(model.predict_proba(row).to_numpy(), expected)


def test_a_series_of_one_feature_is_still_a_column(iris):
    X = pd.DataFrame(iris[0].to_numpy()[:, 3:])
    model = fit(X, iris[1])
    assert list(model.predict(X[0])) == list(model.predict(X))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pa.table({"a": [1, None, 3]}), "missing value .* row 2, column 'a'"),
        (pa.table({"a": [True, None, False]}), "missing value .* row 2, column 'a'"),
        (pa.table({"a": pa.array([7, 8, 7]).dictionary_encode()}), "'a' of X holds categories"),
        (pa.table({"a": ["1", "2", "3"]}), "'a' of X must be numeric"),
        (np.ma.array(np.ones(3, [("a", float)]), mask=[(0,), (1,), (0,)]), "row 2, column 'a'"),
        (list(np.ma.masked_equal([[1], [2], [3]], 2)), "missing value .* row 2"),
        ({"a": [1, 2, 3], "b": [1]}, "'b' of X has 1 values, but column 'a' has 3"),
        ({"a": pd.Series([1, 2, 3]), "b": pd.Series([1, 2, 3])[::-1]}, "different order"),
    ],
)
def test_unusable_columns(X, message):
    with pytest.raises(InputError, match=message):
        fit(X, [0, 1, 0])


@pytest.mark.parametrize("values", [["b", "a", "c"], [2, 1, 3], [True, False, False]])
@pytest.mark.parametrize("is_dictionary", [False, True])
def test_arrow_labels(values, is_dictionary):
    def chunked(*parts):
        arrays = map(pa.array, parts)
        return pa.chunked_array([a.dictionary_encode() if is_dictionary else a for a in arrays])

    X, y, plain = np.arange(6.0)[:, None], chunked(values, values[::-1]), values + values[::-1]
    for labels in (y, pa.table({"y": y})):
        assert fit(X, labels).Theta.equals(fit(X, plain).Theta)
        assert list(OneVsAllClassifier().fit(X, labels).classes_) == sorted(set(values))
    for train in (fit, OneVsAllClassifier().fit):
        with pytest.raises(InputError, match="missing label at row 5"):
            train(X, chunked(values, [values[0], None, values[1]]))


@pytest.mark.parametrize("form", [np.ma.asarray, list])
def test_the_estimator_refuses_masked_values(iris, form):
    X, y = np.ma.array(iris[0].to_numpy(), mask=False), np.ma.array(iris[1].factorize()[0])
    fitted = OneVsAllClassifier().fit(form(X), form(y))
    masked_X, masked_y = X.copy(), y.copy()
    masked_X[4, 1] = masked_y[6] = np.ma.masked
    for method in PREDICTORS:
        with pytest.raises(InputError, match="row 5, column 2"):
            getattr(fitted, method)(form(masked_X))
    for call in (OneVsAllClassifier().fit, fitted.score):
        with pytest.raises(InputError, match="row 5, column 2"):
            call(form(masked_X), y)
        with pytest.raises(InputError, match="missing label at row 7"):
            call(X, form(masked_y))


PAIRINGS = {
    "CostFunction": lambda X, y: rlogreg.CostFunction(X, y, [0.5], 1),
    "GradFunction": lambda X, y: rlogreg.GradFunction(X, y, [0.5], 1),
    "TrainLogisticReg": lambda X, y: rlogreg.TrainLogisticReg(X, y, 1),
    "OneVsAllFunction": lambda X, y: fit(X, y).Theta,
    "fit": lambda X, y: OneVsAllClassifier().fit(X, y).theta_,
    "score": lambda X, y: OneVsAllClassifier().fit(X, np.asarray(y)).score(X, y),
    "cost_function": lambda X, y: descent.cost_function(X["a"], y),
    "log_likelihood": lambda X, y: descent.log_likelihood(X, y, [0.5]),
    "logistic_reg": lambda X, y: descent.logistic_reg(0.1, X, y, 5),
}
INDEXES = [
    pd.RangeIndex(4),
    pd.Index(["a", "a", "b", None]),
    pd.date_range("2020-01-01", periods=4),
    pd.MultiIndex.from_product([[1, 2], ["a", "b"]]),
    pd.CategoricalIndex(list("abcd")),
]


@pytest.mark.parametrize("name", PAIRINGS)
@pytest.mark.parametrize("index", INDEXES, ids=lambda index: type(index).__name__)
def test_rows_in_another_order_are_refused(name, index):
    X, y = pd.DataFrame({"a": [0.1, 0.4, 0.3, 0.9]}, index), pd.Series([0, 0, 1, 1], index)
    call = PAIRINGS[name]
    with pytest.raises(InputError, match=r"different order.*y\.loc\[.\.index\].*y\.to_numpy"):
        call(X, y.iloc[::-1])
    for other in [*INDEXES, pd.Index([3, 0, 1, 7]), pd.Index([0, 1, 2, 3], dtype="Int64")]:
        assert np.array_equal(call(X, y.set_axis(other)), call(X, y.to_numpy()))


def test_coefficients_in_another_order_are_refused(iris):
    X, y = iris
    theta, is_first = fit(X, y).Theta.iloc[0], y == y[0]
    design = X.assign(ones=1.0)
    assert rlogreg.CostFunction(design[["ones", *X]], is_first, theta, 1) < 0.1
    with pytest.raises(InputError, match="Theta names the columns of X in a different order"):
        rlogreg.CostFunction(design.iloc[:, ::-1], is_first, theta, 1)
    with pytest.raises(InputError, match="weights names the columns of x"):
        descent.log_likelihood(X.iloc[:, ::-1], is_first, theta[1:])


def test_lists_need_no_table_library():
    code = """
import sys
from rlogreg.model import alignment, inputs
alignment.check_row_order([[1], [2]], [0, 1])
print(inputs.as_matrix([[1], [2]]).shape, {"pandas", "pyarrow"} & set(sys.modules))
"""
    assert python("-c", code).stdout == "(2, 1) set()\n"


def test_named_tuples_are_matched_by_name():
    X = pd.DataFrame({"a": [1.0, 2, 8, 9], "b": [9.0, 7, 2, 1]})
    fit = rlogreg.OneVsAllFunction(X, list("uuvv"), Lambda=1, verbose=False)
    rows = list(X[["b", "a"]].itertuples())
    assert_same_bits(np.asarray(fit.predict_proba(rows)), np.asarray(fit.predict_proba(X)))
    assert list(fit.predict(rows[3])) == ["v"]
