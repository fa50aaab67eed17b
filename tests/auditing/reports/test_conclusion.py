"""What makes an audit's verdict, its acceptance and its first sentence."""

import dataclasses
import re

import numpy as np
import pytest
from helpers import TOP

import rlogreg
from rlogreg.auditing import gathering
from rlogreg.auditing.judging.criteria import Criteria, Waiver
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.reports.counting.conclusion import is_accepted
from rlogreg.auditing.sides.interfaces import Unrun
from rlogreg.auditing.sides.observation import Observation
from rlogreg.auditing.sides.seen_call import SeenCall
from rlogreg.auditing.user_data import choose_user_data
from rlogreg.files.tables.analysis import Analysis
from rlogreg.files.tables.opening import open_table
from rlogreg.files.tables.options import TableOptions
from rlogreg.model.optim_call import ORIGINAL
from rlogreg.parity.doubles import Worst

BRANCH = Unrun("model.R", 12, 14, "CostFunction", "if (m > 1e6) J <- J / m / 2")


@pytest.fixture
def iris_data(iris_csv):
    table = open_table(iris_csv, TableOptions())
    return choose_user_data(table, Analysis("Species"), 1.0, ORIGINAL)


@pytest.fixture
def with_gaps(monkeypatch):
    """Gives theta these findings in turn."""

    def plant(*findings):
        remaining, plain = list(findings), gathering.trials.try_case

        def try_case(*given):
            trial = plain(*given)
            if remaining:
                trial.judgement.findings["theta"] = remaining.pop(0)
            return trial

        monkeypatch.setattr(gathering.trials, "try_case", try_case)

    return plant


def gap(error, *, is_explained=True):
    worst = {"absolute": Worst(error, "theta", (0, 0), error, 0.0)}
    return Finding("inconclusive", worst=worst, cause="they drift", is_explained=is_explained)


def test_a_pass_says_what_it_left_out(audit):
    report = audit()
    assert report.passed
    assert "on 4 of 5 generated cases, rlogreg" in str(report)
    assert str(report).endswith("Not counted: 1 case where the port departs from R by design.")


def test_any_share_of_explained_gaps_passes_and_the_worst_is_named(audit, with_gaps):
    with_gaps(gap(0.5), gap(6.0), gap(0.1), gap(0.2))
    report = audit()
    assert (report.verdict, report.passed) == ("equivalent", True)
    assert report.quantities["theta"] == report["layers"]["optimiser"] == "inconclusive"
    assert "4 gaps beyond the tolerances to rounding (at worst 6 in a coefficient" in str(report)


def test_one_unexplained_gap_does_not_pass(audit, with_gaps):
    with_gaps(gap(6.0), gap(1e-5, is_explained=False))
    report = audit()
    assert (report.verdict, report.passed) == ("inconclusive", False)
    assert "on 1 of 5 generated cases, they drift (optimiser layer)" in str(report)
    assert report["generated"]["example"]["name"] == "case 2"


def test_the_cause_is_in_the_first_layer_and_the_featured_case_shows_it(audit, r_side, scaling):
    of_cost, of_result = scaling("cost", [20]), scaling("probabilities", [40, 60])
    report = audit(observe=lambda case: (of_cost if len(case.X) == 20 else of_result)(case))
    assert str(report).startswith("Different: on 3 of 5 generated cases, rlogreg disagrees with")
    assert "first in the cost layer: the cost at the same theta" in str(report)
    assert [(each["layer"], each["cases"]) for each in report["causes"]] == [
        ("cost", 1),
        ("result", 2),
    ]
    assert list(report["generated"]["example"]["notes"]) == ["cost"]


def test_an_answer_to_a_bad_input_is_different_and_is_not_shrunk(audit, r_side, monkeypatch):
    def filling_in(case, fits=None):
        return r_side.observe(dataclasses.replace(case, X=np.nan_to_num(case.X, posinf=0)), fits)

    monkeypatch.setattr(gathering.reproducers, "write", lambda *given: {"failure-refusals.R": ""})
    report = audit(observe=filling_in, refusals=True)
    assert (report.verdict, report["cause"]["quantity"]) == ("different", "refusals")
    assert f"on 6 of {len(report['refused_inputs'])} bad inputs" in str(report)
    assert [(each["quantity"], each["rows"]) for each in report["failures"]] == [("refusals", 60)]
    assert list(report.scripts) == report["failures"][0]["scripts"] == ["failure-refusals.R"]


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        ({"control": {"maxit": 400.0}}, "(to match them, give --control maxit=400)"),
        ({"method": "CG"}, "(no options match them, because the method CG is not ported)"),
    ],
)
def test_other_settings_in_any_case_are_in_the_first_sentence(audit, r_side, change, remedy):
    def observe(case):
        given = change if len(case.X) == 60 else {}
        call = dataclasses.replace(SeenCall("BFGS", (0.0,) * 3), **given)
        return dataclasses.replace(r_side.observe(case), settings=call)

    report = audit(observe=observe)
    assert report.passed
    assert str(report).split(". ")[0].endswith(f"settings differ from the port's {remedy}")


