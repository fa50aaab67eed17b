import pytest
from helpers import edited_script

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.model.optim_call import ORIGINAL, OptimCall

pytestmark = pytest.mark.r
OWN_CALL = """
optim <- function(par, fn, gr, ..., method) {
  given <- modifyList(list(par = par, fn = fn, gr = gr, method = method), changes(list(...)$y))
  do.call(stats::optim, c(given, list(...)))
}
changes <- function(y) list()
"""


@pytest.fixture(scope="module")
def side(tmp_path_factory):
    with LiveR(edited_script(tmp_path_factory.mktemp("script"), after=OWN_CALL)) as r:
        yield r


@pytest.fixture
def seen(side, iris):
    def with_changes(text):
        side.session.eval(f"changes <- function(y) list({text})")
        return side.observe(Case.of_data(*iris, 1)).settings

    return with_changes


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ("control = list(maxit = 100L, trace = 1, alpha = 2, ndeps = rep(1, 5), typo = 1)", ""),
        ("control = list(parscale = rep(1, 5)), hessian = TRUE, lower = -Inf", ""),
        ("control = list(maxit = 400, REPORT = 1)", "--control maxit=400"),
        ("control = c(reltol = 1e-10)", "--control reltol=1e-10"),
        ("method = NULL, gr = NULL, control = list(maxit = 500)", "--method Nelder-Mead"),
        ("method = 'N', control = list(maxit = 100)", "--method Nelder-Mead --control maxit=100"),
        ("gr = NULL, par = rep(0.1, 5)", "--start 0.1 --no-gradient"),
    ],
)
def test_the_options_are_the_fewest_that_match(seen, changes, options):
    call = seen(changes)
    assert " ".join(call.as_options()) == options
    assert call.matches(ORIGINAL) == (not options)
    assert not call.why_no_options()


@pytest.mark.parametrize(
    ("changes", "reason", "words"),
    [
        ("method = 'CG'", "CG is not ported", "maxit = 100, reltol"),
        ("method = 'L-BFGS-B'", "not ported", "maxit = 100, factr = 10000000, pgtol = 0, grad"),
        ("lower = -0.5", "no bounds", '"L-BFGS-B"'),
        ("par = c(0.123, 0, 0, 0, 0)", "start may be computed", "start at c(...)"),
        ("par = rep(y[1] / 10, 5)", "from one fit to the next", "in the last of its fits"),
    ],
)
def test_some_calls_have_no_options(seen, changes, reason, words):
    call = seen(changes)
    assert call.as_options() is None
    assert reason in call.why_no_options()
    assert words in call.in_words()
    assert not call.matches(ORIGINAL)


def test_a_vector_is_shown_once_the_port_is_told_it(seen):
    call, told = seen("par = c(0.123, 0, 0, 0, 0)"), OptimCall(start=(0.123, 0, 0, 0, 0))
    assert call.matches(told)
    assert "c(0.123, 0, 0, 0, 0)" in call.in_words(told)
    assert not call.matches(OptimCall(start=(0.123, 0)))
