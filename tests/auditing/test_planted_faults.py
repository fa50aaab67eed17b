"""The default audit must be able to fail."""

import dataclasses
import functools
import subprocess

import numpy as np
import pytest
import scipy.optimize
from helpers import edited_script, python

import rlogreg
from rlogreg.auditing import gathering
from rlogreg.auditing.cases import seeded
from rlogreg.auditing.judging.verdicts import LAYERS
from rlogreg.faces.result import OneVsAllFit
from rlogreg.model import inputs, labels, training
from rlogreg.model.solvers import as_r
from rlogreg.numerics import cost_and_gradient
from rlogreg.numerics.optimisers.result import Result, Status
from rlogreg.parity.locating import find_r

pytestmark = pytest.mark.r
first_cases = functools.cache(seeded.generate)
FIRST = 40

IN_R = {
    "penalised intercept": ("gradient", "c(0, .slopes(Theta))", "Theta"),
    "stale m": ("theta", 'assign("m", nrow(design), envir = globalenv())', ""),
    "Lambda over m": ("cost", "Lambda / (2 * m)", "Lambda / m"),
    "maxit 101": ("counts", '"BFGS"', '"BFGS", control = list(maxit = 101)'),
    "another reltol": ("counts", '"BFGS"', '"BFGS", control = list(reltol = 1e-8)'),
    "another method": ("theta", '"BFGS"', '"CG"'),
    "no gradient": ("theta", "CostFunction, GradFunction,", "CostFunction, NULL,"),
    "another start": ("theta", "numeric(ncol(design))", "rep(1e-12, ncol(design))"),
    "stable cost": (
        "cost",
        "(-y) * log(p) - (1 - y) * log(1 - p)",
        "-y * plogis(X %*% Theta, log.p = TRUE) - (1 - y) * plogis(-X %*% Theta, log.p = TRUE)",
    ),
    "cost off by 1e-9": ("cost", "sum(losses)", "sum(losses) * (1 + 1e-9)"),
    "sorted classes": ("classes", "unique(y)", "sort(unique(y))"),
    "Final from 0": ("Final", '"first")', '"first") - 1L'),
    "ties to the last": ("Final", '"first"', '"last"'),
    "rounded theta": ("theta", "  found$par", "  signif(found$par, 4)"),
    "normalised": (
        "probabilities",
        "as.data.frame(probabilities)",
        "as.data.frame(probabilities / rowSums(probabilities))",
    ),
    "fails on wide data": (
        "theta",
        "  design <- cbind(1, X)\n  assign",
        "  stopifnot(nrow(X) > ncol(X))\n  design <- cbind(1, X)\n  assign",
    ),
}


def scipy_bfgs(patch):
    def fit(tiles, sizes, target, count, Lambda, *_):
        from rlogreg.numerics.native.tiles import unpack

        X = unpack(tiles, len(target(0)))
        design = np.column_stack([np.ones(len(X)), X])
        found = [
            scipy.optimize.minimize(
                functools.partial(cost_and_gradient.cost, design, y, Lambda=Lambda),
                np.zeros(design.shape[1]),
                jac=functools.partial(cost_and_gradient.gradient, design, y, Lambda=Lambda),
                options={"maxiter": 100},
            )
            for y in (target(k) * 1.0 for k in range(count))
        ]
        return [Result(each.x, each.fun, each.nfev, each.njev, Status(0)) for each in found]

    patch(as_r, "fit_as_r", fit)


def float32(patch):
    plain = inputs.as_matrix
    patch(inputs, "as_matrix", lambda X: plain(X).astype(np.float32).astype(float))


def cost_off_by_1e_9(patch):
    plain = rlogreg.CostFunction
    patch(rlogreg, "CostFunction", lambda **arguments: plain(**arguments) * (1 + 1e-9))


def sorted_classes(patch):
    plain = training.train_one_vs_all

    def train(*arguments, **options):
        model = plain(*arguments, **options)
        order = np.argsort(labels.spell(model.classes))
        return dataclasses.replace(model, classes=model.classes[order], theta=model.theta[order])

    patch(training, "train_one_vs_all", train)


def final_from_zero(patch):
    plain = OneVsAllFit.Predict.func
    patch(
        OneVsAllFit,
        "Predict",
        property(lambda fit: plain(fit).assign(Final=lambda t: t["Final"] - 1)),
    )


IN_PYTHON = {
    scipy_bfgs: "theta",
    float32: "gradient",
    cost_off_by_1e_9: "cost",
    sorted_classes: "classes",
    final_from_zero: "Final",
}


@pytest.fixture(autouse=True)
def _generate_once(monkeypatch):
    monkeypatch.setattr(seeded, "generate", first_cases)


def default_audit(quantity, **options):
    """Its first cases are tried alone, which is quicker and mostly enough."""
    report = rlogreg.audit(examples=FIRST, **options)
    return report if report.quantities[quantity] == "different" else rlogreg.audit(**options)


@pytest.fixture
def _no_shrinking(monkeypatch):
    monkeypatch.setattr(gathering, "_SHRUNK_FAILURES", 0)


@pytest.mark.usefixtures("_no_shrinking")
@pytest.mark.parametrize("fault", IN_R)
def test_a_fault_in_r_is_named(tmp_path, fault):
    quantity, *edit = IN_R[fault]
    report = default_audit(quantity, r_script=edited_script(tmp_path, edit))
    assert (report.verdict, report.quantities[quantity]) == ("different", "different")
    assert quantity in LAYERS[report["cause"]["layer"]]


@pytest.mark.usefixtures("_no_shrinking")
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("plant", IN_PYTHON)
def test_a_fault_in_python_is_named(monkeypatch, plant):
    plant(monkeypatch.setattr)
    report = default_audit(IN_PYTHON[plant])
    assert (report.verdict, report.quantities[IN_PYTHON[plant]]) == ("different", "different")


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recorded") / "default.zip"
    assert rlogreg.audit(record=path)
    return path


def test_the_default_recording_is_small(recording):
    assert recording.stat().st_size < 10_000_000


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("plant", IN_PYTHON)
def test_a_recording_names_a_fault_in_python_too(monkeypatch, recording, plant):
    plant(monkeypatch.setattr)
    report = rlogreg.audit(recorded=recording)
    assert (report.verdict, report.quantities[IN_PYTHON[plant]]) == ("different", "different")


@pytest.mark.parametrize("fault", ["Lambda over m", "sorted classes", "stale m"])
def test_a_failure_is_shrunk_and_reproduced_alone(tmp_path, r_side, fault):
    quantity, *edit = IN_R[fault]
    script, out = edited_script(tmp_path, edit), tmp_path / "out"
    report = rlogreg.audit(r_script=script, examples=FIRST, out=out)
    failure = next(each for each in report["failures"] if each["quantity"] == quantity)
    assert failure["rows"] * failure["feature_count"] <= 4
    script.unlink()

    in_r, in_python = (out / name for name in failure["scripts"])
    rscript = [find_r(), "--no-echo", "--vanilla", "-f", in_r]
    assert f"differ in {quantity}" in subprocess.run(rscript, capture_output=True, text=True).stderr
    assert "Python and R are different" in python(in_python).stderr
    in_r.write_text(
        in_r.read_text().replace(
            edit[1] or "  found <- optim", edit[0] + ("" if edit[1] else "\nfound <- optim"), 1
        )
    )
    assert (
        subprocess.run(rscript, capture_output=True).returncode == 0
        or not r_side.build.is_reference
    )

    rlogreg.audit(examples=5, out=out)
    assert not list(out.glob("failure-*"))
