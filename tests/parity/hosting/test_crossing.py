"""Every R value crosses to Python as an RValue and back, on both routes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlogreg.errors import InputError
from rlogreg.files.r_files import serialize, unserialize
from rlogreg.parity import RError
from rlogreg.rlang.values import NA_INTEGER, RValue, characters

pytestmark = pytest.mark.r

PRELUDE = r"""
made <- function(code) kept <<- eval(parse(text = code), globalenv())
is_kept <- function(x) identical(x, kept, num.eq = FALSE)
marked <- function(x, encoding) `Encoding<-`(x, encoding)
odd <- c(marked("caf\xe9", "latin1"), marked("\x81", "latin1"), marked("\xc3\xa9", "bytes"),
         "\xff", marked("\xff", "UTF-8"), "<ff>", "\u00e9", "", NA, "NA")
setClass("Point", representation(x = "numeric")); setClass("Metres", contains = "numeric")
NULL"""


@pytest.fixture(scope="module", autouse=True)
def _prelude(live):
    live.eval(PRELUDE)


@pytest.mark.parametrize(
    "code",
    [
        "c(1i, NA, complex(real = NaN, imaginary = -0))",
        "as.raw(0:255)",
        "c(NA, NaN, -0, Inf, 5e-324)",
        "list(NULL, list(), character(), 1:1000, as.character(1:300))",
        "odd",
        "rep(odd, 100)",
        "rep(odd[c(1, 7:10)], 100)",
        "setNames(1:10, odd)",
        "iris",
        "iris[c(5, 3), ]",
        "mtcars",
        "ts(1:8, c(2000, 2), frequency = 4)",
        "Titanic",
        "as.POSIXlt('2020-03-01 12:00', 'Asia/Tokyo')",
        "numeric_version('1.2.3')",
        "Reduce(function(inner, i) list(inner), 1:100, 1)",
        "lm(mpg ~ wt + factor(cyl), mtcars)",
        "glm(am ~ wt, binomial, mtcars)",
        "structure(1:2, f = sum, inner = structure('a', e = globalenv()))",
        "structure(data.frame(a = 1:2, f = I(list(sd, 1))), made = quote(g(x)))",
        "matrix(list(1, quote(a), NULL, sd), 2, dimnames = list(c('a', 'b'), NULL))",
        "alist(a = , b = stop('not run'))",
        "quote(stop('not run'))",
        "quote(no_such_variable)",
        "y ~ x",
        "expression(a, 1)",
        "pairlist(a = 1)",
        "new.env()",
        "new('Point', x = 1)",
        "new('Metres', 2)",
        "new('externalptr')",
        "compiler::compile(quote(stop('not run')))",
    ],
)
def test_r_finds_a_value_identical_after_the_trip(live, code):
    value = live.call_raw("made", code)
    assert live.call("is_kept", value) is True
    live.assign("back", unserialize(serialize(value)))
    assert live.eval("is_kept(back)") is True


def test_row_names_keep_their_form(live):
    automatic = live.call_raw("made", "data.frame(a = 1:3)")
    assert automatic.attribute("row.names").tolist() == [NA_INTEGER, -3]
    assert live.call(".row_names_info", automatic) == -3
    assert live.call(".row_names_info", live.call_raw("made", "iris[1:3, ]")) == 3


def test_strings_that_are_no_text_are_readable_and_equal_no_text(live):
    texts = live.call_raw("get", "odd").data
    assert [texts[0], *texts[5:]] == ["café", "<ff>", "é", "", None, "NA"]
    assert f"{texts[3]}" == "<ff>"
    assert len(set(texts)) == len(texts)


@settings(max_examples=25)
@given(
    st.lists(
        st.none()
        | st.text(st.characters(codec="utf-8", min_codepoint=1))
        | st.sampled_from([0, 9, 265, 2304]).map("\t".__mul__),
        min_size=1,
        max_size=8,
    )
)
def test_many_strings_cross_as_a_few_do(live, texts):
    repeated = live.call_raw("rep", characters(texts), 300)
    assert repeated.data == texts * 300
    sizes = live.call_raw("nchar", repeated, "bytes", keepNA=True).data.tolist()
    assert sizes == [NA_INTEGER if text is None else len(text.encode()) for text in texts] * 300


def test_a_handle_tells_what_it_stands_for(live):
    formula = live.call_raw("made", "y ~ log(x)")
    assert (formula.kind, formula.data[2:]) == ("handle", ("language", ("formula",), "y ~ log(x)"))
    assert live.call_raw("get", "kept") == formula
    assert live.call_raw("new.env").data.number != live.call_raw("new.env").data.number


def test_a_handle_serves_its_own_session_only(live, r):
    with pytest.raises(RError, match="`y ~ x` belongs to another R session"):
        r.call("class", live.call_raw("made", "y ~ x"))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (characters(["a\0b"]), "no NUL"),
        (characters(["a\0b"] * 300), "no NUL"),
        (characters(["\ud800"] * 300), "no surrogate"),
        (RValue("double", np.ones(3), {"names": characters("ab")}), "do not fit"),
        (RValue("function", None, {}), "the kind 'function'"),
    ],
)
def test_what_r_cannot_hold_is_refused(live, value, message):
    with pytest.raises(InputError, match=message):
        live.call("identity", value)
    assert live.eval("1") == 1
