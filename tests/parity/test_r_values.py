"""R's values go to Python and back whole, and no change to one passes."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlogreg.parity import Handle, attributes, compare, strategies, with_attributes

GENERATOR = """
pick <- function(x) x[[sample.int(length(x), 1)]]
some <- function(x, n) x[sample.int(length(x), n, TRUE)]
random_vector <- function(n) pick(list(
  some(c(rnorm(3), NA, NaN, Inf), n), some(c(1:3, NA), n), some(c(TRUE, FALSE, NA), n),
  some(c("a", "", "NA", NA), n), some(c(1i, 2.5, NA), n), some(as.raw(0:9), n),
  factor(some(c("a", "b", NA), n), sample(letters[1:3]), ordered = runif(1) < 0.5),
  .Date(some(c(0, 19000, NA), n)), .difftime(some(c(1 / 3, 2, NA), n), pick(c("mins", "days"))),
  .POSIXct(some(c(0, 1e9 + 1 / 3, NA), n), pick(c("UTC", "", "Asia/Tokyo")))))
random_value <- function(depth = 2) {
  n <- pick(0:3)
  x <- switch(sample.int(if (depth) 7 else 5, 1),
    random_vector(n),
    setNames(random_vector(n + 1), some(letters[1:3], n + 1)),
    { d <- some(1:2, pick(1:3)); x <- random_vector(prod(d)); dim(x) <- d
      if (n) dimnames(x) <- setNames(lapply(d, function(k) letters[1:k]), LETTERS[seq_along(d)])
      x },
    ts(rnorm(n + 1), start = 2000, frequency = 4),
    data.frame(a = random_vector(4), b = random_vector(4))[sample.int(4, n), ],
    lapply(seq_len(n), function(i) random_value(depth - 1)),
    setNames(lapply(0:n, function(i) random_value(depth - 1)), some(c("", letters[1:5]), n + 1)))
  if (depth && runif(1) < 0.3) attr(x, "extra") <- random_value(depth - 1)
  x
}
# Every value that differs from x in one element, or in one element of one attribute.
changed <- function(x) {
  kept <- attributes(x); bare <- x; attributes(bare) <- NULL; found <- list()
  add <- function(data, with) { attributes(data) <- with; found[[length(found) + 1]] <<- data }
  for (i in seq_along(bare)) {
    old <- bare[[i]]
    others <- if (is.list(bare)) changed(old) else list(switch(typeof(old),
      character = paste0(old, "x"), raw = !old, logical = !isTRUE(old),
      integer = if (identical(old, 1L)) 2L else 1L, if (is.finite(old)) old + 1 else 1))
    for (new in others) { data <- bare; data[[i]] <- new; add(data, kept) }
  }
  for (name in setdiff(names(kept), c("dim", "tsp"))) for (new in changed(kept[[name]])) {
    with <- kept; with[[name]] <- new; add(bare, with)
  }
  if (!is.null(kept$tsp)) { kept$tsp <- kept$tsp + c(1, 1, 0); add(bare, kept) }
  found
}
"""


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_generated_values_return_whole_and_every_change_shows(r, first):
    r.eval(f"made <- new.env(); local({{{GENERATOR}}}, made); NULL")
    for seed in range(first, first + 50):
        value = r.eval(f"set.seed({seed}); made$x <- made$random_value()")
        r.assign("back", value)
        code = r.eval("paste(deparse(made$x), collapse = '')")
        assert r.eval("identical(back, made$x)"), code
        assert compare(value, r.eval("made$x")).verdict == "identical", code
        for other in r.eval("made$changed(made$x)"):
            assert compare(other, value).verdict == "different", (code, other)


GROUPS = pd.DataFrame({"g": [2, 1, 2], "x": [1.0, 2.0, 5.0]})
MEANS = "tapply(c(1, 2, 5), c(2, 1, 2), mean)"
NOON = datetime.datetime(2020, 1, 1, 12, tzinfo=datetime.UTC)


@pytest.mark.parametrize(
    ("python", "code", "verdict"),
    [
        (GROUPS.groupby("g")["x"].mean(), MEANS, "equivalent"),
        (GROUPS.groupby("g")["x"].mean(), f"c({MEANS})", "identical"),
        (pd.Series([2.0, 3.0], [2, 1]), MEANS, "different"),
        (pd.Series([2.0, 3.0], pd.CategoricalIndex(["2", "1"])), MEANS, "different"),
        (GROUPS[GROUPS.g == 2], "data.frame(g = c(2, 1, 2), x = c(1, 2, 5))[-2, ]", "equivalent"),
        (pd.Series([2], ["a"]), "table(c('a', 'a'))", "equivalent"),
        (pd.Categorical(["a", "b"]), "factor(c('a', 'b'))", "identical"),
        (pd.Categorical(["a", "b"]), "factor(c('a', 'b'), c('b', 'a'))", "different"),
        (pd.Categorical(["a", "b"]), "ordered(c('a', 'b'))", "different"),
        (["a", "b"], "factor(c('a', 'b'))", "equivalent"),
        (NOON, "as.POSIXct('2020-01-01 12:00', 'UTC')", "identical"),
        (NOON, "as.POSIXct('2020-01-01 21:00', 'Asia/Tokyo')", "different"),
        (NOON.date(), "as.Date('2020-01-01')", "identical"),
        (datetime.timedelta(hours=1), "as.difftime(60, units = 'mins')", "identical"),
        (60.0, "as.difftime(60, units = 'mins')", "different"),
        ([1.0, 2.0], "ts(c(1, 2))", "different"),
        ([1.0, 2.0], "list(1, 2)", "identical"),
        (np.ones((1, 1)), "matrix(1, dimnames = list('a', 'b'))", "equivalent"),
        (1, "1", "equivalent"),
    ],
)
def test_natural_counterparts(r, python, code, verdict):
    result = compare(python, r.eval(code))
    assert result.verdict == verdict, str(result)


def test_an_attribute_is_given_or_ignored(r):
    theirs, ours = r.eval("scale(c(1, 3), scale = FALSE)"), np.array([[-1.0], [1.0]])
    assert attributes(theirs)["scaled:center"] == 2
    assert not compare(ours, theirs)
    assert compare(ours, theirs, ignore="scaled:center").verdict == "equivalent"
    assert compare(with_attributes(ours, {"scaled:center": 2.0}), theirs).verdict == "identical"


def test_edits_reach_r_and_nothing_goes_stale(r):
    series = r.eval("ts(1:3, start = 2000)")
    series[0] = 9
    r.assign("back", series)
    assert r.eval("identical(back, ts(c(9L, 2L, 3L), start = 2000))")
    assert attributes(series[1:]) == {}
    matrix = r.eval("matrix(1:4 / 2, 2, dimnames = list(c('a', 'b'), NULL))")
    matrix.iloc[0, 0] = 9.0
    assert r.call("is.matrix", matrix)
    assert r.call("max", matrix) == 9
    partly_named = r.eval("list(a = 1.5, 2.5)")
    partly_named.reverse()
    with pytest.warns(UserWarning, match="loses its attributes names"):
        assert r.call("names", partly_named) is None


def test_a_model_can_be_read_and_passed_back(r):
    formula = r.eval("am ~ wt")
    assert isinstance(formula, Handle)
    fit = r.call("glm", formula, "binomial", r.eval("mtcars"))
    assert list(fit["coefficients"].index) == ["(Intercept)", "wt"]
    expected = r.eval("predict(glm(am ~ wt, binomial, mtcars), data.frame(wt = 2:3))")
    found = r.call("predict", fit, pd.DataFrame({"wt": [2, 3]}))
    assert compare(found, expected).verdict == "identical"


@settings(max_examples=60)
@given(
    st.one_of(
        strategies.factors(allow_na=True),
        strategies.vectors(strategies.dates(allow_na=True)),
        strategies.times("Europe/Berlin"),
        strategies.data_frames({"t": strategies.times(allow_na=True), "d": strategies.dates()}),
    )
)
def test_factors_dates_and_times_come_back(r, value):
    assert compare(value, r.call("identity", value)).verdict == "identical"


def test_a_difftimes_tolerance_is_in_seconds(r):
    week = r.eval("as.difftime(1, units = 'weeks')")
    assert not compare(pd.Timedelta(days=1), week, atol=1)
    assert compare(pd.Timedelta(days=7, milliseconds=500), week, atol=1)


def test_rows_that_are_matched_by_key_keep_their_names(r):
    theirs = r.eval("data.frame(k = 1:2, row.names = c('y', 'x'))")
    assert not compare(pd.DataFrame({"k": [1, 2]}, ["x", "y"]), theirs, keys="k")
    assert compare(pd.DataFrame({"k": [2, 1]}, ["x", "y"]), theirs, keys="k")


def test_levels_are_spelt_as_r_spells_them(r):
    assert compare(pd.Categorical([4.0, 6.0]), r.eval("factor(c(4, 6))"))
    assert compare(pd.Categorical([True, False]), r.eval("factor(c(TRUE, FALSE))"))


def test_dates_from_r_can_be_edited(r):
    dates = r.eval("as.Date('2020-01-01') + 0:1")
    dates[0] = dates[1]
    assert r.call("format", dates).tolist() == ["2020-01-02"] * 2
