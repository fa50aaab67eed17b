"""A recording stands in for R, and is refused when it no longer can."""

import json
import os
import shutil
import sys
import zipfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from helpers import TOP, command, edited_script, python

import rlogreg
from rlogreg.auditing.cases import seeded
from rlogreg.auditing.cases.departures import odd_cases, plain_case
from rlogreg.auditing.recording import archive, stored_cases
from rlogreg.errors import InputError
from rlogreg.model.optim_call import ORIGINAL

pytestmark = [pytest.mark.r, pytest.mark.filterwarnings("ignore:RLOGREG_R_SCRIPT names")]
SCIPY = TOP / "examples/scipy_port.py"
OF_THE_RUN = ("created", "r_source", "recording", "replay_command")


def findings(report):
    return {name: value for name, value in report.record.items() if name not in OF_THE_RUN}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A team's folder, with a recording of generated cases and one of a table."""
    folder = tmp_path_factory.mktemp("team")
    (folder / "lib").mkdir()
    (folder / "lib/two.R").write_text("two <- 2")
    script = edited_script(folder, ("(2 * m)", "(two * m)"), before="source('lib/two.R')")
    rlogreg.load_iris().to_csv(folder / "iris.csv", index=False)
    steps = {"formula": "Species ~ .", "scale": True, "positive": "virginica", "Lambda": 1}
    return folder, {
        "cases.zip": rlogreg.audit(r_script=script, examples=20, record=folder / "cases.zip"),
        "table.zip": rlogreg.audit(
            folder / "iris.csv", **steps, r_script=script, record=folder / "table.zip"
        ),
    }


