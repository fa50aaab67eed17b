"""Audits of scripts that call optim in other ways than the original."""

import functools
import math
import shlex
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from helpers import command, edited_script, python
from hypothesis import event, given, settings
from hypothesis import strategies as st

import rlogreg
from rlogreg.auditing import gathering
from rlogreg.auditing.cases import calls, seeded
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.generation import cases
from rlogreg.auditing.judging.findings import NEVER_LEAVES_START
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.sides.r.scripts import bundled_script
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.auditing.trials import try_case
from rlogreg.errors import OptimError
from rlogreg.model.optim_call import OptimCall
from rlogreg.parity.locating import find_r

pytestmark = pytest.mark.r
IRIS = {"target": "Species", "Lambda": 1}
SIMPLEX = {"method": "Nelder-Mead"}
DEFAULT_METHOD = (', method = "BFGS"', "")
NO_GRADIENT = ("CostFunction, GradFunction,", "CostFunction,")
INTERNAL = 'options(matprod = "internal")'
first_cases = functools.cache(seeded.generate)


def with_control(text):
    return '"BFGS"', f'"BFGS", control = list({text})'


def starting_at(text):
    return "numeric(ncol(design))", text


def call_of(method="BFGS", control=None, start=None, gradient=True):
    return OptimCall.of(method, control, start, gradient)


@pytest.fixture(autouse=True)
def _generate_once(monkeypatch):
    monkeypatch.setattr(seeded, "generate", first_cases)


@pytest.fixture(scope="module")
def own():
    with LiveR(bundled_script()) as r:
        yield Sides(PortSide(), r)


@pytest.fixture
def passing(own):
    return {"identical"} if own.r.build.is_reference else {"equivalent", "inconclusive"}


@st.composite
def cases_with_calls(draw):
    case = draw(cases())
    n = len(case.probe)

    def each(*values):
        return st.lists(st.sampled_from(values), min_size=n, max_size=n)

    controls = {
        "maxit": st.sampled_from([1, 2, 7, 30, 150]),
        "reltol": st.sampled_from([0, 1e-14, 1e-4]),
        "abstol": st.sampled_from([0.0, 0.4]),
        "fnscale": st.sampled_from([0.01, 3.0, -1.0]),
        "parscale": each(1.0, 0.1, 7.0, -2.0),
        "ndeps": each(1e-3, 1e-6, 0.3),
        "alpha": st.floats(0.5, 2),
        "beta": st.floats(0.1, 1),
        "gamma": st.floats(1, 3),
        "trace": st.sampled_from([0, 1]),
    }
    chosen = draw(st.lists(st.sampled_from(list(controls)), max_size=3, unique=True))
    call = call_of(
        draw(st.sampled_from(["BFGS", "Nelder-Mead"])),
        {name: draw(controls[name]) for name in chosen},
        draw(st.none() | st.sampled_from([0.01, -0.3, 1.0]) | each(0.0, 1e-3, -0.02, 0.5)),
        draw(st.booleans()),
    )
    return replace(case, call=call)


@settings(max_examples=120)
@given(case=cases_with_calls())
def test_generated_cases_with_any_call(own, case):
    trial = try_case(own, case)
    judgement = trial.judgement
    event(f"{case.call.method}: {judgement.verdict}")
    refused = ["different"] + ["equivalent", "inconclusive"] * own.r.build.is_reference
    assert not judgement.having(*refused), str(judgement)
    assert trial.theirs.settings.matches(case.call)
    assert trial.theirs.settings.in_words(case.call) == calls.in_words(case.call)
    if not (judgement.shared_failure or judgement.departure == NEVER_LEAVES_START):
        assert "theta" in judgement.findings


