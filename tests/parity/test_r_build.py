"""The probe of R's build."""

from rlogreg.parity import RSession
from rlogreg.parity.r_build import PROBE, RBuild, probe


def test_a_scripts_definitions_do_not_spoil_the_probe(r_side):
    with RSession() as session:
        session.eval("local <- new.env <- optim <- sum <- c <- function(...) stop('masked'); NULL")
        assert probe(session) == r_side.build
    assert r_side.build.optim_rounding == "plain" or not r_side.build.is_reference


def test_an_optim_that_ends_elsewhere_is_unknown(r):
    build = RBuild.of(r.eval(PROBE.read_text().replace("maxit = 20", "maxit = 21")))
    assert (build.optim_rounding, build.optim_arithmetic) == ("unknown", None)
    assert not build.is_reference
