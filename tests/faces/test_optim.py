"""optim against R's, on standard functions (Moré, Garbow and Hillstrom, 1981, and others)."""

import math
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import assert_as_r_gives, assert_same_bits
from hypothesis import event, given, settings
from hypothesis import strategies as st

from rlogreg import CostFunction, GradFunction, InputError, optim
from rlogreg.parity import RError

# Formulas that read alike in both languages: the cost, its gradient, and the start.
FUNCTIONS = {
    "Rosenbrock": ("100*sq(b-a*a) + sq(1-a)", "-400*a*(b-a*a) - 2*(1-a), 200*(b-a*a)", [-1.2, 1]),
    "Beale": (
        "sq(1.5-a+a*b) + sq(2.25-a+a*b*b) + sq(2.625-a+a*b*b*b)",
        "2*(1.5-a+a*b)*(b-1) + 2*(2.25-a+a*b*b)*(b*b-1) + 2*(2.625-a+a*b*b*b)*(b*b*b-1),"
        "2*(1.5-a+a*b)*a + 4*(2.25-a+a*b*b)*a*b + 6*(2.625-a+a*b*b*b)*a*b*b",
        [1, 1],
    ),
    "Booth": ("sq(a+2*b-7) + sq(2*a+b-5)", "10*a+8*b-34, 8*a+10*b-38", [0, -0.0]),
    "Himmelblau": (
        "sq(a*a+b-11) + sq(a+b*b-7)",
        "4*a*(a*a+b-11) + 2*(a+b*b-7), 2*(a*a+b-11) + 4*b*(a+b*b-7)",
        [0, 0],
    ),
    "Powell": (
        "sq(a+10*b) + 5*sq(u-v) + sq(sq(b-2*u)) + 10*sq(sq(a-v))",
        "2*(a+10*b) + 40*sq(a-v)*(a-v), 20*(a+10*b) + 4*sq(b-2*u)*(b-2*u),"
        "10*(u-v) - 8*sq(b-2*u)*(b-2*u), -10*(u-v) - 40*sq(a-v)*(a-v)",
        [3, -1, 0, 1],
    ),
    "Wood": (
        "100*sq(b-a*a) + sq(1-a) + 90*sq(v-u*u) + sq(1-u) + 10*sq(b+v-2) + sq(b-v)/10",
        "-400*a*(b-a*a) - 2*(1-a), 200*(b-a*a) + 20*(b+v-2) + (b-v)/5,"
        "-360*u*(v-u*u) - 2*(1-u), 180*(v-u*u) + 20*(b+v-2) - (b-v)/5",
        [-3, -1, -3, -1],
    ),
    "Brown": (
        "sq(a-1000000) + sq(b-1/500000) + sq(a*b-2)",
        "2*(a-1000000) + 2*b*(a*b-2), 2*(b-1/500000) + 2*a*(a*b-2)",
        [1, 1],
    ),
    "McCormick": (
        "sin(a+b) + sq(a-b) - 1.5*a + 2.5*b + 1",
        "cos(a+b) + 2*(a-b) - 1.5, cos(a+b) - 2*(a-b) + 2.5",
        [0, 0],
    ),
    "barrier": ("5*a - log(a)", "5 - 1/a,", [3]),
    "kink": ("abs(a) + sq(b-1)", "a/abs(a), 2*(b-1)", [1.25, 7]),
    "flat in one": ("sq(a-1) + 0*b", "2*(a-1), 0", [3, -0.0]),
}
CONTROLS = [
    {},
    {"maxit": 0},
    {"maxit": 1},
    {"maxit": 7, "trace": 1, "REPORT": 1},
    {"maxit": 500, "reltol": 1e-15, "trace": 1},
    {"reltol": 1e-3},
    {"reltol": 0},
    {"abstol": 0.5},
    {"fnscale": 7.3, "abstol": 0.01, "trace": 2, "REPORT": 3},
    {"parscale": [0.3, 7, 1.1, 2]},
    {"ndeps": [1e-5, 1e-2, 1e-4, 1e-3], "parscale": [2.5, 0.1, 3, 1], "fnscale": 0.01},
    {"fnscale": -1},
    {"alpha": 1.3, "beta": 0.4, "gamma": 2.7, "trace": 1, "factr": 1e7},
    {"beta": 1, "reltol": 0, "trace": 1},
    {"maxit": 3000, "reltol": 0, "trace": 1},
]
NAMES = {
    "sq": lambda x: x * x,
    "sin": math.sin,
    "cos": math.cos,
    "log": lambda x: math.log(x) if x > 0 else math.nan,
}


