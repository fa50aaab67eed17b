"""A design gives new rows the right columns or a clear error, and survives being stored."""

import copy
import io

import numpy as np
import pandas as pd
import pytest
from formula_cases import Judge, bits, frame

from rlogreg import InputError
from rlogreg.rlang.formulas.design import Design


def learn(formula, **columns):
    return Design.learn(formula, columns).design


def test_what_is_learned():
    data = pd.DataFrame(
        {"y": ["a", "b", None, "a"], "x": [1.0, 2, 3, 4], "id": [1, np.nan, 3, 4]}, list("pqrs")
    )
    design, X, y, kept = Design.learn("y~.  - id", data)
    assert (design.formula, design.response_name) == ("y~.  - id", "y")
    assert (design.columns, design.variables, design.has_intercept) == (("x",), ("x",), True)
    assert (X.tolist(), kept.tolist()) == ([[1], [4]], [True, False, False, True])
    assert y.to_dict() == {"p": "a", "s": "a"}
    assert design.response(data).equals(data.y)
    assert design.r_formula() == "y ~ (x + id) - id"
    X, kept = design.apply({"other": [0, 0], "x": [None, 7]})
    assert (X.tolist(), kept.tolist()) == ([[7]], [False, True])


@pytest.mark.parametrize(
    ("response", "values", "dtype"),
    [
        ("I(y > 0)", [False, True], "bool"),
        ("y == 0", [True, False], "bool"),
        ("factor(y)", ["0", "2"], "category"),
        ("y/2", [0, 1], "float64"),
    ],
)
def test_a_response_may_be_an_expression(response, values, dtype):
    data = {"y": [0, 2, None], "x": [1, 2, 3]}
    design, _, y, _ = Design.learn(f"{response} ~ .", data)
    assert (y.name, y.tolist(), y.dtype, design.dot) == (response, values, dtype, ("x",))
    assert design.response(data).isna().tolist() == [False, False, True]


def test_a_formula_with_one_side_has_no_response():
    design, _, y, _ = Design.learn("~ x", {"x": [1]})
    assert y is design.response_name is None
    with pytest.raises(InputError, match="has no response"):
        design.response({"x": [1]})


def test_each_row_alone_gets_the_columns_that_it_had():
    """R's predict() would compute a scale() inside another call afresh."""
    formula = "~ I(scale(x)^2) + poly(scale(a.b), x, degree = 2, raw = TRUE) + factor(n) * g + f:l"
    data = frame(1, gaps=0)
    design, X, _, _ = Design.learn(formula, data)
    rows = [design.apply(data.iloc[[i]])[0][0] for i in range(len(data))]
    assert bits(rows) == bits(X)
    assert design.apply(data.iloc[:0])[0].shape == (0, X.shape[1])


@pytest.mark.parametrize("formula", ["~ v", "~ factor(v)", "~ relevel(factor(v), 'REF')"])
@pytest.mark.parametrize(
    "levels", [["01", "02", "10"], ["1.0", "2.5", "100000"], ["F", "T"], ["false", "true"]]
)
def test_levels_that_a_csv_file_turns_into_numbers_or_logicals(r, formula, levels):
    design, X, _, _ = Design.learn(formula.replace("REF", levels[1]), {"v": levels})
    read_by_r = r.call("read.csv", text="\n".join(["v", *levels]))
    for table in (read_by_r, pd.read_csv(io.StringIO("\n".join(["v", *levels])))):
        assert bits(design.apply(table)[0]) == bits(X)


FORMS = {
    "integers": [100_000, 2, 3],
    "doubles": [1e5, 2.0, 3.0],
    "categories": pd.Categorical([100_000, 2, 3], [3, 100_000, 2]),
    "categories of doubles": pd.Categorical([1e5, 2.0, 3.0]),
    "text": ["100000", "2", "3"],
    "categories of text": pd.Categorical(["100000", "2", "3"], ["3", "9", "2", "100000"]),
}


@pytest.mark.parametrize(
    "formula",
    ["~ v", "~ factor(v)", "~ I(v == 2)", "~ factor(v, c(2L, 3L, 100000L))", "~ I(v %in% 2:3)"],
)
@pytest.mark.parametrize("before", FORMS)
def test_a_change_of_type_gives_the_same_columns_or_an_error(formula, before):
    try:
        design, X, _, _ = Design.learn(formula, {"v": FORMS[before]})
    except InputError as error:
        assert 'R spells a value "1e+05"' in str(error)  # noqa: PT017
        return
    served = set()
    for after, values in FORMS.items():
        try:
            new, _ = design.apply({"v": values})
        except InputError:
            continue
        assert bits(new) == bits(X), after
        served.add(after)
    assert before in served
    if formula in ("~ v", "~ factor(v)"):
        assert served >= {"integers", "doubles"}


