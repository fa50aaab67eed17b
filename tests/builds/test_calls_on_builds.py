"""The calls of calls.R, live on OpenBLAS and as recorded on arm64."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_bits

import rlogreg
from rlogreg.auditing.sides.r.scripts import choose_script

HERE = Path(__file__).parent
SCALES = np.arange(1, 11) / 3
CALLS = {
    "bfgs": ("BFGS", True, {}),
    "differences": ("BFGS", False, {"ndeps": [3e-4] * 10}),
    "scaled": ("BFGS", True, {"fnscale": 0.7, "parscale": SCALES}),
    "scaled_differences": ("BFGS", False, {"fnscale": 0.7, "parscale": SCALES}),
    "simplex": ("Nelder-Mead", False, {}),
    "odd_simplex": ("Nelder-Mead", False, {"alpha": 0.9, "beta": 0.4, "gamma": 2.3, "fnscale": 3}),
}

stream = rlogreg.RRandom(1)
X = ((stream.runif(203 * 9) - 0.5) / 0.3).reshape(9, -1).T
y = 1.0 * (X[:, 0] - X[:, 1] + stream.runif(203) / 0.2 > 2.5)
THETA = (stream.runif(10) - 0.5) / 0.7
DESIGN = np.column_stack([np.ones(203), X])


def parsed(text):
    lines = map(str.split, text.splitlines())
    return {name: np.array([float.fromhex(word) for word in words]) for name, *words in lines}


@pytest.fixture(scope="module", params=["arm64", "Haswell", "Nehalem"])
def build(request):
    """An arithmetic, and what an R that has it printed."""
    if request.param == "arm64":
        return "arm64", parsed((HERE / "arm64_calls.txt").read_text())
    settings = request.getfixturevalue("on_openblas")(request.param, 1)
    call = ["Rscript", HERE / "calls.R", choose_script()]
    printed = subprocess.check_output(call, env=settings, text=True)
    return f"openblas:kernels={request.param}", parsed(printed)


def by_optim(name, arithmetic):
    method, has_gradient, control = CALLS[name]
    functions = [rlogreg.CostFunction, rlogreg.GradFunction][: 1 + has_gradient]
    settings = {"method": method, "control": control, "arithmetic": arithmetic}
    found = rlogreg.optim(THETA, *functions, X=DESIGN, y=y, Lambda=0.3, hessian=True, **settings)
    return np.array([*found.par, found.value, *found.hessian.ravel()])


@pytest.mark.parametrize("name", CALLS)
def test_optim_and_its_hessian(build, name):
    arithmetic, in_r = build
    assert_same_bits(by_optim(name, arithmetic), in_r[name])
    assert (by_optim(name, "reference") != in_r[name]).any()


@pytest.mark.parametrize("trace", [0, 1])
@pytest.mark.parametrize("name", CALLS)
def test_a_fit_by_each_call(build, name, trace):
    arithmetic, in_r = build
    method, gradient, control = CALLS[name]
    call = {"method": method, "gradient": gradient, "control": {**control, "trace": trace}}
    theta = rlogreg.TrainLogisticReg(X, y, 0.3, start=THETA, arithmetic=arithmetic, **call)
    assert_same_bits(theta, in_r[name][:10])


def test_a_loaded_model_predicts_any_number_of_rows(build, tmp_path):
    arithmetic, in_r = build
    stored = {"format": "rlogreg-model", "version": 2, "classes": [1, 0], "positive": 1}
    stored |= {"theta": [THETA.tolist()], "solver": "r"}
    stored |= dict.fromkeys(["features", "lambda", "fits"])
    (tmp_path / "given.json").write_text(json.dumps(stored))
    rlogreg.load(tmp_path / "given.json", arithmetic=arithmetic).save(tmp_path / "saved.json")

    def probabilities(name):
        model = rlogreg.load(tmp_path / name)
        return np.concatenate([model.predict_proba(rows)[1] for rows in (X[:1], X[1:4], X[4:41])])

    assert_same_bits(probabilities("saved.json"), in_r["predict"])
    assert (probabilities("given.json") != in_r["predict"]).any()


def test_an_infinite_feature(build):
    arithmetic, in_r = build
    design = DESIGN.copy()
    design[2, 1] = np.sign(THETA[1]) * (np.inf if y[2] else -np.inf)
    gradient = rlogreg.GradFunction(design, y, THETA, 0.3, arithmetic=arithmetic)
    assert_same_bits(np.delete(gradient, 1), in_r["infinite"])
