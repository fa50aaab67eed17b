"""An export is completed by a plain Rscript, and then stands in for a live R."""

import shutil
import subprocess

import pytest
from helpers import command, edited_script

import rlogreg
from rlogreg.errors import InputError
from rlogreg.parity.locating import find_r

pytestmark = [pytest.mark.r, pytest.mark.filterwarnings("ignore:RLOGREG_R_SCRIPT names")]
IRIS = {"target": "Species", "Lambda": 1}


def complete(folder, *arguments, **options):
    rscript = find_r().with_name("Rscript")
    return subprocess.run(
        [rscript, "run.R", *arguments], cwd=folder, capture_output=True, text=True, **options
    )


@pytest.fixture
def script(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "two.R").write_text("two <- 2")
    return edited_script(tmp_path / "model", ("(2 * m)", "(two * m)"), before="source('../two.R')")


def test_it_travels_and_gives_the_live_audits_findings(tmp_path, script, iris_csv, monkeypatch):
    options = {**IRIS, "r_script": script, "examples": 25}
    live = rlogreg.audit(iris_csv, **options)
    with monkeypatch.context() as without_r:
        without_r.setenv("PATH", "")
        rlogreg.export_audit(tmp_path / "out", iris_csv, **options)
    away = shutil.copytree(tmp_path / "out", tmp_path / "far away/é")
    monkeypatch.setenv("LC_ALL", "C")
    assert complete(away).returncode == 0
    shutil.copy(away / "replies.rds", tmp_path / "out")
    for keywords in (
        {"recorded": tmp_path / "out", "record": tmp_path / "a.zip"},
        {"recorded": tmp_path / "a.zip"},
    ):
        report = rlogreg.audit(**keywords)
        for name in ("summary", "generated", "data_sets", "script", "r", "refusals", "notes"):
            assert report[name] == live[name]
    (tmp_path / "two.R").write_text("two <- 3")
    for recorded in ("out", "a.zip"):
        with pytest.raises(InputError, match=r"two\.R has changed"):
            rlogreg.audit(recorded=tmp_path / recorded)


def test_a_fault_and_a_branch_that_never_ran_are_found(tmp_path):
    edits = (
        ("unique(y)", "if (nrow(X) > 1e9) y[1] else unique(y)"),
        ("Lambda / m", "Lambda / 2 / m"),
    )
    rlogreg.export_audit(tmp_path / "out", r_script=edited_script(tmp_path, *edits), examples=5)
    complete(tmp_path / "out", check=True)
    report = rlogreg.audit(recorded=tmp_path / "out")
    assert (report["cause"]["layer"], len(report["unrun"])) == ("gradient", 1)


def test_the_script_can_run_in_its_own_place(tmp_path, iris_csv):
    (tmp_path / "two.txt").write_text("2")
    script = edited_script(
        tmp_path,
        ("(2 * m)", "(two * m)"),
        before="two <- tryCatch(scan('two.txt'), error = \\(e) 2)",
    )
    rlogreg.export_audit(out := tmp_path / "out", iris_csv, **IRIS, r_script=script)
    complete(out, check=True)
    with pytest.raises(InputError, match=r"two\.txt, which was not there for R"):
        rlogreg.audit(recorded=out)
    complete(out, script, check=True)
    assert rlogreg.audit(recorded=out).passed
    assert "not the file that was exported" in complete(out, tmp_path / "two.txt").stderr


def test_a_script_with_one_fit_gets_every_case(tmp_path):
    script = edited_script(tmp_path)
    script.write_text(script.read_text().partition("OneVsAllFunction <-")[0])
    rlogreg.export_audit(tmp_path / "out", r_script=script, examples=10)
    complete(tmp_path / "out", check=True)
    live = rlogreg.audit(r_script=script, examples=10)
    assert rlogreg.audit(recorded=tmp_path / "out")["generated"] == live["generated"]


def test_what_is_missing_or_mixed_up_is_named(capsys, tmp_path, iris_csv):
    first, second = tmp_path / "first", tmp_path / "second"
    for folder, Lambda in ((first, 1), (second, 2)):
        arguments = iris_csv, "--target", "Species", "--lambda", Lambda, "--export", folder
        assert "'iris.csv'" in command(capsys, "audit", *arguments).out
    assert "Rscript run.R" in command(capsys, "audit", "--recorded", first, "--out", tmp_path).err
    complete(first, check=True)
    shutil.copy(first / "replies.rds", second)
    with pytest.raises(InputError, match="answers another export"):
        rlogreg.audit(recorded=second)
    (second / "data/iris.csv").write_text("a,b")
    assert "not the file that was exported" in complete(second).stderr
    assert "not an empty folder" in command(capsys, "audit", "--export", first).err
    assert command(capsys, "audit", "--export", tmp_path / "new", "--public-data").status == 2
    (tmp_path / "audit.toml").write_text("public-data = true")
    with pytest.raises(InputError, match="takes no public_data"):
        rlogreg.export_audit(tmp_path / "new", config=tmp_path / "audit.toml")
