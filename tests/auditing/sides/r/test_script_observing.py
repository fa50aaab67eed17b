"""What a script is given, and what is made of its result."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits, edited_script

from rlogreg.auditing.cases.departures import plain_case
from rlogreg.auditing.judging.criteria import DEFAULT_CRITERIA
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.auditing.user_data import choose_user_data, try_user_data
from rlogreg.files.tables.analysis import Analysis
from rlogreg.files.tables.opening import open_table
from rlogreg.files.tables.options import TableOptions
from rlogreg.model.optim_call import ORIGINAL

pytestmark = pytest.mark.r
PLAIN = plain_case(ORIGINAL, is_one_vs_all=True)
HOOKS = """
early_alias <- optim
plain <- OneVsAllFunction
OneVsAllFunction <- function(X, y, Lambda) {
  given <<- list(X = X, y = y)
  change(plain(X, y, Lambda))
}
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    edits = ("optim(", "minimise("), ('print(paste0("J ", found$value))', "say(found$value)")
    script = edited_script(tmp_path_factory.mktemp("hooks"), *edits, after=HOOKS)
    with LiveR(script, try_out=False) as r:
        yield r


@pytest.fixture
def side(loaded):
    loaded.session.eval("change <- identity; minimise <- optim; say <- \\(J) print(paste('J', J))")
    return loaded


def changed(side, code):
    side.session.eval(f"change <- function(fit) {{ {code}; fit }}")
    return side.observe(PLAIN)


@pytest.mark.parametrize(
    ("changes", "is_true"),
    [
        ({}, "is.double(X) && identical(colnames(X), c('age', 'dose')) && is.character(y)"),
        ({"storage": "integer", "features": None}, "is.integer(X) && is.null(dimnames(X))"),
        ({"storage": "logical", "y": PLAIN.y == "no"}, "is.logical(X) && is.logical(y)"),
        ({"form": "data frame", "y": np.arange(60) % 2}, "is.data.frame(X) && is.integer(y)"),
        (
            {"form": "vector", "y": pd.Categorical(PLAIN.y, ordered=True)},
            "is.vector(X) && is.ordered(y)",
        ),
    ],
)
def test_a_case_reaches_r_with_its_types(side, changes, is_true):
    side.observe(replace(PLAIN, **changes))
    assert side.session.eval(f"with(given, {is_true})") is True


@pytest.mark.parametrize(
    ("analysis", "in_r"),
    [
        (Analysis("y", ["my count", "2nd"]), "as.matrix(d[1:2])"),
        (Analysis("y", ["flag"]), "as.matrix(d[3])"),
        (Analysis("y", ["flag", "2nd"]), "as.matrix(d[3:2])"),
        (Analysis("y"), "as.matrix(d[1:4])"),
        (Analysis(formula="y ~ `my count` * flag"), "model.matrix(y ~ my.count * flag, d)[, -1]"),
    ],
)
def test_a_file_reaches_r_as_read_csv_gives_it(side, tmp_path, analysis, in_r):
    rows = "".join(f"{i % 5},{i % 3},{str(i % 4 > 1).upper()},{i / 8},{i % 2}\n" for i in range(20))
    (path := tmp_path / "d.csv").write_text("my count,2nd,flag,size,y\n" + rows)
    data = choose_user_data(open_table(path, TableOptions()), analysis, 1.0, ORIGINAL)
    trial = try_user_data(Sides(PortSide(), side), data, DEFAULT_CRITERIA)
    assert not trial.judgement.having("different")
    side.session.eval(f"d <- read.csv('{path}'); X <- {in_r}; rownames(X) <- NULL")
    assert side.session.eval("identical(given, list(X = X, y = d$y))") is True


@pytest.mark.parametrize(
    ("code", "columns", "note"),
    [
        (
            "fit$Predict <- cbind(p = 0.5, id = 1:60, t = 'a', fit$Predict)",
            ("no", "yes"),
            "columns",
        ),
        ("names(fit$Predict)[1:2] <- c('yes', 'no')", ("yes", "no"), None),
        (
            "fit$Predict <- cbind(id = 1:60, setNames(fit$Predict, c('a', 'b', 'FINAL')))",
            ("a", "b"),
            "columns",
        ),
        (
            "fit <- list(1, predict = as.matrix(fit$Predict), THETA = fit$Theta)",
            ("no", "yes"),
            "elements",
        ),
        ("fit$Theta <- NULL", ("no", "yes"), "has no Theta"),
        ("fit$Predict$Final <- NULL", ("no", "yes"), "has no column Final"),
    ],
)
def test_probabilities_are_found_among_extras(side, code, columns, note):
    usual, seen = side.observe(PLAIN), changed(side, code)
    assert_same_bits(seen.values["probabilities"], usual.values["probabilities"])
    assert seen.names.columns == columns
    assert [note in each for each in seen.notes] == [True] * bool(note)
    assert ("Final" in seen.values, "theta" in seen.values) == (
        "no column Final" not in str(note),
        "no Theta" not in str(note),
    )


def test_names_are_reported_and_no_result_is_an_error(side):
    seen = changed(side, "colnames(fit$Theta) <- 1:3; rownames(fit$Predict) <- 60:1")
    assert (seen.names.coefficients, seen.names.rows[0]) == (("1", "2", "3"), "60")
    assert "neither Theta nor Predict" in changed(side, "fit <- NULL").error


@pytest.mark.parametrize(
    ("say", "is_compared", "note"),
    [
        ("{ message('a'); warning('b'); print(paste('J', J)) }", True, None),
        ("{ cat('next\\n'); print(paste('J', J)) }", True, "prints more"),
        ("print(paste('J', round(J, 3)))", False, "prints otherwise"),
        ("NULL", False, "prints nothing"),
    ],
)
def test_printing_is_a_note(side, say, is_compared, note):
    side.session.eval(f"say <- function(J) {say}")
    seen = side.observe(PLAIN)
    assert ("J line" in seen.values) == is_compared
    assert [note in each for each in seen.notes] == [True] * bool(note)


@pytest.mark.parametrize(
    "route", ["early_alias", "stats:::optim", "{ library(stats); get('optim', 'package:stats') }"]
)
def test_optim_is_watched_by_every_route(side, route):
    side.session.eval(f"minimise <- {route}")
    assert len(side.observe(PLAIN).paths) == 2


def test_another_optimiser_leaves_out_what_only_optim_tells(side):
    side.session.eval("minimise <- function(par, fn, gr, ..., method) nlminb(par, fn, gr, ...)")
    seen = side.observe(PLAIN)
    assert set(seen.values) == {"cost", "gradient", "theta", "classes", "probabilities", "Final"}
    assert seen.settings is None
