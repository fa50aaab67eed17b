"""What a report says of its baseline."""

import copy
import json

import pytest
from helpers import TOP

import rlogreg
from rlogreg.auditing import run
from rlogreg.auditing.reports.baseline import reading
from rlogreg.auditing.reports.baseline.comparing import with_changes
from rlogreg.auditing.reports.report import Report
from rlogreg.auditing.reports.wording.changes import in_brief
from rlogreg.errors import InputError

RELEASED = TOP / "tests/released"
TEXT = (RELEASED / "reports/format-2-data.json").read_text()


@pytest.fixture
def compare(tmp_path):
    def against(earlier, now=None):
        (path := tmp_path / "earlier.json").write_text(json.dumps(earlier))
        now = Report(json.loads(TEXT), {}) if now is None else now
        return with_changes(now, reading.read_baseline(path))

    return against


def places(value, path=()):
    """Every field, and the first element of every list."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield (*path, key), each
            yield from places(each, (*path, key))


def edited(report, path, value):
    report = place = copy.copy(report)
    for key in path[:-1]:
        place[key] = copy.copy(place[key])
        place = place[key]
    place[path[-1]] = value
    return report


def test_no_edit_passes_for_no_change_or_ends_in_a_traceback(compare):
    report, refused = json.loads(TEXT), 0
    now = Report(report, {})
    for number, (path, value) in enumerate(places(report)):
        other = [None, "x", 7, [[]], {"x": None}][number % 5]
        if path[0] in ("created", "baseline") or other == value:
            continue
        try:
            said = " ".join(in_brief(compare(edited(report, path, other), now).record))
        except InputError:
            refused += 1
        else:
            assert "Nothing" not in said, path
            assert "No item" not in said, path
    assert 50 < refused < number - 50


@pytest.mark.parametrize(
    ("path", "before", "topic", "words"),
    [
        (("environment", "packages", "numpy"), "1.0", "versions", "Changed: versions (numpy)."),
        (("environment", "packages", "gone"), "1.0", "versions", "Changed: versions (gone)."),
        (("environment", "source_sha256"), "0" * 64, "versions", "(rlogreg's source)"),
        (("r", "blas"), "openblas", "versions", "(R's BLAS)"),
        (("data", "sha256"), "0" * 64, "subject", "it differs in the data."),
        (("script", "helpers"), [{"name": "a.R", "sha256": "0" * 64}], "subject", "the script."),
        (("data", "name"), "old.csv", "files", "Changed: the name of the data."),
        (("criteria", "theta"), 0.1, "criteria", "criteria (tolerance theta)"),
        (("settings", "r"), "other", "settings", "settings (R's optimiser)"),
        (("accepted",), False, "verdict", "still identical, and the audit is now accepted."),
        (("data_sets", 0, "convergence", 0, "stop"), "converged", "convergence", "R's convergence"),
        (("data_sets", 0, "example", "values", "r", "theta"), [[1.0]], "results", "results"),
    ],
)
def test_one_edit_is_one_change(compare, path, before, topic, words):
    record = compare(edited(json.loads(TEXT), path, before)).record
    assert [change["topic"] for change in record["baseline"]["changes"]] == [topic]
    assert words in " ".join(in_brief(record))


def test_a_new_fault_shows_in_each_form_and_leaves_the_verdict(audit, scaling, compare, tmp_path):
    before, now = audit(), audit(observe=scaling("gradient", [20, 60]))
    assert compare(before.record, audit())["baseline"]["is_unchanged"]
    report = compare(before.record, now)
    assert {**report.record, "baseline": None} == now.record
    changes = {(c["topic"], c["of"], c["item"]): c for c in report["baseline"]["changes"]}
    counts = changes["results", "generated cases", "gradient"]
    assert (counts["before"], counts["now"]) == ({"identical": 5}, {"identical": 3, "different": 2})
    assert changes["errors", "generated cases", "gradient"]["now"]["relative"] == pytest.approx(0.5)
    report.save(tmp_path / "out")
    first, rest = (tmp_path / "out/report.md").read_text().split("\n## Results")
    assert "went from identical to different, and the audit is no longer accepted" in first
    assert "| gradient layer | identical | different |" in rest


def test_its_text_stays_text_and_brief(compare, tmp_path):
    hostile = "<script>alert(1)</script> | [b](c)\n\x1b\ud800"
    earlier = json.loads(TEXT)
    earlier["r"]["version"] = hostile
    earlier["environment"]["packages"] = {f"{hostile} {'x' * 500} {n}": "1" for n in range(50)}
    now = {**json.loads(TEXT), "arithmetic": "reference"}  # with what today's pages need
    now["r"] |= {"arithmetic": None, "why_no_arithmetic": hostile, "exp": None}
    report = compare(earlier, Report(now, {}))
    assert len(" ".join(in_brief(report.record))) < 300
    report.save(tmp_path / "out")
    assert "<script" not in (tmp_path / "out/report.html").read_text()
    escaped = r"| R | &lt;script&gt;alert(1)&lt;/script&gt; \| \[b\](c)\\n\\x1b\\ud800 |"
    assert escaped in (tmp_path / "out/report.md").read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_an_editor_saved_is_the_same_report(tmp_path, encoding):
    (path := tmp_path / "report.json").write_text(TEXT, encoding, newline="\r\n")
    report = with_changes(Report(json.loads(TEXT), {}), reading.read_baseline(path))
    assert report["baseline"]["is_unchanged"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot read the baseline .*: No such file"),
        (b"", "cannot be read as JSON"),
        (b"\x1f\x8b\x08\xff", "cannot be read as JSON"),
        (b"[" * 100_000, "cannot be read as JSON"),
        (TEXT[:2000].encode(), "is damaged"),
        (b"[1]", "is not the report.json of an audit"),
        ((RELEASED / "model_version_1.json").read_bytes(), "is not the report.json of an audit"),
        (b'{"verdict": 1, "format_version": 3}', "has format 3.*upgrade rlogreg"),
        (TEXT.replace('"r_source"', '"x"').encode(), "damaged: it has no field r_source"),
        (TEXT.replace('"created": "', '"created": "x').encode(), "created must be a date"),
        (TEXT.replace('"rows_dropped": 0', '"rows_dropped": ""').encode(), "data.rows_dropped"),
        (b" " * 1_000_001, "is over 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_baseline_is_refused_before_the_audit(tmp_path, monkeypatch, content, words):
    monkeypatch.setattr(reading, "_MOST_BYTES", 1_000_000)
    monkeypatch.setattr(run, "_run", lambda *given: pytest.fail("the audit ran"))
    path = tmp_path / "report.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=words):
        rlogreg.audit(baseline=path)


def test_a_folder_is_no_baseline(tmp_path):
    with pytest.raises(InputError, match="is a folder; name the report"):
        rlogreg.audit(baseline=tmp_path)


def test_no_port_and_a_port_without_imports_both_import_nothing(compare):
    port = {"name": "port.py", "sha256": "0" * 64, "helpers": [], "functions": {}}
    changes = compare(edited(json.loads(TEXT), ("port",), port))["baseline"]["changes"]
    assert [change["item"] for change in changes] == ["name", "the port"]
