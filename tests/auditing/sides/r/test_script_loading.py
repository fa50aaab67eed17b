"""Scripts are loaded as teams keep them, and nothing of theirs is touched."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest
from helpers import assert_same_bits, edited_script

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.departures import plain_case
from rlogreg.auditing.sides.r.questions import HARNESS
from rlogreg.auditing.sides.r.scripts import bundled_script
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.model.optim_call import ORIGINAL
from rlogreg.parity import RError
from rlogreg.parity.locating import find_r

pytestmark = pytest.mark.r
PLAIN = plain_case(ORIGINAL, is_one_vs_all=True)
USES_K = ("(2 * m)", "(k * m)")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder / next(iter(files))


def assert_as_the_original(r):
    seen = r.observe(PLAIN)
    assert not seen.error
    assert_same_bits(seen.values["theta"], r.observe_original(PLAIN).values["theta"])


def run_alone(tmp_path_factory, code):
    folder = tmp_path_factory.mktemp("alone")
    (folder / "alone.R").write_text(code)
    command = [find_r(), "--no-echo", "--vanilla", "-f", "alone.R"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_sourced_files_are_followed_and_inlined(tmp_path, tmp_path_factory):
    factor = "(k * tools$one() * unit() * two / 2 * m)"
    model = bundled_script().read_text().replace("(2 * m)", factor)
    script = write(
        tmp_path,
        {
            "main.R": "setwd('C:/model'); setwd('data')\nsource('lib/model.R')\n"
            "two <- local({ source('lib/two.R'); 2 })\n"
            "tools <- new.env(); sys.source('lib/tools.R', tools)\n"
            "unit <- function() { source('lib/late.R', local = TRUE); late }\n"
            "fit <- OneVsAllFunction(as.matrix(iris[1:4]), iris$Species, 1); print(fit)",
            "lib/model.R": f"library(nowhere)\nsource('k.R')\n{model}",
            "lib/two.R": "unused <- 1",
            "lib/k.R": "k <- read.csv('settings.csv')$k",
            "lib/tools.R": "one <- function() 1\nread.csv('none.csv')",
            "lib/late.R": "late <- 1\nif (Sys.getenv('LATE') == 'yes') late <- 2",
            "data/settings.csv": "k\n2",
        },
    )
    with LiveR(script, try_out=False) as r:
        assert_as_the_original(r)
        code, unrun = r.code, r.unrun()
    assert [path.name for path in code.helpers] == ["model.R", "k.R", "two.R", "tools.R", "late.R"]
    assert code.notes == (
        "Line 1 of main.R fails (setwd() finds no such folder).",
        "Line 1 of model.R fails (the package nowhere is not installed).",
        "Line 2 of tools.R fails (the file none.csv is missing).",
    )
    assert not code.doubts
    assert [(lines.file, lines.first_line) for lines in unrun] == [("late.R", 2)]
    assert "iris" not in code.standalone
    cost = "m <- 1; cat(CostFunction(cbind(1, 0), 1, c(0, 3), 1) - log(2))"
    assert run_alone(tmp_path_factory, code.standalone + cost) == "4.5"


def test_a_notebook_keeps_its_lines_and_skips_what_knitr_would(tmp_path):
    model = (
        bundled_script().read_text().replace("  found$par", "  if (m > 1e9) m <- 1\n  found$par")
    )
    text = """---
title: "Caf\u00e9"
---
```{r setup, include=FALSE}
redo <- FALSE; knitr::opts_chunk$set(echo = TRUE)
```
```{r old-version, eval = F}
this is not R
```
```{python}
import this
```
```{r, child = 'model.Rmd'}
```
```{r}
#| label: newer
#| eval: false
CostFunction <- NULL
```
  ```{r eval=redo, fig.cap="a, b"}
  GradFunction <- NULL
  ```
