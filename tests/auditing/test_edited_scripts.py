"""Edits of the kinds that teams make: harmless ones pass, and others fail for their cause."""

import functools

import numpy as np
import pandas as pd
import pytest
from helpers import edited_script

import rlogreg
from rlogreg.auditing import gathering
from rlogreg.auditing.cases import seeded
from rlogreg.auditing.cases.case import Case

pytestmark = pytest.mark.r
CLASSES = "  classes <- unique(y)"
DESIGN = '  design <- cbind(1, X)\n  assign("m"'
PRINT = '  print(paste0("J ", found$value))'
RESULT = "  list(Predict = predictions, Theta = coefficients)"
SIGMOID = "  1 / (1 + exp(negated_scores))"
START = "numeric(ncol(design))"
CALL = """optim(numeric(ncol(design)), CostFunction, GradFunction,
                 X = design, y = y, Lambda = Lambda, method = "BFGS")"""


def ahead_of(place, line):
    return place, f"  {line}\n{place}"


def at_top(lines):
    return "# Regularised", f"{lines}\n# Regularised"


def with_arguments(text):
    return '"BFGS"', f'"BFGS", {text}'


HARMLESS = {
    "clears the workspace": [at_top("rm(list = ls()); graphics.off(); set.seed(1); cat('\\014')")],
    "loads a missing package": [at_top("if (!require(nowhere)) install.packages('nowhere')")],
    "sets options for printing": [at_top("options(scipen = -9, digits = 3, warn = 2)")],
    "ends with an analysis": [
        (RESULT + "\n}", RESULT + "\n}\nd <- readRDS('d.rds'); m <- nrow(d); y <- d$y; quit()")
    ],
    "saves each result": [ahead_of(RESULT, "write.csv(predictions, 'predictions.csv')")],
    "reports progress": [(PRINT, "message('fitted in ', found$counts[[1]], ' calls')")],
    "warns of no convergence": [ahead_of(PRINT, "if (found$convergence > 5) warning('odd')")],
    "has a quiet switch": [
        (
            "TrainLogisticReg <- function(X, y, Lambda",
            "TrainLogisticReg <- function(X, y, Lambda, loud = FALSE",
        ),
        (PRINT, "if (loud) { text <- format(found$value); cat(text) }"),
    ],
    "has a logging helper": [
        at_top("say <- function(...) { if (!interactive()) return(invisible()); cat(...) }"),
        (PRINT, "say(found$value); if (found$value > 1e9) say('huge')"),
    ],
    "guards through a helper": [
        at_top("complain <- function(...) stop(sprintf(...), call. = FALSE)"),
        ahead_of(CLASSES, "if (NROW(X) > 1e7) complain('%d rows', NROW(X))"),
    ],
    "guards against missing values": [ahead_of(DESIGN, "stopifnot(!anyNA(X) && Lambda >= 0)")],
    "rethrows errors": [(CALL, f"tryCatch({CALL}, simpleCondition = function(e) stop('no fit'))")],
    "keeps old code": [ahead_of(DESIGN, "if (FALSE) X <- scale(X)")],
    "keeps an unused function": [at_top("old <- function(X) if (ncol(X) > 2) scale(X) else X")],
    "spells out the defaults": [with_arguments("control = list(maxit = 100, trace = 1)")],
    "asks for the Hessian": [with_arguments("hessian = TRUE")],
    "reaches into stats": [("optim(", "stats:::optim(")],
    "uses closures": [
        (
            CALL,
            "do.call('optim', list(numeric(ncol(design)), method = 'BFGS',\n"
            "\\(t) CostFunction(design, y, t, Lambda), \\(t) GradFunction(design, y, t, Lambda)))",
        )
    ],
    "uses snake case": [
        ("CostFunction", "cost_function"),
        ("OneVsAllFunction", "one.vs.all.function"),
    ],
    "uses small letters": [("Lambda", "lambda"), ("Theta", "theta"), ("Final", "final")],
    "has other names for arguments": [("Lambda", "penalty"), ("Theta, ", "b, "), ("Theta)", "b)")],
    "counts its own rows": [
        ("Theta, Lambda) {", "Theta, Lambda, m = nrow(X)) {"),
        ('  assign("m", nrow(design), envir = globalenv())\n', ""),
    ],
    "returns more": [(RESULT, "list(Theta = coefficients, rows = nrow(X), Predict = predictions)")],
    "puts columns in front": [
        ahead_of(RESULT, "predictions <- cbind(Best = apply(probabilities, 1, max), predictions)")
    ],
    "names the coefficients": [
        ahead_of(RESULT, "colnames(coefficients) <- paste0('b', 0:ncol(X))")
    ],
}