@pytest.fixture
def team(made, tmp_path, monkeypatch):
    """That folder on a machine without R."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    monkeypatch.delenv("R_HOME", raising=False)
    return shutil.copytree(made[0], tmp_path / "team")


@pytest.mark.parametrize("name", ["cases.zip", "table.zip"])
def test_the_report_is_that_of_the_live_audit(made, team, name):
    report = rlogreg.audit(recorded=team / name)
    assert findings(report) == findings(made[1][name])
    assert (report["r_source"], report["recording"]["name"]) == ("recorded", name)


def test_neither_rpy2_nor_hypothesis_is_needed(team):
    for module in ("rpy2", "hypothesis"):
        (team / f"{module}.py").write_text("raise ImportError")
    done = python("-m", "rlogreg", "audit", "--recorded", "cases.zip", cwd=team)
    assert done.returncode == 0, done.stderr


def test_a_port_is_judged_as_by_a_live_r(made, tmp_path):
    folder, port = made[0], tmp_path / "port.py"
    live = rlogreg.audit(r_script=folder / "edited.R", examples=20, port=SCIPY)
    assert findings(rlogreg.audit(recorded=folder / "cases.zip", port=SCIPY)) == findings(live)
    port.write_text(SCIPY.read_text().replace("(design, y, lam)", "(design, y, 2 * lam)"))
    report = rlogreg.audit(recorded=folder / "cases.zip", port=port, out=tmp_path / "out")
    assert (report.verdict, report["cause"]["layer"]) == ("different", "optimiser")
    assert python(tmp_path / "out/failure-theta.py").returncode == 1


@pytest.mark.parametrize(
    ("first_absent", "verdict"),
    [("def with_intercept", "same objective"), ("def one_vs_all", "inconclusive")],
)
def test_a_recording_made_with_part_of_a_port_serves_the_whole(
    made, tmp_path, first_absent, verdict
):
    folder, part = made[0], tmp_path / "part.py"
    part.write_text(SCIPY.read_text().partition(first_absent)[0])
    assert rlogreg.audit(recorded=folder / "cases.zip", port=part).verdict == verdict
    rlogreg.audit(r_script=folder / "edited.R", examples=20, port=part, record=tmp_path / "a.zip")
    assert rlogreg.audit(recorded=tmp_path / "a.zip", port=part).verdict == "same objective"
    assert rlogreg.audit(recorded=tmp_path / "a.zip").quantities == made[1]["cases.zip"].quantities


def test_a_failure_is_reduced_as_it_was_live(tmp_path):
    script = edited_script(tmp_path, ("Lambda / (2 * m)", "Lambda / m"))
    live = rlogreg.audit(r_script=script, examples=5, record=tmp_path / "a.zip")
    again = rlogreg.audit(recorded=tmp_path / "a.zip")
    assert live.verdict == "different"
    assert (findings(again), again.scripts) == (findings(live), live.scripts)


def test_other_rounding_is_replayed_from_retraced_points(tmp_path):
    script = edited_script(tmp_path, before='options(matprod = "internal")')
    live = rlogreg.audit(r_script=script, examples=20, record=tmp_path / "a.zip")
    assert live.quantities["theta"] == "inconclusive"
    assert findings(rlogreg.audit(recorded=tmp_path / "a.zip")) == findings(live)


@pytest.mark.parametrize("name", ["edited.R", "lib/two.R", "iris.csv"])
def test_a_changed_file_is_refused(capsys, team, name):
    with (team / name).open("a") as file:
        file.write("\n")
    done = command(capsys, "audit", "--recorded", team / "table.zip", "--out", team / "out")
    assert done.status == 2
    assert f"{name} has changed" in done.err


@pytest.mark.parametrize(
    ("line", "name", "is_stale"),
    [
        ("settings <- read.csv('two.csv'); two <- settings$two", "two.csv", True),
        ("eval(parse('lib/two.R'))", "lib/two.R", True),
        ("if (file.exists('local.R')) source('local.R')", "local.R", True),
        ("source('local.R')", "local.R", True),
        ("for (file in list.files('lib', full.names = TRUE)) source(file)", "lib/more.R", True),
        ("unused <- read.csv('two.csv')", "two.csv", False),
    ],
)
def test_what_else_the_functions_depend_on_is_checked(tmp_path, line, name, is_stale):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/two.R").write_text("two <- 2")
    (tmp_path / "two.csv").write_text("two\n2\n")
    script = edited_script(tmp_path, ("(2 * m)", "(two * m)"), before=f"two <- 2\n{line}")
    rlogreg.audit(r_script=script, examples=1, record=tmp_path / "a.zip")
    assert rlogreg.audit(recorded=tmp_path / "a.zip")
    (tmp_path / name).write_text("two <- 3")
    with pytest.raises(InputError, match="looks for") if is_stale else nullcontext():
        assert rlogreg.audit(recorded=tmp_path / "a.zip")


def test_a_script_that_is_not_there_is_noted_but_a_table_is_needed(team, tmp_path):
    for name in ("cases.zip", "table.zip"):
        shutil.copy(team / name, tmp_path)
    assert "did not find 'edited.R', 'two.R'" in str(
        rlogreg.audit(recorded=tmp_path / "cases.zip")["notes"]
    )
    with pytest.raises(InputError, match=r"there is no file iris\.csv"):
        rlogreg.audit(recorded=tmp_path / "table.zip")
    files = {"r_script": team / "edited.R", "recorded": tmp_path / "table.zip"}
    assert not rlogreg.audit(team / "iris.csv", **files)["notes"]


@pytest.mark.parametrize(
    "other", [{"seed": 2}, {"examples": 10}, {"r_function": {"CostFunction": "f"}}]
)
def test_other_options_than_the_recordings_are_refused(team, other):
    with pytest.raises(InputError, match=f"recorded with another {next(iter(other))}"):
        rlogreg.audit(recorded=team / "cases.zip", **other)


def restamped(path, **changes):
    with zipfile.ZipFile(path) as old:
        stamp, replies = json.loads(old.read("stamp.json")), old.read("replies.rds")
    with zipfile.ZipFile(path, "w") as new:
        new.writestr("stamp.json", json.dumps({**stamp, **changes}))
        new.writestr("replies.rds", replies)


def test_damage_anywhere_is_refused_or_harmless(team, random):
    path = team / "table.zip"
    whole, stamp = path.read_bytes(), archive.load(path).stamp
    for place in random.choice(len(whole), 200).tolist():
        for content in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :],
        ):
            path.write_bytes(content)
            try:
                assert archive.load(path).stamp == stamp  # a zip's dates are not checked
            except InputError:
                continue
            assert (
                not 100 < place < len(whole) - 200
                or b"replies.rds" in whole[place - 40 : place + 50]
            )


@pytest.mark.parametrize(
    ("changes", "message"), [({"is_bundled": True}, "checksum"), ({"format_version": 2}, "later")]
)
def test_another_stamp_is_refused(team, changes, message):
    restamped(team / "cases.zip", **changes)
    with pytest.raises(InputError, match=message):
        rlogreg.audit(recorded=team / "cases.zip")


def test_only_a_recording_is_replaced(made, tmp_path):
    (tmp_path / "notes.zip").write_text("mine")
    with pytest.raises(InputError, match="will not overwrite"):
        rlogreg.audit(examples=1, record=tmp_path / "notes.zip")
    old = shutil.copy(made[0] / "table.zip", tmp_path)
    rlogreg.audit(examples=1, record=old)
    assert archive.read_stamp(Path(old))["data"] is None


def test_no_folder_of_the_machine_is_kept(made):
    recording = archive.load(made[0] / "table.zip")
    assert os.fspath(made[0]) not in repr(recording)


def test_every_kind_of_case_comes_back_as_it_was():
    odd = [
        case
        for fit in (False, True)
        for _, case in odd_cases(plain_case(ORIGINAL, is_one_vs_all=fit))
    ]
    for case in [*seeded.generate(120, 2), *odd]:
        back = stored_cases.restored(stored_cases.stored(case))
        assert back.fingerprint() == case.fingerprint()
        assert (back.kinds, type(back.y), back.y.dtype) == (case.kinds, type(case.y), case.y.dtype)