```r
TrainLogisticReg <- NULL
```
```{r}
\tx <- "\u00e9\u00e9"; if (TRUE) stop("Smith in /home/smith")
```
"""
    script = write(tmp_path, {"a.qmd": text, "model.Rmd": f"Text\n\n```{{r}}\n{model}```\n"})
    with LiveR(script) as r:
        assert_as_the_original(r)
        assert r.code.notes[-1] == "Line 27 of a.qmd fails (it stops with an error)."
        [lines] = r.unrun()
    assert lines.file == "model.Rmd"
    assert "m > 1e9" in (tmp_path / lines.file).read_text().splitlines()[lines.first_line - 1]


def test_nothing_is_written_deleted_or_installed(tmp_path):
    before = """
        write.csv(iris, "kept.csv"); saveRDS(2, "k.rds"); k <- readRDS("k.rds")
        save.image(); pdf("kept.csv"); plot(1); dev.off(); utils::write.table(1, "kept.csv")
        con <- file("kept.csv"); writeLines("lost", con); close(con)
        cat("more", file = "kept.csv", append = TRUE); sink("log.txt")
        do.call("unlink", list("kept.csv")); lapply("kept.csv", file.remove); dir.create("out")
        system("rm kept.csv"); file.copy("edited.R", "kept.csv", overwrite = TRUE)
        install.packages("nowhere", repos = NULL); MASS::write.matrix(1, "kept.csv")
    """
    (tmp_path / "kept.csv").write_text("mine")
    saving = "  found$par", '  saveRDS(found, "kept.csv"); found$par'
    with LiveR(edited_script(tmp_path, USES_K, saving, before=before)) as r:
        assert_as_the_original(r)
        assert "would write a file" in r.observe(PLAIN).notes[0]
        assert not r.code.doubts
        notes = "\n".join(r.code.notes)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edited.R", "kept.csv"]
    assert (tmp_path / "kept.csv").read_text() == "mine"
    assert "fails" not in notes
    assert all(f"Line {line} of edited.R would" in notes for line in range(2, 9))
    assert "would call install.packages()" in notes


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("k <- 2\nk <- readRDS('k.rds')", 2),
        ("a <- list(k = 2)\na$k <- scan('k.txt')\nget_k <- function() a$k\nk <- get_k()", 2),
        ("k <- 2\nset_up <- function() k <<- scan('k.txt')\nset_up()", 3),
        ("k <- 2\nif (!interactive()) quit()\nk <- 2L", 2),
        ("status <- system('true')\nk <- 2 + status", 1),
        ("library(nowhere)\nk <- 2", 1),
        ("k <- scan('k.txt')\nk <- 2\nresiduals <- scan('r.txt')\nsource('plots.R')", None),
    ],
)
def test_a_failed_line_matters_if_the_functions_need_it(tmp_path, before, line):
    uses = "  found$par", "  if (m < 0) theirs()\n  found$par"
    edits = [USES_K, uses] if "library" in before else [USES_K]
    with LiveR(edited_script(tmp_path, *edits, before=before)) as r:
        places = [doubt.split(" of edited.R")[0] for doubt in r.code.doubts]
    assert places == ([f"Line {line}"] if line else [])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.R": "\nk <- scan('k.txt')\nsource('edited.R')"}, r"Line 2 of a.R fails .* for k\."),
        ({"a.R": "source('k.R')\nsource('edited.R')"}, r"Line 1 of a.R fails .* use k,"),
        ({"a.R": "source('b.R')", "b.R": "1\n2 3"}, "line 2 of b.R is not valid R"),
        ({"a.R": '1\n\nsetwd("C:\\model")\n2'}, "line 3 of a.R is not valid R"),
        ({"a.Rmd": "Text\n```{r}\nf(\n```\nText"}, "line 3 of a.Rmd is not valid R"),
        ({"a.R": "fit <- function() 1"}, "Its functions are fit.*r_function"),
        ({"a.R": "CostFunction <- function(X, y, Theta, Lambda, w) 1"}, "needs the argument w"),
    ],
)
def test_a_script_that_cannot_run_is_refused_with_the_cause(tmp_path, files, message):
    edited_script(tmp_path, USES_K)
    with pytest.raises(RError, match=message):
        LiveR(write(tmp_path, files))


def test_only_the_functions_that_are_there_are_called(tmp_path):
    text = """
        cost <- function(M, theta0, x, labels, lam = 5, loud = FALSE)
            c(M, theta0, x[2], labels[1], lam)
        CostFunction <- function(...) stop("not this one")
        train_logistic_reg <- function(lambda, y, x) { stopifnot(lambda > 2); list(par = 1, n = 2) }
    """
    script = write(tmp_path, {"a.R": text})
    with pytest.raises(RError, match="no function called costs"):
        LiveR(script, renamed={"CostFunction": "costs"})
    with LiveR(script, renamed={"CostFunction": "cost"}) as r:
        case = Case(np.ones((2, 1)), np.array([0.5, 1]), 3.0, np.array([7.0, 8]), False)
        seen, unfitted = r.observe(case), r.observe(replace(case, is_fitted=False))
    assert r.code.functions == {"CostFunction": "cost", "TrainLogisticReg": "train_logistic_reg"}
    assert r.code.arguments["TrainLogisticReg"] == {"X": "x", "y": "y", "Lambda": "lambda"}
    assert "y as labels" in r.code.notes[0]
    assert seen.values["cost"].tolist() == [2, 7, 8, 1, 0.5, 3]
    assert (set(seen.values), set(unfitted.values)) == ({"cost", "theta"}, {"cost"})


def test_the_original_is_untouched_by_the_script(tmp_path, r_side):
    after = "options(matprod = 'internal'); exp <- sum <- function(x) 1; optim <- NULL"
    with LiveR(edited_script(tmp_path, after=after), try_out=False) as r:
        assert_same_bits(*(side.observe_original(PLAIN).values["theta"] for side in (r, r_side)))


def test_the_harness_runs_in_a_plain_r(tmp_path, tmp_path_factory):
    script = edited_script(tmp_path, before="quit()")
    code = f"""
        source("{HARNESS}", chdir = TRUE)
        code <- .rlogreg_load("{script}", "{bundled_script()}")
        seen <- .rlogreg_observe(list(
          X = matrix(1:4), y = c(0, 1, 0, 1), Lambda = 1, form = "matrix", is_one_vs_all = TRUE,
          is_fitted = TRUE
        ))
        cat(code$notes, length(seen$runs), length(.rlogreg_unrun()))
    """
    assert run_alone(tmp_path_factory, code) == "Line 1 of edited.R fails (it calls quit()). 2 0"
