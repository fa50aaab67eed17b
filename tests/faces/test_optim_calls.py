"""The fits with a script's own call of optim, against the R script with that call in place."""

import warnings

import numpy as np
import pytest
from helpers import assert_as_r_gives, assert_same_bits, logistic_data
from hypothesis import event, given, settings
from hypothesis import strategies as st

import rlogreg
from rlogreg import ConvergenceWarning, InputError, OneVsAllFunction, TrainLogisticReg
from rlogreg.auditing.cases.generation import cases
from rlogreg.errors import FeaturesTooLargeError, OptimError
from rlogreg.faces.watching import watching_fits
from rlogreg.parity import RError


def in_r(r, X, y, Lambda, method="BFGS", control=None, start=None, gradient=True):
    r.eval("""own_call <- function(X, y, Lambda, method, control, start, gradient) {
        m <<- nrow(X)
        optim(rep_len(start, ncol(X) + 1), CostFunction, if (gradient) GradFunction,
              X = cbind(1, X), y = y, Lambda = Lambda, method = method, control = as.list(control))
    }""")
    start = 0.0 if start is None else start
    return r.call("own_call", X, y, Lambda, method, control or None, start, gradient)


def ours(X, y, Lambda, **call):
    with watching_fits() as outcomes:
        theta = TrainLogisticReg(X, y, Lambda, verbose=False, **call)
    [fit] = outcomes
    return [theta, fit.cost, [fit.cost_calls, fit.gradient_calls], fit.code]


def assert_as_the_script(r, r_side, X, y, Lambda, **call):
    """On another build of R, the fast fit must still be optim on the port's own cost."""
    if r_side.build.is_reference:
        theirs = in_r(r, X, y, Lambda, **call)
    else:
        theirs = rlogreg.optim(
            np.full(X.shape[1] + 1, call.get("start", 0.0)),
            rlogreg.CostFunction,
            rlogreg.GradFunction if call.get("gradient", True) else None,
            method=call.get("method", "BFGS"),
            control=call.get("control"),
            X=np.column_stack([np.ones(len(X)), X]),
            y=y,
            Lambda=Lambda,
        )
    expected = [theirs[part] for part in ("par", "value", "counts", "convergence")]
    for found, wanted in zip(ours(X, y, Lambda, **call), expected, strict=True):
        assert_same_bits(found, wanted)


@st.composite
def calls(draw, case):
    random, n = np.random.default_rng(draw(st.integers(0, 2**32 - 1))), len(case.probe)
    control = {
        "maxit": random.choice([1, 2, 30, 150, 400]),
        "reltol": random.choice([0, 1e-14, 1e-4, -1e-9]),
        "abstol": random.uniform(0, 0.7),
        "fnscale": 10 ** random.uniform(-3, 3),
        "parscale": 10 ** random.uniform(-3, 1, n),
        "ndeps": 10 ** random.uniform(-7, -2, n),
        "beta": random.choice([0.3, 11.0]),
    }
    return {
        "method": random.choice(["BFGS", "BFGS", "Nelder-Mead"]).item(),
        "gradient": random.random() < 0.6,
        "start": [0.0, 0.0, 0.01, case.probe][random.integers(4)],
        "control": {name: value for name, value in control.items() if random.random() < 0.2},
    }


@settings(max_examples=400)
@given(case=cases(), data=st.data())
def test_generated_calls(r, r_side, case, data):
    call, arguments = data.draw(calls(case)), (case.X, case.target(0), case.Lambda)
    try:
        ours(*arguments, **call)
    except (OptimError, FeaturesTooLargeError) as refusal:
        event(type(refusal).__name__)
        try:
            theirs = in_r(r, *arguments, **call)
        except RError:
            return
        assert isinstance(refusal, FeaturesTooLargeError)  # noqa: PT017
        assert np.isnan(theirs["value"])
    else:
        event(f"{call['method']}, gradient {call['gradient']}")
        assert_as_the_script(r, r_side, *arguments, **call)


@pytest.mark.parametrize(
    "call",
    [
        {"method": "Nelder-Mead", "control": {"maxit": 60}},
        {"gradient": False, "control": {"maxit": 4}},
        {"control": {"fnscale": 0.1, "maxit": 9}},
        {"start": 0.02},
        {"start": 0.02, "control": {"maxit": 0}},
    ],
    ids=str,
)
def test_calls_whose_passes_threads_share(r, r_side, random, call):
    assert_as_the_script(r, r_side, *logistic_data(random, 21_001, 8), 1.0, **call)


@pytest.mark.parametrize("method", ["BFGS", "Nelder-Mead"])
def test_a_trace_is_rs(r, r_side, random, capsys, method):
    X, y = logistic_data(random, 50, 2)
    call = {"method": method, "control": {"trace": 1, "REPORT": 2, "maxit": 30}}
    assert_as_r_gives(r_side, ours(X, y, 1, **call)[0], in_r(r, X, y, 1, **call)["par"])
    assert capsys.readouterr().out.splitlines() == r.output


def test_the_warning_and_the_summary_know_the_method(iris):
    with pytest.warns(ConvergenceWarning, match="for Nelder-Mead is 60 values of the cost"):
        fit = OneVsAllFunction(*iris, 1, method="Nelder-Mead", control={"maxit": 60})
    summary = fit.summary()
    assert summary["gradient_calls"].isna().all()
    assert (summary["cost_calls"] > 60).all()
    assert (summary["cost_above_optimum"] > 1e-3).all()
    with pytest.warns(ConvergenceWarning, match="simplex degenerated"):
        fit = OneVsAllFunction(*iris, 1, method="Nelder-Mead", control={"beta": 20})
    assert 10 in list(fit.summary()["code"])
    with warnings.catch_warnings(action="error"):
        fit = OneVsAllFunction(*iris, 1, control={"maxit": 5000, "reltol": 1e-14})
    assert list(fit.summary()["stop"]) == ["converged"] * 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"method": "CG"}, "'CG' is not ported"),
        ({"start": [0, 0]}, "start has 2 values, but theta, with its intercept, has 5"),
        ({"start": np.nan}, "start has a missing value"),
        ({"start": 10}, "not finite at the start"),
        ({"control": {"parscale": [1]}}, "parscale has 1 values"),
        ({"control": 400}, "control must be like"),
        ({"gradient": None}, "True or False"),
        ({"gradient": False, "control": {"ndeps": [50] * 5}}, "difference for parameter 1"),
        ({"method": "Nelder-Mead", "solver": "converged"}, "describe R's optimiser"),
    ],
)
def test_refusals(iris, call, message):
    with pytest.raises(InputError, match=message):
        OneVsAllFunction(*iris, 1, **call)
