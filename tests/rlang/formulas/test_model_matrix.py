"""model_matrix on chosen cases: R's corners, the kinds of table, and what it refuses."""

import datetime
import itertools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from formula_cases import Judge, assert_same, frame, quiet_matrix

import rlogreg
from rlogreg import InputError


@pytest.fixture(scope="module")
def judge(r):
    return Judge(r)


@pytest.mark.parametrize(
    ("source", "formula"),
    [
        ("infert", "case ~ age + education + factor(induced) * spontaneous + I(parity > 1)"),
        ("faithful", "~ poly(eruptions, waiting, degree = 6, raw = TRUE)"),
        ("faithful", "~ polym(eruptions, waiting, degree = 6, raw = TRUE)"),
        ("as.data.frame(Titanic)", "Survived ~ Class * Sex + Age"),
        ("airquality", "I(Ozone > 60) ~ . - Day + scale(Solar.R) + factor(Month)"),
        ("mtcars", "factor(am) ~ .^2"),
    ],
)
def test_public_data(r, judge, source, formula):
    data = r.eval(source).reset_index(drop=True)
    assert_same(quiet_matrix(formula, data), judge.matrix(formula, data))


@pytest.mark.parametrize(
    "formula",
    [
        *("~ 1", "~ 0", "~ 1 * x", "~ x - (f - 1)", "~ x:f + f:g", "~ x:f + x:g - 1"),
        *("~ (x + f + l + g)^2.5", "~ (f + g)^1000000", "~ f/g/x", "y ~ . - y", "y ~ .:x"),
        *("~ I(2^-x^2) + I(-x^2) + I(x == !l)", "~ poly(x, 2, raw = TRUE):f:a.b", "~ x +\n\tf"),
        *("~ factor(größe, 1:3, 'L')", "~ factor(größe, 1:3, c('a', 'b', 'a'))"),
        *("~ scale(log(x)) + scale(a.b, 1.5, 2)", "~ I(scale(x)^2)", "~ I(n * n) + I(n + 0L)"),
    ],
)
def test_corners(judge, formula):
    data = frame(3, gaps=0.05)
    assert_same(quiet_matrix(formula, data), judge.matrix(formula, data))


@pytest.mark.parametrize(
    "expression",
    [
        *("a^b", "a/b", "a * b", "a & b", "a | b", "a^3", "a^1", "a^0L", "a^-1L", "exp(a)"),
        *("log(a)", "log1p(a)", "sqrt(a)", "log(a, 2)", "log(a, 10)", "log(a, 1)", "log(a, 0)"),
    ],
)
def test_special_values(judge, expression):
    sizes = [0.0, 5e-324, 0.5, 1, 2, 3, 1001, 1e308, np.inf]
    values = [np.nan, *sizes, *(-size for size in sizes)]
    data = pd.DataFrame(itertools.product(values, values), columns=["a", "b"])
    formula = f"~ I({expression})"
    assert_same(quiet_matrix(formula, data), judge.matrix(formula, data))


def test_the_c_librarys_bits_on_many_values(judge, random):
    data = pd.DataFrame({"x": random.lognormal(size=20_000), "k": random.integers(-9, 9, 20_000)})
    formula = "~ exp(x) + log(x) + log2(x) + log10(x) + log1p(x) + log(x, 3) + I(x^3) + I(x^k)"
    assert_same(quiet_matrix(formula, data), judge.matrix(formula, data))


def test_names_of_columns_and_levels(judge):
    names = ["if", "_a", ".1a", ".a", "a`b", "a\\b", "a²", "日本", "NA", "2", "a\nb", "é", "आयु"]
    data = pd.DataFrame(1.0, range(10), names)
    data["v"] = [1e5, 1e-4, 0.1 + 0.2, 0.3, 123456.7, 1e15, -0.0, np.inf, 1 / 3, 100000.5]
    data["g"] = ["", "NA", "a", "A", " a"] * 2
    assert_same(quiet_matrix("~ . + factor(v)", data), judge.matrix("~ . + factor(v)", data))


