"""The plugin, on the example project and on projects made here."""

import shutil
import sys
import tomllib

import pytest
from helpers import TOP, python

pytestmark = pytest.mark.r
PLUGIN = "rlogreg.pytest_plugin"
FAULTS = {
    "test_sd": ("ddof=1", "ddof=0"),
    "test_group_mean": (".mean()", ".mean().pipe(lambda means: means.set_axis(means.index[::-1]))"),
}
CALLS = """
import os
import pytest
from rlogreg.parity import RError, check, is_na, strategies

@pytest.mark.parametrize("text", ["a/b", "a:b", "A:b"])
def test_parametrised(r, text):
    assert r["shout"](text) == text.upper()
    assert not os.environ.get("FAIL_EARLY")
    check(str.upper, "shout", strategies.st.just(text))
    assert r.call("nchar", text) == 3

class TestState:
    def test_in_order(self, r):
        for x in (1, 2):
            r.assign("x", x)
            assert r.eval("x") == x
        r.source(os.path.join(os.path.dirname(__file__), "more.R"))
        check(lambda: 2, "get_x")
        check(abs, "abs", strategies.integers(), examples=5, session=r)

    def test_what_r_says(self, r):
        assert not r.call("exists", "x")
        assert is_na(r.call("as.numeric", "a")) and len(r.warnings) == 1
        r.call("print", 1)
        assert r.output == ["[1] 1"]
        with pytest.raises(RError, match="oh no"):
            r.call("stop", "oh no")
"""


class Outcomes(dict):
    """Each test's failure, or "" if it passed."""

    def pytest_runtest_logreport(self, report):
        assert report.when == "call" or report.passed, report.longreprtext
        if report.when == "call":
            self[report.nodeid.split("::")[-1]] = report.longreprtext


def run(project, *options):
    """In this process, which saves importing pandas each time."""
    outcomes, path = Outcomes(), list(sys.path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.setattr(sys, "path", path)
        pytest.main([str(project), "-q", "-p", PLUGIN, *options], [outcomes])
    for file in project.rglob("*.py"):
        sys.modules.pop(file.stem, None)
    assert outcomes
    return outcomes


def failures(outcomes):
    return {name: text for name, text in outcomes.items() if text}


def recordings(project):
    return {path.name: path.read_bytes() for path in project.rglob("*.json")}


@pytest.fixture
def example(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", ".*")
    return shutil.copytree(TOP / "examples/summaries", tmp_path / "example", ignore=ignored)


@pytest.mark.parametrize("has_r", [True, False], ids=["with R", "without R"])
def test_the_example_passes_and_catches_faults(example, has_r, request):
    if has_r:
        shutil.rmtree(example / "r_recordings")
    else:
        request.getfixturevalue("without_r")
    assert list(run(example).values()) == ["", "", ""]

    port = example / "summaries.py"
    for old, new in FAULTS.values():
        port.write_text(port.read_text().replace(old, new))
    found = failures(run(example))
    assert len(found) == 3
    assert all("Python differs from R's" in found[name] for name in FAULTS)


def test_the_examples_tests_are_short(example):
    assert len((example / "test_summaries.py").read_text().splitlines()) < 25


def test_with_neither_r_nor_a_recording_each_test_fails(example, without_r):
    shutil.rmtree(example / "r_recordings")
    found = failures(run(example))
    assert len(found) == 3
    assert all("pytest --r-record" in text for text in found.values())


@pytest.fixture(scope="module")
def recorded_by_workers(tmp_path_factory):
    project = tmp_path_factory.mktemp("calls")
    (project / "tests").mkdir()
    (project / "pytest.ini").write_text("[pytest]\nr_script = main.R\n")
    (project / "main.R").write_text("shout <- toupper\n")
    (project / "tests/more.R").write_text("get_x <- function() x\n")
    (project / "tests/test_calls.py").write_text(CALLS)
    done = python("-m", "pytest", "-p", PLUGIN, "--r-record", "-n", "2", project)
    assert "5 passed" in done.stdout, done.stdout
    return project


@pytest.fixture
def project(recorded_by_workers, tmp_path):
    return shutil.copytree(recorded_by_workers, tmp_path / "moved")


def test_calls_replay_without_r(project, without_r):
    assert list(run(project).values()) == [""] * 5


def test_recording_again_changes_nothing(project, monkeypatch):
    before = recordings(project)
    assert len({name.lower() for name in before}) == 10
    assert not failures(run(project, "--r-record", "-k", "TestState"))
    monkeypatch.setenv("FAIL_EARLY", "1")
    assert len(failures(run(project, "--r-record", "-k", "parametrised"))) == 3
    assert recordings(project) == before


def test_forced_replay_refuses_what_has_changed(project):
    tests = project / "tests/test_calls.py"
    tests.write_text(CALLS.replace('"print", 1', '"print", 1.0'))
    (project / "tests/more.R").write_text("get_x <- function() x + 0\n")
    found = failures(run(project, "--r-replay"))
    assert len(found) == 2
    assert "request 3, calling print, is not the one recorded" in found["test_what_r_says"]
    assert "tests/more.R has changed" in found["test_in_order"]


def test_it_costs_nothing_and_changes_nothing_when_unused(tmp_path):
    (tmp_path / "test_other.py").write_text("""
import sys, pytest

@pytest.fixture
def r():
    return "their own"

def test_it(r, request):
    assert r == "their own" and set(request.fixturenames) == {"r", "request"}
    loaded = {m for m in sys.modules if m.startswith(("rlogreg", "numpy", "pandas", "hyp"))}
    assert loaded == {"rlogreg", "rlogreg.pytest_plugin", "rlogreg.running_test"}
""")
    options = ["--disable-plugin-autoload", "-p", "no:cacheprovider", "-p", PLUGIN]
    done = python("-B", "-m", "pytest", *options, tmp_path)
    assert "1 passed" in done.stdout, done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["test_other.py"]


def test_the_entry_point_is_named_as_its_module():
    project = tomllib.loads((TOP / "pyproject.toml").read_text())["project"]
    assert project["entry-points"]["pytest11"] == {PLUGIN: PLUGIN}