def in_python(formula):
    return lambda x: eval(formula, {**NAMES, **dict(zip("abuv", x, strict=False))})


@pytest.mark.filterwarnings("ignore:Nelder-Mead is unreliable", "ignore::RuntimeWarning")
@pytest.mark.parametrize("method", ["BFGS", "Nelder-Mead"])
@pytest.mark.parametrize("has_gradient", [True, False])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_control_gives_rs_bits(r, capsys, name, has_gradient, method):
    cost, gradient, start = FUNCTIONS[name]
    start = np.array(start, float)
    for control in CONTROLS:
        control = {
            k: np.array(v[: len(start)], float) if isinstance(v, list) else v
            for k, v in control.items()
        }
        sign = "-1" if control.get("fnscale", 1) < 0 else "1"
        parts = [f"{sign}*({part})" for part in gradient.split(",") if part]
        r.eval(f"""
            sq <- function(x) x * x
            with_x <- function(e) function(x)
                eval(e, setNames(as.list(x), c("a", "b", "u", "v")[seq_along(x)]))
            minimise <- function(par, control) optim(par, with_x(quote({sign}*({cost}))),
                {f"with_x(quote(c({', '.join(parts)})))" if has_gradient else "NULL"},
                method = "{method}", control = as.list(control), hessian = TRUE)
        """)
        try:
            theirs = r.call("minimise", start, control or None)
        except RError:  # only from stray memory
            assert (method, control) == ("Nelder-Mead", {"maxit": 0})
            continue
        gr = in_python(f"[{', '.join(parts)}]") if has_gradient else None
        fn = in_python(f"{sign}*({cost})")
        ours = optim(start, fn, gr, method=method, control=control, hessian=True)
        if method == "Nelder-Mead" and control.get("maxit") == 0:  # R's par is stray memory
            theirs["par"], theirs["hessian"] = start, ours.hessian
        for part in ("par", "value", "counts", "convergence", "message", "hessian"):
            assert_same_bits(ours[part], theirs[part])
        assert capsys.readouterr().out.splitlines() == r.output


def test_the_r_line_works_without_a_warning(r, r_side, iris):
    X, y = np.column_stack([np.ones(150), iris[0] * 10]), iris[1] == "versicolor"
    with warnings.catch_warnings(action="error"):
        ours = optim(np.zeros(5), CostFunction, GradFunction, X=X, y=y, Lambda=1, method="BFGS")
    assert_as_r_gives(r_side, ours.par, r.call("TrainLogisticReg", X[:, 1:], y, 1))


def test_named_arguments_and_a_function_that_changes_its_input():
    def spoiling(x, centre):
        x -= centre
        return x @ x

    assert optim([0, 0], spoiling, centre=3, method="BFGS").par == pytest.approx([3, 3])
    found = optim([0], lambda centre, x: (x - centre) ** 2, centre=2, method="BFGS")
    assert found.par == pytest.approx([2])


def test_the_default_is_rs_and_a_gradient_without_a_method_warns(r):
    fn, gr = in_python(FUNCTIONS["Rosenbrock"][0]), in_python(FUNCTIONS["Rosenbrock"][1])
    theirs = r.eval("optim(c(-1.2, 1), function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2)")
    with warnings.catch_warnings(action="error"):
        assert_same_bits(optim([-1.2, 1], fn).par, theirs["par"])
        assert optim([-1.2, 1], fn, gr, method="Nelder").counts == (195, None)
        optim([1], lambda x: x[0] ** 2, control={"warn.1d.NelderMead": False})
    with pytest.warns(UserWarning, match='pass method="BFGS"'):
        assert_same_bits(optim([-1.2, 1], fn, gr).par, theirs["par"])
    with pytest.warns(UserWarning, match="unreliable for one parameter"):
        optim([1], lambda x: x[0] ** 2)