def test_dropped_rows_are_counted_and_the_others_keep_their_index():
    data = pd.DataFrame({"x": [1, -1, None, 4]}, list("abcd"))
    with pytest.warns(UserWarning, match="dropped 2 of 4 rows .* the first is row 2"):
        assert list(rlogreg.model_matrix("~ log(x)", data).index) == ["a", "d"]


@pytest.mark.filterwarnings("error")
def test_complete_data_give_no_warning_and_share_no_memory():
    data = pd.DataFrame({"x": [1.0, np.inf], "l": [True, False]})
    matrix = rlogreg.model_matrix("~ x * l", data)
    assert not np.shares_memory(matrix.to_numpy(), data.x.to_numpy())


def test_integers_that_overflow_are_told_of():
    with pytest.warns(UserWarning, match="dropped|integers") as caught:
        rlogreg.model_matrix("~ I(n * n)", {"n": [2, 50_000]})
    assert "as.numeric()" in str(caught[0].message)


PLAIN = {
    "n": [100_000, 2, None, 2, 7],
    "l": [True, None, False, False, True],
    "g": ["b", "A", "a", "a", "B"],
    "f": ["lo", "hi", "lo", "hi", "hi"],
}
LEVELS = ["lo", "none", "hi"]
IN_PANDAS = pd.DataFrame(PLAIN).astype(
    {"n": "Int64", "l": "boolean", "f": pd.CategoricalDtype(LEVELS)}
)
IN_POLARS = pl.DataFrame(PLAIN, schema_overrides={"f": pl.Enum(LEVELS), "g": pl.Categorical})
IN_ARROW = pa.table({**PLAIN, "f": pa.array(IN_PANDAS.f)})
TABLES = {
    "polars": IN_POLARS,
    "pyarrow": IN_ARROW,
    "pandas on pyarrow": IN_ARROW.to_pandas(types_mapper=pd.ArrowDtype),
    "objects": IN_PANDAS.astype(dict.fromkeys("nlg", object)),
    "dict": dict(IN_PANDAS.items()),
    "dict of polars": IN_POLARS.to_dict(),
    "dict of pyarrow": {name: IN_ARROW[name] for name in PLAIN},
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_gives_rs_matrix(judge, kind):
    formula = "~ factor(n) + l + g + f"
    assert_same(quiet_matrix(formula, TABLES[kind]), judge.matrix(formula, IN_PANDAS))


ODD = frame(0, gaps=0).assign(
    ranked=lambda table: table.f.cat.as_ordered(),
    day=datetime.date(2020, 1, 1),
    time=pd.Timestamp("2020-01-01"),
    mixed=[1, "a"] * 12,
    same="a",
    empty=np.nan,
)


def test_a_column_of_any_type_can_be_subtracted():
    data = ODD[["x", "ranked", "day", "time", "mixed", "same"]]
    matrix = rlogreg.model_matrix("~ . - ranked - day - time - mixed - same", data)
    assert list(matrix.columns) == ["(Intercept)", "x"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("~ ranked", "ranked is an ordered factor.*as_unordered"),
        ("~ factor(ranked)", "is an ordered factor"),
        ("~ poly(x, 2)", "orthogonal polynomials are not ported; add raw = TRUE"),
        ("~ poly(x, n, 2, raw = TRUE)", "degree = and raw = TRUE by name"),
        ("~ x + offset(n)", r"offset\(\) is not ported"),
        ("~ x + (1 | g)", "random effects"),
        ("~ ns(x)", r"ns\(\) is not ported: compute it as a column"),
        ("~ __import__('os')", "cannot have '_' at character 3"),
        ("~ I(x); q()", "cannot have ';'"),
        ("~ d$x", "name the column alone"),
        ("~ I(x<-1)", "put a space after <"),
        ("~ I(0 < x < 1)", "join two comparisons with &"),
        ("~ day", "column 'day' holds 'date'"),
        ("~ time", "column 'time' holds 'Timestamp'"),
        ("~ mixed", "column 'mixed' holds 'int', 'str'"),
        ("~ same", "same has only the level 'a'"),
        ("~ x + empty", "no row is complete: empty is missing or NaN in 24 of 24"),
        ("~ scale(x * 0)", "the scale 0"),
        ("~ a.bb", "needs a column 'a.bb'.* Did you mean 'a.b'"),
        ("~ a b", "cannot have 'b' at character 5: .* backticks"),
        ("~ `a b", "quote is not closed"),
        ("~ log(x,)", r"cannot have '\)' at character 9: expected a name, a number"),
        ("~ log(x", "ends too soon"),
        ("x + f", "has no ~"),
        ("y ~ x ~ f", "cannot have '~' at character 7"),
        ("y ~ y + x", "the response y is on the right"),
        ("~ x + 2", "2 is not a term"),
        ("~ x^1", r"For a power of a column, use I\(\)"),
        ("~ I(2)", "is a constant"),
        ("~ log(g)", "g is text or a factor"),
        ("~ I(g < 'b')", "< needs numbers"),
        ("~ I(x == '1')", "take the quotes away"),
        ("~ I(x %% 2)", "whole numbers"),
        ("~ log(x, b = 2)", r"only log\(x, base\) is ported"),
        ("~ factor(log(x))", "NaN, of which R would make a level"),
        ("~ factor(y, labels = c('a', 'b'))", "give levels"),
        ("~ factor(n, levels = c(1, 100000))", 'would not match it with "1e\\+05"'),
        ("~ scale(x, center = F) + scale(x, scale = F)", "for one variable"),
        ("~ " + "(" * 5000 + "x" + ")" * 5000, "limit of 40 levels"),
        ("~ I(" + "-" * 5000 + "x)", "limit of 40 levels"),
        ("~ I(" + "(" * 38 + "x" + "^2:1%%1*1+1<1&1|1)" * 39, "limit of 500 bytes"),
        ("~ x" + " + x" * 50_000, "limit of 200,000 characters"),
        ("~ poly(x, n, y, degree = 1e9, raw = TRUE)", "limit of 20,000 columns"),
        ("~ factor(x):factor(a.b):factor(-x):f", "limit of 20,000 columns"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals_name_the_cause(formula, message):
    with pytest.raises(InputError, match=message):
        rlogreg.model_matrix(formula, ODD)


@pytest.mark.parametrize("formula", ["~ .^20", "~ .:.:.:.", "~ . %in% .", "~ . * . * . * ."])
def test_a_formula_that_would_explode_is_refused(formula):
    with pytest.raises(InputError, match="limit of"):
        rlogreg.model_matrix(formula, pd.DataFrame(np.ones((2, 60))))


def test_a_long_sum_is_not_deep():
    data = pd.DataFrame(np.ones((2, 3000))).add_prefix("v")
    assert rlogreg.model_matrix("~" + "+".join(data), data).shape == (2, 3001)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.ones((2, 2)), "must be a data frame or a dict of columns, not ndarray"),
        ({"x": [1, 2], "z": [1]}, "does not make a table: .* same length"),
        ({"x": [10**400]}, "too large"),
        ({"x": pd.Series([10**400], dtype=object)}, "too large"),
        ({"x": []}, "no rows"),
        ({"g": ["a", "b" * 1000]}, "limit of 1,000 characters"),
        ({"": [1]}, "column named ''"),
        ({".": [1]}, "column named '.'"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "several columns named 'x'"),
    ],
)
def test_tables_that_cannot_serve(data, message):
    with pytest.raises(InputError, match=message):
        rlogreg.model_matrix("~ .", data)