# With the quantity that must be different.
WRONG = {
    "penalises the intercept": ([("c(0, .slopes(Theta))", "Theta")], "gradient"),
    "forgets the half": ([("(2 * m)", "m")], "cost"),
    "clips the probabilities": ([(SIGMOID, f"pmin(pmax({SIGMOID}, 0.01), 0.99)")], "cost"),
    "adds an epsilon": ([("log(p)", "log(p + 1e-8)")], "cost"),
    "relies on an old m": ([('assign("m", nrow(design), envir = globalenv())', "")], "theta"),
    "has a wrong default for m": (
        [
            (
                "TrainLogisticReg <- function(X, y, Lambda",
                "TrainLogisticReg <- function(X, y, Lambda, m = NROW(X) + 1",
            ),
            ('"m", nrow(design)', '"m", m'),
        ],
        "theta",
    ),
    "centres the features": ([ahead_of(CLASSES, "X <- scale(X, scale = FALSE)")], "theta"),
    "has a least penalty": ([ahead_of(DESIGN, "Lambda <- max(Lambda, 1e-4)")], "theta"),
    "drops a column by name": ([ahead_of(CLASSES, "X[, colnames(X) == 'id'] <- 0")], "theta"),
    "treats counts apart": ([ahead_of(DESIGN, "if (!is.double(X)) X <- sqrt(abs(X))")], "theta"),
    "stops earlier": ([with_arguments("control = list(reltol = 1e-4)")], "counts"),
    "starts at random": ([(START, "rnorm(ncol(design), sd = 0.01)")], "counts"),
    "rounds theta": ([("  found$par", "  signif(found$par, 4)")], "theta"),
    "sorts the classes": ([("unique(y)", "sort(unique(y))")], "classes"),
    "follows a factor's levels": (
        [("unique(y)", "if (is.ordered(y)) levels(y) else unique(y)")],
        "classes",
    ),
    "tidies the column names": (
        [("as.data.frame(probabilities)", "data.frame(probabilities)")],
        "names",
    ),
    "names the rows": (
        [ahead_of(RESULT, "rownames(predictions) <- paste0('r', seq_along(y))")],
        "names",
    ),
    "normalises": (
        [ahead_of("  predictions <- as", "probabilities <- proportions(probabilities, 1)")],
        "probabilities",
    ),
    "labels from 0": ([('"first")', '"first") - 1')], "Final"),
    "gives labels as a factor": (
        [
            (
                'max.col(probabilities, "first")',
                'factor(classes, classes)[max.col(probabilities, "first")]',
            )
        ],
        "Final",
    ),
    "fills in missing values": (
        [ahead_of(DESIGN, "X[!is.finite(X)] <- median(X, TRUE)")],
        "refusals",
    ),
}

# With the text of the line that never runs.
UNREACHED = {
    "samples large tables": ahead_of(CLASSES, "if (length(y) > 1e6) y <- y[sample(length(y))]"),
    "returns early": ahead_of(DESIGN, "if (Lambda > 1e9) return(numeric(NCOL(X) + 1))"),
    "fits again": ahead_of(PRINT, "while (found$counts[[1]] > 1e5) found <- nlm(CostFunction, 0)"),
    "falls back": (CALL, f"tryCatch({CALL}, interrupt = function(e) list(par = 0))"),
    "has another link": (SIGMOID, f"switch(Sys.getenv('LINK', 'a'), a = {SIGMOID}, b = pnorm(1))"),
    "caps by a shortcut": ahead_of(DESIGN, "NROW(X) < 1e9 || (Lambda <- 1)"),
}


@functools.cache
def few_cases():
    random = np.random.default_rng(1)
    X = random.normal(size=(40, 2))
    scores = X @ [[3, 0, -3], [0, 3, 0]] + random.gumbel(size=(40, 3))
    y = np.array(["b c", "a", "2"], object)[scores.argmax(axis=1)]
    probe = np.array([0.5, 3.0, -2.0])
    ordered = pd.Categorical(y, ["a", "2", "b c"], ordered=True)
    return [
        Case(X, y, 1.0, probe, True, features=("age", "id")),
        Case(X.round(), ordered, 0.5, probe, True, storage="integer"),
        Case(X[:, :1], (y == "a") * 1.0, 0.0, probe[:2], False, form="vector"),
    ]


@pytest.fixture
def audit(tmp_path, monkeypatch):
    monkeypatch.setattr(seeded, "generate", lambda count, seed: few_cases())
    monkeypatch.setattr(gathering, "_SHRUNK_FAILURES", 0)
    return lambda *edits: rlogreg.audit(r_script=edited_script(tmp_path, *edits), examples=3)


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_passes(audit, r_side, tmp_path, name):
    report = audit(*HARMLESS[name])
    assert report.passed, report["summary"]
    assert report.verdict == "identical" or not r_side.build.is_reference
    assert {"cost", "gradient", "theta", "counts", "probabilities", "Final"} <= {*report.quantities}
    assert [path.name for path in tmp_path.iterdir()] == ["edited.R"]


@pytest.mark.parametrize("name", WRONG)
def test_an_edit_that_changes_answers_is_different(audit, name):
    edits, quantity = WRONG[name]
    report = audit(*edits)
    assert (report.verdict, report.quantities[quantity]) == ("different", "different")


@pytest.mark.parametrize("name", UNREACHED)
def test_an_edit_that_no_case_reaches_is_inconclusive(audit, tmp_path, name):
    old, new = UNREACHED[name]
    report = audit((old, new))
    [lines] = report["unrun"]
    line = (tmp_path / "edited.R").read_text().splitlines()[lines["first_line"] - 1]
    assert report.verdict == "inconclusive"
    assert line in new
    assert line not in old.splitlines()