def test_departures_alone_are_no_pass(audit, cases):
    report = audit(cases[-1:])
    assert (report.verdict, report.passed) == ("inconclusive", False)
    assert "no fit to compare" in str(report)


@pytest.mark.parametrize(
    ("functions", "passes"), [(["CostFunction"], True), ([], False)], ids=["one", "none"]
)
def test_absent_functions_are_named(audit, r_side, cases, functions, passes):
    code = r_side.code._replace(functions={name: name for name in functions})
    cost = r_side.observe(cases[1]).values["cost"]
    given = Observation({"cost": cost} if functions else {})
    report = audit(cases[1:2], code=code, observe=lambda case: given)
    assert report.passed is passes
    assert "GradFunction, TrainLogisticReg or OneVsAllFunction to audit" in str(report)


def test_a_doubt_is_inconclusive_and_a_note_is_not(audit, r_side):
    assert audit(code=r_side.code._replace(notes=("Line 1 failed.",))).passed
    report = audit(code=r_side.code._replace(doubts=("The file /home/ann/more.R is missing.",)))
    assert (report.verdict, report.passed) == ("inconclusive", False)
    assert ": the file more.R is missing" in str(report)


def test_unrun_lines_count_only_against_generated_cases(audit, iris_data):
    report = audit(unrun=lambda: [BRANCH])
    assert (report.verdict, report.passed) == ("inconclusive", False)
    assert "none of 5 generated cases reached model.R:12-14" in str(report)
    on_data = audit([], data=iris_data, unrun=lambda: [BRANCH])
    assert on_data.passed
    assert on_data["unrun"][0]["text"] == BRANCH.text


def test_waivers_decide_acceptance_and_never_the_verdict(audit, scaling):
    of_cost, of_lines = Waiver("quantity", "cost", "known"), Waiver("lines", "model.R:10-20", "old")
    faults = {"observe": scaling("cost", [20, 60]), "unrun": lambda: [BRANCH]}
    partly = audit(criteria=Criteria(waivers=(of_cost,)), **faults)
    assert (partly.verdict, partly.passed) == ("different", False)
    assert "not accepted" in str(partly)
    unused = Waiver("error", "too few rows", "a guard")
    wholly = audit(criteria=Criteria(waivers=(of_cost, of_lines, unused)), **faults)
    assert (wholly.verdict, wholly.passed) == ("different", True)
    assert "accepted under 2 waivers" in str(wholly)
    assert [waiver["used"] for waiver in wholly["criteria"]["waivers"]] == [2, 1, 0]


def test_a_waived_cause_does_not_hide_another(audit, scaling):
    of_cost, of_result = scaling("cost", [20]), scaling("probabilities", [60])
    report = audit(
        criteria=Criteria(waivers=(Waiver("quantity", "cost", "known"),)),
        observe=lambda case: (of_cost if len(case.X) == 20 else of_result)(case),
    )
    assert (report.passed, report["cause"]["layer"]) == (False, "result")


@pytest.mark.parametrize(
    ("listed", "accepted"),
    [
        (["identical"], ["identical"]),
        (["equivalent"], ["identical", "equivalent"]),
        (["same objective"], ["identical", "equivalent", "same objective"]),
        (["inconclusive"], ["identical", "equivalent", "inconclusive"]),
    ],
)
def test_what_a_list_of_verdicts_accepts(listed, accepted):
    verdicts = ["identical", "equivalent", "same objective", "inconclusive", "different"]
    assert [each for each in verdicts if is_accepted(each, listed)] == accepted


def test_a_port_without_a_cost_is_only_said_to_reach_the_minimum(tmp_path):
    whole = (TOP / "examples/scipy_port.py").read_text()
    (port := tmp_path / "fit_only.py").write_text(re.sub(r"(cost|grad)_function", r"_of_\1", whole))
    iris = {"data": TOP / "rlogreg/data/iris.csv", "target": "Species", "Lambda": 1}
    report = rlogreg.audit(**iris, port=port)
    assert report.verdict == "same objective"
    assert "fit_only.py reaches the minimum of" in str(report)
    assert "has the objective" not in str(report)