@pytest.mark.parametrize(
    ("formula", "old", "new", "message"),
    [
        ("~ v", ["a", "b"], ["a", None, "c"], "column 'v' has 'c' at row 3, .* had: 'a', 'b'"),
        ("~ factor(v)", [4, 6], [6, 8], r"column 'v', as factor\(v\), has '8' at row 2"),
        ("~ v", ["1", "01"], [1], "could be any of the levels '01', '1'"),
        ("~ v", [1, 2], ["1"], "'v' holds text or categories, but held numbers"),
        ("~ v", [1, 2], [True], "'v' holds logicals, but held numbers"),
        ("~ v", [True, False], [1], "'v' holds numbers, but held logicals"),
        ("~ I(v == '01')", ["01", "1"], [1], "'v' holds numbers, but held text"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(formula, old, new, message):
    with pytest.raises(InputError, match=message):
        learn(formula, v=old).apply({"v": new})


def test_a_level_of_incomplete_rows_alone_is_not_unseen():
    data = {"g": ["a", "b", "c"], "x": [1, 2, None]}
    assert Design.learn("~ g + x", data).design.apply(data)[1].tolist() == [True, True, False]


def test_a_missing_column_is_named_even_if_r_has_such_a_constant():
    with pytest.raises(InputError, match="needs a column 'pi'"):
        learn("~ I(x * pi)", x=[1], pi=[2]).apply({"x": [1]})
    assert learn("~ I(x * pi)", x=[1]).apply({"x": [1], "pi": [2]})[0] == np.pi


@pytest.mark.parametrize("old", [["a", "b"], [1, 2], [True, False]])
@pytest.mark.parametrize("gap", [None, np.nan])
def test_an_empty_column_has_any_type(old, gap):
    assert learn("~ v", v=old).apply({"v": [gap]})[1].tolist() == [False]


def test_text_in_a_formula_stays_text_in_r(r):
    name, level = 'a` + stop("run") + `\\', '"); stop("run"); ("\\\n'
    data = pd.DataFrame({name: [1.0, 2], "g": [level, "b"]})
    design = Design.learn("""~ . + I(g == '"); stop("run"); ("\\\\\\n')""", data).design
    assert list(Judge(r).matrix(design.r_formula(), data).columns[1:]) == list(design.columns)


def damaged_copies(value):
    """Each with one part taken out, added or replaced."""
    yield from (other for other in (None, 1, "z", [], {}, ["z"], True) if other != value)
    if isinstance(value, list | dict):
        yield [*value, "z"] if isinstance(value, list) else {**value, "z": ["a", "b"]}
        for key in range(len(value)) if isinstance(value, list) else value:
            without = copy.copy(value)
            del without[key]
            yield without
            for part in damaged_copies(value[key]):
                changed = copy.copy(value)
                changed[key] = part
                yield changed


def test_any_damage_to_a_stored_design_is_noticed():
    data = frame(0, gaps=0)[["y", "x", "f", "g"]]
    stored = Design.learn("y ~ . + scale(x) + f:g", data).design.to_json()
    copies = list(damaged_copies(stored))
    assert len(copies) > 300
    for damaged in copies:
        with pytest.raises(InputError, match=r"formula is damaged|not among the levels"):
            Design.from_json(damaged).apply(data)  # only the rows can show a renamed baseline


@pytest.mark.parametrize(
    "change",
    [
        {"formula": "y ~ scale(x) - system('ls')"},
        {"formula": "system('ls') + y ~ scale(x)"},
        {"scalings": {"scale(x)": ["1.5", "2"]}},
        {"scalings": {"scale(x)": ["nan", "0x1.0000000000000p+0"]}},
        {"scalings": {"scale(x)": ["0x0.0p+0", "0x0.0p+0"]}},
        {"kinds": [["x", "text"]]},
    ],
)
def test_a_stored_design_cannot_hold_what_a_formula_cannot(change):
    stored = learn("y ~ scale(x)", y=[0, 1], x=[1, 2]).to_json()
    with pytest.raises(InputError, match="the stored formula is damaged"):
        Design.from_json(stored | change)
