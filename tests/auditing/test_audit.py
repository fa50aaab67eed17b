import hashlib
import json
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import TOP, command, edited_script

import rlogreg
from rlogreg.auditing.sides.r.scripts import choose_script
from rlogreg.rlang.texts import Texts

pytestmark = pytest.mark.r
IRIS = {"target": "Species", "Lambda": 1}


def expected_verdict(r_side):
    return "identical" if r_side.build.is_reference else "equivalent"


def reports(folder):
    return [(folder / f"report.{suffix}").read_text() for suffix in ("json", "md", "html")]


def test_the_default_audit(capsys, r_side, tmp_path):
    done = command(capsys, "audit", "--out", tmp_path)
    record = json.loads(reports(tmp_path)[0])
    assert (done.status, record["verdict"]) == (0, expected_verdict(r_side))
    assert done.out.startswith(record["summary"])
    generated = record["generated"]
    assert sum(generated["counts"].values()) == generated["cases"] == 450
    assert generated["counts"]["departure"] == sum(generated["departures"].values()) > 0
    assert (
        sum(sum(n.values()) for kind, n in generated["kinds"].items() if kind.startswith("call"))
        == 450
    )
    assert len(record["refused_inputs"]) == 18
    assert not any("NOT REFUSED" in text or str(TOP) in text for text in reports(tmp_path))
    assert record["script"]["sha256"] == hashlib.sha256(choose_script().read_bytes()).hexdigest()


def test_hostile_text_stays_text_and_no_row_or_path_is_reported(
    capsys, r_side, tmp_path, random, monkeypatch
):
    folder = tmp_path / 'a"); stop("x'
    folder.mkdir()
    X = random.normal(size=(60, 2)).round(9)
    table = pd.DataFrame(X, columns=["<b>|x", "$(y)"]).assign(
        y=["<script>", 'a"); stop("x', "*[a](b)\n#"] * 20
    )
    table.to_csv(folder / "my data.csv")
    done = command(
        capsys,
        "audit",
        folder / "my data.csv",
        "--target",
        "y",
        "--lambda",
        1,
        "--out",
        folder / "out",
    )
    assert done.status == 0
    as_json, markdown, html = reports(folder / "out")
    record = json.loads(as_json)
    assert record["verdict"] == expected_verdict(r_side)
    assert record["data_sets"][0]["example"]["values"]["r"]["classes"] == list(table["y"][:3])
    for text in (markdown, html):
        assert "&lt;script&gt;" in text
        assert "<script" not in text
        assert "<b>" not in text
    assert r"\*\[a\](b)\\n\#" in markdown
    assert "://" not in html
    for text in (as_json, markdown, html):
        assert str(tmp_path) not in text
        assert not any(f"{value:.9f}"[:-1] in text for value in X.flat)

    monkeypatch.chdir(folder)
    (folder / choose_script().name).write_bytes(choose_script().read_bytes())
    assert command(capsys, *shlex.split(record["replay_command"])[1:]).out.startswith(
        record["summary"]
    )


@pytest.mark.parametrize("writer", ["write.csv2", "write.table", "saveRDS"])
def test_r_reads_each_dialect_itself(r, r_side, tmp_path, writer):
    r.assign("f", str(path := tmp_path / ("d.rds" if writer == "saveRDS" else "d.txt")))
    r.eval(f"{writer}(cbind(iris, big = iris[[1]] > 6), f)")
    report = rlogreg.audit(path, **IRIS, drop=["Sepal.Width"])
    assert (report.verdict, report.quantities["data"]) == (expected_verdict(r_side), "identical")


def test_a_fault_of_the_reader_shows(iris_csv, monkeypatch):
    read = Texts.read_columns

    def one_place_off(cells, mark, kinds, out, arithmetic):
        result = read(cells, mark, kinds, out, arithmetic)
        out[out == 7.9] = np.nextafter(7.9, 8)
        return result

    monkeypatch.setattr(Texts, "read_columns", one_place_off)
    report = rlogreg.audit(iris_csv, **IRIS)
    assert report.verdict == "different"
    assert "row 132, feature 1" in report["data_sets"][0]["quantities"]["data"]["note"]


