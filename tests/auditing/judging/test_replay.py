"""The replay, for an R whose optim does not round as the port's does."""

from dataclasses import replace

import numpy as np
import pytest

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import replay
from rlogreg.auditing.judging.judge import judge
from rlogreg.auditing.sides import optim_failures, tracing
from rlogreg.auditing.sides.observation import Observation
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.model.optim_call import OptimCall
from rlogreg.numerics.arithmetic.builds import ARM64, REFERENCE

PYTHON = PortSide()


@pytest.fixture
def case(iris):
    return Case.of_data(*iris, 0.01)


@pytest.fixture
def fused():
    """Observe a stand-in for an R with the port's cost and gradient, and a fused optim."""

    def observe(case):
        fits = range(case.fit_count)
        paths = tuple(tracing.trace(case, k, PYTHON.cost, PYTHON.gradient, ARM64) for k in fits)
        fields = {"theta": "par", "value": "value", "counts": "counts", "code": "code"}
        values = {q: np.array([getattr(path, f) for path in paths]) for q, f in fields.items()}
        return Observation(values, paths=paths)

    return observe


def judged(case, theirs, arithmetic, ours=None):
    theirs = replace(theirs, optim_arithmetic=arithmetic)
    return judge(PYTHON, case, ours or PYTHON.observe(case), theirs).judgement


@pytest.mark.parametrize(
    ("arithmetic", "verdict"),
    [(ARM64, "equivalent"), (REFERENCE, "different"), (None, "inconclusive")],
)
def test_the_replay_rounds_as_that_r_does(case, fused, arithmetic, verdict):
    judgement = judged(case, fused(case), arithmetic)
    assert judgement.overall(is_generated=True) == verdict
    assert (replay.UNKNOWN_ROUNDING in str(judgement)) == (arithmetic is None)


@pytest.mark.parametrize("arithmetic", [ARM64, None])
def test_other_costs_are_different_however_r_rounds(case, fused, arithmetic):
    assert judged(case, fused(replace(case, Lambda=0.02)), arithmetic).verdict == "different"


def test_unknown_roundings_do_not_hide_a_fault_in_a_later_fit(case, fused):
    theirs = fused(case)
    last = theirs.paths[-1]
    theirs = replace(theirs, paths=(*theirs.paths[:-1], last._replace(costs=last.costs + 1e-6)))
    assert judged(case, theirs, None).verdict == "different"


def test_another_cap_is_different_on_a_fused_r(case, fused):
    ours, theirs = (
        replace(case, call=OptimCall.of("BFGS", {"maxit": n}, None, True)) for n in (9, 10)
    )
    assert judged(ours, fused(theirs), ARM64).verdict == "different"


def test_the_ports_own_fit_must_have_its_own_roundings(case, fused):
    theirs = fused(case)
    nudged = {**theirs.values, "value": np.nextafter(theirs.values["value"], 1)}
    judgement = judged(case, theirs, ARM64, ours=Observation(nudged))
    assert judgement.findings["value"].cause == replay.NOT_ITS_OWN


def test_a_failure_that_cannot_be_replayed_is_no_pass(case, fused):
    failure = optim_failures.AT_TRIAL
    path = fused(case).paths[0]._replace(value=np.nan, failure=failure)
    theirs = Observation({}, "optim gave up", paths=(path,), optim_failure=failure)
    case = replace(case, direct_calls=())
    assert judged(case, theirs, None).overall(is_generated=True) == "inconclusive"
    assert judged(case, theirs, ARM64).verdict == "different"
