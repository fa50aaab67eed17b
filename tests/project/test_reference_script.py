"""reference_r/logistic.R against the original, which RLOGREG_R_SCRIPT names."""

import os

import pytest
from helpers import edited_script, has_another_script
from hypothesis import given, settings

from rlogreg.auditing.cases.generation import cases
from rlogreg.auditing.sides.r.scripts import bundled_script, choose_script
from rlogreg.parity import RSession

pytestmark = pytest.mark.r
COMPARE = """
scripts <- lapply(paths, function(path) { e <- new.env(); source(path, e); e })
results <- function(s, X, y, Lambda, probe, is_one_vs_all) {
  m <<- nrow(X)
  target <- if (is_one_vs_all) y == y[1] else y
  direct <- lapply(c(s$CostFunction, s$GradFunction), function(f)
    list(f(cbind(1, X), target, probe, Lambda), f(X[, 1, drop = FALSE], target, 1, 1)))
  fitter <- if (is_one_vs_all) s$OneVsAllFunction else s$TrainLogisticReg
  printed <- capture.output(
    fit <- tryCatch(fitter(X, y, Lambda), error = conditionMessage))
  list(direct, fit, printed, m)
}
agree <- function(...) identical(results(scripts[[1]], ...), results(scripts[[2]], ...))
"""


def assert_identical_to_ours(script):
    assert script.read_bytes() != bundled_script().read_bytes()

    @settings(max_examples=150, phases=["generate"], report_multiple_bugs=False)
    @given(case=cases())
    def check(case):
        arguments = case.X, case.y, case.Lambda, case.probe, case.is_one_vs_all
        assert session.call("agree", *arguments), "the scripts differ"

    with RSession() as session:
        session.assign("paths", [str(bundled_script()), str(script.absolute())])
        session.eval(COMPARE)
        check()


# Without a second script there is nothing to compare, so there is no test to count as passed.
# The header of the run says so, and CI may not run without one.
if has_another_script() or os.environ.get("RLOGREG_REQUIRE_ORIGINAL"):

    def test_our_r_script_is_identical_to_the_original():
        assert_identical_to_ours(choose_script())


@pytest.mark.parametrize(
    "edit",
    [
        ("(1 / m) * sum(losses)", "sum(losses) / m"),
        ('"J "', '"J: "'),
        ("rownames(coefficients) <- classes", ""),
    ],
)
def test_the_comparison_notices_an_edit(tmp_path, edit):
    with pytest.raises(AssertionError, match="the scripts differ"):
        assert_identical_to_ours(edited_script(tmp_path, edit))
