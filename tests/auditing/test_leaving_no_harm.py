"""An audit touches only its own files, and leaves nothing behind when it is terminated."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import command, edited_script

import rlogreg
from rlogreg.auditing.reports.report import MARK, files_in_the_way, is_an_audits

pytestmark = pytest.mark.r
NAMES = ["report.md", "report.json", "report.html", "plot-errors.svg", "plot-paths-9.svg"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failed")
    wrong = "right <- GradFunction; GradFunction <- function(...) 2 * right(...)"
    script = edited_script(folder, after=wrong)
    return rlogreg.audit(examples=5, r_script=script)


@pytest.mark.parametrize("name", [*NAMES, "failure-cost.R", "failure-J-line.py"])
@pytest.mark.parametrize("text", ["", '{"verdict": "mine"}'])
def test_anothers_file_is_refused_before_the_work(capsys, monkeypatch, tmp_path, name, text):
    monkeypatch.setattr("rlogreg.auditing.run.LiveR", None)
    (tmp_path / name).write_text(text)
    done = command(capsys, "audit", "--out", tmp_path)
    assert done.status == 2
    assert f"will not overwrite or delete '{name}'" in done.err
    assert contents(tmp_path) == {name: text.encode()}


@pytest.mark.parametrize("has_marks", [True, False])
def test_an_earlier_audit_is_replaced(failed, tmp_path, has_marks):
    failed.save(tmp_path)
    (tmp_path / "notes.md").write_text("mine")
    expected = set(contents(tmp_path)) - set(failed.scripts)
    assert failed.scripts
    if not has_marks:  # as release 0.1.0 wrote them
        for plot in tmp_path.glob("*.svg"):
            plot.write_text(plot.read_text().removesuffix(MARK))
    type(failed)(failed.record, {}).save(tmp_path)
    assert set(contents(tmp_path)) == expected
    assert all(map(is_an_audits, files_in_the_way(tmp_path)))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("report.md", "|  |  |  |\n", "| me | today | yes |\n"),
        ("report.md", MARK, MARK + "Agreed."),
        ("plot-errors.svg", MARK, " "),
    ],
)
def test_a_signed_report_or_a_redrawn_plot_is_kept(failed, tmp_path, name, old, new):
    failed.save(tmp_path)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    before = contents(tmp_path)
    with pytest.raises(rlogreg.InputError, match=name):
        failed.save(tmp_path)
    assert contents(tmp_path) == before


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    try:
        return "(zombie)" not in Path(f"/proc/{process}/status").read_text()
    except OSError:
        return False


@pytest.mark.parametrize(
    ("number", "is_generating"),
    [(signal.SIGTERM, True), (signal.SIGHUP, False), (signal.SIGKILL, False)],
)
def test_a_terminated_audit_leaves_no_r_and_no_folder(tmp_path, number, is_generating):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    note = 'cat(1, file = paste0(tempdir(), "/process-", Sys.getpid()))'
    note += "" if is_generating else "; repeat {}"
    script = edited_script(tmp_path, after=note)
    with subprocess.Popen(
        [sys.executable, "-m", "rlogreg", "audit", "--r-script", script, "--examples", "5000"],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as audit:
        try:
            wait_until(lambda: any(temporary.rglob("process-*")))
            process = next(temporary.rglob("process-*")).name.removeprefix("process-")
            wait_until(lambda: len(list(temporary.glob("rlogreg-*"))) == 1 + is_generating)
            time.sleep(0.2)
        finally:
            audit.send_signal(number)
    assert audit.returncode == -number
    wait_until(lambda: not is_running(process))
    wait_until(lambda: not any(temporary.iterdir()))  # after SIGKILL it goes once R has ended