@pytest.mark.parametrize("method", ["BFGS", "Nelder-Mead"])
def test_names_and_shape_reach_the_function_and_the_result(r, method):
    theirs = r.eval(f"""optim(c(mu = 1, s = 2), function(p) (p["mu"] - 3)^2 + (p["s"] * p["mu"])^2,
                              method = "{method}", hessian = TRUE)""")
    for par in ({"mu": 1, "s": 2}, pd.Series([1, 2], ["mu", "s"])):
        fn = lambda p: NAMES["sq"](p["mu"] - 3) + NAMES["sq"](p["s"] * p["mu"])  # noqa: E731
        ours = optim(par, fn, method=method, hessian=True)
        assert list(ours.par.index) == list(ours.hessian.columns) == ["mu", "s"]
        assert_same_bits([ours.par, ours.hessian], [theirs["par"], theirs["hessian"]])

    theirs = r.eval(f"""optim(matrix(1:6, 2), function(p) max(abs(matrix(p, 2)[1, ] - 1:3), p[2]^2),
                              method = "{method}")""")
    start = np.arange(1, 7).reshape((2, 3), order="F")
    ours = optim(start, lambda p: max(*abs(p[0] - [1, 2, 3]), p[1, 0] * p[1, 0]), method=method)
    assert_same_bits(ours.par, theirs["par"])


@settings(max_examples=300)
@given(
    start=st.lists(st.floats(-1e3, 1e3) | st.sampled_from([0.0, 1e18]), min_size=2, max_size=6),
    grain=st.sampled_from([1e-9, 0.01, 1.0]),
    wall=st.sampled_from([math.inf, 1.05]),
    maxit=st.integers(1, 400),
    beta=st.sampled_from([0.5, 0.9, 1.0, 3.0, 12.0]),
)
def test_nelder_mead_on_steps_ties_and_walls(r, start, grain, wall, maxit, beta):
    def fn(x):
        first = abs(x[0] - 1) + 2 * abs(x[1] + x[-1])
        return math.nan if abs(x[0]) > wall * (abs(start[0]) + 1) else np.floor(first / grain)

    r.eval("""stepped <- function(start, grain, wall, control) optim(start, function(x)
        if (abs(x[1]) > wall * (abs(start[1]) + 1)) NA_real_
        else floor((abs(x[1] - 1) + 2 * abs(x[2] + x[length(x)])) / grain), control = control)""")
    control = {"maxit": maxit, "beta": beta}
    theirs, ours = r.call("stepped", start, grain, wall, control), optim(start, fn, control=control)
    event(f"code {ours.convergence}")
    for part in ("par", "value", "counts", "convergence"):
        assert_same_bits(ours[part], theirs[part])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "L-BFGS-B"}, "'L-BFGS-B' is not ported"),
        ({"method": "bfgs"}, "'bfgs' is none of R's"),
        ({"lower": [0, -math.inf]}, "lower is not ported"),
        ({"upper": 3}, "upper is not ported"),
        ({"method": "Nelder-Mead", "fn": lambda x: math.inf}, "not finite at the initial"),
        ({"method": "Nelder-Mead", "par": [1e308, 1], "fn": lambda x: -x[0]}, "trial point"),
        ({"control": {"maxiter": 5}}, "unknown control 'maxiter'"),
        ({"control": {"parscale": [1]}}, "parscale has 1 values, but par has 2"),
        ({"control": {"fnscale": 0}}, "fnscale must be finite and not 0"),
        ({"control": {"maxit": math.inf}}, "maxit must be finite"),
        ({"gr": lambda x: [1]}, "gr returned 1 values"),
        ({"gr": lambda x: [math.inf, 1]}, None),
        ({"fn": lambda x: math.nan}, "not finite at the initial"),
        ({"fn": lambda x: x}, "fn must be a single number"),
        ({"fn": lambda x: 0.0 if x[0] == 1 else math.inf}, "finite difference for parameter 1"),
        ({"par": [1, math.nan]}, "par has a missing value"),
    ],
)
def test_errors(options, message):
    arguments = {"par": [1, 2], "fn": lambda x: x @ x, "method": "BFGS", **options}
    if message is None:  # R stops at once, because the slope is not a number
        assert optim(**arguments).counts == (1, 1)
        return
    with pytest.raises(InputError, match=re.escape(message)):
        optim(**arguments)
