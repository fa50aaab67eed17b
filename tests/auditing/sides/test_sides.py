"""The audit judges the sides that it is given, and the port by its public functions."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rlogreg
from rlogreg.auditing import gathering
from rlogreg.auditing.cases import seeded
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.seeded import generate
from rlogreg.auditing.gathering import Plan, audit_sides
from rlogreg.auditing.judging.findings import NEVER_LEAVES_START
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.trials import try_case
from rlogreg.errors import FeaturesTooLargeError, InputError

FITS = ["TrainLogisticReg", "OneVsAllFunction"]


def raising(error):
    def function(**arguments):
        raise error

    return function


def changed(change):
    return lambda plain: lambda **arguments: change(plain(**arguments))


FAULTS = {
    "exits": (lambda plain: lambda **arguments: sys.exit(0), "ended with SystemExit(0)"),
    "raises": (lambda plain: raising(ZeroDivisionError()), "ended with ZeroDivisionError"),
    "does not fit": (lambda plain: lambda **arguments: None, "ran the optimiser 0 times"),
    "returns nothing": (changed(lambda result: None), "the port fails"),
    "prints nothing": (lambda plain: lambda **given: plain(**given, verbose=False), "J line"),
}


@pytest.fixture(scope="module")
def first_cases():
    return generate(12, 1)


@pytest.fixture
def audit(r_side, first_cases, monkeypatch):
    monkeypatch.setattr(seeded, "generate", lambda count, seed: first_cases)
    monkeypatch.setattr(gathering, "_SHRUNK_FAILURES", 0)
    return lambda python: audit_sides(Sides(python, r_side), Plan(None, 12, 1, False, ""))


@pytest.mark.parametrize("names", [FITS[:1], FITS[1:], FITS], ids=" and ".join)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_public_function_is_different(audit, monkeypatch, names, fault):
    plant, cause = FAULTS[fault]
    for name in names:
        monkeypatch.setattr(rlogreg, name, plant(getattr(rlogreg, name)))
    report = audit(PortSide())
    assert report.verdict == "different"
    assert any(cause in entry["note"] for entry in report["generated"]["quantities"].values())


@pytest.mark.r
@pytest.mark.parametrize(
    ("name", "plant"),
    [
        *((name, FAULTS["exits"][0]) for name in FITS),
        ("TrainLogisticReg", changed(lambda theta: np.nextafter(theta, 0))),
    ],
)
def test_the_audit_of_a_file_calls_both_fits(iris_csv, monkeypatch, tmp_path, name, plant):
    monkeypatch.setattr(rlogreg, name, plant(getattr(rlogreg, name)))
    report = rlogreg.audit(iris_csv, target="Species", Lambda=1, out=tmp_path)
    assert report.verdict == "different"
    assert name in (tmp_path / "report.md").read_text()


def doubling_frames(plain):
    return lambda X, y, Lambda: plain(X * 2 if hasattr(X, "columns") else X, y, Lambda)


def renamed(table, axis):
    def change(fit):
        frame = getattr(fit, table)
        vars(fit)[table] = frame.set_axis(frame.axes[axis][::-1], axis=axis)
        return fit

    return changed(change)


def replacing(method, change):
    def plant(fit):
        plain = getattr(fit, method)
        setattr(fit, method, lambda X: change(plain(X)))
        return fit

    return changed(plant)


@pytest.mark.r
@pytest.mark.parametrize(
    ("name", "plant", "quantity"),
    [
        ("OneVsAllFunction", doubling_frames, "theta"),
        ("OneVsAllFunction", renamed("Predict", 0), "theta"),
        ("OneVsAllFunction", renamed("Predict", 1), "theta"),
        ("OneVsAllFunction", renamed("Theta", 1), "theta"),
        ("OneVsAllFunction", replacing("predict", np.flip), "theta"),
        ("OneVsAllFunction", replacing("predict_proba", lambda p: 1 - p), "theta"),
        ("CostFunction", changed(repr), "cost"),
        ("CostFunction", lambda plain: lambda a, b, c, d: plain(a, b, c, d), "cost"),
    ],
)
def test_frames_names_and_methods_are_judged(audit, iris_csv, monkeypatch, name, plant, quantity):
    monkeypatch.setattr(rlogreg, name, plant(getattr(rlogreg, name)))
    assert audit(PortSide()).quantities[quantity] == "different"
    assert rlogreg.audit(iris_csv, target="Species", Lambda=1).quantities[quantity] == "different"


def test_ctrl_c_is_no_finding(audit, monkeypatch):
    monkeypatch.setattr(rlogreg, "OneVsAllFunction", raising(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        audit(PortSide())


def test_another_python_side_is_the_one_that_is_judged(audit):
    class Steeper(PortSide):
        def gradient(self, case, y, theta):
            return 2 * super().gradient(case, y, theta)

    assert "different" not in audit(PortSide()).quantities.values()
    assert audit(Steeper()).quantities["gradient"] == "different"


@pytest.mark.parametrize(
    ("error", "is_departure"),
    [
        (FeaturesTooLargeError("any words"), True),
        (InputError("too large for R's optimiser"), False),
    ],
)
def test_a_departure_is_known_by_its_type(r_side, iris, monkeypatch, error, is_departure):
    monkeypatch.setattr(rlogreg, "OneVsAllFunction", raising(error))
    judgement = try_case(
        Sides(PortSide(), r_side), Case.of_data(iris[0] * 1e18, iris[1], 1)
    ).judgement
    assert (judgement.departure == NEVER_LEAVES_START) == is_departure
    assert judgement.verdict == ("departure" if is_departure else "different")


def test_threads_keep_their_own_printing(iris, capsys):
    def j_lines(Lambda):
        print("mine")
        return PortSide().observe(Case.of_data(*iris, Lambda)).values["J line"]

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(j_lines, range(40)))
    assert capsys.readouterr().out.count("mine") == 40
    assert together == list(map(j_lines, range(40)))