@pytest.mark.parametrize(
    ("edits", "right", "wrong", "words"),
    [
        ([with_control("maxit = 400")], ["--control", "maxit=400"], "--control=maxit=101", "= 400"),
        ([DEFAULT_METHOD], ["--method", "Nelder-Mead"], "--no-gradient", 'Mead", maxit = 500,'),
        ([NO_GRADIENT], ["--no-gradient"], "--method=Nelder-Mead", "no gradient"),
        ([starting_at("rep(-0.1, ncol(design))")], ["--start", "-0.1"], "--start=0.1", "at -0.1"),
        (
            [starting_at("c(-1, 0, 0, 0, 0.5)"), with_control("parscale = 1:5")],
            ["--start", "-1,0,0,0,0.5", "--control", "parscale=1,2,3,4,5"],
            "--start=-1,0,0,0,0.5",
            "parscale = c(...), gradient given",  # its values might be a row of the data
        ),
    ],
)
def test_the_options_describe_a_script_and_never_alter_it(
    capsys, monkeypatch, tmp_path, iris_csv, passing, edits, right, wrong, words
):
    monkeypatch.chdir(tmp_path)
    script = edited_script(tmp_path, *edits)
    audit = ["audit", iris_csv, "--target", "Species", "--lambda", 1, "--r-script", script]
    for options in ([], [wrong]):
        done = command(capsys, *audit, *options)
        assert (done.status, done.out.split(":")[0]) == (1, "Different")
        assert words in done.out.split("The script calls optim with")[1].split("The port")[0]
    done = command(capsys, *audit, *right)
    assert done.out.split(":")[0].lower() in passing
    assert "calls optim with" not in done.out
    replay = (tmp_path / "rlogreg-audit" / "report.json").read_text().split('"replay_command": "')
    assert command(capsys, *shlex.split(replay[1].split('"')[0])[1:]).out == done.out


def test_generated_cases_tell_the_scripts_method(tmp_path, passing, monkeypatch):
    monkeypatch.setattr(gathering, "_SHRUNK_FAILURES", 0)
    audit = functools.partial(
        rlogreg.audit, r_script=edited_script(tmp_path, DEFAULT_METHOD), examples=30
    )
    report = audit(**SIMPLEX)
    assert report.verdict in passing
    assert not report["settings"]["is_imposed"]
    assert not any(row["port"] == "NOT REFUSED" for row in report["refused_inputs"])
    assert audit().verdict == audit(**SIMPLEX, control={"maxit": 498}).verdict == "different"


def test_the_bundled_script_is_given_the_settings_and_says_so(r, tmp_path, iris_csv, passing):
    report = rlogreg.audit(iris_csv, **IRIS, **SIMPLEX, r_script=bundled_script(), out=tmp_path)
    assert report.verdict in passing
    assert "under the given settings" in report["summary"]
    text = (tmp_path / "report.md").read_text()
    assert "put the given settings into the script" in text
    assert ", NA |" in text
    example = report["data_sets"][0]["example"]
    counts = r.eval("""
        m <- 150; X <- cbind(1, as.matrix(iris[1:4])); y <- (iris$Species == "setosa") + 0
        optim(numeric(5), CostFunction, X = X, y = y, Lambda = 1)$counts[[1]]
    """)
    assert example["values"]["r"]["counts"][0] == [counts, "NaN"]
    assert len(example["cost_paths"][0]["r"]) == counts
    assert example["cost_paths"][0]["python"][:6] == pytest.approx(
        example["cost_paths"][0]["r"][:6]
    )


@pytest.mark.parametrize(
    ("control", "code", "stop"),
    [({"maxit": 20}, 1, "iteration cap"), ({"reltol": -0.1, "maxit": 1e5}, 10, "converged")],
)
def test_how_rs_fits_ended_is_rs_own(tmp_path, iris_csv, control, code, stop):
    """Whatever the port is told. A simplex that collapses on the minimum has converged."""
    in_r = ", ".join(f"{name} = {value}" for name, value in control.items())
    script = edited_script(tmp_path, with_control(in_r), ('"BFGS"', '"Nelder"'))
    for told in ({}, {**SIMPLEX, "control": control}):
        part = rlogreg.audit(iris_csv, **IRIS, r_script=script, **told)["data_sets"][0]
        assert part["example"]["values"]["r"]["code"] == [code] * 3
        assert {fit["stop"] for fit in part["convergence"]} == {stop}
        assert all(
            (fit["cost_above_optimum"] < 1e-9) == (code == 10) for fit in part["convergence"]
        )


