"""R, examples/plain_port.py and the fast port give the same bits."""

import ast
import contextlib
import io
import runpy
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import TOP, assert_as_r_gives, assert_same_bits
from hypothesis import given, settings

import rlogreg
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.generation import cases
from rlogreg.errors import FeaturesTooLargeError, InputError
from rlogreg.model import labels

PLAIN_PORT = TOP / "examples/plain_port.py"
plain = SimpleNamespace(**runpy.run_path(str(PLAIN_PORT)))

DIRECT = {"cost", "gradient"}
OF_ONE_FIT = DIRECT | {"theta", "J line"}
OF_ONE_VS_ALL = OF_ONE_FIT | {"classes", "probabilities", "Final"}

pytestmark = pytest.mark.filterwarnings("ignore:the cost is .* as in R")


def direct_calls(port, case):
    arguments = case.design, case.target(0), case.probe, case.Lambda
    return {"cost": port.CostFunction(*arguments), "gradient": port.GradFunction(*arguments)}


def fitted(port, case):
    fitter = port.OneVsAllFunction if case.is_one_vs_all else port.TrainLogisticReg
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        fit = fitter(X=case.X, y=case.y, Lambda=case.Lambda)
    values = {"J line": printed.getvalue().splitlines()}
    if not case.is_one_vs_all:
        return {**values, "theta": fit[np.newaxis]}
    Theta, Predict = fit["Theta"], fit["Predict"]
    # R and the plain port overwrite the probabilities of a class named Final; the fast port
    # keeps them under another name.
    kept = [name for name in Predict.columns if name not in ("Final", "Final.1")]
    return {
        **values,
        "theta": Theta.to_numpy(),
        "classes": labels.spell(Theta.index.to_numpy()),
        "probabilities": Predict.loc[:, Predict.columns.isin(kept)].to_numpy(float),
        "Final": Predict["Final"].to_numpy(),
    }


def assert_all_the_same(ours, theirs, quantities):
    assert_same_bits(*({q: side[q] for q in sorted(quantities)} for side in (ours, theirs)))


def assert_three_agree(r_side, case):
    """On another R build the plain port answers to the fast one, which the audit judges."""
    in_r = r_side.observe(case)
    in_plain, in_fast = direct_calls(plain, case), direct_calls(rlogreg, case)
    of_a_fit = OF_ONE_VS_ALL if case.is_one_vs_all else OF_ONE_FIT
    shared_with_r = shared_with_fast = of_a_fit
    try:
        in_fast |= fitted(rlogreg, case)
    except FeaturesTooLargeError:  # where R prints J NaN or fails, and so must the plain port
        shared_with_fast = DIRECT
    try:
        in_plain |= fitted(plain, case)
    except InputError:
        shared_with_r = DIRECT

    assert_all_the_same(in_plain, in_fast, shared_with_fast)
    if r_side.build.is_reference:
        assert bool(in_r.error) == (shared_with_r == DIRECT), in_r.error
        assert_all_the_same(in_plain, in_r.values, shared_with_r)
    if shared_with_fast == DIRECT and shared_with_r != DIRECT:
        assert '[1] "J NaN"' in in_plain["J line"]


@settings(max_examples=200)
@given(case=cases())
def test_generated_cases(r_side, case):
    assert_three_agree(r_side, case)


@pytest.mark.parametrize("Lambda", [0, 1])
@pytest.mark.parametrize("name", ["iris", "mtcars", "Pima", "Sonar", "Glass"])
def test_public_data(r_side, public_data, name, Lambda):
    assert_three_agree(r_side, Case.of_data(*public_data(name), Lambda))


@pytest.mark.parametrize("y", [0, 0.5, 1])
@pytest.mark.parametrize("score", [-800, -709.79, -709.78, 36.73, 36.74, 800])
def test_both_sides_of_each_wall(r, r_side, score, y):
    arguments = np.array([[1.0, 0], [1, 1]]), np.array([1.0, y]), np.array([0.0, score]), 1.0
    r.assign("m", 2)
    for name in ("CostFunction", "GradFunction"):
        with warnings.catch_warnings(action="error"):
            ours = getattr(plain, name)(*arguments)
        assert_same_bits(ours, getattr(rlogreg, name)(*arguments))
        if np.isfinite(ours).all():
            assert_as_r_gives(r_side, np.ravel(ours), np.ravel(r.call(name, *arguments)))
        else:
            assert_same_bits(ours, r.call(name, *arguments))
    assert np.isfinite(plain.CostFunction(*arguments)) == (-709.785 < score < 36.735)


def test_each_log_is_the_c_librarys(random):
    """A sum over many rows hides the last bit of one log, so these costs have a single row."""
    for score in random.normal(size=3000):
        arguments = [[1.0]], [0.25], [score], 0.0
        assert plain.CostFunction(*arguments) == rlogreg.CostFunction(*arguments)


def imports(path):
    """What a file imports, as dotted names."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if getattr(node, "module", None) else ""
            yield from (prefix + alias.name for alias in node.names)


def test_it_is_short_and_borrows_only_optim_and_the_spelling_of_numbers():
    assert len(PLAIN_PORT.read_text().splitlines()) < 90
    borrowed = {name for name in imports(PLAIN_PORT) if name.startswith("rlogreg")}
    assert borrowed == {"rlogreg.optim", "rlogreg.rlang.spelling.spell_number"}


def test_no_part_of_the_package_imports_it():
    imported = {name for path in TOP.glob("rlogreg/**/*.py") for name in imports(path)}
    assert "numpy" in imported
    assert not [name for name in imported if {"examples", "plain_port"} & set(name.split("."))]