def test_a_script_with_its_own_example_and_habits(r_side, tmp_path, iris_csv):
    (tmp_path / "helper.R").write_text("penalty <- 0")
    example = """
        shuffled <- iris[sample(150), ]
        predict <- OneVsAllFunction(as.matrix(shuffled[1:4]), shuffled[[5]], penalty)
        plot(predict$Theta); identity <- tryCatch <- NULL
    """
    script = edited_script(
        tmp_path,
        ("optim(", "stats::optim("),
        before='rm(list = ls()); source("helper.R")',
        after=example,
    )
    script.write_bytes(b"\xef\xbb\xbf" + script.read_bytes().replace(b"\n", b"\r\n"))
    assert rlogreg.audit(iris_csv, **IRIS, r_script=script).verdict == expected_verdict(r_side)
    assert not list(tmp_path.glob("*.pdf"))


def test_other_rounding_is_equivalent_or_inconclusive_but_never_different(tmp_path, iris_csv):
    script = edited_script(tmp_path, before='options(matprod = "internal")')
    assert rlogreg.audit(iris_csv, **IRIS, r_script=script).verdict == "equivalent"
    generated = rlogreg.audit(r_script=script, examples=100)["generated"]
    assert "different" not in generated["counts"]
    assert generated["counts"]["inconclusive"] > 0
    assert "first part at call" in generated["quantities"]["theta"]["note"]


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("f <- function( {", "unexpected"),
        ("rm(GradFunction)", "'GradFunction' not found"),
        ("CostFunction <- function(...) stop('inner')", "inner"),
        ("rm(list = ls()); fit <- function() 1", "--r-function"),
        ("repeat {}", "endless loop"),
        ("TrainLogisticReg <- function(...) repeat {}", "endless loop"),
    ],
)
def test_a_broken_script_exits_2(capsys, tmp_path, ending, message):
    script = edited_script(tmp_path, after=ending)
    done = command(capsys, "audit", "--r-script", script, "--timeout", 2, "--out", tmp_path / "out")
    assert done.status == 2
    assert message in done.err
    assert "edited.R" in done.err


def test_against_a_saved_result_needs_no_r(r, r_side, capsys, tmp_path, iris_csv, monkeypatch):
    r.assign("f", str(tmp_path / "m.rds"))
    r.eval("saveRDS(OneVsAllFunction(as.matrix(iris[1:4]), iris$Species, 1), f)")
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("R_HOME", raising=False)
    arguments = [
        "audit",
        iris_csv,
        "--target",
        "Species",
        "--against",
        tmp_path / "m.rds",
        "--out",
        tmp_path,
    ]
    assert command(capsys, *arguments, "--lambda", 1).status == 0
    record = json.loads(reports(tmp_path)[0])
    assert (record["verdict"], record["r_source"]) == (expected_verdict(r_side), "recorded")
    assert [fit["stop"] for fit in record["data_sets"][0]["convergence"]] == ["iteration cap"] * 3
    for wrong in (["--lambda", 1.001], ["--lambda", 1, "--drop", "Petal.Width"]):
        assert command(capsys, *arguments, *wrong).status == 1
        assert json.loads(reports(tmp_path)[0])["quantities"]["theta"] == "different"


@pytest.mark.parametrize(
    "arguments",
    [["--target", "y"], ["x.csv", "--target", "y"], ["--examples", 0], ["--r-script", "none.R"]],
)
def test_bad_arguments_exit_2(capsys, tmp_path, arguments):
    assert command(capsys, "audit", *arguments, "--out", tmp_path).status == 2


def test_the_kept_report_is_large_and_identical():
    record = json.loads(reports(TOP / "parity_reports")[0])
    assert record["verdict"] == "identical"
    assert record["generated"]["counts"]["identical"] >= 10_000
    assert len(record["data_sets"]) == 20
    assert record["r"]["is_reference"]
    assert not record["script"]["is_bundled"]