@pytest.mark.parametrize(("reltol", "stop"), [(1e-15, "converged"), (0.1, "stopped short")])
def test_a_fit_that_is_not_the_ports_is_diagnosed_where_it_ended(tmp_path, iris_csv, reltol, stop):
    script = edited_script(tmp_path, with_control(f"maxit = 5000, reltol = {reltol}"))
    part = rlogreg.audit(iris_csv, **IRIS, r_script=script)["data_sets"][0]
    assert {fit["stop"] for fit in part["convergence"]} == {stop}


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (call_of(start=50), "the cost is not finite at the start"),
        (call_of(**SIMPLEX, start=50), "the cost is not finite at the start"),
        (call_of(control={"ndeps": [1e-3, 1e-3, 99, 1, 1]}, gradient=False), "coefficient 3"),
        (
            call_of(**SIMPLEX, control={"alpha": 1e308, "parscale": [0.1] * 5}, start=1),
            "a trial point is not finite",
        ),
    ],
)
def test_optimisers_that_give_up_alike_agree(own, iris, call, reason):
    judgement = try_case(own, Case.of_data(*iris, 1, call)).judgement
    assert judgement.verdict == "no fit"
    assert reason in judgement.shared_failure


def test_giving_up_alike_is_no_pass(tmp_path, iris_csv, passing):
    audit = functools.partial(rlogreg.audit, r_script=bundled_script(), out=tmp_path)
    for report in (audit(iris_csv, **IRIS, start=50), audit(examples=5, start=1e300)):
        assert report.verdict == "inconclusive"
        assert "no fit to compare" in report["summary"]
        assert "Cases without a fit" in (tmp_path / "report.md").read_text()
    report = audit(examples=30, start=1)
    counts = report["generated"]["counts"]
    assert report.verdict in passing
    assert 0 < counts["no fit"] == sum(report["generated"]["shared_failures"].values())
    assert f"on {30 - counts['no fit'] - counts.get('departure', 0)} of 30 generated" in str(report)


def test_giving_up_alone_is_different(tmp_path, iris_csv):
    failing = edited_script(tmp_path, starting_at("rep(50, ncol(design))"))
    assert rlogreg.audit(iris_csv, **IRIS, r_script=failing).verdict == "different"
    report = rlogreg.audit(iris_csv, **IRIS, r_script=edited_script(tmp_path), start=50)
    assert report.verdict == "different"


@pytest.mark.parametrize("start", [None, 50])
def test_a_refusal_that_the_ports_own_parts_do_not_give_is_different(own, iris, monkeypatch, start):
    def refuse(**arguments):
        raise OptimError("a trial point is not finite")

    monkeypatch.setattr(rlogreg, "OneVsAllFunction", refuse)
    assert (
        try_case(own, Case.of_data(*iris, 1, call_of(start=start))).judgement.verdict == "different"
    )


@pytest.mark.parametrize(
    ("edits", "options"),
    [
        ([DEFAULT_METHOD], SIMPLEX),
        ([NO_GRADIENT], {"gradient": False}),
        ([NO_GRADIENT, ('"BFGS"', '"BFGS", hessian = TRUE')], {"gradient": False}),
    ],
)
def test_other_rounding_is_never_different(tmp_path, iris, edits, options):
    call = call_of(**options)
    chosen = [Case.of_data(*iris, 1)]
    if len(edits) == 1:  # a Hessian can fail where the fit does not
        chosen += [case for case in first_cases(40, 1) if case.X.shape[1] < 13]
    with LiveR(edited_script(tmp_path, *edits, before=INTERNAL)) as r:
        found = [try_case(Sides(PortSide(), r), replace(c, call=call)).judgement for c in chosen]
    assert [str(judgement) for judgement in found if judgement.verdict == "different"] == []
    assert any(judgement.having("equivalent", "inconclusive") for judgement in found)


