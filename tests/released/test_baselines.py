"""The reports that each release wrote, as baselines."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from helpers import TOP

import rlogreg
from rlogreg.auditing.reports.baseline.comparing import with_changes
from rlogreg.auditing.reports.baseline.reading import read_baseline
from rlogreg.auditing.reports.report import Report
from rlogreg.auditing.reports.wording.changes import in_brief
from rlogreg.cli.commands import audit as command

REPORTS = Path(__file__).with_name("reports")
RELEASES = "3c7f972", "ab30d77"
IRIS = {"data": TOP / "rlogreg/data/iris.csv", "target": "Species", "Lambda": 1}
SAVED = {**IRIS, "against": REPORTS / "iris.rds"}


def since(path):
    now = Report(json.loads((REPORTS / "format-2-data.json").read_text()), {})
    return with_changes(now, read_baseline(path)).record


def items(entries):
    return {(each["of"], each["item"]) for each in entries}


@pytest.mark.parametrize("path", sorted(REPORTS.glob("*.json")), ids=lambda path: path.stem)
def test_each_report_is_named_by_its_hash_and_date(path):
    baseline, earlier = since(path)["baseline"], json.loads(path.read_text())
    assert baseline["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (baseline["name"], baseline["created"]) == (path.name, earlier["created"])
    assert baseline["is_unchanged"] == (earlier["format_version"] == 2)
    assert bool(baseline["meanings"]) == (earlier["format_version"] == 1)


@pytest.mark.parametrize("release", RELEASES)
def test_what_format_1_lacks_is_not_recorded(release):
    record = since(REPORTS / f"{release}-data.json")
    baseline = record["baseline"]
    assert items(baseline["not_recorded"]) >= {
        ("", "accepted"),
        ("", "cost layer"),
        ("", "names"),
        ("", "rlogreg's source"),
        ("", "waivers"),
        ("script", "sourced files"),
        ("packages", "rdata"),
    }
    # Only the second of these reports is of an earlier logistic.R.
    assert items(baseline["changes"]) == (
        {("script", "SHA-256")} if release == "ab30d77" else set()
    )
    said = " ".join(in_brief(record))
    assert "Nothing" not in said
    assert "format 1, whose verdicts followed other rules" in said


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    ("kind", "subjects"),
    [("generated", "data, Lambda and cases"), ("against", "script and saved result")],
)
def test_another_subject_is_said_first(release, kind, subjects):
    record = since(REPORTS / f"{release}-{kind}.json")
    first = next(in_brief(record))
    assert "is not an audit of the same thing" in first
    assert first.endswith(f"{subjects}.")
    assert any("20%" in each for each in record["baseline"]["meanings"]) == (kind == "generated")


@pytest.mark.parametrize("release", RELEASES)
def test_a_saved_result_is_judged_as_it_was(release):
    baseline = rlogreg.audit(**SAVED, baseline=REPORTS / f"{release}-against.json")["baseline"]
    assert {change["topic"] for change in baseline["changes"]} <= {"versions"}


def test_a_call_in_the_words_of_format_1_is_not_called_changed(tmp_path):
    text = (REPORTS / "3c7f972-data.json").read_text()
    for words, field in (("start not at zeros", "not_recorded"), ("maxit = 400", "changes")):
        earlier = json.loads(text)
        usual = "maxit = 100" if "maxit" in words else "start at zeros"
        earlier["settings"]["r"] = earlier["settings"]["r"].replace(usual, words)
        (path := tmp_path / "report.json").write_text(json.dumps(earlier))
        assert ("", "R's optimiser") in items(since(path)["baseline"][field])


def test_the_baseline_may_be_the_report_that_is_replaced(tmp_path, capsys):
    path = shutil.copy(REPORTS / "3c7f972-against.json", tmp_path / "report.json")
    (config := tmp_path / "team.toml").write_text('baseline = "report.json"')
    assert command.run(tmp_path, **SAVED, config=config)
    assert "the verdict is still identical" in capsys.readouterr().out
    assert command.run(tmp_path, **SAVED, config=config)
    assert "Nothing that a report records has changed" in capsys.readouterr().out
    assert not command.run(tmp_path, **{**SAVED, "Lambda": 2}, baseline=path)
    out = capsys.readouterr().out
    assert "differs in the Lambda.\nSince then, the verdict went from identical to different" in out
    assert "no longer accepted" in out
    assert json.loads(path.read_text())["baseline"]["other_subjects"] == ["Lambda"]
