"""The port against the R script, through the audit's own harness."""

import os
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import assert_as_r_gives, assert_same_bits, command, logistic_data
from hypothesis import event, given, settings

import rlogreg
from rlogreg.auditing import vectors
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.generation import cases
from rlogreg.auditing.cases.public_data import PUBLIC_DATA
from rlogreg.auditing.judging.findings import NEVER_LEAVES_START
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.observation import Observation
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.trials import try_case

DIRECT = {"cost", "gradient"}
FITTED = {"theta", "names", "value", "counts", "code", "J line"}
LABELLED = {"classes", "probabilities", "Final"}


def assert_agrees(r_side, case):
    judgement = try_case(Sides(PortSide(), r_side), case).judgement
    refused = ["different"] + ["equivalent", "inconclusive"] * r_side.build.is_reference
    assert not judgement.having(*refused), str(judgement)
    compared = DIRECT | FITTED | (LABELLED if case.is_one_vs_all else set())
    assert judgement.findings.keys() == (
        DIRECT if judgement.departure == NEVER_LEAVES_START else compared
    ), "a quantity was not compared"
    return judgement


@pytest.mark.parametrize("kept", [set(), DIRECT, DIRECT | FITTED])
def test_a_silent_side_does_not_agree(r_side, iris, kept):
    def observe(case):
        return Observation({q: v for q, v in r_side.observe(case).values.items() if q in kept})

    silent = SimpleNamespace(
        observe=observe, build=r_side.build, code=r_side.code, can_observe=r_side.can_observe
    )
    with pytest.raises(AssertionError, match="not compared"):
        assert_agrees(silent, Case.of_data(*iris, 1))


def test_ci_runs_on_a_reference_build(r_side):
    assert r_side.build.is_reference or not os.environ.get("RLOGREG_REQUIRE_REFERENCE"), (
        r_side.build
    )


def test_the_probe_notices_other_arithmetic(r):
    from rlogreg.parity.r_build import probe

    r.eval('options(matprod = "internal")')
    try:
        assert not probe(r).is_reference
    finally:
        r.eval('options(matprod = "default")')


@settings(max_examples=600)
@given(case=cases())
def test_generated_cases(r_side, case):
    event(assert_agrees(r_side, case).verdict)


@pytest.mark.parametrize("Lambda", [0, 1])
@pytest.mark.parametrize("name", list(PUBLIC_DATA)[:8])
def test_public_data(r_side, public_data, name, Lambda):
    assert not assert_agrees(r_side, Case.of_data(*public_data(name), Lambda)).departure


def test_a_fit_that_threads_share(r_side, random):
    X, y = logistic_data(random, 40_001, 9)
    assert_agrees(r_side, Case(X * 10.0 ** np.linspace(-1, 2, 9), y, 1.0, np.full(10, 0.01), False))


def test_recorded_vectors():
    build, judgements = vectors.check()
    assert build.is_reference
    assert [judgement.verdict for judgement in judgements] == ["identical"] * 24


def test_the_public_functions_print_and_return_what_r_does(r, r_side, random, capsys):
    X, y = logistic_data(random, 80, 3)
    for name, target in (("TrainLogisticReg", y), ("OneVsAllFunction", np.where(y, "b", "a"))):
        ours, theirs = getattr(rlogreg, name)(X=X, y=target, Lambda=2), r.call(name, X, target, 2)
        lines = capsys.readouterr().out.splitlines()
        assert_as_r_gives(r_side, *([float(s[7:-1]) for s in side] for side in (lines, r.output)))
        assert lines == r.output or not r_side.build.is_reference
        if name == "OneVsAllFunction":
            assert_as_r_gives(r_side, ours["Predict"], theirs["Predict"])
            ours, theirs = ours["Theta"], theirs["Theta"]
        assert_as_r_gives(r_side, ours, theirs)


def test_demo_is_the_tutorial_after_seed_one(r, r_side, capsys):
    theirs = r.eval("""
        set.seed(1); rows <- sample(150); train <- iris[rows[1:90], ]; test <- iris[rows[-(1:90)], ]
        theta <- OneVsAllFunction(as.matrix(train[1:4]), as.character(train$Species), 0)$Theta
        best <- max.col(plogis(cbind(1, as.matrix(test[1:4])) %*% t(theta)), "first")
        list(rows = rows, theta = unname(theta),
             table = matrix(table(rownames(theta)[best], test$Species), 3))
    """)
    done = command(capsys, "demo")
    lines = done.out.splitlines()
    assert ", ".join(map(str, theirs["rows"][:10])) in lines[0]
    assert lines[3:6] == r.output or not r_side.build.is_reference
    printed = np.array([line.split()[1:] for line in lines[8:13]], float).T
    # Through the harness, because on another BLAS this theta needs the replay.
    train = rlogreg.load_iris().iloc[theirs["rows"][:90] - 1]
    case = Case.of_data(train.iloc[:, :4], train["Species"].to_numpy(object), 0)
    assert_agrees(r_side, case)
    trial = try_case(Sides(PortSide(), r_side), case)
    assert_same_bits(trial.ours.values["theta"], printed)
    assert_same_bits(trial.theirs.values["theta"], theirs["theta"])
    assert_same_bits(np.array([line.split()[1:] for line in lines[15:18]], int), theirs["table"])
    assert [line.split()[0] for line in lines[15:18]] == ["setosa", "versicolor", "virginica"]


def test_bundled_iris_is_rs(r):
    assert_same_bits(rlogreg.load_iris(), r.eval("iris"))