@pytest.mark.parametrize("is_bundled", [False, True])
def test_reproducers_make_the_same_call(tmp_path, monkeypatch, own, is_bundled):
    plain = PortSide.observe

    def one_call_more(self, case):
        seen = plain(self, case)
        if "counts" in seen.values:
            seen.values["counts"][0, 0] += 1
        return seen

    monkeypatch.setattr(PortSide, "observe", one_call_more)
    edits = with_control("maxit = 9"), ('"BFGS"', '"Nelder-Mead"')
    script = bundled_script() if is_bundled else edited_script(tmp_path, *edits)
    rlogreg.audit(r_script=script, examples=3, **SIMPLEX, control={"maxit": 9}, out=tmp_path)
    in_r = tmp_path / "failure-counts.R"
    rscript = [find_r(), "--no-echo", "--vanilla", "-f", in_r]
    assert "differ in counts" in subprocess.run(rscript, capture_output=True, text=True).stderr
    # Without the fault, each passes.
    assert python(tmp_path / "failure-counts.py").returncode == 0
    mended = "from_python[1] <- from_python[1] - 1\nallowed <-"
    in_r.write_text(in_r.read_text().replace("allowed <-", mended))
    assert subprocess.run(rscript, capture_output=True).returncode == 0


@pytest.mark.parametrize("options", [{"start": np.ones(5)}, {"control": {"ndeps": [1e-3] * 5}}])
def test_a_value_for_each_coefficient_needs_a_data_file(iris_csv, options):
    with pytest.raises(rlogreg.InputError, match="needs a data file"):
        rlogreg.audit(**options)
    with pytest.raises(rlogreg.InputError, match="needs a data file"):
        rlogreg.audit(iris_csv, **IRIS, public_data=True, **options)
    with pytest.raises(rlogreg.InputError, match=r"has 5 values, but theta.* has 4"):
        rlogreg.audit(iris_csv, **IRIS, drop=["Petal.Width"], **options)


def test_nelder_mead_without_a_step_is_refused():
    with pytest.raises(rlogreg.InputError, match="nothing to compare"):
        rlogreg.audit(**SIMPLEX, control={"maxit": 0})


def test_public_data_without_a_fit_is_not_counted(tmp_path, monkeypatch, passing):
    monkeypatch.setattr(gathering, "PUBLIC_DATA", ["iris", "Pima"])
    options = {"examples": 10, "public_data": True, "start": 0.5, "out": tmp_path}
    report = rlogreg.audit(r_script=bundled_script(), **SIMPLEX, **options)
    assert report.verdict in passing
    assert "and 2 of 4 public cases" in report["summary"]
    assert "| Pima at Lambda 1 | 768 | 8 | 2 | no fit |" in (tmp_path / "report.md").read_text()


def test_one_optimiser_that_rounding_takes_over_the_wall_is_inconclusive(tmp_path, random):
    """The first difference saturates a row only if its score is summed in long double."""

    def saturates(z):
        return 1 + math.exp(-float(z)) == 1

    while True:
        a, b = random.uniform(0.1, 0.9, 2)
        intercept = float(53 * math.log(2) - a - b - 1e-3 + random.integers(-2, 3) * 2.0**-47)
        moved = intercept + 1e-3
        if saturates(np.longdouble(moved) + a + b) and not saturates(moved + a + b):
            break
    start = [intercept, 1.0, 1.0]
    X, y = np.array([[a, b], [-0.5, -0.5], [-0.1, -0.7]]), np.array([1.0, 0.0, 1.0])
    case = Case(X, y, 1.0, np.zeros(3), False, call=call_of(start=start, gradient=False))
    edits = NO_GRADIENT, starting_at(f"c({intercept.hex()}, 1, 1)")
    with LiveR(edited_script(tmp_path, *edits, before=INTERNAL)) as r:
        trial = try_case(Sides(PortSide(), r), case)
    assert (bool(trial.theirs.error), bool(trial.ours.error)) == (True, False)
    assert trial.judgement.verdict == "inconclusive", str(trial.judgement)
