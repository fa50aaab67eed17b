"""Which branches that never ran are reported."""

import pytest
from helpers import edited_script

from rlogreg.auditing.cases.departures import plain_case
from rlogreg.auditing.sides.r.scripts import bundled_script, choose_script
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.model.optim_call import ORIGINAL

pytestmark = pytest.mark.r
PLAIN = plain_case(ORIGINAL, is_one_vs_all=True)
HELPERS = """no <- FALSE
complain <- function(text) stop(text)
tell <- function(text) { line <- paste("*", text); message(line) }
count <- function() calls <<- 1
fallback <- function(e) { if (no) 1 else 2 }
"""
# Each is the body of a function that is called once, with x = 1.
REPORTED = [
    "if (no) x <- 2; x",
    "if (!no) x else -x",
    "if (no) { if (x) x <- 2 else for (i in 1:2) x <- i }; x",
    "if (no) return(x); 2",
    "if (no) return(); 2",
    "if (!no) return(x); x + 1",
    "if (no) { warning('a'); x <- 2 }; x",
    "if (no) cat(x <- 2); x",
    "if (no) print(count()); x",
    "if (no) { x <<- 2; stop('a') }; x",
    "y <- if (no) print(2) else 3; y",
    "for (i in integer()) x <- i; x",
    "for (i in 1:2) { if (no) next; x <- i }; x",
    "while (no) x <- 2; x",
    "switch('a', a = , b = 1, 2)",
    "ifelse(no = 1, test = no, yes = 2)",
    "no |> ifelse(2, 3)",
    "base::ifelse(no, 2 -> x, 3); x",
    "no && (x <- 2); x",
    "!no || count(); x",
    "tryCatch(x, error = function(e) 0)",
    "tryCatch(x, error = function(e) NULL)",
    "inner <- function(e) 0; tryCatch(x, error = inner)",
    "(function(a = if (no) 2 else 3) a)()",
    "lapply(NULL, \\(i) i + 1)",
    "x <- cbind(1, x); x <- x[, 1, drop = FALSE]; if (is.vector(x)) x <- 2; x",
    "is.vector <- is.null; x <- cbind(1, x); if (is.vector(x)) x <- 2; x",
    "\t'\u00e9\u4e2d'; if (no) x = '\u00e9'; x",
]
EXCUSED = [
    "if (no) stop('a'); x",
    "if (no) { text <- paste('a', x); complain(text) }; x",
    "if (no) { x <- 2; stop(x) }; x",
    "if (no) { text <- paste('a', x); warning(text) }; x",
    "if (no) tell('a') else if (no) print(x); x",
    "if (no) for (each in x) cat(each); x",
    "if (no) {} else x <- 2; x",
    "if (!no) return(invisible()); cat('a')",
    "switch('a', a = 1, stop('unknown'))",
    "no && is.null(x); x",
    "tryCatch(x, error = function(e) stop('a'))",
    "withCallingHandlers(x, warning = function(w) invokeRestart('muffleWarning'))",
    "unused <- function() 2; fallback <- 1; fallback",
    "v <- cbind(1, x); y <- 2; ifelse(is.vector(v), y <- 3, y <- 4); y",
    "if (FALSE) x <- 2; x",
    "stopifnot(identical(deparse(quote(if (a) b)), 'if (a) b')); switch('a', ...); x",
]


@pytest.fixture(scope="module")
def unrun(tmp_path_factory):
    bodies = [*REPORTED, *EXCUSED, "tryCatch(x, error = fallback)"]
    functions = "".join(f"f{i} <- function(x, ...) {{ {b} }}\n" for i, b in enumerate(bodies))
    calls = "; ".join(f"f{i}(1, a = 1)" for i in range(len(bodies)))
    edit = "  classes <- unique(y)", f"  {calls}\n  classes <- unique(y)"
    script = edited_script(tmp_path_factory.mktemp("traced"), edit, before=HELPERS + functions)
    with LiveR(script) as r:
        assert not r.observe(PLAIN).error
        return r.unrun()


@pytest.mark.parametrize("body", REPORTED + EXCUSED)
def test_a_branch_is_reported_if_it_could_change_a_result(unrun, body):
    i = (REPORTED + EXCUSED).index(body)
    line = HELPERS.count("\n") + i + 1
    found = [(each.first_line, each.last_line) for each in unrun if each.function == f"f{i}"]
    assert found == [(line, line)] * (body in REPORTED)


def test_a_handler_is_reported_whole_and_what_unrun_code_calls_is_not(unrun):
    named = [each for each in unrun if not each.function[1:].isdigit()]
    assert [(each.function, each.first_line) for each in named] == [("fallback", 5)]
    assert "if (no) x <- 2" in [each.text for each in unrun]


@pytest.mark.parametrize("script", {choose_script(), bundled_script()}, ids=lambda path: "script")
def test_an_ordinary_case_reaches_all_of_the_original(script):
    with LiveR(script) as r:
        r.observe(PLAIN)
        assert r.unrun() == []


def test_only_compared_runs_count(tmp_path):
    edit = "  classes <- unique(y)", "  if (nrow(X) > 50) {\n X <- X + 0\n }\n classes <- unique(y)"
    example = "OneVsAllFunction(as.matrix(iris[1:4]), iris$Species, 1)"
    with LiveR(edited_script(tmp_path, edit, after=example)) as r:
        r.observe(type(PLAIN).of_data(PLAIN.X[:20], PLAIN.y[:20], 1))
        r.observe_original(PLAIN)
        [lines] = r.unrun()
        assert lines.last_line == lines.first_line + 2
        r.observe(PLAIN)
        assert r.unrun() == []
