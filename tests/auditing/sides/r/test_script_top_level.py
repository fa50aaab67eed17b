"""A script's top level can make its functions give other answers than the audit would see."""

import pytest
from helpers import edited_script

import rlogreg

pytestmark = pytest.mark.r
USES_LIMIT = '"BFGS")', '"BFGS", control = list(maxit = limit))'
FITS = "fit <- OneVsAllFunction(as.matrix(iris[1:4]), iris$Species, 1)"
PASSES = "identical", "equivalent"


def verdict(iris_csv, script):
    return rlogreg.audit(iris_csv, target="Species", Lambda=1, r_script=script).verdict


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("if (sys.nframe() == 0) limit <- 500", ["different"]),
        (
            "here <- dirname(sub('--file=', '', grep('--file=', commandArgs(), value = TRUE)))\n"
            "if (file.exists(file.path(here, 'local.R'))) source(file.path(here, 'local.R'))",
            ["different"],
        ),
        ("main <- function() limit <<- 500\nif (interactive()) main()", ["inconclusive"]),
        (f"limit <- 500\n{FITS}\nlimit <- 100", ["inconclusive"]),
        (f"if (interactive()) {{ m <- 1; {FITS} }}\nif (FALSE) limit <- 1", PASSES),
        (f"{FITS}\nrm(list = ls())", PASSES),
    ],
)
def test_what_the_top_level_sets(tmp_path, iris_csv, ending, expected):
    (tmp_path / "local.R").write_text("limit <- 500")
    script = edited_script(tmp_path, USES_LIMIT, before="limit <- 100", after=ending)
    assert verdict(iris_csv, script) in expected


@pytest.mark.parametrize(
    ("further", "expected"),
    [("limit = 500", ["inconclusive"]), ("limit = 100", PASSES), ("verbose = TRUE", PASSES)],
)
def test_a_fit_that_is_only_ever_called_with_another_setting(tmp_path, iris_csv, further, expected):
    head = "TrainLogisticReg <- function(X, y, Lambda"
    defaults = head, f"{head}, limit = 100, verbose = FALSE"
    ending = f"d <- read.csv('gone.csv')\ntheta <- TrainLogisticReg(d$x, d$y, 1, {further})"
    assert (
        verdict(iris_csv, edited_script(tmp_path, USES_LIMIT, defaults, after=ending)) in expected
    )


@pytest.mark.parametrize(
    ("front", "prose", "expected"),
    [
        (100, "It is `r limit`.", PASSES),
        (500, "", ["different"]),
        (100, "`r limit <- 5`", ["different"]),
    ],
)
def test_a_notebooks_params_and_inline_code(tmp_path, iris_csv, front, prose, expected):
    code = edited_script(tmp_path, USES_LIMIT, before="limit <- params$most").read_text()
    head = f"---\nparams:\n  title: 'A b'\n  most: {front}\noutput: html_document\n---"
    (tmp_path / "model.Rmd").write_text(f"{head}\n```{{r}}\n{code}```\n{prose}\n")
    assert verdict(iris_csv, tmp_path / "model.Rmd") in expected


@pytest.mark.parametrize(
    ("result", "expected"), [("theta", PASSES), ("round(theta, 2)", ["different"])]
)
def test_a_single_fit_that_the_whole_one_does_not_call(tmp_path, iris_csv, result, expected):
    ending = (
        f"TrainLogisticReg <- function(X, y, Lambda) {{ theta <- one(X, y, Lambda); {result} }}"
    )
    script = edited_script(tmp_path, ("TrainLogisticReg", "one"), after=ending)
    assert verdict(iris_csv, script) in expected


def test_a_factor_whose_codes_are_not_its_labels(tmp_path, iris_csv):
    edit = 'max.col(probabilities, "first")', 'factor(max.col(probabilities, "first"), 3:1)'
    assert verdict(iris_csv, edited_script(tmp_path, edit)) == "different"
