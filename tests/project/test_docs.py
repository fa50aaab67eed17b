"""The examples in the README, the docs and examples/ run as written."""

import re
import shlex
import shutil

import pytest
from helpers import TOP, command, python

from rlogreg.auditing.sides.r_side import choose_script

PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]
RUN_ANY_TESTS = "\n[test() for name, test in list(globals().items()) if name.startswith('test_')]"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def pages_with(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copy(TOP / "rlogreg/data/iris.csv", tmp_path)
    shutil.copy(script := choose_script().absolute(), tmp_path / "logistic.R")
    monkeypatch.setenv("RLOGREG_R_SCRIPT", str(script))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.r
@pages_with("python")
def test_python_blocks(page, folder):
    done = python("-c", "\n".join(blocks(page, "python")) + RUN_ANY_TESTS)
    assert done.returncode == 0, done.stderr


@pytest.mark.r
@pages_with("sh")
def test_commands(page, folder, capsys):
    for line in "".join(blocks(page, "sh")).splitlines():
        done = command(capsys, *shlex.split(line)[1:])
        assert done.status == 0, done


def test_both_halves_of_the_migration_print_alike(r, r_side, capsys):
    page = TOP / "docs/migration.md"
    r.eval(*blocks(page, "r"))
    exec(*blocks(page, "python"), {})
    ours, theirs = capsys.readouterr().out.splitlines(), r.output
    assert [line.split() for line in ours[-3:]] == [line.split() for line in theirs[-3:]]
    assert ours[:3] == theirs[:3] or not r_side.build.is_reference


@pytest.mark.parametrize(
    ("name", "printed"), [("iris_job", "J 0.453113813210367"), ("decision_boundary", "Saved")]
)
def test_examples(name, printed, folder):
    done = python(TOP / "examples" / f"{name}.py")
    assert printed in done.stdout, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken, prose = [], re.sub(r"`[^`\n]+`", "", page.read_text())
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
        if anchor not in [
            "",
            *(re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings),
        ]:
            broken.append(f"{name}#{anchor}")
    assert broken == []
